"""The sweep's graphs and features. No default or config was chosen on any of them."""

import re
from pathlib import Path

import numpy as np

from bench import inputs
from bench.files import read_edges, write_rows
from bench.workbench import Workbench

ENRON = "as-published/snap/email-Enron.txt.gz"
LONG = 300_000  # the nodes of the star and the path
# The width of a row of features, and how many of them are not zero.
FEATURES = {"dense": (64, 64), "sparse": (2000, 30), "wide": (50_000_000, 10)}


def edges(bench: Workbench, graph: str) -> Path:
    if graph == "karate":
        return bench.data / "as-published/dot/karate.dot"
    if graph == "rmat":
        return inputs.rmat(bench, 700_000, 2_000_000)
    path = bench.new_path(f"{graph}.tsv")
    if graph in ("star", "path"):
        return write_rows(path, ((node if graph == "path" else 0, node + 1) for node in range(LONG)))
    pairs = np.unique(np.sort(read_edges(bench.data / ENRON)[1]), axis=0)
    if graph == "weighted":
        pairs = np.column_stack([pairs, np.random.default_rng(0).geometric(0.3, len(pairs))])
    return write_rows(path, pairs.tolist())


def ids(bench: Workbench, graph: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\d+", bench.once(edges, graph).read_text())))


def arcs(bench: Workbench, graph: str) -> int:
    return 2 * bench.once(edges, graph).read_text().count("\n")


def features(bench: Workbench, graph: str, kind: str) -> Path:
    """Random. Sparse ones are words of a Zipf distribution, hashed to their columns."""
    names, random = bench.once(ids, graph), np.random.default_rng(0)
    width, count = FEATURES[kind]
    if kind == "dense":
        rows = random.integers(-999, 1000, (len(names), width)) / 1000
        header = ["id", *(f"x{column}" for column in range(width))]
        return write_rows(
            bench.new_path("dense.tsv"),
            [header, *([name, *row] for name, row in zip(names, rows.tolist(), strict=True))],
        )
    words = 1 + random.zipf(1.2, (len(names), count)) % 2**31 * 2654435761 % width
    cells = (
        [name, *(f"{word}:1" for word in sorted(set(row)))] for name, row in zip(names, words.tolist(), strict=True)
    )
    return write_rows(bench.new_path(f"{kind}.svm"), cells)


def labels(bench: Workbench, graph: str) -> Path:
    rows = ((name, f"c{row % 8}") for row, name in enumerate(bench.once(ids, graph)[::11]))
    return write_rows(bench.new_path("labels.tsv"), rows)


def pairs(bench: Workbench, graph: str) -> Path:
    names = np.array(bench.once(ids, graph))
    return write_rows(bench.new_path("pairs.tsv"), np.random.default_rng(0).choice(names, (5 * len(names), 2)).tolist())
