"""Both sides of the cases of the Python package. `seconds` is the call's, as bench/package.py says."""

import json
import os
import sys
from statistics import median

from bench import inputs, quality
from bench.krein_side import table_run
from bench.workbench import CONFIGS, Figures, Workbench

# Short, since how long a query takes depends little on how well the model was trained.
SERVED = "com-dblp", "model.dim=128 train.passes=3"


def call(bench: Workbench, *arguments: object) -> Figures:
    environment = os.environ | {"PYTHONPATH": str(bench.program.with_name("python"))}
    return dict(
        json.loads(bench.execute(sys.executable, "-m", "bench.package", *arguments, environment=environment).stdout)
    )


def start_up(bench: Workbench) -> Figures:
    return {"seconds": median(call(bench, "start_up")["seconds"] for _ in range(5))}


def first_step(bench: Workbench, form: str) -> Figures:
    return call(bench, "first_step", bench.once(inputs.rmat, 800_000, 10_000_000), form)


def node2vec(bench: Workbench, library: str, graph: str, p: float, q: float) -> Figures:
    out = bench.new_path(f"{library}.h5")
    figures = call(bench, "node2vec", library, inputs.edges(bench, graph), out, p, q, CONFIGS / "blogcatalog.yaml")
    return figures | quality.scored(bench, graph, out)


def served(bench: Workbench, function: str, *arguments: object) -> Figures:
    return call(bench, function, table_run(bench, *SERVED).folder, *arguments)


def faiss(bench: Workbench, every: int) -> Figures:
    return call(bench, "flat_index", bench.export(table_run(bench, *SERVED)), every)
