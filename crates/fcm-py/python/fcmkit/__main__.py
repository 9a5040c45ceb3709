"""The `fcm` command, also as `python -m fcmkit`."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command, and give its exit code."""
    # Python's own handler would only be heard once the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(["fcm", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
