"""A run folder, read into memory but for the vectors."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from hashlib import sha256
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import yaml
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from . import BadRun

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
ROWS_PER_READ = 1 << 16


class Role(IntEnum):
    TRAIN = 0
    VALID = 1
    TEST = 2


@dataclass(frozen=True)
class Graph:
    edges: csr_matrix  # nodes x nodes, those trained on; an undirected edge is in both its rows
    directed: bool
    held: dict[str, csr_matrix]  # the same for "valid" and "test"
    ids_digest: bytes
    roles: NDArray[np.uint8]
    classes: list[str]
    labels: csr_matrix  # nodes x classes

    @property
    def nodes(self) -> int:
        return len(self.roles)

    @property
    def counts(self) -> list[int]:
        """Of the edges of each role."""
        return [edges.nnz // (1 if self.directed else 2) for edges in (self.edges, *self.held.values())]


@dataclass(frozen=True)
class Run:
    folder: Path
    name: str
    settings: dict[str, str]  # by dotted key
    history: list[dict[str, Any]]  # a row of metrics.jsonl for each validation
    summary: dict[str, Any]  # its final row
    graph: Graph
    weights: Floats | None  # lambda, where it was learned

    @property
    def is_hyperbolic(self) -> bool:
        return self.settings["model.similarity"] in ("poincare", "lorentz")

    @property
    def is_supervised(self) -> bool:
        return float(self.settings.get("loss.label_weight", 0)) > 0

    def vectors(self, nodes: Indices) -> Floats:
        return np.asarray(self._rows("vectors", nodes), dtype=np.float64)

    def ids(self, nodes: Indices) -> list[str]:
        return _decoded(self._rows("ids", nodes))

    def _rows(self, name: str, nodes: Indices) -> Any:
        """The rows of ascending nodes. HDF5 reads a block far faster than a list of rows."""
        with reading(self.folder / "embeddings.h5") as path, h5py.File(path, locking=False) as file:
            blocks = np.split(nodes, np.flatnonzero(np.diff(nodes // ROWS_PER_READ)) + 1)
            return np.concatenate([file[name][block[0] : block[-1] + 1][block - block[0]] for block in blocks])


def sample(nodes: Indices, limit: int) -> Indices:
    """At most `limit` of the nodes, ascending, and the same ones each time."""
    return np.sort(np.random.default_rng(0).permutation(nodes)[:limit])


def load_run(folder: Path, name: str = "") -> Run:
    with reading(folder / "config.yaml") as path:
        settings = dict(_flattened(yaml.load(path.read_text(errors="replace"), yaml.BaseLoader)))
    with reading(folder / "metrics.jsonl") as path:
        rows = [json.loads(line) for line in path.read_text().splitlines()]
        if not rows or not rows[-1].get("final"):
            raise BadRun(f"{folder} has no model yet: its training has not finished")
    with reading(folder / "graph.h5") as path, h5py.File(path, locking=False) as file:
        graph = _read_graph(file)
    with reading(folder / "embeddings.h5") as path, h5py.File(path, locking=False) as file:
        weights = file["lambda"][:] if "signature" in rows[-1] else None
    history = [row for row in rows if not row.get("final")]
    return Run(folder, name or str(folder), settings, history, rows[-1], graph, weights)


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise BadRun(f"{path.parent} is not the folder of a finished run: it has no {path.name}")
    try:
        yield path
    except (OSError, LookupError, ValueError, AttributeError, yaml.YAMLError) as error:
        raise BadRun(f"cannot read {path}: {error}") from error


def _flattened(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, ", ".join(value) if isinstance(value, list) else value


def _decoded(strings: Any) -> list[str]:
    return [text.decode(errors="replace") for text in strings]


def _read_sparse(group: h5py.Group, columns: int) -> csr_matrix:
    offsets = group["offsets"][:]
    return csr_matrix((np.ones(offsets[-1], bool), group["columns"][:], offsets), (len(offsets) - 1, columns))


def _read_graph(file: h5py.File) -> Graph:
    roles = file["roles"][:]
    directed = bool(file["edges/directed"][0])
    held = {role: _read_sparse(file[f"{role}_edges"], len(roles)) for role in ("valid", "test")}
    ids = sha256(b"\0".join(file["ids"][:])).digest()
    classes = _decoded(file["labels/classes"][:]) if "labels" in file else []
    labels = _read_sparse(file["labels"], len(classes)) if classes else csr_matrix((len(roles), 0), dtype=bool)
    return Graph(_read_sparse(file["edges"], len(roles)), directed, held, ids, roles, classes, labels)
