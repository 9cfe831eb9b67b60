"""Krein as a transformer of scikit-learn."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ._core import Error
from ._ids import Array, as_array
from ._run import Vectors
from ._verbs import train


class NodeEmbedder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns nodes into their vectors, as a step of a `Pipeline`.

    X is a column of ids of the graph's nodes. `fit` trains on the whole graph, and never sees y.

    Args:
        graph, features: As for `krein.train`.
        n_components: `model.dim`; by default chosen from the data.
        method: Such as "node2vec" or "netmf".
        settings: Any others, as `{"walk.q": 0.5}`.
        random_state: The seed.

    Attributes:
        run_: The trained `krein.Run`.
    """

    def __init__(
        self,
        graph: Any = None,
        features: Any = None,
        *,
        n_components: int | None = None,
        method: str | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.graph = graph
        self.features = features
        self.n_components = n_components
        self.method = method
        self.settings = settings
        self.random_state = random_state

    def fit(self, X: Any = None, y: Any = None) -> Self:
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31)
        named = {"model.dim": self.n_components, "method": self.method, "seed": seed}
        settings = {**(self.settings or {}), **{key: value for key, value in named.items() if value is not None}}
        self.run_ = train(self.graph, self.features, settings=settings, verbose=False)
        return self

    def transform(self, X: Any) -> Vectors:
        check_is_fitted(self)
        ids = as_array(X)
        if ids.ndim == 1 and len(ids) > 0 and isinstance(ids[0], list):
            ids = np.array(list(ids), object)
        if ids.ndim == 2 and ids.shape[1] != 1:
            raise Error(f"X has the shape {ids.shape}, expected one column, of ids")
        return np.array(self.run_.vectors_of(ids.reshape(-1)), copy=None)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array([f"nodeembedder{i}" for i in range(self.run_.vectors.shape[1])], object)
