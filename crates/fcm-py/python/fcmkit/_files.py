"""Files that the command and Python both write and read."""

import pathlib
import tempfile
from functools import cache
from typing import TYPE_CHECKING

from . import _native
from ._maps import Map
from ._predicting import outline_of
from ._rules import RuleBase
from ._series import Forecaster
from ._tables import Path
from ._whole_series import SeriesClassifier

if TYPE_CHECKING:
    from ._estimators import Classifier, Regressor


def load(path: Path) -> "Map | Classifier | Regressor | Forecaster | RuleBase | SeriesClassifier":
    """Open whatever fcm saved, by its content: a map, a model, a stream, a forecaster or rules.

    Unlike a pickle, such a file runs no code, and opens in every later release.
    """
    loaded = _native.load(path)
    if loaded is None:
        return Map(path)
    if isinstance(loaded, _native.Forecaster):
        return Forecaster(loaded)
    if isinstance(loaded, _native.SeriesModel):
        return SeriesClassifier(loaded)
    if outline_of(loaded)["kind"] == "rules":
        return RuleBase(loaded)
    from ._estimators import estimator_of

    return estimator_of(loaded)


def example(name: str) -> pathlib.Path:
    """The path of one of the examples that `fcm example` lists, in a temporary folder."""
    file, content = _native.example(name)
    path = pathlib.Path(_folder().name, file)
    if not path.exists():
        path.write_bytes(content.encode())
    return path


@cache
def _folder() -> "tempfile.TemporaryDirectory[str]":
    """It is removed as the process ends."""
    return tempfile.TemporaryDirectory(prefix="fcmkit-")
