"""Classes and clusters of whole series, from a long table or a .ts file."""

from collections.abc import Sequence

import pandas as pd

from . import _native, _tables
from ._keywords import table_keywords
from ._results import Result
from ._tables import Path, Source, Table, text_of


class SeriesClassifier:
    """A fitted classifier of whole series, which `fit_series` and `load` give."""

    def __init__(self, native: _native.SeriesModel) -> None:
        self._native = native

    @property
    def classes(self) -> list[str]:
        """The classes that it tells apart."""
        return self._native.classes()

    def predictions(self, data: Table, **options: object) -> pd.DataFrame:
        """A row for each series, with its name and its `prediction`, both as text.

        `series` and `time` name those columns, if they differ from the training table's.
        With `series=[]`, the whole table is one series.
        """
        columns = self._native.predict(_long(data, "data"), table_keywords(options))
        return _tables.from_columns(columns)

    def save(self, path: Path, *, force: bool = False) -> None:
        """Write it as JSON. Only `force` replaces a file of another kind."""
        self._native.save(path, force)

    def __repr__(self) -> str:
        return f"<fcmkit.SeriesClassifier: {self._native.name()}, {len(self.classes)} classes>"


def fit_series(
    data: Table, target: str, *, series: str | Sequence[str] | None = None, **options: object
) -> SeriesClassifier:
    """Fit a model that tells the class of a whole series.

    Parameters
    ----------
    series
        The columns that name each row's series. A .ts file needs none.
    **options
        The flags of `fcm fit --series`, such as `model`, `time` and `ignore`, and the model's
        own settings.
    """
    keywords = {"target": text_of(target), "series": series, **table_keywords(options)}
    return SeriesClassifier(_native.fit_series(_long(data, "data"), keywords))


def evaluate_series(
    data: Table,
    target: str,
    *,
    series: str | Sequence[str] | None = None,
    test: Table = None,
    **options: object,
) -> Result:
    """Score a model on series that it has not seen, beside baselines.

    Parameters
    ----------
    test
        A table to test on, in place of 5 `folds`.
    **options
        As for `fit_series`, and `folds`, `group` and `baseline`.
    """
    keywords = {"target": text_of(target), "series": series, **table_keywords(options)}
    others = None if test is None else _long(test, "test")
    return Result(_native.evaluate_series(_long(data, "data"), others, keywords))


def cluster(data: Table, *, series: str | Sequence[str] | None = None, **options: object) -> Result:
    """Group whole series that move alike. The result's `table` has each one's cluster.

    Parameters
    ----------
    **options
        The flags of `fcm cluster`, such as `clusters`, `neighbours` and `target`.
    """
    keywords = {"series": series, **table_keywords(options)}
    return Result(_native.cluster(_long(data, "data"), keywords))


def _long(data: Table, argument: str) -> Source:
    """An index that has times or names, as of series and steps, counts as columns."""
    table = data if _tables.is_path(data) else _tables.with_times(_tables.as_pandas(data, argument))
    return _tables.source(table, argument)
