"""Fuzzy rules in words."""

import html

import numpy as np
import pandas as pd

from . import _native
from ._predicting import Predicting, outline_of
from ._results import Chart
from ._tables import Path, Table


class RuleBase(Predicting):
    """Fuzzy rules, written by hand or taken from a model. `str` gives their text.

    Parameters
    ----------
    text
        In fcm's own words, or as FIS, FCL or FLL. `fcmkit.load` reads a file.

    Examples
    --------
    >>> rules = RuleBase("input x\\noutput y\\nALWAYS y = 1 + 2 * x")
    >>> rules.predict({"x": [3]}).tolist()
    [7.0]
    """

    def __init__(self, text: "str | _native.Model") -> None:
        self._native = text if isinstance(text, _native.Model) else _native.Model.of_rules(text)

    def predict(self, data: Table, **options: object) -> np.ndarray:
        """An answer for each row, or a row of answers. Where no rule fires, there is none."""
        table = self.predictions(data, **options)
        answers: pd.DataFrame = table.iloc[:, -len(outline_of(self._native)["targets"]) :]
        return answers.to_numpy()[:, 0] if answers.shape[1] == 1 else answers.to_numpy()

    def plot(self, path: Path | None = None, *, force: bool = False) -> Chart:
        """Draw its sets and its control surface, and save that to any path."""
        return self.explain().plot(path, force=force)

    def __str__(self) -> str:
        return self._native.rules()

    def __repr__(self) -> str:
        return repr(self.explain())

    def _repr_html_(self) -> str:
        return f"<div>{self.plot().svg}<pre>{html.escape(repr(self))}</pre></div>"

    def _model(self) -> _native.Model:
        return self._native
