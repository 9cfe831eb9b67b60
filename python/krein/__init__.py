"""Learns a vector for every node of a graph, so that the vectors predict its links.

    run = krein.train(edges, features=X)
    run.neighbors(["ann"], k=10)
    run.vectors, run.ids, run.metrics

docs/python.md is the manual.
"""

from typing import TYPE_CHECKING, Any

from ._core import Error, Stopped, __version__
from ._run import Run, load
from ._verbs import Propagation, convert, inspect, propagate, report, train, tune

if TYPE_CHECKING:
    from ._estimator import NodeEmbedder as NodeEmbedder

__all__ = [
    "Error",
    "Propagation",
    "Run",
    "Stopped",
    "__version__",
    "convert",
    "inspect",
    "load",
    "propagate",
    "report",
    "train",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name != "NodeEmbedder":
        raise AttributeError(f"module 'krein' has no attribute '{name}'")
    from ._estimator import NodeEmbedder  # scikit-learn is optional, and takes a second to import

    return NodeEmbedder
