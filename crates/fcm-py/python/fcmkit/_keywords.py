"""Python's way to write what the command's flags write as NAME=VALUE."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ._tables import Source, Table, optional_source, text_of, with_times
from .errors import InputError, InputTypeError

# A value for each of some names.
Named: TypeAlias = "Mapping[Any, Any] | pd.Series[Any]"
Keywords: TypeAlias = dict[str, Any]

_WAYS = {"up": 1, "down": -1}


def items(named: Named, argument: str) -> list[tuple[Any, Any]]:
    if not isinstance(named, (dict, Mapping, pd.Series)):
        form = '{"Fish stock": 1}'
        raise InputTypeError(f"{argument}: give a value for each name, as in {form}", argument)
    return list(named.items())


def assignments(**fields: "Named | None") -> Keywords:
    """Those fields that are given, each as its list. `combine` may have several levels."""
    return {
        field: [
            {"name": text_of(name), "value": _way(value) if field == "prefer" else value}
            for name, given in items(named, field)
            for value in (np.ravel(given) if field == "combine" else [given])
        ]
        for field, named in fields.items()
        if named is not None
    }


def ranges(named: Named, argument: str) -> list[str]:
    """Each is a number, `(low, high)` with `None` for an open end, or a text such as ">=0.4"."""
    return [
        ("->".join(map(text_of, name)) if isinstance(name, tuple) else text_of(name))
        + _bounds(bounds, argument)
        for name, bounds in items(named, argument)
    ]


def imprecise(mark: str, **fields: "Named | None") -> Keywords:
    """Those fields that are given, as the flags' texts. `mark` stands between two numbers."""
    return {
        field: [
            f"{text_of(name)}={mark.join(map(str, np.ravel(value)))}"
            for name, value in items(named, field)
        ]
        for field, named in fields.items()
        if named is not None
    }


def range_table(given: "Named | Table") -> Source | None:
    """A table of concepts with their low and high, also from `(low, high)` for each concept."""
    if isinstance(given, Mapping | pd.Series):
        pairs = items(given, "ranges")
        if any(np.shape(ends) != (2,) for _, ends in pairs):
            raise InputTypeError('ranges: give both ends, as in {"Rain": (0, 40)}', "ranges")
        rows = [(text_of(name), *ends) for name, ends in pairs]
        given = pd.DataFrame(rows, columns=["concept", "low", "high"])
    elif isinstance(given, pd.DataFrame):
        given = with_times(given)
    return optional_source(given, "ranges")


def table_keywords(options: Keywords) -> Keywords:
    """The keywords on a table whose values the request has in another form than the flags."""
    changed = dict(options)
    for name in ("missing", "not_missing", "ignore", "keep", "categorical", "copy"):
        if changed.get(name) is not None:
            changed[name] = names(changed[name])
    if (units := changed.pop("unit", None)) is not None:
        changed["units"] = [
            {"column": text_of(column), "unit": unit or ""} for column, unit in items(units, "unit")
        ]
    if (split := changed.pop("split", None)) is not None:
        if split not in ("blocked", "stratified"):
            raise InputError('split: give "blocked" or "stratified"', "split")
        changed["blocked"] = split == "blocked"
    return changed


def names(given: object) -> list[str]:
    """One name, or several."""
    several = given if pd.api.types.is_list_like(given) else [given]
    return [text_of(name) for name in several]  # type: ignore[attr-defined]


def _way(value: object) -> object:
    return _WAYS.get(value.lower(), value) if isinstance(value, str) else value


def _bounds(bounds: object, argument: str) -> str:
    if isinstance(bounds, str):
        return bounds if bounds.startswith((">=", "<=")) else f"={bounds}"
    try:
        ends = np.broadcast_to(np.array(bounds, dtype=np.float64), 2)
    except (TypeError, ValueError) as error:
        message = f"{argument}: give a number or (low, high) for each name, not {bounds!r}"
        raise InputTypeError(message, argument) from error
    return "=" + "..".join(repr(float(end)) if np.isfinite(end) else "" for end in ends)
