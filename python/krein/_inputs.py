"""From the arguments of a verb to its request."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _columns, _core
from ._core import Error
from ._edges import Edges, as_edges, with_sample
from ._features import as_matrix, by_type, encode_features, id_column_of, ids_of, list_of_files, split_ids
from ._ids import IdType, as_array, is_instance
from ._progress import log
from ._ranks import Ranks
from ._settings import Request
from ._tables import Table, as_table, cells, is_blank, is_path
from ._terms import Layout, Terms


class GraphReader:
    """Makes the request of a verb that reads a graph. With several ranks all make the same calls."""

    def __init__(self, request: Request, ranks: Ranks) -> None:
        self.request, self.ranks, self.terms = request, ranks, Terms()
        self.settings = ranks.agree(lambda: _core.settings_of(request))
        self.edges = Edges()

    def read(self, graph: Any, features: Any, labels: Any, types: Any) -> Request:
        if graph is not None:
            given = with_sample(graph, self.ranks)
            self.ranks.agree(lambda: self.read_edges(given))
        table = None
        if typed := by_type(features):
            self.read_typed_features(typed)
        elif features is not None:
            self.request["features"], table = self.read_features(features, labels, "")
        for what, given, id_type in (("labels", labels, self.terms.labels), ("types", types, IdType())):
            if given is not None:
                self.read_words(what, given, id_type, table)
        self.terms.has_relations = any(self.ranks.gather(self.edges.relations is not None))
        return self.request

    def read_edges(self, graph: Any) -> None:
        self.edges = edges = as_edges(graph, self.ranks, self.request)
        self.request["edges"] = edges.encode(self.terms.sources, self.terms.targets)
        if edges.file is None and not self.settings["data.nodes"]:
            self.request["nodes"] = self.terms.sources.encode(edges.nodes[0])
            self.request["target_nodes"] = self.terms.targets.encode(edges.nodes[1])

    @property
    def is_bipartite(self) -> bool:
        return self.settings["data.bipartite"] == "true" or (
            self.edges.bipartite and self.settings["data.bipartite"] == "auto"
        )

    def encode_nodes(self, ids: Any, rows: int, what: str, side: str) -> Any:
        """Rows without ids are the nodes of a graph object in its order, or else 0, 1, 2, ... over all ranks."""
        counts = self.ranks.gather(rows)

        def encode() -> Any:
            nodes = self.edges.order if ids is None else ids
            if nodes is None:
                self.require_rows(sum(counts), what, side)
                first = sum(counts[: self.ranks.rank])
                return np.arange(first, first + rows)
            if len(nodes) != rows:
                raise Error(f"there are {rows} rows of {what} for {len(nodes)} nodes")
            # The edges say what type ids have; only objects must be remembered.
            found = IdType()
            encoded = found.encode(nodes)
            for each in (self.terms.sources, self.terms.targets):
                each.add(IdType(None, found.known))
            return encoded

        return self.ranks.agree(encode)

    def require_rows(self, rows: int, what: str, side: str) -> None:
        """Ids that count from 1 would give each node the row of the next."""
        if self.edges.source_types is not None:
            return
        if self.is_bipartite and side == "auto":
            raise Error(f"the rows of the {what} have no ids, and the graph has two sides; set data.{what[:-1]}_side")
        if self.edges.file is not None or "edges" not in self.request:
            return
        for end in (f"{side}s",) if self.is_bipartite else ("sources", "targets"):
            ids = self.request["edges"][end]
            if len(ids) > 0 and not (isinstance(ids, np.ndarray) and ids.min() >= 0 and ids.max() < rows):
                raise Error(
                    f"the {rows} rows of the {what} have no ids, so they are those of the nodes 0 to {rows - 1}, "
                    f"but the edges name others; pass (ids, {what})"
                )

    def attributes(self, names: Any) -> dict[str, Any] | None:
        """Those of a graph object's nodes, if that is what is named."""
        names = [names] if isinstance(names, str) else names
        if not isinstance(names, list) or not names or not all(isinstance(name, str) for name in names):
            return None
        found = {name: self.edges.attribute(name) for name in names}
        return found if all(values is not None for values in found.values()) else None

    def read_typed_features(self, features: dict[str, Any]) -> None:
        if files := list_of_files(features):
            self.request["features"] = files
        else:
            parts = [self.read_features(rows, None, kind)[0] for kind, rows in features.items()]
            self.request["features_of_types"] = parts

    def read_features(self, features: Any, labels: Any, kind: str) -> tuple[Any, tuple[Table, Any] | None]:
        """Of one type, or of all nodes. Returns them encoded; and the table, if they are one, with its rows' ids."""
        ids, values = split_ids(features)
        attributes = self.attributes(values)
        table = self.ranks.agree(lambda: as_table(attributes or values, self.ranks))
        if table is None and is_path(values):
            return os.fsencode(values), None
        names: list[str] = []
        if table is None:
            matrix = self.ranks.agree(lambda: as_matrix(values))
        else:
            layout = self.terms.layouts[kind] = Layout()
            if ids is None and attributes is None:
                layout.id_column = id_column_of(table, self.edges.names)
                ids = ids_of(table, layout.id_column)
                # New nodes may bring as a column what is an index here.
                if table.index is not None and table.index.name is not None:
                    layout.id_column = str(table.index.name)
            columns = layout.columns = self.fit_columns(table, labels, kind)
            matrix, names = self.ranks.agree(lambda: _columns.transform(table, columns))
        side = kind if kind and self.is_bipartite else self.settings["data.feature_side"]
        if kind and ids is None and not self.is_bipartite and self.edges.source_types is None:
            raise Error(
                f"the features of the type '{kind}' have no ids; give the table a column id, or pass (ids, rows)"
            )
        encoded = self.encode_nodes(ids, matrix.shape[0], "features", side)
        rows = self.ranks.agree(lambda: encode_features(matrix, encoded, names))
        return rows | {"type": kind}, None if table is None else (table, ids)

    def fit_columns(self, table: Table, labels: Any, kind: str) -> list[_columns.Column]:
        """A warm start keeps the old run's, since its weights belong to those. A label is never a feature."""
        old = self.settings["warm_start.from"]
        if old and (columns := self.ranks.on_root(lambda: Terms.read(Path(old)).layouts.get(kind, Layout()).columns)):
            return columns
        values = split_ids(labels)[1]
        label = values if isinstance(values, str) else getattr(values, "name", None)
        taken = {
            self.terms.layouts[kind].id_column,
            label,
            *getattr(values, "column_names", getattr(values, "columns", ())),
        }
        columns = _columns.fit(table, [name for name in table.names if name not in taken], self.ranks)
        if self.ranks.rank == 0:
            log.info("Columns of the features: %s", ", ".join(f"{each['name']} ({each['kind']})" for each in columns))
        return columns

    def read_words(self, what: str, labels: Any, id_type: IdType, features: tuple[Table, Any] | None) -> None:
        """The labels, or the types, which are given in the same forms."""
        ids, values = self.ranks.agree(lambda: self.find_labels(labels, features))
        if is_path(values):
            self.request[what] = os.fsencode(values)
            return
        nodes = self.encode_nodes(
            ids if ids is None else list(as_array(ids)), len(values), what, self.settings["data.label_side"]
        )

        def encode() -> None:
            lists = [
                cell if isinstance(cell, list | set | np.ndarray) else [] if is_blank(cell) else [cell]
                for cell in values
            ]
            rows = np.repeat(np.arange(len(lists)), [len(each) for each in lists])
            listed = nodes[rows] if isinstance(nodes, np.ndarray) else IdType().encode(as_array(nodes)[rows])
            flat = [label for each in lists for label in each]
            self.request[what] = {"ids": listed, what: id_type.encode(flat)}

        self.ranks.agree(encode)

    def find_labels(self, labels: Any, features: tuple[Table, Any] | None) -> tuple[Any, Any]:
        """The ids, if they have any, and a label or a list of them for each; or else a path."""
        ids, values = split_ids(labels)
        if isinstance(values, str) and features is not None and values in features[0].names:
            ids, values = features[1], features[0][values]
        elif isinstance(values, str) and (attributes := self.attributes(values)):
            values = attributes[values]
        elif isinstance(values, Mapping):
            ids, values = list(values), list(values.values())
        elif (table := as_table(values, self.ranks)) is not None:
            if len(table.names) != 2:
                raise Error(
                    f"a table of labels or types has two columns, the first of ids, and this one has {table.names}"
                )
            ids, values = table.column(0), table.column(1)
        elif is_path(values):
            return None, values
        elif ids is None and is_instance(values, "pandas", "Series"):
            # A column of the table of features is about the same nodes.
            is_column = (
                features is not None and features[0].index is not None and values.index.equals(features[0].index)
            )
            ids = features[1] if features and is_column else ids_of(Table([], str, values.index), None)
        elif ids is None and features is not None:
            ids = features[1]
        if getattr(values, "ndim", 1) != 1:
            raise Error(f"the labels have the shape {values.shape}, expected a label or a list of them for each node")
        return ids, cells(values)
