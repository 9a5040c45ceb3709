"""Learning maps from time series, and forecasting them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from . import _native, _tables
from ._keywords import Keywords, Named, names, range_table, ranges, table_keywords
from ._maps import Map, native_map, optional_map
from ._results import MapResult, Result, Summary
from ._tables import Path, Source, Table, text_of
from .errors import InputError

# What statsforecast calls the column that names each row's series.
SERIES_COLUMN = "unique_id"
_OFFSET = r"(:\d\d(\.\d+)?)(Z|[+-]\d\d:\d\d)$"


class Forecaster:
    """What made a forecast, which `forecast(new_rows, resume=...)` goes on from."""

    def __init__(self, native: _native.Forecaster) -> None:
        self._native = native

    def explain(self) -> Result:
        """Which column and lag drives which, at the latest rows."""
        return Result(self._native.explain())

    def save(self, path: Path, *, force: bool = False) -> None:
        """Write it as JSON, and the rows that resuming needs into `PATH.rows`."""
        self._native.save(path, force)

    def __repr__(self) -> str:
        return f"<fcmkit.Forecaster: {self._native.in_words()}>"


class Forecast(Result):
    """The next rows of each series, and the `forecaster` that made them."""

    def __init__(
        self, answer: _native.Answer, forecaster: Forecaster, originals: dict[str, Any], time: str
    ) -> None:
        super().__init__(answer)
        self.forecaster = forecaster
        self._originals, self._time = originals, time

    @cached_property
    def table(self) -> pd.DataFrame:
        """A long frame: the series, the time, each variable, and its `low` and `high`.

        Series and times have the types that they were given in, with pandas's for Python's dates.
        """
        table = _tables.from_columns(self._answer.table())
        for name, original in self._originals.items():
            restore = _as_times if name == self._time else _as_keys
            table[name] = restore(table[name], original)
        return table


def learn(
    series: "Table | Sequence[Table]",
    *,
    method: str = "ridge",
    prior: "Map | Table" = None,
    edge: "Named | None" = None,
    ranges: "Named | Table" = None,
    from_: "Map | Path | Sequence[Map | Path]" = (),
    **options: object,
) -> MapResult:
    """Learn a map from time series, and test the method on rows that it did not see.

    Parameters
    ----------
    series
        A table with a column for each concept and a row for each step, or a list of such runs.
        Or the summaries that sites have made with `share`, or their files.
    method
        Any that `fcmkit.models()` lists for "learn".
    prior
        An expert's map of some or all of the columns.
    edge
        Bounds, as in `{("A", "B"): (0.2, 0.6), ("B", "*"): 0, ("C", "A"): "+"}`.
    ranges
        Agreed ranges, as for `share`, which scale the columns in place of their own.
    from_
        A map from which a search or a descent goes on; from their mean, if there are several.
    **options
        The flags of `fcm learn`, such as `run`, `time`, `ignore`, `order`, `holdout` and `scale`;
        the settings of `Map.simulate`; and the method's own.
    """
    tables, keywords = series_sources(series, learn_keywords(method, edge, options))
    is_listed = isinstance(from_, Sequence) and not isinstance(from_, str)
    starts = [native_map(start) for start in (from_ if is_listed else [from_])]  # type: ignore[union-attr]
    made, answer = _native.learn(tables, optional_map(prior), range_table(ranges), starts, keywords)
    return MapResult(answer, Map(made))


def forecast(
    data: Table,
    horizon: int | None = None,
    *,
    series: str | Sequence[str] | None = None,
    prior: "Map | Table" = None,
    resume: Forecaster | Path | None = None,
    **options: object,
) -> Forecast:
    """Continue one series or many, with intervals.

    Parameters
    ----------
    data
        A table with a row for each step: wide, or long with `unique_id`, `ds` and `y` as
        statsforecast has it. Times may be its index. A series that fails gives a warning.
    horizon
        How many rows ahead. A forecaster that is resumed keeps its own.
    series
        The columns that name each row's series.
    resume
        A forecaster, or its file, to update with the table's new rows.
    **options
        The flags of `fcm forecast`, such as `model`, `interval`, `time`, `column`, `known` and
        `season`, and the model's own settings.
    """
    if horizon is None and resume is None:
        raise InputError("horizon: say how many rows to forecast", "horizon")
    table, frame = _series(data, names(SERIES_COLUMN if series is None else series))
    keywords = {"horizon": horizon, "series": series, **_forecast_keywords(options)}
    made, answer, keys, time = _native.forecast(
        table, optional_map(prior), _resumed(resume), keywords
    )
    columns = {} if frame is None else {text_of(name): column for name, column in frame.items()}
    originals: Keywords = {key: columns[key].drop_duplicates() for key in keys if key in columns}
    if frame is not None:
        originals[time] = columns[time].drop_duplicates() if time in columns else None
    return Forecast(answer, Forecaster(made), originals, time)


def backtest(
    data: Table,
    horizon: int,
    *,
    series: str | Sequence[str] | None = None,
    prior: "Map | Table" = None,
    **options: object,
) -> Result:
    """Score forecasts from the last quarter's origins, beside baselines. See `forecast`."""
    table, _ = _series(data, names(SERIES_COLUMN if series is None else series))
    keywords = {"horizon": horizon, "series": series, **_forecast_keywords(options)}
    return Result(_native.backtest(table, optional_map(prior), keywords))


def series_sources(
    series: "Table | Sequence[Table]", keywords: Keywords
) -> tuple[list[Source], Keywords]:
    """One table, several or some summaries, with any keyword that their form implies."""
    is_listed = isinstance(series, list | tuple) and all(map(_is_table, series))
    runs = list(series) if is_listed or np.ndim(series) == 3 else [series]
    if runs and isinstance(runs[0], np.ndarray | list):
        # An array has nothing but variables.
        keywords = {"keep": names(_tables.as_pandas(runs[0], "series").columns), **keywords}
    return [_source(run, number) for number, run in enumerate(runs, 1)], keywords


def _source(given: Table, number: int) -> Source:
    content = given.content if isinstance(given, Summary) else given
    if isinstance(content, bytes):
        return _native.FileContent(f"summary {number}", content)
    return given if isinstance(given, _native.FileContent) else _series(given)[0]


def learn_keywords(method: str, edge: "Named | None", options: Keywords) -> Keywords:
    keywords = {"method": method, **table_keywords(options)}
    keywords["edge"] = None if edge is None else ranges(edge, "edge")
    if isinstance(keywords.get("goal"), Mapping):
        keywords["goal"] = ranges(keywords["goal"], "goal")
    if isinstance(keywords.get("error"), int | float):
        keywords["error"] = {"steps": keywords["error"]} if keywords["error"] != 1 else None
    return keywords


def _forecast_keywords(options: Keywords) -> Keywords:
    keywords = table_keywords(options)
    return keywords | {"known": []} if keywords.get("known") is False else keywords


def _is_table(item: object) -> bool:
    if isinstance(item, Summary | bytes | _native.FileContent):
        return True
    return _tables.is_path(item) or _tables.is_frame(item) or getattr(item, "ndim", 0) == 2


def _series(data: Table, keys: Sequence[str] = ()) -> tuple[Source, pd.DataFrame | None]:
    """The keys are categories, so that no two series are merged for being spelt alike."""
    if _tables.is_path(data):
        return data, None
    frame = _tables.with_times(_tables.as_pandas(data, "series"))
    exact = frame.astype({name: "category" for name in frame.columns if text_of(name) in keys})
    return _tables.source(exact, "series"), frame


def _resumed(resume: Forecaster | Path | None) -> _native.Forecaster | None:
    if resume is None:
        return None
    saved = resume._native if isinstance(resume, Forecaster) else _native.load(resume)
    if not isinstance(saved, _native.Forecaster):
        raise InputError("resume: this is no forecaster", "resume")
    return saved


def _as_keys(texts: "pd.Series[Any]", keys: "pd.Series[Any]") -> "pd.Series[Any]":
    known = pd.Index([text_of(key) for key in keys]).get_indexer(pd.Index(texts))
    # A resumed forecaster also continues the series that the table lacks.
    return keys.iloc[known].set_axis(texts.index) if (known >= 0).all() else texts


def _as_times(texts: "pd.Series[Any]", like: "pd.Series[Any] | None") -> "pd.Series[Any]":
    dtype = None if like is None else like.dtype
    if like is not None and isinstance(dtype, pd.DatetimeTZDtype):
        if like.dt.time.nunique() > 1:
            moments = pd.to_datetime(texts, format="ISO8601", utc=True)
            return moments.dt.tz_convert(dtype.tz).astype(dtype)
        # Rows at one time of day keep it when the clocks change, which an offset cannot foresee.
        on_clock = pd.to_datetime(texts.str.replace(_OFFSET, r"\1", regex=True), format="ISO8601")
        is_summer = np.ones(len(texts), dtype=bool)
        return on_clock.dt.tz_localize(dtype.tz, is_summer, "shift_forward").astype(dtype)
    if isinstance(dtype, pd.PeriodDtype):
        return pd.to_datetime(texts, format="ISO8601").astype(dtype)
    if dtype is not None and dtype.kind == "M":
        return pd.to_datetime(texts, format="ISO8601").astype(dtype)
    # Python's own dates, which is how R's come too.
    if like is not None and pd.api.types.infer_dtype(like) in ("date", "datetime"):
        return pd.to_datetime(texts, format="ISO8601")
    numbers = pd.to_numeric(texts, errors="coerce")
    is_numeric = dtype is None or dtype.kind in "iuf"
    return numbers if is_numeric and not numbers.hasnans else texts
