"""Label spreading (Zhou et al. 2004) with SciPy's sparse product in float: F <- alpha S F + (1 - alpha) Y."""

import json
import sys
import time
from pathlib import Path

import numpy as np

from bench.files import normalized, read_graph, read_table, write_rows


def main(edges: str, labels: str, out: str, alpha: str, rounds: str) -> None:
    known = read_table(Path(labels))
    ids, graph = read_graph(Path(edges))
    index = {name: row for row, name in enumerate(ids)}
    nodes = np.array([index[name] for name in known])
    classes, label = np.unique(list(known.values()), return_inverse=True)
    start = time.perf_counter()
    matrix = normalized(graph)[0] * np.float32(alpha)
    scores = np.zeros((len(ids), len(classes)), np.float32)
    scores[nodes, label] = 1
    for _ in range(int(rounds)):
        scores = matrix @ scores
        scores[nodes, label] += 1 - float(alpha)
    seconds = time.perf_counter() - start
    write_rows(Path(out), [("id", "label"), *zip(ids, classes[scores.argmax(1)], strict=True)])
    print(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
