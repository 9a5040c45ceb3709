"""One map from many sites, none of which hands over a row."""

from collections.abc import Mapping, Sequence
from typing import Any

from . import _native, _tables
from ._keywords import Named, assignments, range_table, table_keywords
from ._maps import Map, native_map
from ._results import MapResult, Result, Summary
from ._series import series_sources
from ._tables import Path, Table, text_of


def share(
    series: "Table | Sequence[Table]",
    ranges: "Named | Table" = None,
    output: Path | None = None,
    *,
    epsilon: float | None = None,
    key: Path | None = None,
    peer: "Path | Summary | Sequence[Path | Summary]" = (),
    **options: object,
) -> Summary:
    """Summarise one site's series. `learn` takes all sites' summaries in place of their rows.

    Parameters
    ----------
    ranges
        What all sites have agreed on: `(low, high)` for each concept, or a table with the columns
        concept, low and high.
    output
        Where to write the summary.
    epsilon
        Adds fresh noise, for differential privacy of each person.
    key
        The file of this site's key or pad, with which only the total can be read.
    peer
        The other sites' public keys or, with a pad, the columns that they have masked.
    **options
        The other flags of `fcm share`, such as `run`, `person`, `round` and `order`.
    """
    tables, keywords = series_sources(series, table_keywords(options) | {"epsilon": epsilon})
    listed = peer if isinstance(peer, Sequence) and not isinstance(peer, str) else [peer]
    peers = [
        _native.FileContent(f"peer {number}", one.content) if isinstance(one, Summary) else one
        for number, one in enumerate(listed, 1)
    ]
    content, answer = _native.share(tables, range_table(ranges), peers, (key, output), keywords)
    return Summary(answer, content)


def key(name: Path) -> Result:
    """Make a site's `NAME.key` and `NAME.pub`; or, given one of those, show its fingerprint."""
    return Result(_native.key(name))


def deal(
    ranges: "Mapping[Any, Named | Table]", steps: int, output: Path = "", **options: object
) -> Result:
    """Write `SITE.pad` for each of the sites that hold different columns of the same rows.

    Parameters
    ----------
    ranges
        For each site, the ranges of its own concepts.
    steps
        The number of rows that each site has, less the order for each run.
    output
        The folder for the pads.
    """
    sites = [(text_of(site), range_table(own)) for site, own in ranges.items()]
    return Result(_native.deal(sites, output, {"steps": steps, **options}))


def federate(
    maps: "Sequence[Map | Path] | Mapping[Any, Map | Path]",
    *,
    by: str = "mean",
    weight: "Named | None" = None,
    **options: object,
) -> MapResult:
    """Combine the maps that sites have learned, each of its own concepts and with agreed ranges.

    Parameters
    ----------
    maps
        A map for each site's name. In a list they are named by their files, or 1, 2, 3 and so on.
    by
        "mean"; or "median", "trimmed" or "krum", which withstand `bad_sites`.
    weight
        How much some sites count in the mean.
    """
    keywords = {"by": by, **assignments(weight=weight), **options}
    sites = [(name, native_map(one)) for name, one in named_sites(maps)]
    made, answer = _native.federate(sites, keywords)
    return MapResult(answer, Map(made))


def named_sites(sites: Any) -> list[tuple[str, Any]]:  # noqa: ANN401
    """Each site's part with its name: its key, its file or its place."""
    if isinstance(sites, Mapping):
        return [(text_of(name), one) for name, one in sites.items()]
    listed = enumerate([sites] if _tables.is_path(sites) else sites, 1)
    return [(text_of(one if _tables.is_path(one) else number), one) for number, one in listed]
