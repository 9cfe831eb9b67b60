"""The graphs of the cases: found in the data folder, or made in the scratch folder."""

from pathlib import Path

import networkx
import numpy as np
from scipy.sparse.csgraph import connected_components

from bench.files import read_edges, read_graph, read_text, write_rows
from bench.workbench import Workbench

FULL_DBLP = "whole com-dblp"


def file(bench: Workbench, graph: str, pattern: str) -> Path:
    folder = bench.data / "bench" / graph
    for path in folder.glob(pattern):
        return path
    raise FileNotFoundError(f"no {pattern} in {folder}")


def edges(bench: Workbench, graph: str) -> Path:
    """`graph` is a folder of bench/, "whole" and such a folder, or "karate"."""
    if graph == "karate":
        return bench.once(karate)
    if graph.startswith("whole "):
        return bench.once(rejoined, graph.removeprefix("whole "))
    return file(bench, graph, "train.tsv.gz" if graph == "com-dblp" else "edges.tsv")


def karate(bench: Workbench) -> Path:
    return write_rows(bench.new_path("karate.tsv"), networkx.karate_club_graph().edges)


def rejoined(bench: Workbench, graph: str) -> Path:
    """The training edges and the test edges together."""
    path = bench.new_path(f"{graph}.tsv")
    path.write_text("".join(read_text(file(bench, graph, name)) for name in ("train.tsv.gz", "test.tsv")))
    return path


def with_features(bench: Workbench, graph: str) -> tuple[object, ...]:
    return "--edges", edges(bench, graph), "--features", file(bench, graph, "features.*")


def splits(graph: str) -> list[str]:
    """One split of a graph as small as webkb says little."""
    return [f"splits/{number}.tsv" for number in range(10)] if graph == "webkb" else ["split.tsv"]


def with_split(bench: Workbench, graph: str, split: str = "split.tsv") -> tuple[object, ...]:
    return *with_features(bench, graph), "--set", f"split.file={file(bench, graph, split)}"


def wordnet(bench: Workbench, root: str) -> Path:
    folder = bench.new_path("wordnet")
    bench.krein("dataset", "wordnet", "--out", folder, *(["--root", root] if root else []))
    return folder / "edges.tsv"


def rmat(bench: Workbench, nodes: int, count: int) -> Path:
    path = bench.new_path("rmat.tsv")
    bench.krein("dataset", "rmat", "--nodes", nodes, "--edges", count, "--out", path)
    return path


def largest_component(bench: Workbench, graph: str) -> Path:
    ids, adjacency = read_graph(edges(bench, graph))
    component = connected_components(adjacency)[1]
    kept = component == np.bincount(component).argmax()
    rows = ((ids[i], ids[j]) for i, j in zip(*adjacency.nonzero(), strict=True) if i < j and kept[i])
    return write_rows(bench.new_path("component.tsv"), rows)


def random_labels(bench: Workbench, graph: str) -> Path:
    """One node in a hundred gets one of 32 classes."""
    ids = read_edges(edges(bench, graph))[0]
    random = np.random.default_rng(0)
    rows = ((ids[node], f"c{random.integers(32)}") for node in random.choice(len(ids), len(ids) // 100, replace=False))
    return write_rows(bench.new_path("labels.tsv"), rows)


def edge_split(bench: Workbench, graph: str) -> tuple[Path, list[list[str]], list[list[str]]]:
    """Kipf and Welling's 85/5/10: the training file, the test edges and as many non-edges. Neither side gets the 5."""
    ids, pairs = read_edges(edges(bench, graph))
    random = np.random.default_rng(0)
    train, _, test = np.split(random.permutation(pairs), [len(pairs) * 85 // 100, len(pairs) * 90 // 100])
    known = {frozenset(pair) for pair in pairs}
    drawn = random.integers(len(ids), size=(2 * len(test), 2))
    absent = [pair for pair in drawn if pair[0] != pair[1] and frozenset(pair) not in known][: len(test)]
    names = np.array(ids)
    return write_rows(bench.new_path("train.tsv"), names[train]), names[test].tolist(), names[np.array(absent)].tolist()
