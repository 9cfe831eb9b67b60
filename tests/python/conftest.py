"""The tests import the package that PYTHONPATH names, and run the program that KREIN does."""

import numpy as np
import pytest

import krein

NODES = 60
QUICK = {"steps": 30, "dim": 8, "threads": 1, "similarity": "ips"}


def communities(seed=0):
    """Rows of (source, target) in three communities: those of the ids modulo 3."""
    random = np.random.default_rng(seed)
    pairs = [(i, j) for i in range(NODES) for j in range(i) if random.random() < (0.6 if i % 3 == j % 3 else 0.01)]
    return np.array(pairs)


@pytest.fixture(scope="session")
def edges():
    return communities()


@pytest.fixture(scope="session")
def features():
    return np.eye(3)[np.arange(NODES) % 3] + np.random.default_rng(1).random((NODES, 3)) / 10


@pytest.fixture(scope="session")
def run(edges, features):
    return krein.train(edges, features, encoder="mlp", hidden=[16], split={"kind": "edges"}, **QUICK | {"steps": 200})
