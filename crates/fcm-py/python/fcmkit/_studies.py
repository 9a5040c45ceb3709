"""What can be asked of one map and of a panel alike."""

from typing import TYPE_CHECKING

from . import _native
from ._keywords import Keywords, Named, assignments, names
from ._results import Chart, Report, Result, saved
from ._simulation import scenario_table
from ._tables import Path, Source, Table, text_of

if TYPE_CHECKING:
    from ._maps import Map


class Studies:
    """The commands that take one map or many.

    All take the settings of `Map.simulate` as further keywords.
    """

    @property
    def concepts(self) -> list[str]:
        """Each concept's label."""
        raise NotImplementedError

    def describe(
        self, *, from_: str | None = None, to: str | None = None, **settings: object
    ) -> Result:
        """The structure and its loops, and how several maps differ.

        With `from_` and `to`, also the strongest paths between those concepts. Of a map whose edges
        bend, it gives the curves.
        """
        is_plain = from_ is None and to is None and not settings
        if is_plain and (curves := self._as_panel().curves()) is not None:
            return Result(curves)
        ends = [None if end is None else text_of(end) for end in (from_, to)]
        return Result(self._as_panel().describe({"from": ends[0], "to": ends[1], **settings}))

    def tabulate(self, table: str, *, distance: float | None = None, **settings: object) -> Result:
        """One whole table, as `fcm describe --table`.

        Parameters
        ----------
        table
            "maps", "centralities", "concepts", "edges", "accumulation", "consonance",
            "influence" or "reduction".
        distance
            For "reduction", how far apart the concepts of a cluster may be.
        """
        return Result(self._as_panel().describe({"table": table, "distance": distance, **settings}))

    def uncertainty(
        self,
        clamp: "Named | None" = None,
        *,
        set: "Named | None" = None,
        combine: "Named | None" = None,
        scenarios: Table = None,
        **options: object,
    ) -> Result:
        """Each scenario's changes, with intervals.

        Parameters
        ----------
        clamp, set, combine, scenarios
            As for `Map.simulate`.
        **options
            `vary`: any of "people", "weights" and "starts". `distribution`: "uniform",
            "triangular", "beta" or "empirical". `spread`, `samples`, and `level`, such as 0.9.
        """
        table, keywords = self._asked(clamp, set, combine, scenarios, options)
        return Result(self._as_panel().uncertainty(table, None, keywords))

    def sensitivity(
        self,
        clamp: "Named | None" = None,
        *,
        target: str | None = None,
        set: "Named | None" = None,
        combine: "Named | None" = None,
        scenarios: Table = None,
        **settings: object,
    ) -> Result:
        """Which concepts, edges and settings drive a `target`'s result.

        By default that is the concept which the scenario changes most.
        """
        table, keywords = self._asked(clamp, set, combine, scenarios, settings)
        return Result(self._as_panel().sensitivity(table, {"target": target, **keywords}))

    def intervention(
        self, impact: Named, *, effectiveness: float | None = None, **settings: object
    ) -> Result:
        """Run an intervention that acts on concepts with these weights, as FCMpy has it.

        `effectiveness` is how fully it is carried out, from 0 to 1.
        """
        keywords = {**assignments(impact=impact), "effectiveness": effectiveness, **settings}
        return Result(self._as_panel().intervention(keywords))

    def importance(self, *, steps: int | None = None, **settings: object) -> Result:
        """How much each concept's start matters to the others, over 10 steps by default."""
        return Result(self._as_panel().importance({"steps": steps, **settings}))

    def score(self, reference: "Map | Table", **settings: object) -> Result:
        """How near each map comes to a reference, as `fcm compare --reference`."""
        from ._maps import native_map

        return Result(self._as_panel().score(native_map(reference), settings))

    def report(
        self,
        path: Path | None = None,
        clamp: "Named | None" = None,
        *,
        set: "Named | None" = None,
        combine: "Named | None" = None,
        scenarios: Table = None,
        prefer: "Named | None" = None,
        **options: object,
    ) -> Report:
        """Put the maps and their scenarios on one page, and write it to any path.

        It names nobody unless `names=True`. It also takes `target`, `permutations`, `force`, and
        the options of `uncertainty` and of `plot`.
        """
        table, keywords = self._asked(clamp, set, combine, scenarios, options)
        return Report(self._as_panel().report(path, table, keywords | assignments(prefer=prefer)))

    def plot(self, path: Path | None = None, *, force: bool = False, **figure: object) -> Chart:
        """Draw the map, and save it to any path.

        It takes `title`, `show`, which lists the concepts, `show_weights` and `show_all`.
        """
        if figure.get("show") is not None:
            figure["show"] = names(figure["show"])
        if (curves := self._as_panel().curves()) is not None:
            return Result(curves).plot(path, force=force, **figure)
        return saved(Chart(self._as_panel().chart(figure)), path, force)

    def _repr_svg_(self) -> str:
        return self.plot().svg

    def _as_panel(self) -> _native.Panel:
        raise NotImplementedError

    def _asked(
        self,
        clamp: "Named | None",
        set: "Named | None",
        combine: "Named | None",
        scenarios: Table,
        options: Keywords,
        starts: Table = None,
    ) -> tuple[Source | None, Keywords]:
        keywords = {**assignments(clamp=clamp, set=set, combine=combine), **options}
        return scenario_table(scenarios, starts, lambda: self.concepts, keywords)[0], keywords
