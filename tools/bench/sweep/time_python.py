"""Times each call of the Python package as time_api.cpp does those of the library, and prints the same JSON.

python -m bench.sweep.time_python EDGES [KEY=VALUE]...
"""

import json
import sys
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas

import krein

FEATURES, HIDDEN, QUERIES = 64, 512, 2000
T = TypeVar("T")


def main(path: str, *words: str) -> None:
    calls: dict[str, tuple[float, float, float]] = {}

    def timed(name: str, operations: float, size: float, call: Callable[[], T]) -> T:
        start = time.perf_counter()
        result = call()
        calls[name] = time.perf_counter() - start, operations, size
        return result

    frame = pandas.read_csv(path, sep="\t", comment="#", names=["source", "target"])
    ids, random = np.unique(frame.to_numpy()), np.random.default_rng(0)
    features = random.uniform(-1, 1, (len(ids), FEATURES)).astype(np.float32)
    settings = dict(word.split("=") for word in words)
    run = timed("train", 0, 0, lambda: krein.train(frame, (ids, features), settings=settings, verbose=False))
    nodes, dim = run.vectors.shape
    shuffled, scan, encoding = random.permutation(ids), 2 * QUERIES * nodes * dim, 2 * HIDDEN * (FEATURES + dim)
    timed("vectors", 0, 8 * nodes * dim, lambda: run.vectors_of(shuffled))
    timed("embed", nodes * encoding, 0, lambda: run.embed(features))
    timed("score", 0, 8 * dim * len(frame), lambda: run.score(frame))
    timed("neighbors", scan, 0, lambda: run.neighbors(shuffled[:QUERIES]))
    timed("neighbors of new features", scan + QUERIES * encoding, 0, lambda: run.neighbors(features=features[:QUERIES]))
    for node in ids[:2]:  # the second small search rounds the keys to bytes, which the later ones read
        run.neighbors(node)
    timed("neighbors of one", 0, nodes * dim, lambda: run.neighbors(ids[2]))
    print(json.dumps(calls))


if __name__ == "__main__":
    main(*sys.argv[1:])
