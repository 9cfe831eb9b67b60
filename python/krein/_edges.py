"""Edges in each form that users hold them, as columns."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._core import Error
from ._ids import Array, IdType, as_array, is_instance, objects
from ._ranks import Ranks
from ._settings import Request
from ._tables import Table, as_numbers, as_table, is_path, is_sparse


@dataclass
class Edges:
    sources: Any = ()
    targets: Any = ()
    weights: Any = None
    times: Any = None
    file: Any = None  # in place of the columns
    directed: bool = False
    bipartite: bool = False
    names: list[str] = field(default_factory=list)  # of the columns of the two ends
    # What a graph object has beyond its edges.
    order: Any = None  # the nodes that rows of features and labels belong to, if not 0, 1, 2, ...
    nodes: tuple[Any, Any] = ((), ())  # of each side
    attribute: Callable[[str], list[Any] | None] = lambda _name: None  # of each node in that order

    def encode(self, sources: IdType, targets: IdType) -> Any:
        if self.file is not None:
            return os.fsencode(self.file)
        return {
            "sources": sources.encode(self.sources),
            "targets": targets.encode(self.targets),
            "weights": None if self.weights is None else as_numbers(self.weights, "the weights"),
            "times": None if self.times is None else as_numbers(self.times, "the times", np.float64),
            "directed": self.directed,
            "bipartite": self.bipartite,
        }


@dataclass
class SampledTable:
    table: Table
    sample: list[list[str]]  # the same on all ranks, so that they pick the same columns


def opened(graph: Any, ranks: Ranks) -> Any:
    """What `as_edges` takes. Unlike that, it is collective."""
    if graph is None:
        return None
    table = ranks.agree(lambda: as_table(graph, ranks))
    samples = ranks.gather(ranks.agree(lambda: [] if table is None else table.sample()))
    return graph if table is None else SampledTable(table, max(samples, key=lambda columns: sum(map(len, columns))))


def from_table(table: Table, sample: list[list[str]], request: Request) -> Edges:
    """The library picks the columns, as it does in a file that begins like this."""
    header = list(zip(table.names, sample, strict=True))
    source, target, weight, time, bipartite = _core.edge_columns(header, request)
    weights, times = (None if i is None else table.column(i) for i in (weight, time))
    names = [table.names[source], table.names[target]]
    return Edges(table.column(source), table.column(target), weights, times, bipartite=bipartite, names=names)


def from_array(array: Array, is_tensor: bool) -> Edges:
    if array.ndim != 2 or not (len(array) == 2 or array.shape[1] in (2, 3)):
        raise Error(
            f"the edges have the shape {array.shape}, expected (edges, 2), (edges, 3) with weights, or (2, edges); "
            "pass an adjacency matrix as scipy.sparse.csr_array(matrix)"
        )
    if len(array) == 2 and array.shape[1] in (2, 3) and not is_tensor:
        raise Error(f"an array of shape {array.shape} may have an edge in each row or column; pass (sources, targets)")
    return Edges(*(array if len(array) == 2 else array.T))


def from_matrix(matrix: Any, ranks: Ranks, settings: dict[str, str]) -> Edges:
    matrix = matrix.tocsr()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    rows, columns = matrix.shape
    bipartite = rows != columns or settings["data.bipartite"] == "true"
    if rows != columns and settings["data.bipartite"] == "false":
        raise Error(f"a matrix of shape {matrix.shape} is a bipartite graph, but data.bipartite is false")
    if ranks.size > 1 and not bipartite and settings["data.directed"] == "auto":
        raise Error("a part of a matrix does not show whether the whole is symmetric; pass directed=True or False")
    return Edges(
        np.repeat(np.arange(rows), np.diff(matrix.indptr)),
        matrix.indices.astype(np.int64),
        None if (matrix.data == 1).all() else matrix.data,
        directed=not bipartite and (matrix != matrix.T).nnz > 0,
        bipartite=bipartite,
        nodes=(np.arange(rows), np.arange(columns)),
    )


def from_rows(edges: Iterable[Any]) -> Edges:
    rows = list(edges)
    if any(issubclass(each, str | bytes) or not hasattr(each, "__len__") for each in set(map(type, rows))):
        raise Error("each edge must be a pair of ids, or a pair and a weight")
    widths = set(map(len, rows))
    if widths - {2, 3}:
        raise Error(f"an edge has {max(widths - {2, 3})} values, expected a pair of ids, or a pair and a weight")
    weights = None
    if 3 in widths:
        given = [row[2] if len(row) == 3 else None for row in rows]
        given = [each.get("weight") if isinstance(each, dict) else each for each in given]
        if any(each is not None for each in given):
            weights = [1 if each is None else each for each in given]
    return Edges([row[0] for row in rows], [row[1] for row in rows], weights)


def with_sides(edges: Edges, name: str) -> Edges:
    """An undirected graph lists either end of an edge first, so each node must say which side it is on."""
    sides = edges.attribute(name)
    if sides is None or None in sides:
        raise Error(f"data.bipartite needs the attribute '{name}' on each node: 0 for a source and 1 for a target")
    side_of = dict(zip(edges.order, map(bool, sides), strict=True))
    sources, targets = objects(edges.sources), objects(edges.targets)
    turned = np.array([side_of[node] for node in sources], bool)
    if (turned == np.array([side_of[node] for node in targets], bool)).any():
        raise Error(f"data.bipartite is true, but an edge joins two nodes with the same '{name}'")
    edges.sources, edges.targets = np.where(turned, targets, sources), np.where(turned, sources, targets)
    edges.nodes = [node for node in side_of if not side_of[node]], [node for node in side_of if side_of[node]]
    return edges


def from_networkx(graph: Any, settings: dict[str, str]) -> Edges:
    def attribute(name: str) -> list[Any] | None:
        values = [value for _, value in graph.nodes(data=name)]
        return values if any(value is not None for value in values) else None

    edges = from_rows(graph.edges(data="weight"))
    if settings["data.time"]:
        edges.times = [time for *_, time in graph.edges(data=settings["data.time"])]
    edges.directed, edges.order, edges.attribute = graph.is_directed(), list(graph), attribute
    edges.nodes = edges.order, ()
    return with_sides(edges, "bipartite") if settings["data.bipartite"] == "true" else edges


def from_igraph(graph: Any, settings: dict[str, str]) -> Edges:
    def attribute(name: str) -> list[Any] | None:
        return graph.vs[name] if name in graph.vs.attributes() else None

    order = np.arange(graph.vcount()) if (names := attribute("name")) is None else objects(names)
    if names is not None and len(set(names)) < len(names):
        raise Error("two vertices have the same name, and would be one node")
    ends = order[np.array(graph.get_edgelist(), np.int64).reshape(-1, 2)]
    edges = Edges(
        ends[:, 0], ends[:, 1], directed=graph.is_directed(), order=order, nodes=(order, ()), attribute=attribute
    )
    edges.weights = graph.es["weight"] if graph.is_weighted() else None
    edges.times = graph.es[settings["data.time"]] if settings["data.time"] else None
    return with_sides(edges, "type") if settings["data.bipartite"] == "true" else edges


def as_edges(graph: Any, ranks: Ranks, request: Request) -> Edges:
    """`request` has the settings."""
    if isinstance(graph, tuple) and len(graph) in (2, 3) and not isinstance(graph[0], tuple):
        if any(isinstance(column, str) or not hasattr(column, "__len__") for column in graph):
            raise Error("a tuple is (sources, targets) or (sources, targets, weights); for one pair, pass [(a, b)]")
        return Edges(*graph)
    if isinstance(graph, SampledTable):
        return from_table(graph.table, graph.sample, request)
    if is_path(graph):
        return Edges(file=graph)
    if is_sparse(graph):
        return from_matrix(graph, ranks, _core.settings_of(request))
    if is_instance(graph, "networkx", "Graph"):
        return from_networkx(graph, _core.settings_of(request))
    if is_instance(graph, "igraph", "Graph"):
        return from_igraph(graph, _core.settings_of(request))
    if hasattr(graph, "__array__") and np.ndim(graph) != 1:
        return from_array(as_array(graph), is_instance(graph, "torch", "Tensor"))
    if isinstance(graph, Iterable):
        return from_rows(graph)
    raise TypeError(f"cannot take edges from a {type(graph).__name__}; docs/python.md lists the forms of a graph")
