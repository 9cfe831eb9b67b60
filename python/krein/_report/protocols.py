"""Which runs' figures answer the same question, and may therefore stand side by side."""

from collections.abc import Callable, Hashable, Iterable
from hashlib import sha256
from typing import Any

import numpy as np

from .run import Run

Numbered = list[tuple[int, Run]]  # runs with their places on the page, which give them their colours


def digest(*arrays: Any) -> bytes:
    hashed = sha256()
    for array in arrays:
        hashed.update(np.ascontiguousarray(array, np.int64).data)
    return hashed.digest()


def link_protocol(run: Run, role: str) -> Hashable | None:
    """The same nodes, the same edges asked about and known, and the same sample of queries. None without a figure."""
    if not (found := run.summary.get(role)):
        return None
    graph = run.graph
    known = graph.edges + graph.held["valid"] if role == "test" else graph.edges
    asked = graph.held.get(role, graph.edges)
    # Validation edges that rejoined the training left no trace but the settings that drew them.
    is_gone = role == "valid" and asked.nnz == 0
    drawn = [value for key, value in run.settings.items() if key.startswith("split.")] if is_gone else []
    seed = run.settings["seed"] if is_gone or found["sampled"] else None
    edges = digest(known.indptr, known.indices, asked.indptr, asked.indices, graph.roles)
    return graph.ids_digest, graph.directed, edges, found["queries"], seed, *drawn


def label_protocol(run: Run) -> Hashable | None:
    graph = run.graph
    if not graph.classes:
        return None
    return (
        graph.ids_digest,
        digest(graph.labels.indptr, graph.labels.indices, graph.roles),
        run.is_supervised and not graph.roles.any(),
    )


def grouped(runs: Iterable[tuple[int, Run]], protocol: Callable[[Run], Hashable | None]) -> list[Numbered]:
    groups: dict[Hashable, Numbered] = {}
    for index, run in runs:
        if (key := protocol(run)) is not None:
            groups.setdefault(key, []).append((index, run))
    return list(groups.values())


def selecting_metric(run: Run) -> str:
    """A method that is solved directly selects by none, and `tune` compares its runs by MRR."""
    metric = run.settings["validate.metric"]
    return "mrr" if metric == "auto" else metric
