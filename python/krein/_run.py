"""A trained model, and the questions that it answers."""

import json
import os
import weakref
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Error
from ._edges import SampledTable, as_edges, with_sample
from ._features import new_features
from ._ids import Array, IdType, objects
from ._progress import Display
from ._ranks import Ranks
from ._settings import Request, assignments
from ._tables import frame, is_path
from ._terms import Terms

AnyPath = str | os.PathLike[str]
Side = Literal["source", "target", "head", "tail"] | None
By = Literal["similarity", "ranker"] | None
Vectors = NDArray[np.floating[Any]]


def context_of(ranks: Ranks, display: Display) -> _core.Context:
    return _core.Context(None if ranks.comm is None else ranks.comm.py2f(), display.message, display.progress)


def encode_path(path: AnyPath | None) -> bytes | None:
    return None if path is None else os.fsencode(path)


def label_frame(ids: Array, labels: Any, label_type: IdType) -> Any:
    """As predictions.tsv: a row for each predicted label of a node, or one whose label is None."""
    classes, scores, offsets, predicted = labels
    counts = np.diff(offsets)
    rows = np.repeat(np.arange(len(ids)), np.maximum(counts, 1))
    names = label_type.decode(classes)[predicted]
    if not counts.all():
        names = np.insert(names.astype(object), offsets[:-1][counts == 0], None)  # type: ignore[call-overload]
    by_class = {f"score_{name}": scores[rows, i] for i, name in enumerate(classes.strings())}
    return frame({"id": ids[rows], "label": names, **by_class})


def by_split(measurements: Iterable[str]) -> dict[str, dict[str, Any]]:
    return {each.pop("split"): each for each in map(json.loads, measurements)}


def relation_fields(relation: str | int | None, side: Side) -> Request:
    return {"relation": None if relation is None else str(relation), "side": side}


class Run:
    """A trained model, from `krein.train` or `krein.load`.

    Any number of threads may ask it at once. With a communicator every method is collective instead: each rank passes
    its own ids and gets the answers to those, and `ids` and `vectors` are the rank's share.
    """

    def __init__(self, core: _core.Run, terms: Terms, ranks: Ranks, folder: AnyPath | None) -> None:
        self._core, self._terms, self._ranks = core, terms, ranks
        self.folder = None if folder is None else Path(folder)
        """Where the run is stored, if it is."""

    def __len__(self) -> int:
        return self._core.size

    def __repr__(self) -> str:
        method, similarity = self.settings["method"], self.settings["model.similarity"]
        return f"<krein.Run of {len(self):,} nodes: {method}, {similarity} in {self._core.dim} dimensions>"

    def _repr_html_(self) -> str:
        from ._summary import summary

        return summary(self)

    @cached_property
    def ids(self) -> Array:
        """The id of each row of `vectors`, in the type that it was given in."""
        ids = self._terms.decode(self._core.ids(), self._core.sources - self._core.first)
        ids.flags.writeable = False
        return ids

    @cached_property
    def vectors(self) -> Vectors:
        """Nodes x dimensions: a read-only view of the model's own float32, or float64 for a hyperbolic model."""
        return self._core.own_vectors()

    @property
    def sources(self) -> slice:
        """The rows of `ids` and `vectors` that are the first side of a bipartite graph, or else all."""
        return slice(0, max(self._core.sources - self._core.first, 0))

    @property
    def targets(self) -> slice:
        """The rows of the second side, or else all."""
        return slice(self.sources.stop if self._core.sources < len(self) else 0, None)

    @property
    def metrics(self) -> dict[str, dict[str, Any]]:
        """What training measured, under "train", "valid" or "test"."""
        return by_split(self._core.metrics())

    @property
    def history(self) -> list[dict[str, Any]]:
        """The step, loss, rate and validation at each report of the training."""
        return [row for row in map(json.loads, self._core.history.splitlines()) if not row.get("final")]

    @cached_property
    def settings(self) -> Mapping[str, str]:
        """Every setting as text, with the choices that training made."""
        return self._core.settings()

    def vectors_of(self, ids: Any) -> Vectors:
        """The vectors of these nodes, in their order."""
        return self._core.vectors_of({"ids": self._ranks.agree(lambda: IdType().encode(self._listed(ids)))})

    def neighbors(
        self,
        ids: Any = None,
        k: int = 10,
        *,
        features: Any = None,
        edges: Any = None,
        candidates: Any = None,
        candidate_features: Any = None,
        candidate_edges: Any = None,
        exclude_known: bool = False,
        exclude: Any = None,
        relation: str | int | None = None,
        side: Side = None,
        similar: bool = False,
        by: By = None,
    ) -> Any:
        """The k likeliest links of each node, as a DataFrame of source, rank, target and score.

        Args:
            ids: One node or a list of them. Without any: all nodes, or all new ones.
            features, edges: New nodes to ask about, in place of the run's. Rows without ids are numbered from 0.
            candidates: The only ids that may be listed.
            candidate_features, candidate_edges: New nodes to list beside the run's.
            exclude_known: Leave out the edges of the run's graph, which makes the lists recommendations.
            exclude: Leave out these edges.
            relation: Whose links to list, in a graph that has several.
            side: Where the nodes that are asked about are: source or target in a bipartite graph, head or tail of a
                relation.
            similar: List nodes of the same side, by the cosine of their vectors, in place of likely links.
            by: The vectors alone, or the ranker, which is the default for a run that has one.
        """
        fresh = IdType()
        edges, candidate_edges, exclude = (with_sample(each, self._ranks) for each in (edges, candidate_edges, exclude))

        def request() -> Request:
            encode = encode_path if candidates is None or is_path(candidates) else IdType().encode
            return {
                "ids": None if ids is None else IdType().encode(self._listed(ids)),
                "new_nodes": self._new_nodes(features, edges, fresh)[0],
                "candidates": encode(candidates),
                "new_candidates": self._new_nodes(candidate_features, candidate_edges, fresh)[0],
                "exclude": self._edges(exclude, IdType(), "data.weighted=false"),
            }

        options: Request = {"k": k, "exclude_known": exclude_known, "similar": similar, "by": by}
        options |= relation_fields(relation, side)
        sources, offsets, targets, scores, of_targets = self._core.neighbors(self._ranks.agree(request) | options)
        asked, found = (self._side(is_target, fresh) for is_target in (of_targets, of_targets == similar))
        counts = np.diff(offsets)
        return frame(
            {
                "source": np.repeat(asked.decode(sources) if len(sources) else np.arange(len(counts)), counts),
                "rank": np.arange(1, len(scores) + 1) - np.repeat(offsets[:-1], counts),
                "target": found.decode(targets),
                "score": scores,
            }
        )

    def score(self, pairs: Any, *, by: By = None) -> NDArray[np.float32]:
        """The score of each pair or triple, in order: a list, (sources, targets), an array, a table or a path."""
        return self._score(pairs, by, False)[0]

    def estimate(self, pairs: Any) -> NDArray[np.float32]:
        """The probability of each pair's edge, or its expected count, under the logistic or the Poisson loss."""
        if self.settings["loss.kind"] == "gaussian":
            raise Error("under the gaussian loss, score() itself estimates an edge's value")
        if not self._core.estimand:
            raise Error("the scores of this model only order pairs; train with the logistic or the poisson loss.kind")
        return self._score(pairs, "similarity", True)[1]

    def evaluate(
        self,
        edges: Any = None,
        *,
        split: Literal["train", "valid", "test"] | None = None,
        queries: int | None = None,
        by: By = None,
    ) -> dict[str, Any]:
        """How well the model ranks these edges, or those of a split, among all pairs.

        Training edges and edges with unknown ids are left out, and counted in `training_edges` and `unknown_edges`.
        Triples with unknown ids count as misses instead, and `relations` has the figures of each relation.
        `queries` asks about a sample of so many nodes, and 0 about all.
        """
        edges = with_sample(edges, self._ranks)
        listed = self._ranks.agree(lambda: self._edges(edges, IdType()))
        return dict(json.loads(self._core.evaluate({"edges": listed, "split": split, "queries": queries, "by": by})))

    @overload
    def embed(self, features: Any = None, edges: Any = None, *, return_ids: Literal[False] = False) -> Vectors: ...
    @overload
    def embed(self, features: Any = None, edges: Any = None, *, return_ids: Literal[True]) -> tuple[Array, Vectors]: ...
    def embed(self, features: Any = None, edges: Any = None, *, return_ids: bool = False) -> Any:
        """The vectors of nodes that training never saw, from their features, their edges, or both.

        There is a row for each row of features, in order. Nodes from a text file or from edges alone are in the order
        of their ids, which `return_ids` gives too.
        """
        ids, vectors, _ = self._embed(features, edges, False)
        return (ids, vectors) if return_ids else vectors

    def predict(self, features: Any = None, edges: Any = None) -> Any:
        """The labels of a supervised model's own nodes, or of new ones: a DataFrame of id, label and scores."""
        if features is None and edges is None:
            return label_frame(self.ids, self._core.own_labels(), self._terms.labels)
        ids, _, labels = self._embed(features, edges, True)
        return label_frame(ids, labels, self._terms.labels)

    def export(
        self, out: AnyPath, format: str | None = None, *, relation: str | int | None = None, side: Side = None
    ) -> None:
        """Writes the vectors as hdf5, mips, npy, tsv, word2vec or word2vec-binary; by default as the extension says.

        The queries of mips ask about a `relation` from one `side`, as in `neighbors`.
        """
        self._core.export({"out": encode_path(out), "format": format} | relation_fields(relation, side))

    def to_gensim(self) -> Any:
        """The vectors as `KeyedVectors`, which shares their memory. Its keys are the ids as text."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self._core.dim, dtype=self.vectors.dtype)
        keyed.vectors, keyed.index_to_key = self.vectors, self._core.ids().strings()
        keyed.key_to_index = {key: row for row, key in enumerate(keyed.index_to_key)}
        if len(keyed.key_to_index) < len(keyed.index_to_key):
            raise Error("an id is both a source and a target, and gensim has one key for both")
        return keyed

    def save(self, folder: AnyPath) -> None:
        """Writes all that queries need to a new folder, for `krein.load` and the `krein` command."""
        self._core.save({"out": encode_path(folder)})
        self._ranks.on_root(lambda: self._terms.write(Path(folder)))

    def __reduce__(self) -> tuple[Any, ...]:
        if self._ranks.size > 1:
            raise Error("a run that is spread over several ranks cannot be pickled; save it to a folder")
        with TemporaryDirectory() as folder:
            self._core.save({"out": encode_path(folder)})
            return unpickle, ({path.name: path.read_bytes() for path in Path(folder).iterdir()}, self._terms)

    def _listed(self, ids: Any) -> Any:
        """A tuple is one id only if the graph's ids are tuples."""
        known = self._terms.sources.known or self._terms.targets.known
        is_one = isinstance(ids, str | bytes) or not isinstance(ids, Iterable) or (isinstance(ids, tuple) and known)
        return objects([ids]) if is_one else ids

    def _side(self, is_target: bool, fresh: IdType) -> IdType:
        own = self._terms.targets if is_target else self._terms.sources
        return IdType(own.dtype, own.known | fresh.known) if fresh.known else own

    def _edges(self, edges: Any, fresh: IdType, *settings: str) -> Any:
        """A table is read as the training's was, if it has the columns that were named then."""
        if edges is None:
            return None
        names = set(edges.table.names) if isinstance(edges, SampledTable) else set()
        keys = ("data.columns", "data.time", "data.weight", "data.relation", "data.type_columns")
        named = {key: self.settings[key].strip("[]").split(",") for key in keys}
        kept = [key for key, columns in named.items() if names.issuperset(map(str.strip, columns))]
        kept += ["data.bipartite", "data.directed", "data.weighted"]
        chosen = {key: self.settings[key] for key in kept}
        relation = self.settings["data.relation"]
        if relation == "none" or (relation.isdecimal() and int(relation) <= (len(names) or 3)):
            chosen["data.relation"] = relation
        elif self._terms.has_relations and not names:
            chosen["data.relation"] = "2"
        request = {"settings": [f"{key}={value}" for key, value in chosen.items()] + list(settings)}
        return as_edges(edges, self._ranks, request).encode(fresh, fresh)

    def _new_nodes(self, features: Any, edges: Any, fresh: IdType) -> tuple[Request, Any]:
        rows, ids = (None, None) if features is None else new_features(features, self._terms, fresh, self._ranks)
        return {"features": rows, "edges": self._edges(edges, fresh)}, ids

    def _embed(self, features: Any, edges: Any, labels: bool) -> tuple[Array, Vectors, Any]:
        fresh, edges = IdType(), with_sample(edges, self._ranks)
        nodes, given = self._ranks.agree(lambda: self._new_nodes(features, edges, fresh))
        ids, vectors, scores = self._core.embed({"nodes": nodes, "labels": labels})
        id_type = self._side(False, fresh) if given is None else fresh
        return id_type.decode(ids) if len(ids) else np.arange(len(vectors)), vectors, scores

    def _score(self, pairs: Any, by: By, estimates: bool) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        pairs = with_sample(pairs, self._ranks)
        encoded = self._ranks.agree(lambda: self._edges(pairs, IdType(), "data.weighted=false"))
        return self._core.score({"pairs": encoded, "by": by, "estimates": estimates})


def load(folder: AnyPath, *, comm: Any = None, **settings: Any) -> Run:
    """A finished run, whether Python or the `krein` command trained it.

    Args:
        comm: A communicator of mpi4py, over whose ranks the model is spread.
        settings: `threads`, and the `data` settings that say how to read the files of queries.
    """
    ranks = Ranks(comm)
    core = context_of(ranks, Display(False)).load({"folder": encode_path(folder), "settings": assignments(settings)})
    terms = ranks.agree(lambda: Terms.read(Path(folder)))
    terms.settle(Ranks(), core.sources < core.size)
    return Run(core, terms, ranks, folder)


def unpickle(files: dict[str, bytes], terms: Terms) -> Run:
    scratch = TemporaryDirectory()
    for name, content in files.items():
        Path(scratch.name, name).write_bytes(content)
    core = context_of(Ranks(), Display(False)).load({"folder": encode_path(scratch.name)})
    run = Run(core, terms, Ranks(), None)
    weakref.finalize(run, scratch.cleanup)  # the graph is read from there when a query first needs it
    return run
