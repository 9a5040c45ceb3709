"""Matrices, graphs and dictionaries as lists of edges, and the way back to a graph."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _tables
from ._keywords import Keywords, names
from ._tables import Source, Table, text_of
from .errors import InputError

# The concepts, and each edge's cause, effect and weight.
Edges: TypeAlias = tuple[list[str], NDArray[np.uintp], NDArray[np.uintp], NDArray[np.float64]]

# What an edge may have that one weight cannot hold.
_FURTHER = ("lag", "lower", "upper", "hesitancy", "membership", "non_membership", "non-membership")


def in_plain_form(given: Table, reading: Keywords) -> Table:
    """A dictionary of columns as a frame, as also a graph with lags or ranges; it adds `nodes`."""
    if isinstance(given, Mapping) and not all(isinstance(key, tuple) for key in given):
        if any(isinstance(value, Mapping) for value in given.values()):
            raise InputError(
                "weights: the outer keys could be the causes or the effects; give "
                "{(cause, effect): weight}, or a frame whose rows are the causes"
            )
        return _tables.as_pandas(given, "weights")
    if _is_graph(given):
        edges = given.to_directed(as_view=True).edges(data=True)
        if further := [key for key in _FURTHER if any(key in held for *_, held in edges)]:
            reading.setdefault("nodes", pd.DataFrame({"name": names(list(given.nodes))}))
            rows = [{**held, "from": text_of(a), "to": text_of(b)} for a, b, held in edges]
            return pd.DataFrame(rows).filter(["from", "to", "weight", *further])
    return given.filled(0) if np.ma.isMaskedArray(given) else given


def edges_of(given: Table, concepts: Sequence[str] | None, reading: Keywords) -> Edges | None:
    """`None` for a table that must be read as a file would. It takes the keyword `transpose`."""
    if isinstance(given, np.ndarray | list) and not (len(given) and isinstance(given[0], dict)):
        edges = _of_matrix(_tables.numbers_of(given, "weights"), concepts)
    elif concepts is not None:
        raise InputError("concepts: only an array takes them; anything else names its own")
    elif isinstance(given, pd.DataFrame) and (matrix := _labelled_matrix(given)) is not None:
        # As in a file, a blank is no edge.
        edges = _of_matrix(matrix.to_numpy(np.float64, na_value=0.0), list(matrix.columns))
    elif isinstance(given, Mapping) and all(isinstance(key, tuple) for key in given):
        edges = _of_pairs([], [(*pair, weight) for pair, weight in given.items()])
    elif _is_graph(given):
        edges = _of_pairs(given.nodes, list(given.to_directed(as_view=True).edges(data="weight")))
    else:
        return None
    labels, causes, effects, weights = edges
    return (labels, effects, causes, weights) if reading.pop("transpose", False) else edges


def map_table(given: Table) -> Source:
    """An index of names, as of a matrix's rows or an edge list's ends, is a part of the table."""
    if isinstance(given, pd.DataFrame) and not pd.api.types.is_numeric_dtype(given.index):
        given = given.reset_index(names=[name or "" for name in given.index.names])
    return _tables.source(given, "map")


def to_networkx(concepts: list[str], edges: pd.DataFrame) -> object:
    import networkx

    graph = networkx.MultiDiGraph() if "lag" in edges else networkx.DiGraph()
    graph.add_nodes_from(concepts)
    for edge in edges.to_dict("records"):
        graph.add_edges_from([(edge.pop("from"), edge.pop("to"), edge)])
    return graph


def _is_graph(given: object) -> bool:
    return "networkx" in sys.modules and isinstance(given, sys.modules["networkx"].Graph)


def _labelled_matrix(frame: pd.DataFrame) -> pd.DataFrame | None:
    """A square frame of numbers, with its rows in the order of its columns."""
    rows, columns = (pd.Index(names(axis)) for axis in (frame.index, frame.columns))
    if not all(map(pd.api.types.is_numeric_dtype, frame.dtypes)) or not columns.is_unique:
        return None
    if len(rows) == len(columns) and set(rows) == set(columns):
        return frame.iloc[rows.get_indexer(columns)]
    return None


def _of_matrix(matrix: NDArray[np.float64], concepts: Sequence[object] | None) -> Edges:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"weights: a map's matrix is square, and this has the shape {matrix.shape}"
        )
    labels = names(range(1, len(matrix) + 1) if concepts is None else concepts)
    if len(labels) != len(matrix):
        raise InputError(f"concepts: expected {len(matrix)} names, found {len(labels)}")
    causes, effects = np.nonzero(matrix)
    return labels, causes.astype(np.uintp), effects.astype(np.uintp), matrix[causes, effects]


def _of_pairs(nodes: Iterable[object], edges: Sequence[tuple[Any, ...]]) -> Edges:
    for edge in edges:
        if len(edge) != 3 or edge[2] is None:
            raise InputError(
                f"weights: an edge needs a cause, an effect and a weight, unlike {edge}"
            )
    ends = [end for edge in edges for end in edge[:2]]
    places = {node: at for at, node in enumerate(dict.fromkeys([*nodes, *ends]))}
    indices = np.array([places[end] for end in ends], dtype=np.uintp)
    weights = _tables.numbers_of([edge[2] for edge in edges], "weights")
    if weights.ndim != 1:
        raise InputError("weights: each must be one number; give ranges in a frame of edges")
    return [text_of(node) for node in places], indices[0::2], indices[1::2], weights
