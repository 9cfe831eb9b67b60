"""Features in each form that users hold them, as the library takes them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _columns
from ._core import Error
from ._ids import IdType, is_instance
from ._ranks import Ranks
from ._tables import Table, as_numbers, as_table, canonical_csr, is_parquet, is_path, is_sparse
from ._terms import Layout, Terms


def id_column_of(table: Table, ends: list[str]) -> str | None:
    """None if the ids are the index of pandas, or the numbers of the rows."""
    if not table.names or (table.index is not None and table.index.name is not None):
        return None
    plainly = [name for name in table.names if name.lower() in ("id", "node", "node_id") or name in ends]
    if plainly:
        return plainly[0]
    has_index = table.index is not None and table.index.dtype.kind not in "iu"
    return (
        table.names[0] if not has_index and re.search(r"^(?i:name)$|[_ ](?i:id)$|[a-z]I[dD]$", table.names[0]) else None
    )


def split_ids(given: Any) -> tuple[Any, Any]:
    """The ids of a tuple (ids, values), or None, and the values."""
    return given if isinstance(given, tuple) and len(given) == 2 else (None, given)


def ids_of(table: Table, column: str | None) -> Any:
    if column in table.names:
        return table[column]
    is_count = table.index is None or (
        table.index.name is None
        and is_instance(table.index, "pandas", "RangeIndex")
        and table.index.start == 0
        and table.index.step == 1
    )
    return None if is_count else table.index


def as_matrix(values: Any) -> Any:
    matrix = (
        values
        if is_sparse(values)
        else as_numbers(np.array(values) if isinstance(values, list) else values, "the features")
    )
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise Error(f"the features have the shape {matrix.shape}, expected (nodes, features)")
    return matrix


def encode_features(matrix: Any, ids: Any, names: list[str]) -> dict[str, Any]:
    """`ids` are encoded already."""
    features = {"ids": ids, "names": names, "dim": matrix.shape[1]}
    if not is_sparse(matrix):
        return features | {"values": matrix.reshape(-1)}
    rows = canonical_csr(matrix)
    offsets, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int64)
    return features | {"values": as_numbers(rows.data, "the features"), "offsets": offsets, "columns": columns}


def by_type(features: Any) -> dict[str, Any] | None:
    """A dict whose values are whole tables, paths or (ids, matrix), and so no columns, has the features of types."""

    def is_whole(value: Any) -> bool:
        rows = split_ids(value)[1]
        is_table = isinstance(rows, Mapping) or hasattr(rows, "columns") or hasattr(rows, "column_names")
        return is_path(value) or is_table or (rows is not value and (is_sparse(rows) or np.ndim(rows) == 2))

    if not isinstance(features, dict) or not features or not all(map(is_whole, features.values())):
        return None
    return {str(name): value for name, value in features.items()}


def list_of_files(features: dict[str, Any]) -> bytes | None:
    """As `data.features` has the files of types, if all are such files."""
    files = [value for value in features.values() if is_path(value) and not is_parquet(Path(value))]
    if 0 < len(files) < len(features):
        raise Error("the features of the types must be all text files, or all tables and matrices")
    return b",".join(name.encode() + b"=" + os.fsencode(path) for name, path in features.items()) if files else None


def new_features(features: Any, terms: Terms, id_type: IdType, ranks: Ranks) -> tuple[Any, Any]:
    """The features of new nodes, treated as the training's were, and their ids if they have any."""
    kind = ""
    if typed := by_type(features):
        if files := list_of_files(typed):
            return files, None
        if len(typed) > 1:
            raise Error("new nodes in memory must be of one type; ask about each type in turn")
        [(kind, features)] = typed.items()
    layout = terms.layouts.get(kind) or (
        next(iter(terms.layouts.values())) if len(terms.layouts) == 1 and not kind else Layout()
    )
    ids, values = split_ids(features)
    names: list[str]
    if (table := as_table(values, ranks)) is None:
        if is_path(values):
            return os.fsencode(values), None
        matrix, names = as_matrix(values), []
    else:
        column = layout.id_column if layout.columns else id_column_of(table, [])
        ids = ids_of(table, column) if ids is None else ids
        columns = layout.columns or [{"name": name, "kind": "number"} for name in table.names if name != column]
        matrix, names = _columns.transform(table, columns)
    return encode_features(matrix, None if ids is None else id_type.encode(ids), names) | {"type": kind}, ids
