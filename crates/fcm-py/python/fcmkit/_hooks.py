"""What every native call asks of Python: its threads, its progress bar and its warnings."""

import os
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from .errors import FcmWarning, InputError

_MOST_THREADS = 1024
# A damaged table can give a note for each edge.
_MOST_NOTES = 20
_SECONDS_WITHOUT_BAR = 0.5


@dataclass(frozen=True)
class _Config:
    threads: int | None = None
    progress: bool | None = None


_process = _Config()
_scoped: ContextVar[_Config | None] = ContextVar("fcmkit", default=None)
_collected: ContextVar[list[str] | None] = ContextVar("fcmkit notes", default=None)


def set_config(*, threads: int | None = None, progress: bool | None = None) -> None:
    """Set how later calls work. No result depends on it.

    Parameters
    ----------
    threads
        For each call. By default `RAYON_NUM_THREADS`, or else `OMP_NUM_THREADS`, which joblib
        and Dask set in their workers, or else one for each core.
    progress
        Whether a long call shows a bar. By default it does in a terminal or a notebook.
    """
    global _process
    _process = _changed(_process, threads, progress)


@contextmanager
def config_context(*, threads: int | None = None, progress: bool | None = None) -> Iterator[None]:
    """As `set_config`, for the calls that this thread makes within a `with` block."""
    token = _scoped.set(_changed(_scoped.get() or _process, threads, progress))
    try:
        yield
    finally:
        _scoped.reset(token)


def _changed(config: _Config, threads: int | None, progress: bool | None) -> _Config:
    if threads is not None:
        if threads not in range(1, _MOST_THREADS + 1):
            raise InputError(f"threads: it must be from 1 to {_MOST_THREADS}", "threads")
        config = replace(config, threads=int(threads))
    return config if progress is None else replace(config, progress=progress)


def thread_count() -> int:
    """0 stands for one on each core."""
    if threads := (_scoped.get() or _process).threads:
        return threads
    given = os.environ.get("RAYON_NUM_THREADS") or os.environ.get("OMP_NUM_THREADS", "")
    return min(int(given), _MOST_THREADS) if given.isdecimal() else 0


def warn(notes: Sequence[str]) -> None:
    """Give each note as a warning on the first line outside this package."""
    if (collected := _collected.get()) is not None:
        collected.extend(notes)
        return
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    more = [f"and {len(notes) - _MOST_NOTES} more notes"] if len(notes) > _MOST_NOTES else []
    for note in [*notes[:_MOST_NOTES], *more]:
        warnings.warn(note, FcmWarning, stacklevel=level)


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Keep this thread's notes in a list, to be told in another process."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)


class ProgressBar:
    """It appears once a call has taken a while, and leaves no trace."""

    def __init__(self, unit: str | None = None) -> None:
        self._began, self._unit = time.monotonic(), unit
        self._bar: Any = None

    def show(self, done: float, seconds_left: float | None = None) -> None:
        """Move to a share of the work or, with a unit, to a count."""
        if self._bar is None:
            wanted = (_scoped.get() or _process).progress
            if wanted is False or time.monotonic() - self._began < _SECONDS_WITHOUT_BAR:
                return
            self._bar = self._open(done, is_shown=wanted or "ipykernel" in sys.modules)
        left = "" if seconds_left is None else f"{self._bar.format_interval(seconds_left + 1)} left"
        self._bar.set_postfix_str(left, refresh=False)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        """Take it away."""
        if self._bar is not None:
            self._bar.close()

    def _open(self, done: float, is_shown: bool) -> object:
        with warnings.catch_warnings():
            # A notebook without widgets gets a bar of text, and need not be told.
            warnings.simplefilter("ignore")
            from tqdm.auto import tqdm

        share = {"total": 1.0, "bar_format": "{l_bar}{bar}| {elapsed}{postfix}"}
        style = {"unit": self._unit} if self._unit else share
        disable = False if is_shown else None
        return tqdm(initial=done, leave=False, miniters=0, disable=disable, **style)
