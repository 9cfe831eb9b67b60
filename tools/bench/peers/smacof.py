"""Metric MDS of shortest-path distances into the plane, with scikit-learn's SMACOF from the classical solution."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.sparse.linalg import eigsh
from sklearn.manifold import smacof

from bench.files import read_graph, write_embeddings


def main(edges: Path, out: Path) -> None:
    ids, graph = read_graph(edges)
    distances = shortest_path(graph, unweighted=True)
    squares = distances**2
    values, vectors = eigsh((squares.mean(0) + squares.mean(1)[:, None] - squares.mean() - squares) / 2, 2, which="LA")
    points, _ = smacof(distances, init=vectors * np.sqrt(values), n_init=1)
    write_embeddings(out, ids, points)
    print(json.dumps({}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
