"""The bias map."""

from collections.abc import Sequence

from . import _native, _tables
from ._keywords import Named, assignments, names, table_keywords
from ._results import Result
from ._tables import Table


def bias(
    data: Table, protected: str | Sequence[str], *, set: "Named | None" = None, **options: object
) -> Result:
    """Which columns go with a protected one, beside what shuffling that column gives.

    It describes association in the data. It shows no cause, and not whether a model is fair.

    Parameters
    ----------
    set
        A further start to score: a level from 0 to 1 for each of some unprotected columns.
    **options
        The flags of `fcm bias`, such as `shuffles`, `categorical` and `ignore`.
    """
    keywords = {"protected": names(protected), **assignments(set=set), **table_keywords(options)}
    return Result(_native.bias_map(_tables.source(data, "data"), keywords))
