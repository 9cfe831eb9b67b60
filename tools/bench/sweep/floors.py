"""The least time that this machine could take for a piece of work; docs/speed.md explains each term."""

import math
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.sparse as sp
import yaml

from bench import peer_side
from bench.workbench import CORES, Run, Workbench

LINE = 64  # bytes
LOSS_OPERATIONS = 60  # for a pair: an exponential and a logarithm, as polynomials
ADAM_BYTES = 24  # for a weight: it and its two moments, read and written
# To move a vector of K numbers: the operations for each of its K numbers, or with a matrix for each of its K * K.
RELATION_OPERATIONS = {"diagonal": 1, "complex": 3, "rotation": 4, "matrix": 2}
# As docs/ranker.md and docs/queries.md describe the work.
CANDIDATES, PROFILE, SECOND_STEP, THIRD_STEP = 32 + 64, 32, 16_384, 8_192
FOLD_STEPS, FOLD_NEGATIVES = 24, 256


def operations(bench: Workbench, count: float, precision: str = "float") -> float:
    rates = bench.once(peer_side.product)
    return float(
        count / 1e9 / {"bf16": rates["peak_gflops"], "float": rates["gflops"], "double": rates["gflops"] / 2}[precision]
    )


def memory(bench: Workbench, size: float) -> float:
    return float(size / bench.once(peer_side.product)["bytes_per_second"])


def start_up(bench: Workbench, ranks: int) -> float:
    return min(bench.krein("--version", ranks=ranks).seconds for _ in range(3))


def disk_rate(bench: Workbench) -> float:
    block = os.urandom(2**26)
    with bench.new_path("block").open("wb") as file:
        start = time.perf_counter()
        file.write(block)
        os.fsync(file.fileno())
        return len(block) / (time.perf_counter() - start)


def words(bench: Workbench, path: Path) -> float:
    return bench.execute("wc", "--words", path, environment=os.environ | {"LC_ALL": "C"}).seconds / CORES


def files(
    bench: Workbench, text: Iterable[Path] = (), read: Iterable[Path] = (), written: Iterable[Path] = ()
) -> float:
    """Text is split into words, other files are copied into memory, and what is written is synced."""
    parsing = sum(bench.once(words, path) for path in text)
    copying = memory(bench, 2 * sum(path.stat().st_size for path in read))
    return parsing + copying + sum(path.stat().st_size for path in written) / bench.once(disk_rate)


def settings(run: Run) -> Any:
    return yaml.safe_load((run.folder / "config.yaml").read_text())


def steps(bench: Workbench, run: Run) -> tuple[float, float]:
    """The seconds that a run's steps took, and their floor."""
    config = settings(run)
    sample, model = config["sample"], config["model"]
    seconds = sum(run.final["time"][part] for part in ("sample", "compute", "communicate", "wait"))
    samples, flops = run.final["edges_per_second"] * seconds, run.final["gflops"] * 1e9 * seconds
    is_walk = config["method"] != "link"
    pairs = samples * (sample["negatives"] + (2 * config["walk"]["window"] if is_walk else 1))
    with h5py.File(run.folder / "model.h5") as file:
        forks = math.log2(len(file["ids"])) if config["walk"]["hierarchical"] else 1
        vector = 4 * file["outputs"].shape[1] / (2 if model["context"] else 1)
        layers = [layer.size for layer in file.get("layers", {}).values()]
        is_sparse = file["data_form"][1]
        if has_relations := "relations" in file:  # the move, and the gradients of the vector and of the relation
            moved = model["dim"] ** (2 if model["relations"] == "matrix" else 1)
            flops += 3 * samples * moved * RELATION_OPERATIONS[model["relations"]]
    # An edge is looked up in three arrays, and a move of a walk in two.
    size = samples * LINE * (2 if is_walk else 3)
    rows = samples * (1 + forks if is_walk else 2 + sample["negatives"] / sample["group"])
    size += 2 * rows * LINE * math.ceil(vector / LINE)
    size += ADAM_BYTES * run.final["step"] * sum(layers[is_sparse:])
    precision = "double" if model["similarity"] in ("poincare", "lorentz") else "float"
    may_round = not is_sparse if layers else has_relations and precision == "float"
    products = operations(bench, flops, config["train"]["precision"] if may_round else precision)
    return seconds, products + operations(bench, LOSS_OPERATIONS * pairs * forks) + memory(bench, size)


def shape(run: Run) -> tuple[int, int]:
    """How many nodes a query is scored against, and the width of their vectors."""
    with h5py.File(run.folder / "model.h5") as file:
        return len(file["ids"]) - int(file["first_target"][0]), file["outputs"].shape[1]


def scan(bench: Workbench, run: Run, queries: int) -> float:
    return operations(bench, 2 * queries * math.prod(shape(run)))


def ranking(bench: Workbench, run: Run, queries: int) -> float:
    """What the ranker adds to the scan of a graph of pairs, for queries that are drawn evenly from its sources.

    It reads the edges of the paths' second and third steps, fetches the vectors of the candidates and of the query's
    neighbours, multiplies those, and passes each candidate through its network.
    """
    with h5py.File(run.folder / "graph.h5") as file:
        offsets, columns = file["edges/offsets"][:], file["edges/columns"][:]
        nodes = len(offsets) - 1
        sources = slice(int(file["first_target"][0]) or nodes)
    with h5py.File(run.folder / "model.h5") as file:
        weights = sum(layer.size for name, layer in file["ranker"].items() if name.startswith("layer"))
    graph = sp.csr_array((np.ones(len(columns)), columns, offsets), shape=(nodes, nodes))
    degrees = np.diff(offsets)
    second = graph @ degrees
    edges = (np.minimum(second, SECOND_STEP) + np.minimum(graph @ second, THIRD_STEP))[sources].mean()
    neighbours, dim = np.minimum(degrees, PROFILE)[sources].mean(), shape(run)[1]
    products = 2 * CANDIDATES * ((1 + neighbours) * dim + weights)
    return queries * (operations(bench, products) + memory(bench, 4 * (edges + (CANDIDATES + neighbours) * dim)))


def fold_in(bench: Workbench, run: Run, nodes: int, links: int) -> float:
    """Each step scores a new node against its links and the negatives, and sums their vectors for its gradient."""
    pairs = FOLD_STEPS * nodes * (links + FOLD_NEGATIVES)
    return operations(bench, pairs * (4 * shape(run)[1] + LOSS_OPERATIONS))
