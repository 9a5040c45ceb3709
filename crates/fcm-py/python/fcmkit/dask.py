"""The same work on a Dask cluster, with the same results. It needs the extra `fcmkit[dask]`.

Each function uses the current client, or else Dask's own threads. A task takes one thread, so a
worker uses as many cores as it has threads. No result depends on how a frame is partitioned.
"""

import pathlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.base import compute
from dask.delayed import Delayed, delayed

from . import _native, _series, _tables
from ._hooks import collected_notes, config_context, warn
from ._keywords import Keywords, Named, names
from ._maps import Map, optional_map
from ._predicting import Predicting, outline_of
from ._results import MapResult, Result
from ._studies import Studies
from ._tables import Table
from .errors import InputError, InputTypeError

__all__ = ["forecast", "learn", "predict", "simulate", "uncertainty"]

T = TypeVar("T")

# As many as the command looks at to tell a table's columns apart.
_FIRST_ROWS = 1000
_MERGED_AT_ONCE = 8
_ORDER = "__fcmkit_order__"


def simulate(
    map: Map,
    *,
    scenarios: dd.DataFrame | None = None,
    starts: dd.DataFrame | None = None,
    **options: Any,  # noqa: ANN401
) -> dd.DataFrame:
    """Run a scenario for each row of a frame of clamps or of starts. It is lazy.

    The result has the frame's index, and the columns `outcome`, `steps`, each concept's state, and
    each one's `change`. The options are those of `Map.simulate`.
    """
    if (scenarios is None) == (starts is None):
        raise InputError("give a Dask frame as either scenarios or starts")
    argument = "scenarios" if starts is None else "starts"
    rows = _checked(scenarios if starts is None else starts, argument)
    return _for_each_row(rows, _simulated, map, argument, options)


def predict(model: Predicting, data: dd.DataFrame, **options: object) -> dd.DataFrame:
    """The `predictions` of an estimator or a rule base for each row, under its index. It is lazy."""
    if (
        outline_of(model._model()).get("uses_earlier_rows")
        or options.get("otherwise") == "previous"
    ):
        raise InputError("model: it leans on earlier rows, which may lie in another partition")
    return _for_each_row(_checked(data, "data"), _predicted, model, options)


def uncertainty(
    maps: Studies,
    clamp: "Named | None" = None,
    *,
    set: "Named | None" = None,
    combine: "Named | None" = None,
    scenarios: Table = None,
    partitions: int = 16,
    **options: object,
) -> Result:
    """`Map.uncertainty` or `Panel.uncertainty`, with the samples drawn in so many partitions."""
    if partitions < 1:
        raise InputError("partitions: there must be at least one", "partitions")
    if isinstance(scenarios, dd.DataFrame):
        scenarios = scenarios.compute()
    asked = (clamp, set, combine, _in_memory(scenarios), options)
    table, keywords = maps._asked(*asked)
    shared = _shared((maps, asked))
    parts = [_task(_drawn, shared, [part, int(partitions)]) for part in range(int(partitions))]
    return Result(maps._as_panel().uncertainty(table, list(compute(*parts)), keywords))


def forecast(
    data: dd.DataFrame,
    horizon: int,
    *,
    series: str | Sequence[str] = _series.SERIES_COLUMN,
    **options: object,
) -> pd.DataFrame:
    """Forecast each series of a long frame, wherever its rows lie.

    It gives the `table` of `fcmkit.forecast`, and takes its options, except for those by which the
    series depend on each other: `share_lstcn`, `missing_as_zero` and `resume`.
    """
    keys, data = names(series), _checked(data, "data")
    for option in ("share_lstcn", "missing_as_zero", "resume"):
        if options.get(option):
            raise InputError(f"{option}: it needs all series in one place", option)
    numbered = data.map_partitions(_numbered, meta=_numbered(data._meta))
    if absent := [key for key in keys if key not in numbered.columns]:
        raise InputError(f'series: there is no column "{absent[0]}"', "series")
    by_series = numbered.shuffle(on=keys, shuffle_method="tasks").to_delayed()
    parts = compute(*(_task(_forecast, part, horizon, keys, options) for part in by_series))
    # A partition leaves out a variable that is empty there, though the whole frame would not.
    chosen = [_variables(part, numbered.columns, len(keys)) for part in parts]
    variables = [name for name in numbered.columns if any(name in own for own in chosen)]
    again = {
        at: _task(_forecast, by_series[at], horizon, keys, {**options, "column": names(variables)})
        for at, own in enumerate(chosen)
        if 0 < len(own) < len(variables)
    }
    parts = (dict(enumerate(parts)) | compute(again)[0]).values()
    tables = [part for part in parts if isinstance(part, tuple)]
    errors = [part for part in parts if isinstance(part, InputError)]
    if not tables:
        raise errors[0] if errors else InputError("data: there are no rows", "data")
    notes = [note for _, notes in tables for note in notes]
    warn(list(dict.fromkeys([*(f"{error}; it has no result" for error in errors), *notes])))
    table: pd.DataFrame = pd.concat([table for table, _ in tables]).sort_values(
        _ORDER, kind="stable"
    )
    return table.drop(columns=_ORDER).reset_index(drop=True)


def learn(
    series: dd.DataFrame,
    *,
    method: str = "ridge",
    prior: "Map | Table" = None,
    edge: "Named | None" = None,
    **options: object,
) -> MapResult:
    """Learn a map from rows that no one machine holds. See `fcmkit.learn`.

    Only sums travel, and a few hundred rows at the end of each partition. The frame is computed
    up to eight times and never held, so persist it if that is dearer than its memory.

    The rows must be in order: each run's together, and oldest first. The method is a regression:
    "ridge", "lasso", "elastic-net", "mcp", "bayesian-ridge" or "bounded-least-squares".
    """
    keywords, expert = _series.learn_keywords(method, edge, options), optional_map(prior)
    first_rows = _frame(_first_rows(_checked(series, "series"), _FIRST_ROWS))
    columns = _native.find_columns(first_rows, expert is not None, keywords)
    parts = series.to_delayed()
    summaries = compute(*(_task(_summary, part, at, columns) for at, part in enumerate(parts)))

    def ask(jobs: list[tuple[int, bytes]]) -> bytes:
        answers = [_task(_answer, parts[at], columns, job) for at, job in jobs]
        while len(answers) != 1:
            firsts = range(0, max(len(answers), 1), _MERGED_AT_ONCE)
            answers = [
                _task(_native.merge_answers, answers[at : at + _MERGED_AT_ONCE]) for at in firsts
            ]
        return bytes(answers[0].compute())

    made, answer = _native.learn_partitioned(columns, list(summaries), ask, expert, keywords)
    return MapResult(answer, Map(made))


def _checked(frame: object, argument: str) -> dd.DataFrame:
    if not isinstance(frame, dd.DataFrame):
        raise InputTypeError(f"{argument}: give a Dask frame, not a {type(frame).__name__}")
    return frame


def _in_memory(table: Table) -> Table:
    """A worker may not see the client's files."""
    if not _tables.is_path(table):
        return table
    return _native.FileContent(str(table), pathlib.Path(table).read_bytes())


def _first_rows(frame: dd.DataFrame, count: int) -> pd.DataFrame:
    heads: list[pd.DataFrame] = []
    for partition in frame.to_delayed():
        heads.append(partition.head(count - sum(len(head) for head in heads)).compute())
        if sum(len(head) for head in heads) == count:
            break
    return pd.concat(heads)


def _shared(value: object) -> Delayed:
    """One node of the graph, which is sent once and not looked into."""
    return delayed(value, traverse=False)  # type: ignore[no-any-return]


def _task(work: Callable[..., object], *arguments: object) -> Delayed:
    return delayed(_on_one_thread)(work, *arguments)  # type: ignore[no-any-return]


def _on_one_thread(work: Callable[..., T], *arguments: object) -> T:
    with config_context(threads=1, progress=False):
        return work(*arguments)


def _for_each_row(
    rows: dd.DataFrame, work: Callable[..., pd.DataFrame], *arguments: object
) -> dd.DataFrame:
    """The first row is tried at once, which finds a bad request and shows the columns."""
    meta = work(_first_rows(rows, 1), *arguments).iloc[:0]
    # A later row may have no prediction.
    meta = meta.astype({"prediction": object} if meta.dtypes.get("prediction") == np.bool_ else {})
    return rows.map_partitions(_partition, _shared((work, arguments, meta)), meta=meta)  # type: ignore[no-any-return]


def _partition(rows: pd.DataFrame, shared: tuple[Any, ...]) -> pd.DataFrame:
    work, arguments, meta = shared
    return meta if rows.empty else _on_one_thread(work, rows, *arguments)  # type: ignore[no-any-return]


def _simulated(rows: pd.DataFrame, map: Map, argument: str, options: Keywords) -> pd.DataFrame:
    keywords: Keywords = {**options, argument: rows}
    found = map.simulate(**keywords)
    columns = [found.outcome, found.steps, found.state, found.change.add_suffix(" change")]
    return pd.concat([part.reset_index(drop=True) for part in columns], axis=1).set_axis(rows.index)  # type: ignore[no-any-return]


def _predicted(rows: pd.DataFrame, model: Predicting, options: Keywords) -> pd.DataFrame:
    return model.predictions(rows, **options)


def _drawn(shared: tuple[Studies, tuple[Any, ...]], part: list[int]) -> bytes:
    maps, asked = shared
    table, keywords = maps._asked(*asked)
    return maps._as_panel().draw_part(table, part, keywords)


def _numbered(rows: pd.DataFrame, partition_info: dict[str, Any] | None = None) -> pd.DataFrame:
    """With each row's place in the whole, as a shuffle keeps no order."""
    first = (partition_info or {"number": 0})["number"] << 32
    return _tables.with_times(rows).assign(**{_ORDER: np.arange(first, first + len(rows))})


def _forecast(
    rows: pd.DataFrame, horizon: int, keys: list[str], options: Keywords
) -> tuple[pd.DataFrame, list[str]] | InputError | None:
    if rows.empty:
        return None
    rows = rows.sort_values(_ORDER).reset_index(drop=True)
    with collected_notes() as notes:
        try:
            table = _series.forecast(
                rows.drop(columns=_ORDER), horizon, series=keys, **options
            ).table
        except InputError as error:
            # All of this partition's series failed, which need not stop the others.
            return error
    return table.merge(rows.drop_duplicates(keys)[[*keys, _ORDER]], on=keys, how="left"), notes


def _variables(part: object, columns: Sequence[Any], keys: int) -> list[Any]:
    """In a table of forecasts, they follow the keys and the time."""
    shown = part[0].columns[keys + 1 : -1] if isinstance(part, tuple) else []
    return [name for name in columns if _tables.text_of(name) in shown]


def _frame(rows: pd.DataFrame) -> _native.Frame:
    return _tables.frame_of("series", *_tables.blocks_of(_tables.with_times(rows)))


def _summary(rows: pd.DataFrame, partition: int, columns: bytes) -> bytes:
    try:
        return _native.summarise(_frame(rows), columns)
    except InputError as error:
        raise InputError(f"partition {partition}: {error}", error.argument) from None


def _answer(rows: pd.DataFrame, columns: bytes, job: bytes) -> bytes:
    return _native.answer_job(_frame(rows), columns, job)
