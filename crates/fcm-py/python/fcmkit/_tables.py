"""Data frames and arrays on their way to the native module, and tables on their way back."""

import datetime
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from . import _native
from .errors import InputError, InputTypeError

Path: TypeAlias = str | os.PathLike[str]
# A pandas, Polars or Arrow frame, an array, a dictionary of columns, or a file's path.
Table: TypeAlias = Any
Source: TypeAlias = Path | _native.Frame | _native.FileContent
Block: TypeAlias = NDArray[Any] | tuple[str, list[str], NDArray[np.int64]]

# Past this, floats would merge neighbouring IDs.
_MOST_WHOLE = 2**53
# What an integer NA of R's arrives as.
_INTEGER_NA = np.iinfo(np.int32).min
_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "empty")


def text_of(label: object) -> str:
    """A name or a class as the command would read it. R gives whole numbers as floats."""
    is_whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(int(label)) if is_whole else str(label)  # type: ignore[call-overload]


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def is_frame(data: object) -> bool:
    """Whether it names its columns."""
    return isinstance(data, pd.DataFrame) or (
        not isinstance(data, np.ndarray | list) and nw.dependencies.is_into_dataframe(data)
    )


def as_pandas(data: Table, argument: str) -> pd.DataFrame:
    """An array's columns are named 1, 2, 3 and so on. A dictionary of single values is one row."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame("y" if data.name is None else data.name)
    if nw.dependencies.is_into_series(data):
        data = nw.from_native(data, series_only=True).to_frame()
    if is_frame(data):
        frame = nw.from_native(data, eager_only=True)
        return pd.DataFrame({name: _column_of(frame[name]) for name in frame.columns}, copy=False)
    if not isinstance(data, np.ndarray | list | tuple | Mapping):
        kind = type(data).__name__
        raise InputTypeError(f"{argument}: give a data frame, an array or a path, not a {kind}")
    if isinstance(data, Mapping) and not any(map(types.is_list_like, data.values())):
        data = [data] if data else []
    try:
        table = pd.DataFrame(data, copy=False)
    except ValueError as error:
        raise InputError(f"{argument}: {error}", argument) from error
    return table if has_names(table) else table.set_axis(range(1, table.shape[1] + 1), axis=1)


def has_names(frame: pd.DataFrame) -> bool:
    return not isinstance(frame.columns, pd.RangeIndex)


def with_blanks(data: Table) -> Table:
    """A column or an array, with NaN for what is masked or is R's integer NA."""
    if np.ma.isMaskedArray(data):
        return np.ma.filled(data.astype(np.float64), np.nan)
    is_plain = isinstance(data, np.ndarray | pd.Series) and data.dtype == np.int32
    if is_plain and (data == _INTEGER_NA).any():
        return data * np.where(data == _INTEGER_NA, np.nan, 1.0)
    return data


def with_times(frame: pd.DataFrame) -> pd.DataFrame:
    """An index that has times or a name is a column of a series."""
    index = frame.index
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) and index.name is None:
        return frame.reset_index(names="time", allow_duplicates=True)
    is_wanted = all(name is not None and name not in frame.columns for name in index.names)
    return frame.reset_index() if is_wanted else frame


def source(data: Table, argument: str) -> Source:
    """A table as the native module takes it."""
    return data if is_path(data) else frame_of(argument, *blocks_of(as_pandas(data, argument)))


def optional_source(data: Table, argument: str) -> Source | None:
    return None if data is None else source(data, argument)


def frame_of(argument: str, headings: list[str], blocks: list[Block]) -> _native.Frame:
    if len(set(headings)) < len(headings):
        twice = next(name for at, name in enumerate(headings) if name in headings[:at])
        raise InputError(f'{argument}: two columns are named "{twice}"; rename one', argument)
    # An array that came over a network may begin at any byte, and Rust cannot read that.
    aligned = [b if isinstance(b, tuple) else np.require(b, requirements="A") for b in blocks]
    return _native.Frame(argument, headings, aligned)


def blocks_of(frame: pd.DataFrame) -> tuple[list[str], list[Block]]:
    """Each column's heading, and their values."""
    headings = [text_of(name) for name in frame.columns]
    if all(dtype == np.float64 for dtype in frame.dtypes):
        return headings, [frame.to_numpy(np.float64)]
    return headings, [_block(column) for _, column in frame.items()]


def categories(levels: Iterable[object], codes: NDArray[Any]) -> Block:
    return "categories", [text_of(level) for level in levels], codes.astype(np.int64)


def from_columns(columns: Sequence[tuple[str, Any]]) -> pd.DataFrame:
    """A table of results, two of whose columns may share a name."""
    table = pd.DataFrame({at: values for at, (_, values) in enumerate(columns)}, copy=False)
    return table.set_axis([name for name, _ in columns], axis=1)


def _block(column: "pd.Series[Any]") -> Block:
    dtype, kind = column.dtype, types.infer_dtype(column, skipna=True)
    if isinstance(dtype, pd.CategoricalDtype):
        return categories(dtype.categories, column.cat.codes.to_numpy())
    if isinstance(dtype, pd.PeriodDtype):
        return _block(column.dt.to_timestamp())
    if kind in ("timedelta64", "timedelta"):
        return _block(pd.to_timedelta(column).dt.total_seconds())
    if kind == "datetime64" and column.dt.tz is None:
        return column.to_numpy("datetime64[us]", na_value=np.datetime64("NaT")).view(np.int64)
    if kind in _NUMBERS:
        numbers: NDArray[np.float64] = with_blanks(column).to_numpy(np.float64, na_value=np.nan)
        if kind != "integer" or not (np.abs(numbers) > _MOST_WHOLE).any():
            return numbers[:, None]
    return _coded(column, kind)


def _coded(column: "pd.Series[Any]", kind: str) -> Block:
    known = str | numbers.Real | np.bool_ | datetime.date | datetime.time
    if kind.startswith(("mixed", "complex", "bytes", "unknown", "interval")):
        for value in (value for value in column.dropna() if not isinstance(value, known)):
            raise InputTypeError(
                f'the column "{column.name}" holds a {type(value).__name__}, where each cell '
                "must be a string, a number or a date"
            )
    codes, levels = pd.factorize(column)
    if kind in ("boolean", "integer"):
        return categories(levels, codes)
    # A time zone's offset goes with each time, as in a file.
    texts = "dates" if kind in ("date", "datetime", "datetime64", "time") else "text"
    return texts, [text_of(level) for level in levels], codes.astype(np.int64)


def _column_of(column: "nw.Series[Any]") -> object:
    """It needs no Arrow library, as Polars's own way to pandas does."""
    dtype = column.dtype
    if dtype in (nw.Categorical, nw.Enum):
        return pd.Categorical(column.cast(nw.String).to_list())
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        in_utc = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return pd.DatetimeIndex(in_utc, tz="UTC").tz_convert(dtype.time_zone)
    return column.to_numpy()


def numbers_of(data: Table, argument: str) -> NDArray[np.float64]:
    """An array of any real type, or nested lists, as floats."""
    try:
        values = np.asarray(with_blanks(data))
        if values.dtype.kind == "c":
            raise TypeError("complex numbers cannot be used")
        return np.require(values, np.float64, "A")
    except (TypeError, ValueError) as error:
        raise InputError(f"{argument}: {error}", argument) from error
