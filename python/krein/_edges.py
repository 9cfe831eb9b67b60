"""Edges in each form that users hold them, as columns."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._core import Error
from ._ids import Array, IdType, as_array, is_instance, objects
from ._ranks import Ranks
from ._settings import Request
from ._tables import HEAD_ROWS, Table, as_numbers, as_table, canonical_csr, is_path, is_sparse


@dataclass
class Edges:
    sources: Any = ()
    targets: Any = ()
    weights: Any = None
    times: Any = None
    relations: Any = None
    source_types: Any = None  # these two make each id `type:id`
    target_types: Any = None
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
        if self.source_types is not None:
            sources = targets = IdType()
        words = {name: getattr(self, name) for name in ("relations", "source_types", "target_types")}
        return {name: IdType().encode(each) for name, each in words.items() if each is not None} | {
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


def with_sample(graph: Any, ranks: Ranks) -> Any:
    """What `as_edges` takes. Unlike that, it is collective."""
    if graph is None:
        return None
    table = ranks.agree(lambda: as_table(graph, ranks))
    samples = ranks.gather(ranks.agree(lambda: [] if table is None else table.sample()))
    return graph if table is None else SampledTable(table, max(samples, key=lambda columns: sum(map(len, columns))))


def from_table(table: Table, sample: list[list[str]], request: Request) -> Edges:
    """The library picks the columns, as it does in a file that begins like this."""
    header = list(zip(table.names, sample, strict=True))
    *places, bipartite = _core.edge_columns(header, request)
    columns: list[Any] = [None if i is None else table.column(i) for i in places]
    edges = Edges(*columns)
    edges.bipartite, edges.names = bipartite, [table.names[i] for i in places[:2] if i is not None]
    return edges


def are_triples(columns: Sequence[Any]) -> bool:
    """Text in the last of three columns is no weight. It is a tail if that fits, as in a file."""
    if not isinstance(next(iter(as_array(columns[2])), None), str):
        return False
    heads, middle, tails = (set(map(str, as_array(column)[:HEAD_ROWS].tolist())) for column in columns)
    if middle & (heads | tails) or not (heads & tails or 2 * len(middle) <= len(tails)):
        raise Error(
            "a third value that is text is no weight, as weights must be numbers; pass relation=2 or relation=3"
        )
    return True


def from_columns(columns: Sequence[Any], relation: str) -> Edges:
    """Of three, `relation` is the number of one."""
    if len(columns) == 2 or (relation in ("auto", "none") and not are_triples(columns)):
        return Edges(*columns)
    place = 2 if relation in ("auto", "none") else int(relation) if relation in ("1", "2", "3") else 0
    if place == 0:
        raise Error(f"data.relation is '{relation}', but these edges have three columns without names; give 1, 2 or 3")
    sources, targets = (column for i, column in enumerate(columns, 1) if i != place)
    return Edges(sources, targets, relations=None if relation == "none" else columns[place - 1])


def from_array(array: Array, is_tensor: bool, relation: str) -> Edges:
    if array.ndim != 2 or not (len(array) == 2 or array.shape[1] in (2, 3)):
        raise Error(
            f"the edges have the shape {array.shape}, expected (edges, 2), (edges, 3) with weights or relations, or "
            "(2, edges); pass an adjacency matrix as scipy.sparse.csr_array(matrix)"
        )
    if len(array) == 2 and array.shape[1] in (2, 3) and not is_tensor:
        raise Error(f"an array of shape {array.shape} may have an edge in each row or column; pass (sources, targets)")
    return from_columns(list(array if len(array) == 2 else array.T), relation)


def from_matrix(matrix: Any, ranks: Ranks, settings: dict[str, str]) -> Edges:
    matrix = canonical_csr(matrix)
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


def as_weights(given: list[Any]) -> list[Any] | None:
    """An edge that has none weighs 1, if any other has one."""
    return [1 if each is None else each for each in given] if any(each is not None for each in given) else None


def from_rows(edges: Iterable[Any], relation: str) -> Edges:
    rows = list(edges)
    if any(issubclass(each, str | bytes) or not hasattr(each, "__len__") for each in set(map(type, rows))):
        raise Error("each edge must be a pair of ids, or a pair and a weight")
    widths = set(map(len, rows))
    if widths - {2, 3}:
        raise Error(f"an edge has {max(widths - {2, 3})} values, expected a pair of ids, or a pair and a weight")
    if widths == {3} and (relation not in ("auto", "none") or isinstance(rows[0][2], str)):
        return from_columns([[row[i] for row in rows] for i in range(3)], relation)
    thirds = [row[2] if len(row) == 3 else None for row in rows] if 3 in widths else []
    weights = as_weights([each.get("weight") if isinstance(each, dict) else each for each in thirds])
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


def with_attributes(edges: Edges, of_edges: Callable[[str], list[Any]], side: str, settings: dict[str, str]) -> Edges:
    """Of a graph object. `of_edges` gives an attribute of each edge, or None where it lacks that."""

    def named(key: str) -> list[Any] | None:
        if settings[key] in ("", "auto", "none"):
            return None
        values = of_edges(settings[key])
        if values and all(each is None for each in values):
            raise Error(f"{key} is '{settings[key]}', but no edge of the graph has that attribute")
        return values

    edges.weights = as_weights(named("data.weight") or of_edges("weight"))
    edges.times, edges.relations = named("data.time"), named("data.relation")
    if edges.relations is not None and not edges.directed:
        raise Error("a relation leads from a head to a tail, but the graph is undirected")
    edges.nodes = edges.order, ()
    return with_sides(edges, side) if settings["data.bipartite"] == "true" else edges


def from_networkx(graph: Any, settings: dict[str, str]) -> Edges:
    def attribute(name: str) -> list[Any] | None:
        values = [value for _, value in graph.nodes(data=name)]
        return values if any(value is not None for value in values) else None

    rows = list(graph.edges(data=True))
    sources, targets = ([row[end] for row in rows] for end in (0, 1))
    edges = Edges(sources, targets, directed=graph.is_directed(), order=list(graph), attribute=attribute)
    return with_attributes(edges, lambda name: [row[2].get(name) for row in rows], "bipartite", settings)


def from_igraph(graph: Any, settings: dict[str, str]) -> Edges:
    def attribute(name: str) -> list[Any] | None:
        return graph.vs[name] if name in graph.vs.attributes() else None

    def of_edges(name: str) -> list[Any]:
        return list(graph.es[name]) if name in graph.es.attributes() else [None] * graph.ecount()

    order = np.arange(graph.vcount()) if (names := attribute("name")) is None else objects(names)
    if names is not None and len(set(names)) < len(names):
        raise Error("two vertices have the same name, and would be one node")
    ends = order[np.array(graph.get_edgelist(), np.int64).reshape(-1, 2)]
    edges = Edges(ends[:, 0], ends[:, 1], directed=graph.is_directed(), order=order, attribute=attribute)
    return with_attributes(edges, of_edges, "type", settings)


def as_edges(graph: Any, ranks: Ranks, request: Request) -> Edges:
    """`request` has the settings."""
    settings = _core.settings_of(request)
    if isinstance(graph, tuple) and len(graph) in (2, 3) and not isinstance(graph[0], tuple):
        if any(isinstance(column, str) or not hasattr(column, "__len__") for column in graph):
            raise Error(
                "a tuple is (sources, targets), (sources, targets, weights) or (heads, relations, tails); "
                "for one pair, pass [(a, b)]"
            )
        return from_columns(graph, settings["data.relation"])
    if isinstance(graph, SampledTable):
        return from_table(graph.table, graph.sample, request)
    if is_path(graph):
        return Edges(file=graph)
    if is_sparse(graph):
        return from_matrix(graph, ranks, settings)
    if is_instance(graph, "networkx", "Graph"):
        return from_networkx(graph, settings)
    if is_instance(graph, "igraph", "Graph"):
        return from_igraph(graph, settings)
    if hasattr(graph, "__array__") and np.ndim(graph) != 1:
        return from_array(as_array(graph), is_instance(graph, "torch", "Tensor"), settings["data.relation"])
    if isinstance(graph, Iterable):
        return from_rows(graph, settings["data.relation"])
    raise TypeError(f"cannot take edges from a {type(graph).__name__}; docs/python.md lists the forms of a graph")
