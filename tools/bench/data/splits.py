"""The seeded splits. Each depends on the order of the nodes, which a graph's builder fixes."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from bench.data.tables import Row, Tables


def node_split(ids: Sequence[str], seed: int = 0) -> list[Row]:
    """64% of the nodes train, 16% validate and 20% test."""
    places = np.random.default_rng(seed).permutation(len(ids))
    roles = np.digitize(places, [round(0.64 * len(ids)), round(0.8 * len(ids))])
    return [(node, ("train", "valid", "test")[role]) for node, role in zip(ids, roles, strict=True)]


def undirected(pairs: Iterable[Row], ids: Sequence[str]) -> list[Row]:
    """Each edge once and no self-loop, sorted and turned by the order of `ids`."""
    place = {node: index for index, node in enumerate(ids)}
    ends = ((place[pair[0]], place[pair[1]]) for pair in pairs)
    return [(ids[i], ids[j]) for i, j in sorted({(i, j) if i < j else (j, i) for i, j in ends if i != j})]


def edge_split(edges: Sequence[Row], share: float = 0.1) -> Tables:
    """Holds out edges in a random order, passing over any that is the last of a node."""
    degrees = Counter(node for edge in edges for node in edge)
    held: dict[int, Row] = {}
    for index in np.random.default_rng(0).permutation(len(edges)).tolist():
        if len(held) == int(share * len(edges)):
            break
        if all(degrees[node] > 1 for node in edges[index]):
            degrees.subtract(edges[index])
            held[index] = edges[index]
    train = [edge for index, edge in enumerate(edges) if index not in held]
    return {"train.tsv.gz": train, "test.tsv": list(held.values())}
