"""From each publisher's format to a graph's files. Features are `id index:value ...`, with indices from 1."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

from bench.data.downloads import rows
from bench.data.splits import edge_split, node_split, undirected
from bench.data.tables import Row, Tables

UNIVERSITIES = ("cornell", "texas", "washington", "wisconsin")
PLAIN_WORD = re.compile(r"[a-z][a-z0-9-]+")


def sparse_row(node: str, entries: Iterable[tuple[int, float]]) -> Row:
    """Of (column from 0, value)."""
    return [node, *(f"{column + 1}:{value:.6g}" for column, value in sorted(entries) if value)]


def entries(matrix: Any) -> list[Row]:
    return [(str(row), str(column)) for row, column in sorted(zip(*matrix.nonzero(), strict=True))]


def attributed(pairs: Iterable[Row], features: list[Row]) -> Tables:
    """The nodes are those of `features`, in that order."""
    ids = [row[0] for row in features]
    edges = undirected(pairs, ids)
    return {"edges.tsv": edges, "features.svm": features, "split.tsv": node_split(ids)}


def with_test_edges(tables: Tables) -> Tables:
    return {**tables, **edge_split(tables["edges.tsv"])}


def linqs(cites: Iterable[Row], content: list[list[str]]) -> Tables:
    """A row of `content` is an id, a 0 or 1 for each word, and a label."""
    features = [sparse_row(row[0], enumerate(map(float, row[1:-1]))) for row in content]
    return {**attributed(cites, features), "labels.tsv": [(row[0], row[-1]) for row in content]}


def webkb(archive: Path) -> Tables:
    cites = [row for name in UNIVERSITIES for row in rows(archive, f"{name}.cites")]
    content = [row for name in UNIVERSITIES for row in sorted(rows(archive, f"{name}.content"))]
    splits = {f"splits/{seed}.tsv": node_split([row[0] for row in content], seed) for seed in range(10)}
    return {**linqs(cites, content), **splits}


def cora(archive: Path) -> Tables:
    return with_test_edges(linqs(rows(archive, "cora.cites"), list(rows(archive, "cora.content"))))


def coauthors(edge: Path, node: Path) -> Tables:
    """Rows of two authors and a year, and of an author, a venue and a year."""
    pairs, venues = list(rows(edge)), defaultdict(set)
    for author, venue, _ in rows(node):
        venues[author].add((int(venue), 1))
    authors = sorted({*venues, *(author for pair in pairs for author in pair[:2])}, key=int)
    return with_test_edges(attributed(pairs, [sparse_row(author, venues[author]) for author in authors]))


def citations(path: Path) -> Tables:
    with np.load(path) as file:
        adjacency, words = (
            sp.csr_array(tuple(file[f"{name}_{part}"] for part in ("data", "indices", "indptr")), file[f"{name}_shape"])
            for name in ("adj", "attr")
        )
        labels = [(str(node), str(label)) for node, label in enumerate(file["labels"])]
    lists = words.tolil()
    features = [
        sparse_row(str(node), zip(columns, values, strict=True))
        for node, (columns, values) in enumerate(zip(lists.rows, lists.data, strict=True))
    ]
    return with_test_edges({**attributed(entries(adjacency), features), "labels.tsv": labels})


def words(glove: Path) -> Tables:
    """WordNet's nouns and their ancestors by head word, such as dog for dog.n.01, where GloVe has both words."""
    with TemporaryDirectory() as folder:
        subprocess.run(["krein", "dataset", "wordnet", "--out", folder], check=True)
        pairs = [[synset.rsplit(".", 2)[0] for synset in pair] for pair in rows(Path(folder, "edges.tsv"))]
    plain = set(filter(PLAIN_WORD.fullmatch, {word for pair in pairs for word in pair}))
    vectors = {row[0]: row for row in rows(glove, "glove.6B.100d.txt") if row[0] in plain}
    edges = undirected((pair for pair in pairs if pair[0] in vectors and pair[1] in vectors), sorted(vectors))
    ids = sorted({word for edge in edges for word in edge})
    features = [(str(len(ids)), "100"), *(vectors[word] for word in ids)]
    return {"edges.tsv": edges, "features.txt.gz": features, "split.tsv": node_split(ids)}


def nodes_of(pairs: Iterable[Row]) -> set[str]:
    return {node for pair in pairs for node in pair}


def labelled(path: Path) -> Tables:
    """MATLAB's sparse `network` of nodes by nodes, and `group` of nodes by labels."""
    matrices = scipy.io.loadmat(path)
    pairs = entries(matrices["network"])
    edges = undirected(pairs, sorted(nodes_of(pairs)))
    return with_test_edges({"edges.tsv": edges, "labels.tsv": entries(matrices["group"])})


def com_dblp(path: Path) -> Tables:
    pairs = list(rows(path))
    return edge_split(undirected(pairs, sorted(nodes_of(pairs), key=int)), 0.05)


def enron(path: Path) -> Tables:
    pairs = list(rows(path))
    return edge_split(undirected(pairs, sorted(nodes_of(pairs))))


def interactions(train: Path, test: Path) -> Tables:
    """Rows of a user and then the user's items."""
    return {
        f"{part}.tsv.gz": [(user, item) for user, *items in rows(path) for item in sorted(set(items), key=int)]
        for part, path in (("train", train), ("test", test))
    }


def triples(archive: Path) -> Tables:
    return {f"{part}.tsv.gz": list(rows(archive, f"{part}.txt")) for part in ("train", "valid", "test")}
