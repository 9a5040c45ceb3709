"""What every model that predicts rows can do, whether it was fitted, streamed or written."""

import json
from typing import Any

import pandas as pd

from . import _native, _tables
from ._keywords import Keywords, items, table_keywords
from ._results import Result
from ._tables import Path, Source, Table
from .errors import InputError


class Predicting:
    """A model behind `fcm predict` and `fcm explain`."""

    def predictions(self, data: Table, **options: object) -> pd.DataFrame:
        """The table of `fcm predict`: a row for each of the data's, under its index.

        Columns are matched by name, and others are passed over.

        Parameters
        ----------
        **options
            `interval`, the percentage that intervals around numbers should hold; `threshold`, the
            probability from which a class is said, as `0.2` or `{"yes": 0.2}`; `copy`, columns to
            pass through; for rules, `otherwise`; and the command's flags on how a table is written.
        """
        keywords = self._row_keywords(data, options)
        if (threshold := keywords.get("threshold")) is not None:
            is_named = isinstance(threshold, dict)
            if is_named and len(threshold) != 1:
                raise InputError("threshold: give it for one class", "threshold")
            ((name, least),) = items(threshold, "threshold") if is_named else [(None, threshold)]
            name = _tables.text_of(name) if is_named else None
            keywords["threshold"] = {"class": name, "probability": least}
        table = _tables.from_columns(self._model().predict(self._rows(data), keywords))
        if not isinstance(data, pd.DataFrame) or len(data) != len(table):
            return table
        table = table.set_axis(data.index)
        for name in set(keywords.get("copy") or ()) & set(data.columns) & set(table.columns):
            table[name] = data[name].array
        return table

    def explain(self, data: Table = None, *, background: Table = None, **options: object) -> Result:
        """What the model relies on or, given rows, why it decides on each as it does.

        A fitted model gives each column's contribution, from the mean of any `background` rows.
        Rules give how strongly each fires.
        """
        if data is None:
            return Result(self._model().explain(options))
        others = None if background is None else self._rows(background)
        keywords = self._row_keywords(data, options)
        found = Result(self._model().explain_rows(self._rows(data), others, keywords))
        if isinstance(data, pd.DataFrame):
            found.table.index = data.index[found.table.iloc[:, 0].to_numpy(int) - 1]
        return found

    def save(self, path: Path, *, force: bool = False) -> None:
        """Write a file that the command and `fcmkit.load` open.

        A model is JSON, and a stream's rows go into `PATH.rows`. Rules are .txt, .fis or .fll.
        Only `force` replaces a file of another kind.
        """
        self._model().save(path, force)

    def _model(self) -> _native.Model:
        raise NotImplementedError

    def _rows(self, data: Table) -> Source:
        return _tables.source(data, "data")

    def _row_keywords(self, data: Table, options: Keywords) -> Keywords:
        """Each row of a frame is a record, whatever it looks like."""
        return table_keywords(options if _tables.is_path(data) else {"totals": "keep", **options})


def outline_of(model: _native.Model) -> dict[str, Any]:
    return dict(json.loads(model.outline()))
