"""What fcmkit raises and warns of. A file that the system refuses raises `OSError`."""


class FcmError(Exception):
    """Any of fcmkit's own errors.

    `argument` names the input or keyword that is at fault, if that is known.
    """

    def __init__(self, message: str, argument: str | None = None) -> None:
        super().__init__(message)
        self.argument = argument


class InputError(FcmError, ValueError):
    """A wrong shape, name or value, or data that can be read in two ways."""


class InputTypeError(FcmError, TypeError):
    """An argument of the wrong type, or a keyword that the call does not have."""


class InternalError(FcmError, RuntimeError):
    """A fault in fcmkit itself."""


class FcmWarning(UserWarning):
    """Something that was assumed or left out, which the command prints as a note."""
