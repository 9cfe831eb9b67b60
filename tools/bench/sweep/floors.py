"""The least time that this machine could take for a piece of work; docs/speed.md explains each term."""

import math
import os
import time
from collections.abc import Iterable
from pathlib import Path

import h5py
import yaml

from bench import peer_side
from bench.workbench import CORES, Run, Workbench

LINE = 64  # bytes
LOSS_OPERATIONS = 60  # for a pair: an exponential and a logarithm, as polynomials
ADAM_BYTES = 24  # for a weight: it and its two moments, read and written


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


def steps(bench: Workbench, run: Run) -> tuple[float, float]:
    """The seconds that a run's steps took, and their floor."""
    config = yaml.safe_load((run.folder / "config.yaml").read_text())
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
    # An edge is looked up in three arrays, and a move of a walk in two.
    size = samples * LINE * (2 if is_walk else 3)
    rows = samples * (1 + forks if is_walk else 2 + sample["negatives"] / sample["group"])
    size += 2 * rows * LINE * math.ceil(vector / LINE)
    size += ADAM_BYTES * run.final["step"] * sum(layers[is_sparse:])
    precision = "double" if model["similarity"] in ("poincare", "lorentz") else "float"
    products = operations(bench, flops, config["train"]["precision"] if layers and not is_sparse else precision)
    return seconds, products + operations(bench, LOSS_OPERATIONS * pairs * forks) + memory(bench, size)
