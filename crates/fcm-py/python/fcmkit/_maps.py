"""One map: where it comes from, what it holds, and what can be asked of it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from . import _graphs, _native, _tables
from ._keywords import Keywords, Named, assignments, imprecise, names, range_table, ranges
from ._results import MapResult, Result
from ._simulation import Simulation, scenario_table
from ._studies import Studies
from ._tables import Path, Table
from .errors import InputError


class Map(Studies):
    """A fuzzy cognitive map. It does not change, and draws itself in a notebook.

    Parameters
    ----------
    weights
        A square array or frame whose rows are the causes; a frame of edges, with columns such as
        `from`, `to` and `weight`; a dictionary from `(cause, effect)` to weight; a networkx graph
        whose edges have a `weight`; or a file's path.
    concepts
        The names of an array's concepts. By default they are 1, 2, 3 and so on.
    **reading
        As for `read_map`.

    Examples
    --------
    >>> fishery = Map({("Nets", "Fish"): -0.8, ("Fish", "Income"): 0.6})
    >>> bool(fishery.simulate(clamp={"Nets": 1}).change["Income"] < 0)
    True
    """

    _index: "pd.Index[str] | None" = None

    def __init__(
        self, weights: Table, concepts: Sequence[str] | None = None, **reading: object
    ) -> None:
        weights = weights._native if isinstance(weights, Map) else weights
        weights = _graphs.in_plain_form(weights, reading)
        if isinstance(weights, _native.Map) and concepts is None and not reading:
            self._native: _native.Map = weights
        elif edges := _graphs.edges_of(weights, concepts, reading):
            self._native = _native.Map.from_edges(*edges, reading)
        else:
            nodes = _tables.optional_source(reading.pop("nodes", None), "nodes")
            self._native = _native.Map.read(_graphs.map_table(weights), nodes, reading)

    @property
    def concepts(self) -> list[str]:
        """Each concept's label."""
        return self._native.labels()

    @property
    def edges(self) -> pd.DataFrame:
        """A row for each edge: `from`, `to` and `weight`, and any `lag`, `lower` and `upper`."""
        return _tables.from_columns(self._native.edges())

    @property
    def weights(self) -> pd.DataFrame:
        """The matrix, whose rows are the causes. With lags or ranges, see `edges`."""
        edges, labels = self.edges, self._concepts
        if len(edges.columns) > 3:
            raise InputError("this map has lags or ranges, which one matrix cannot hold; see edges")
        matrix = np.zeros((len(labels), len(labels)))
        causes, effects = (labels.get_indexer(pd.Index(edges[end])) for end in ("from", "to"))
        matrix[causes, effects] = edges["weight"]
        return pd.DataFrame(matrix, labels.rename("from"), labels.rename("to"), copy=False)

    @property
    def settings(self) -> dict[str, Any]:
        """How it runs, unless a call says otherwise."""
        return dict(json.loads(self._native.settings()))

    @property
    def scenarios(self) -> list[str]:
        """The names of the scenarios that its file stored."""
        return self._native.scenario_names()

    def with_settings(self, **settings: object) -> Self:
        """The same map under other settings, which are then saved with it. See `simulate`."""
        return type(self)(self._native.with_settings(settings))

    def simulate(
        self,
        clamp: "Named | None" = None,
        *,
        set: "Named | None" = None,
        combine: "Named | None" = None,
        scenarios: Table = None,
        starts: Table = None,
        stored: str | Sequence[str] | None = None,
        prefer: "Named | None" = None,
        amount: "Named | None" = None,
        **settings: object,
    ) -> Simulation:
        """Run the baseline and scenarios. Without any, it runs those that the file stored.

        Parameters
        ----------
        clamp
            The level at which to hold each of some concepts.
        set
            The value at which each of some concepts starts, and from which it is free.
        combine
            Levels, or lists of them, to run in all combinations.
        scenarios, starts
            A batch of clamps or of start values: a frame with a row for each run and a column for
            each of some concepts, an array with a column for every concept, a dictionary of
            dictionaries by scenario, or a file. A blank is free.
        stored
            Only these stored scenarios.
        prefer
            "up", "down" or a signed weight for each of some concepts, to score the scenarios by.
        amount
            The amounts at the start, under `amounts=True`.
        **settings
            `trajectory=True` keeps every step. The others override the map's own: `preset`,
            `rule`, `activation`, `lambda_`, `offset`, `threshold`, `beta`, `levels`, `lower`,
            `phi`, `k1`, `k2`, `start`, `tolerance`, `max_steps`, `clamp_at_start`, `hold_sources`,
            `weight_threshold` and `seed`.
        """
        named = assignments(clamp=clamp, set=set, combine=combine, prefer=prefer, amount=amount)
        keywords = {**named, **settings}
        if stored is not None:
            keywords["stored"] = names(stored)
        table, index = scenario_table(scenarios, starts, self._native.labels, keywords)
        found, answer = self._native.simulate(table, keywords)
        is_listed = table is not None or combine is not None or stored is not None
        is_batch = is_listed or (len(found.states) > 0 and not named.get("clamp", named.get("set")))
        return Simulation(answer, found, self._concepts, is_batch, index)

    def simulate_grey(
        self,
        clamp: "Named | None" = None,
        *,
        set: "Named | None" = None,
        scenarios: Table = None,
        starts: Table = None,
        whitening: float | None = None,
        **settings: object,
    ) -> Result:
        """As `simulate`, with an interval for each state. A value is a number or `(low, high)`.

        A cell of `scenarios` or `starts` may be a text such as "0.2..0.6". The result's `table` has
        each concept's `low`, `high`, `greyness` and `whitened`, which is `whitening * low +
        (1 - whitening) * high`, by default the middle.
        """
        keywords = {**imprecise("..", clamp=clamp, set=set), "whitening": whitening, **settings}
        return self._simulate_imprecise(scenarios, starts, {"grey": True, **keywords})

    def simulate_intuitionistic(
        self,
        clamp: "Named | None" = None,
        *,
        set: "Named | None" = None,
        scenarios: Table = None,
        starts: Table = None,
        **settings: object,
    ) -> Result:
        """As `simulate`, with a pair for each state: a value is `(membership, non_membership)`.

        A number has no hesitancy, and a cell of `scenarios` or `starts` may be a text such as
        "0.6/0.3". The result's `table` has each concept's `membership`, `non_membership` and
        `hesitancy`.
        """
        keywords = {**imprecise("/", clamp=clamp, set=set), **settings}
        return self._simulate_imprecise(scenarios, starts, {"rule": "intuitionistic", **keywords})

    def _simulate_imprecise(self, scenarios: Table, starts: Table, keywords: Keywords) -> Result:
        table, _ = scenario_table(scenarios, starts, self._native.labels, keywords)
        if keywords.get("stored") is not None:
            keywords["stored"] = names(keywords["stored"])
        return Result(self._native.simulate_imprecise(table, keywords))

    def check(
        self, clamp: "Named | None" = None, *, sweep: float | None = None, **settings: object
    ) -> Result:
        """Whether it converges, to what, and at which lambda.

        `sweep` also checks 50 values of lambda, up to this one. Under a discrete activation,
        `data["basins"]` has every attractor with its exact basin. `basins=True` makes those the
        table and the plot, and `sample=True` searches from sampled starts instead.
        """
        return Result(self._native.check({**assignments(clamp=clamp), "sweep": sweep, **settings}))

    def solve(
        self,
        goal: Named,
        lever: "Named | Sequence[str] | str",
        *,
        by: str = "clamp",
        step: int | None = None,
        clamp: "Named | None" = None,
        set: "Named | None" = None,
        **settings: object,
    ) -> Result:
        """Which clamps, or start values, reach a goal.

        Parameters
        ----------
        goal
            Where each of some concepts should end: a number, or `(low, high)` with `None` for an
            open end.
        lever
            The concepts whose levels may be chosen, or the range of each.
        by
            "clamp" or "start".
        step
            The step at which the goals count. By default they count at the fixed point.
        """
        levers = lever if isinstance(lever, Mapping | pd.Series) else dict.fromkeys(names(lever))
        keywords: Keywords = {"goal": ranges(goal, "goal"), "lever": ranges(levers, "lever")}
        keywords |= {"by": by, "step": step, **assignments(clamp=clamp, set=set), **settings}
        return Result(self._native.solve(keywords))

    def revise(self, expect: "str | Sequence[str]" = (), **options: Any) -> MapResult:  # noqa: ANN401
        """Edit it as little as it takes to meet statements or targets, as `fcmkit.revise` does."""
        return revise(self, expect, **options)

    def save(
        self, path: Path, *, edges: bool = False, force: bool = False, **settings: object
    ) -> None:
        """Write it as .json, which holds everything, or .csv, .tsv, .xlsx, .mmp, .graphml or .dot.

        `edges` writes an edge list in place of a matrix. `force` writes even what would be read
        as another model, and replaces a file of another kind.
        """
        self._native.save(path, {"edges": edges, "force": force, **settings})

    def to_networkx(self) -> Any:  # noqa: ANN401
        """A `DiGraph` with the columns of `edges` as attributes, or with lags a `MultiDiGraph`."""
        return _graphs.to_networkx(self.concepts, self.edges)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Map) and self._native.is_same(other._native)

    def __hash__(self) -> int:
        return hash(tuple(self.concepts))

    def __repr__(self) -> str:
        size = f"{len(self.concepts)} concepts, {self._native.edge_count()} edges"
        return f"<fcmkit.Map {self._native.source}: {size}>"

    @property
    def _concepts(self) -> "pd.Index[str]":
        """Results share it, until someone renames theirs."""
        if self._index is None or self._index.name != "concept":
            self._index = pd.Index(self.concepts, name="concept")
        return self._index

    def _as_panel(self) -> _native.Panel:
        return _native.Panel.of_one(self._native)


def read_map(path: Path, **reading: object) -> Map:
    """Read a matrix or an edge list (CSV, TSV, XLSX), an .mmp or GraphML file, or fcm's JSON.

    Parameters
    ----------
    **reading
        As the command's flags: `sheet`, `skip_sheet`, `range`, `transpose`, `nodes`,
        `weight_scale`, `any_weights`, `encoding` and `separator`; and the dictionaries
        `weight_words`, `sign_words` and `column_role`.
    """
    return Map(path, None, **reading)


def elicit(survey: Table, *, preset: str | None = None, **options: object) -> MapResult:
    """Make a map from experts' ratings in words.

    Parameters
    ----------
    survey
        A frame or file with a column such as "A -> B (+)" for each edge and a row for each
        expert, or another of FCMpy's layouts.
    preset
        "fcmpy" counts as that does.
    **options
        `membership`, `implication`, `aggregation` and `defuzzifier`; `term`, a dictionary such as
        `{"+some": "triangle 0 0.4 0.8"}`; and the command's flags for reading a survey.
    """
    if preset not in (None, "fcmpy"):
        raise InputError('preset: the only one for surveys is "fcmpy"', "preset")
    keywords = {"as_fcmpy": preset is not None, **options}
    made, answer = _native.elicit(_tables.source(survey, "survey"), keywords)
    return MapResult(answer, Map(made))


def native_map(given: "Map | Table") -> _native.Map:
    return Map(given)._native


def revise(
    drawn_map: "Map | Table" = None,
    expect: "str | Sequence[str]" = (),
    *,
    statements: Table = None,
    target: "Named | None" = None,
    targets: Table = None,
    start_range: "Named | None" = None,
    edge: "Named | None" = None,
    **options: object,
) -> MapResult:
    """Edit a map as little as it takes to meet an expert's statements, or to stay within targets.

    Parameters
    ----------
    drawn_map
        Without one, a map of the targets' concepts is made.
    expect
        Statements such as "Fishing=0 and Wetlands=1: Algae falls". `statements` is a table of
        them, with the columns when, concept and expected.
    target
        For some concepts, the `(low, high)` within which each must provably stay in the long run.
        `targets` is a table of them, with the columns concept, low and high.
    start_range
        For the targets, where concepts start; "*" is every other.
    **options
        The other flags of `fcm revise`, such as `undrawn` and `forget`, and the settings of
        `Map.simulate`.
    """
    bounded = {"target": target, "start_range": start_range, "edge": edge}
    keywords: Keywords = {"expect": expect, **options}
    keywords |= {name: ranges(given, name) for name, given in bounded.items() if given is not None}
    said = _tables.optional_source(statements, "statements")
    made, answer = _native.revise(optional_map(drawn_map), said, range_table(targets), keywords)
    return MapResult(answer, Map(made))


def optional_map(given: "Map | Table") -> _native.Map | None:
    return None if given is None else native_map(given)
