"""The sweep's graphs, in each form, and their features. No default or config was chosen on any of them."""

from pathlib import Path

import numpy as np

from bench import inputs
from bench.files import Array, write_rows
from bench.workbench import Workbench

QUERIES = 2000
NEW_LINKS = 5  # of each new node
RELATIONS = 20
LONG = 300_000  # the nodes of the star and the path
# The width of a row of features, and how many of them are not zero.
FEATURES = {"dense": (64, 64), "sparse": (2000, 30), "wide": (50_000_000, 10)}


def edges(bench: Workbench, graph: str) -> Path:
    if graph == "rmat":
        return inputs.rmat(bench, 700_000, 2_000_000)
    if graph in ("star", "path"):
        rows = ((node if graph == "path" else 0, node + 1) for node in range(LONG))
        return write_rows(bench.new_path(f"{graph}.tsv"), rows)
    return inputs.edges(bench, "whole enron" if graph == "enron" else graph)


def ends(bench: Workbench, graph: str) -> Array:
    """(edges, 2) ids, which are whole numbers."""
    return np.loadtxt(bench.once(edges, graph), int)


def table(bench: Workbench, graph: str, form: str) -> Path:
    """The graph's pairs, under a header that gives them a form, with random values in its other columns."""
    source, target = bench.once(ends, graph).T
    random, count = np.random.default_rng(0), len(source)
    columns = {
        "weights": {"source": source, "target": target, "weight": random.geometric(0.3, count)},
        "times": {"source": source, "target": target, "year": random.integers(2000, 2020, count)},
        "bipartite": {"user": source, "item": target},
        "ratings": {"user": source, "item": target, "rating": random.integers(1, 6, count)},
        "triples": {"head": source, "relation": np.minimum(random.geometric(0.2, count), RELATIONS), "tail": target},
    }[form]
    rows = np.column_stack(list(columns.values())).tolist()
    return write_rows(bench.new_path(f"{form}.tsv"), [columns, *rows])


def types(bench: Workbench, graph: str) -> Path:
    return write_rows(bench.new_path("types.tsv"), ((name, f"t{int(name) % 3}") for name in bench.once(ids, graph)))


def arguments(bench: Workbench, graph: str, form: str) -> tuple[object, ...]:
    """`form` is one of `table`, "typed" for triples among nodes of three types, a kind of features, or nothing."""
    if form == "typed":
        return *arguments(bench, graph, "triples"), "--types", bench.once(types, graph)
    if form in FEATURES:
        return *arguments(bench, graph, ""), "--features", bench.once(features, graph, form)
    return "--edges", bench.once(table, graph, form) if form else bench.once(edges, graph)


def queries(bench: Workbench, graph: str) -> list[int]:
    """Nodes of the first column, drawn evenly."""
    sources = np.unique(bench.once(ends, graph)[:, 0])
    return list(np.random.default_rng(0).permutation(sources)[:QUERIES].tolist())


def newcomers(bench: Workbench, graph: str) -> Path:
    """Edges from `QUERIES` new nodes to nodes of the second column."""
    targets = np.random.default_rng(0).choice(bench.once(ends, graph)[:, 1], QUERIES * NEW_LINKS)
    return write_rows(bench.new_path("new.tsv"), ((f"new{row % QUERIES}", node) for row, node in enumerate(targets)))


def ids(bench: Workbench, graph: str) -> list[str]:
    return list(map(str, dict.fromkeys(bench.once(ends, graph).ravel().tolist())))


def arcs(bench: Workbench, graph: str) -> int:
    return 2 * len(bench.once(ends, graph))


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
