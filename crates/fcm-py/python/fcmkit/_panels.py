"""Many people's maps."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property

import pandas as pd

from . import _graphs, _native, _tables
from ._keywords import Keywords, Named, assignments, items, names
from ._maps import Map, native_map
from ._results import Result
from ._studies import Studies
from ._tables import Source, Table, text_of


class Panel(Studies):
    """Many people's maps, matched by their concepts' names. A notebook draws the combined one.

    Parameters
    ----------
    maps
        A dictionary from each person to anything that `Map` takes, or a list of such; a frame of
        edges with a column `map`; or files or folders.
    people
        Each person's group: a dictionary, a Series, or a table.
    by
        The column that has the groups, in that table or else in the edge list.
    synonyms
        Names to merge: a dictionary from the one to keep to the others, or a table.
    weights
        How much each person counts: a dictionary, a Series, or a table.
    **options
        As the command's flags: `average`, `absent`, `equal_groups`, `only`, `skip_unmapped`,
        `opposite`, `merge_into`, `merge_groups` and `drop_isolated`; those of `read_map`; and the
        settings of `Map.simulate`.
    """

    def __init__(
        self,
        maps: "Mapping[str, Map | Table] | Sequence[Map | Table] | Table",
        *,
        people: "Named | Table" = None,
        by: str | None = None,
        synonyms: "Named | Table" = None,
        weights: "Named | Table" = None,
        **options: object,
    ) -> None:
        keywords: Keywords = {"by": by, "opposites": options.pop("opposite", None), **options}
        if isinstance(synonyms, Mapping):
            merged = [[text_of(kept), *names(others)] for kept, others in synonyms.items()]
            keywords["synonyms"], synonyms = merged, None
        if isinstance(weights, Mapping | pd.Series):
            keywords, weights = keywords | assignments(weights=weights), None
        if isinstance(people, Mapping | pd.Series):
            keywords["people"], people = _memberships(people), None
        if keywords.get("only") is not None:
            keywords["only"] = names(keywords["only"])
        given = {"synonyms": synonyms, "weights": weights, "people": people}
        given["nodes"] = keywords.pop("nodes", None)
        tables = [_listing(table, argument) for argument, table in given.items()]
        self._native = _native.Panel.read(_maps_of(maps), tables, keywords)

    @cached_property
    def concepts(self) -> list[str]:
        """The labels of the concepts that anyone has."""
        return self._native.outline({})[0]

    @property
    def maps(self) -> dict[str, Map]:
        """Each person's map, as it was read."""
        return {name: Map(native) for name, native in self._native.maps}

    def aggregate(
        self, *, learn: bool = False, balance: float | None = None, **settings: object
    ) -> Map:
        """The combined map.

        With `learn`, its weights are learned so that it runs as people's own do on average, and
        `balance` goes from 0 for the mean to 1 for the runs alone.
        """
        return Map(self._native.aggregate({"learn": learn, "balance": balance, **settings}))

    def simulate(
        self,
        clamp: "Named | None" = None,
        *,
        set: "Named | None" = None,
        combine: "Named | None" = None,
        scenarios: Table = None,
        starts: Table = None,
        prefer: "Named | None" = None,
        **settings: object,
    ) -> Result:
        """Run scenarios on each person's own map. The arguments are as for `Map.simulate`."""
        table, keywords = self._asked(clamp, set, combine, scenarios, settings, starts)
        return Result(self._native.simulate(table, keywords | assignments(prefer=prefer)))

    def compare(
        self,
        clamp: "Named | None" = None,
        *,
        set: "Named | None" = None,
        combine: "Named | None" = None,
        scenarios: Table = None,
        permutations: int | None = None,
        **settings: object,
    ) -> Result:
        """Test how the groups' maps differ, and the results of any scenarios.

        People are shuffled among the groups 9,999 times by default.
        """
        table, keywords = self._asked(clamp, set, combine, scenarios, settings)
        return Result(self._native.compare(table, {"permutations": permutations, **keywords}))

    def __len__(self) -> int:
        return self._native.outline({})[1]

    def __repr__(self) -> str:
        concepts, count, weights = self._native.outline({})
        return f"<fcmkit.Panel: {count} maps, {len(concepts)} concepts; weights: {weights}>"

    def _as_panel(self) -> _native.Panel:
        return self._native


def _maps_of(maps: Table) -> "list[tuple[str, _native.Map]] | list[str] | Source":
    if _tables.is_path(maps):
        return [os.fspath(maps)]
    if isinstance(maps, list | tuple):
        if all(map(_tables.is_path, maps)):
            return [os.fspath(path) for path in maps]
        maps = dict(enumerate(maps, 1))
    if isinstance(maps, Mapping):
        return [(text_of(name), native_map(drawn)) for name, drawn in maps.items()]
    return _graphs.map_table(maps)


def _memberships(people: Named) -> list[Keywords]:
    return [
        {"name": text_of(name), "group": None if pd.isna(group) else text_of(group)}
        for name, group in items(people, "people")
    ]


def _listing(table: Table, argument: str) -> Source | None:
    """Its names may be its index."""
    if isinstance(table, pd.DataFrame) and not isinstance(table.index, pd.RangeIndex):
        is_named = table.index.name is not None or not pd.api.types.is_numeric_dtype(table.index)
        table = table.reset_index(names=table.index.name or "name") if is_named else table
    return _tables.optional_source(table, argument)
