"""The result of a map's scenarios, and the tables that list them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native, _tables
from ._keywords import Keywords
from ._results import Result
from ._tables import Source, Table
from .errors import InputError

# A Series for one scenario, and a DataFrame with a row for each of a batch.
Values = Any


class Simulation(Result):
    """Where a map's baseline and scenarios end.

    For one scenario, `state` and `change` are Series by concept. For a batch, they are frames with
    a row for each scenario, and `outcome` and `steps` are Series. Without any scenario, they are
    the baseline's.
    """

    def __init__(
        self,
        answer: _native.Answer,
        found: _native.States,
        concepts: "pd.Index[str]",
        is_batch: bool,
        index: "pd.Index[Any] | None",
    ) -> None:
        super().__init__(answer)
        self._found, self._concepts, self._index = found, concepts, index
        self._is_batch = is_batch

    @cached_property
    def baseline(self) -> "pd.Series[float]":
        """Where the map ends without clamps or start values."""
        return pd.Series(self._found.baseline(), self._concepts, name="baseline", copy=False)

    @cached_property
    def state(self) -> Values:
        """Where each concept ends. In a cycle, that is its mean over one period."""
        return self._labelled(self._states().copy(), "state")

    @cached_property
    def change(self) -> Values:
        """The state less the baseline."""
        return self._labelled(self._states() - self._found.baseline(), "change")

    @cached_property
    def outcome(self) -> Values:
        """How each run ended: "fixed-point", "cycle" or "undecided"."""
        return self._for_each_run(self._found.outcomes(), "outcome")

    @cached_property
    def steps(self) -> Values:
        """After how many steps it did."""
        return self._for_each_run(self._found.steps(), "steps")

    @cached_property
    def trajectory(self) -> pd.DataFrame:
        """A row for each step, by scenario for a batch. It needs `trajectory=True`."""
        runs = self.data["runs"] or [self.data["baseline"]]
        if "trajectory" not in runs[0]:
            raise InputError("the steps were not kept; simulate with trajectory=True")
        each = [pd.DataFrame(run["trajectory"], columns=self._concepts) for run in runs]
        each = [steps.rename_axis("step") for steps in each]
        return pd.concat(each, keys=self._rows) if self._is_batch else each[0]

    @cached_property
    def _rows(self) -> "pd.Index[Any]":
        return (
            pd.Index(self._found.names(), name="scenario") if self._index is None else self._index
        )

    def _states(self) -> NDArray[np.float64]:
        states = self._found.states
        if self._is_batch:
            return states
        return states[0] if len(states) else self._found.baseline()

    def _labelled(self, values: NDArray[np.float64], name: str) -> Values:
        if self._is_batch:
            return pd.DataFrame(values, self._rows, self._concepts, copy=False)
        return pd.Series(values, self._concepts, name=name, copy=False)

    def _for_each_run(self, with_baseline: list[Any], name: str) -> Values:
        if self._is_batch:
            return pd.Series(with_baseline[1:], self._rows, name=name)
        return with_baseline[-1]

    def _kept(self) -> dict[str, Any]:
        views = ("baseline", "state", "change", "outcome", "steps", "_rows")
        return {**super()._kept(), **{name: getattr(self, name) for name in views}, "_found": None}


def scenario_table(
    scenarios: Table, starts: Table, concepts: Callable[[], list[str]], options: Keywords
) -> tuple[Source | None, "pd.Index[Any] | None"]:
    """The table of clamps or of starts, and any index that its results should have.

    It adds which of the two that is to the options.
    """
    if scenarios is not None and starts is not None:
        raise InputError("give scenarios or starts, not both; clamp and set go with either")
    table, argument = (scenarios, "scenarios") if starts is None else (starts, "starts")
    if table is None:
        return None, None
    if isinstance(table, pd.Series):
        raise InputError(f"{argument}: give a row for each; one scenario is clamp or set", argument)
    options["are_starts"] = starts is not None
    if _tables.is_path(table) or isinstance(table, _native.FileContent):
        return table, None
    if isinstance(table, np.ndarray) or (isinstance(table, list) and not _has_dictionaries(table)):
        values, headings = _matrix(table, argument), concepts()
        if values.shape[1] != len(headings):
            raise InputError(
                f"{argument}: an array needs {len(headings)} columns, one for each concept, and "
                f"has {values.shape[1]}; or give a frame whose columns name concepts",
                argument,
            )
        return _tables.frame_of(argument, headings, [values]), pd.RangeIndex(len(values))
    if isinstance(table, dict) and _has_dictionaries(table.values()):
        frame = pd.DataFrame(list(table.values()), index=pd.Index(list(table), name="scenario"))
    else:
        frame = _tables.as_pandas(table, argument)
    headings, blocks = _tables.blocks_of(frame)
    if pd.api.types.is_string_dtype(frame.index):
        headings = ["", *headings]
        blocks = [_tables.categories(frame.index, np.arange(len(frame))), *blocks]
    # A column of names labels the results, unless the frame has an index of its own.
    has_names = isinstance(frame.index, pd.RangeIndex) and any(isinstance(b, tuple) for b in blocks)
    return _tables.frame_of(argument, headings, blocks), None if has_names else frame.index


def _has_dictionaries(rows: Any) -> bool:  # noqa: ANN401
    return all(isinstance(row, dict) for row in rows)


def _matrix(table: Table, argument: str) -> NDArray[np.float64]:
    values = _tables.numbers_of(table, argument)
    if values.ndim != 2:
        raise InputError(f"{argument}: give a row for each scenario, in two dimensions", argument)
    return values
