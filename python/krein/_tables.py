"""Tables with named columns, whichever library holds them; and those that results come back as."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ._core import Error
from ._ids import Array, as_array, is_instance, is_missing, plain
from ._ranks import Ranks

PARQUET = (".parquet", ".pq")
HEAD_ROWS = 100


@dataclass
class Table:
    names: list[str]
    column: Callable[[int], Any]
    index: Any = None  # of pandas
    head: Any = None  # the first rows of each column, where reading those alone is quicker

    def __getitem__(self, name: str) -> Any:
        if self.names.count(name) != 1:
            raise Error(f"the table has {self.names.count(name)} columns named '{name}'; its columns are {self.names}")
        return self.column(self.names.index(name))

    def sample(self) -> list[list[str]]:
        """The first cells of each column, as a text file would have them."""
        return [texts(column) for column in self.head or (self.column(i)[:HEAD_ROWS] for i in range(len(self.names)))]


def cells(values: Any) -> list[Any]:
    if is_instance(values, "pyarrow", "Array", "ChunkedArray"):
        return list(values.to_pylist())
    return list(values.to_list() if hasattr(values, "to_list") else as_array(values))


def texts(values: Any) -> list[str]:
    return ["" if is_blank(cell) else str(plain(cell)) for cell in cells(values)]


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsr") and hasattr(value, "nnz")


def canonical_csr(matrix: Any) -> Any:
    """With ascending columns and no repeats. The caller's matrix stays as it is."""
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def arrow_table(head: Any, column: Callable[[int], Any]) -> Table:
    # pandas stores an index that has no name as a column.
    kept = [i for i, name in enumerate(head.schema.names) if not name.startswith("__index_level_")]
    return Table([head.schema.names[i] for i in kept], lambda i: column(kept[i]), head=[head.column(i) for i in kept])


def parquet_table(path: Path, ranks: Ranks) -> Table:
    """This rank's share of the row groups. A column is read when it is asked for."""
    from pyarrow import dataset

    whole = dataset.dataset(path, format="parquet")
    groups = ranks.share([group for part in whole.get_fragments() for group in part.split_by_row_group()])
    mine = dataset.FileSystemDataset(groups, whole.schema, whole.format, whole.filesystem)
    return arrow_table(mine.head(HEAD_ROWS), cache(lambda i: mine.to_table([whole.schema.names[i]]).column(0)))


def is_parquet(path: Path) -> bool:
    return path.suffix in PARQUET or (path.is_dir() and any(p.suffix in PARQUET for p in path.rglob("*")))


def as_table(value: Any, ranks: Ranks) -> Table | None:
    if is_path(value):
        return parquet_table(Path(value), ranks) if is_parquet(Path(value)) else None
    if is_instance(value, "polars", "LazyFrame"):
        value = value.collect()
    if is_instance(value, "pandas", "DataFrame"):
        names = list(map(str, value.columns))
        return Table(names, lambda i: value.iloc[:, i], value.index)
    if is_instance(value, "polars", "DataFrame"):
        return Table(value.columns, value.to_series)
    if is_instance(value, "pyarrow", "Table", "RecordBatch"):
        return arrow_table(value[:HEAD_ROWS], value.column)
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {name: value[name] for name in value.dtype.names}
    if isinstance(value, dict):
        return Table(list(map(str, value)), list(value.values()).__getitem__)
    return None


def holds_numbers(array: Array) -> bool:
    if array.dtype != object:
        return array.dtype.kind in "biuf"
    return all(
        (hasattr(value, "__float__") and np.ndim(value) == 0 and not isinstance(value, str)) or is_blank(value)
        for value in array
    )


def is_blank(cell: Any) -> bool:
    return not isinstance(cell, list | np.ndarray) and is_missing(cell)


def as_numbers(values: Any, what: str, dtype: type = np.float32) -> Array:
    """Missing values are NaN, and times count in days."""
    array = as_array(values)
    if array.dtype == object and len(array) > 0 and hasattr(array.flat[0], "isoformat"):
        array = np.array(
            [day.timestamp() / 86400 if hasattr(day, "timestamp") else day.toordinal() - 719163 for day in array]
        )
    if array.dtype.kind in "mM":
        array = (array - np.zeros((), array.dtype)) / np.timedelta64(1, "D")
    if array.dtype == object and holds_numbers(array.ravel()):
        array = np.array([np.nan if is_missing(value) else float(value) for value in array.flat]).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise Error(f"{what} must be numbers, and are of type {array.dtype}")
    with np.errstate(over="ignore"):  # the library refuses what is infinite, and says where
        return np.require(array, dtype, ["C", "A"])


@cache
def has_pandas() -> bool:
    return find_spec("pandas") is not None


def frame(columns: Mapping[str, Any]) -> Any:
    """A DataFrame of pandas, or without pandas a record array of NumPy."""
    if not has_pandas():
        return np.rec.fromarrays(list(columns.values()), names=list(columns))  # type: ignore[call-overload]
    import pandas

    try:
        return pandas.DataFrame(columns, copy=False)
    except UnicodeEncodeError:  # its type for text holds only UTF-8, and the ids of a file need not be that
        return pandas.DataFrame({name: pandas.Series(each, dtype=each.dtype) for name, each in columns.items()})
