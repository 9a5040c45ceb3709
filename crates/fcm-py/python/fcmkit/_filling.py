"""Filling in a table's blanks."""

import contextlib

import numpy as np
import pandas as pd

from . import _native, _tables
from ._keywords import table_keywords
from ._results import Result
from ._tables import Table


def fill(data: Table, **options: object) -> Result:
    """Estimate each missing number from the rest of its row, by a short-term cognitive network.

    The result's `table` is a filled copy of the data, under the same index. It prints each
    column's error on held-out cells, beside that of the column's mean.

    Parameters
    ----------
    **options
        The flags of `fcm fill`, such as `ignore`, `keep`, `categorical`, `missing` and `seed`.
    """
    given = None if _tables.is_path(data) else _tables.as_pandas(data, "data")
    keywords = table_keywords(options if given is None else {"totals": "keep", **options})
    found = Result(_native.fill(_tables.source(data if given is None else given, "data"), keywords))
    if given is not None and given.shape == found.table.shape:
        found.table = _with_cells(given, found)
        return found
    # A file's cells are text.
    for column in found.data["columns"]:
        with contextlib.suppress(ValueError):
            found.table[column["column"]] = pd.to_numeric(found.table[column["column"]])
    return found


def _with_cells(given: pd.DataFrame, found: Result) -> pd.DataFrame:
    """Only the new cells are taken over, so that all others keep their types."""
    table, written, headings = given.copy(), found.table, list(found.table.columns)
    rows: dict[str, list[int]] = {}
    for cell in found.data["cells"]:
        rows.setdefault(cell["column"], []).append(cell["row"] - 1)
    for name, blanks in rows.items():
        at = headings.index(name)
        column, new = given.iloc[:, at], written[name].to_numpy()
        if pd.api.types.is_timedelta64_dtype(column):
            new = pd.to_timedelta(new, unit="s").to_numpy(object)
        values = column.to_numpy(object, copy=True)
        values[blanks] = new[blanks]
        kind = np.float64 if pd.api.types.is_integer_dtype(column) else column.dtype
        table[given.columns[at]] = pd.Series(values, given.index, object).astype(kind).array
    return table
