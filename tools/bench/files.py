"""The benchmark graphs' text files, and embeddings in Krein's HDF5 layout."""

import gzip
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Array = NDArray[Any]


def read_text(path: Path) -> str:
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def read_table(path: Path) -> dict[str, str]:
    """Rows `id value`: a split, or one label a node."""
    words = read_text(path).split()
    return dict(zip(words[::2], words[1::2], strict=True))


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> Path:
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def read_edges(path: Path, ids: Sequence[str] = ()) -> tuple[list[str], Array]:
    """Returns the ids, starting with those given, and (edges, 2) indices into them."""
    index = {name: row for row, name in enumerate(ids)}
    ends = [index.setdefault(name, len(index)) for name in read_text(path).split()]
    return list(index), np.array(ends).reshape(-1, 2)


def both_ways(pairs: Array) -> Array:
    return np.concatenate([pairs, pairs[:, ::-1]])


def read_graph(path: Path, ids: Sequence[str] = ()) -> tuple[list[str], sp.csr_array]:
    """Returns the ids and the symmetric adjacency, with 32-bit indices and values."""
    ids, pairs = read_edges(path, ids)
    source, target = both_ways(pairs).astype(np.int32).T
    return ids, sp.csr_array((np.ones(len(source), np.float32), (source, target)), shape=(len(ids), len(ids)))


def normalized(graph: sp.csr_array) -> tuple[sp.csr_array, Array]:
    """Returns D^-1/2 A D^-1/2 and the diagonal of D^-1/2."""
    scale = graph.sum(1) ** -0.5
    return sp.csr_array(sp.diags_array(scale) @ graph @ sp.diags_array(scale)), scale


def read_features(path: Path) -> tuple[list[str], Array | sp.csr_array]:
    """Sparse rows `id index:value ...` if the name ends in .svm, and otherwise word2vec text."""
    lines = read_text(path).splitlines()
    if path.suffix != ".svm":
        ids, values = zip(*(line.split(maxsplit=1) for line in lines[1:]), strict=True)
        return list(ids), np.loadtxt(values, np.float32)
    rows = [line.split() for line in lines]
    node = np.repeat(np.arange(len(rows)), [len(row) - 1 for row in rows])
    column, value = np.loadtxt([entry for row in rows for entry in row[1:]], np.float32, delimiter=":").T
    return [row[0] for row in rows], sp.csr_array((value, (node, column.astype(int) - 1)))


def write_embeddings(path: Path, ids: Sequence[str], vectors: Array, key: Array | None = None) -> None:
    """One file that serves as both the `hdf5` and the `mips` export."""
    with h5py.File(path, "w") as file:
        file.create_dataset("ids", data=list(ids), dtype=h5py.string_dtype())
        file["vectors"] = vectors
        file["query"] = file["vectors"]
        file["key"] = file["vectors"] if key is None else key


def read_embeddings(path: Path, *names: str) -> tuple[list[str], list[Array]]:
    with h5py.File(path) as file:
        return list(file["ids"].asstr()[:]), [file[name][:] for name in names]
