"""Laplacian eigenmaps of a connected graph with SciPy: the largest eigenvalues of D^-1/2 A D^-1/2, by ARPACK."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.sparse.linalg import eigsh

from bench.files import normalized, read_graph, write_embeddings

DIM = 32


def main(edges: Path, out: Path) -> None:
    ids, graph = read_graph(edges)
    matrix, scale = normalized(graph.astype(float))  # single precision is twice as quick, and misses the tolerance
    start = np.random.default_rng(0).normal(size=len(ids))
    values, vectors = eigsh(matrix, DIM + 1, which="LA", tol=1e-6, v0=start)
    write_embeddings(out, ids, scale[:, None] * vectors[:, -2::-1])
    print(json.dumps({"eigenvalues": (1 - values[-2::-1]).tolist()}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
