"""Times the Python package, in a process of its own: python -m bench.package FUNCTION ARGUMENT...

It prints its figures as JSON. PYTHONPATH names the package, as build/release/python does.
"""

import json
import logging
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

Figures = dict[str, Any]
CORES = len(os.sched_getaffinity(0))
MILLION = 1_000_000
K = 10


def seconds(work: Callable[[int], object], repeats: int = 5) -> float:
    """The median, after two calls that fill the caches. `work` gets the number of the call."""
    times = []
    for call in range(repeats + 2):
        start = time.perf_counter()
        work(call)
        times.append(time.perf_counter() - start)
    return median(times[2:])


def start_up() -> Figures:
    start = time.perf_counter()
    import krein  # noqa: F401

    return {"seconds": time.perf_counter() - start}


def first_step(path: str, form: str) -> Figures:
    """From the call to the end of the first step, after which the run is stopped."""
    import pandas

    import krein

    class Stop(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.getMessage().startswith("training:"):
                raise KeyboardInterrupt

    logging.getLogger("krein").addHandler(Stop())
    logging.getLogger("krein").setLevel(logging.INFO)
    graph = pandas.read_csv(path, sep="\t", comment="#", names=["source", "target"]) if form == "frame" else path

    def train(_: int) -> None:
        with suppress(KeyboardInterrupt):
            krein.train(graph, dim=64, similarity="ips", split={"kind": "none"}, verbose=False)

    return {"seconds": seconds(train, 1)}


def node2vec(library: str, edges: str, out: str, p: str, q: str, config: str) -> Figures:
    """From the import of the library to its vectors, of a graph that NetworkX holds already."""
    import networkx

    from bench.files import write_embeddings

    graph = networkx.read_edgelist(edges)
    start = time.perf_counter()
    if library == "krein":
        import krein

        run = krein.train(graph, config=config, method="node2vec", p=p, q=q)
        ids, vectors = list(run.ids), run.vectors
    else:
        from pecanpy import pecanpy

        walker = pecanpy.PreComp(p=float(p), q=float(q), workers=CORES, random_state=0)
        networkx.write_edgelist(graph, f"{out}.edg", delimiter="\t", data=False)
        walker.read_edg(f"{out}.edg", weighted=False, directed=False)
        ids, vectors = walker.nodes, walker.embed(dim=128, num_walks=10, walk_length=80, window_size=10)
    spent = time.perf_counter() - start
    write_embeddings(Path(out), ids, vectors)
    return {"seconds": spent}


def one_query(folder: str) -> Figures:
    """As the run answers by default, and by the vectors alone."""
    import krein

    run = krein.load(folder)
    nodes = np.random.default_rng(0).choice(run.ids, 100)
    return {
        "seconds": seconds(lambda call: run.neighbors(nodes[call], K, by="similarity"), 50),
        "default_seconds": seconds(lambda call: run.neighbors(nodes[call], K), 50),
    }


def many_queries(folder: str, every: str) -> Figures:
    import krein

    run = krein.load(folder)
    start = time.perf_counter()
    run.neighbors(None if every == "1" else run.ids[:: int(every)], K, by="similarity")
    return {"seconds": time.perf_counter() - start}


def flat_index(export: str, every: str) -> Figures:
    """The search alone, of one node if `every` is 0. It lists one more, since a node may find itself."""
    import faiss

    from bench.files import read_embeddings

    query, key = read_embeddings(Path(export), "query", "key")[1]
    index = faiss.IndexFlatIP(key.shape[1])
    index.add(key)
    if every == "0":
        return {"seconds": seconds(lambda call: index.search(query[call : call + 1], K + 1), 50)}
    start = time.perf_counter()
    index.search(query[:: int(every)], K + 1)
    return {"seconds": time.perf_counter() - start}


def million(folder: str, verb: str) -> Figures:
    """Random pairs or nodes, by integer id. The floor moves their bytes at the rate at which all cores copy memory."""
    import krein

    run = krein.load(folder)
    sources, targets = np.random.default_rng(0).choice(run.ids.astype(np.int64), (2, MILLION))
    work = {
        "score": lambda _: run.score((sources, targets), by="similarity"),
        "vectors": lambda _: run.vectors_of(sources),
    }
    old, new = np.ones((2, CORES, 2**26 // CORES), np.float32)
    with ThreadPoolExecutor(CORES) as pool:
        bytes_per_second = 2 * old.nbytes / seconds(lambda _: list(pool.map(np.copyto, new, old)))
    spent, floor = seconds(work[verb]), 2 * MILLION * run.vectors[0].nbytes / bytes_per_second
    return {"seconds": spent, "floor_seconds": floor, "times_floor": spent / floor}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
