"""NetMF for a large window (Qiu et al. 2018, algorithm 4), dense and in float, with SciPy and scikit-learn."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.sparse.linalg import eigsh
from sklearn.utils.extmath import randomized_svd

from bench.files import normalized, read_graph, write_embeddings

RANK, WINDOW, DIM = 256, 10, 128


def main(edges: Path, out: Path) -> None:
    ids, graph = read_graph(edges)
    matrix, scale = normalized(graph)
    values, vectors = eigsh(matrix, RANK, which="LA", tol=1e-2)
    filtered = np.mean([values**power for power in range(1, WINDOW + 1)], 0).clip(0)
    factor = scale[:, None] * vectors * np.sqrt(filtered * graph.sum())
    target = factor @ factor.T
    np.log(np.maximum(target, 1, out=target), out=target)
    left, singular, _ = randomized_svd(target, DIM, n_iter=2, random_state=0)
    write_embeddings(out, ids, left * np.sqrt(singular))
    print(json.dumps({}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
