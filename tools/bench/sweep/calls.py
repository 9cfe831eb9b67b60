"""The calls of the C++ API and of the Python package, on what `commands` gives the program, from memory to memory."""

import json
import sys
from collections.abc import Iterator

from bench.sweep import floors, graphs
from bench.sweep.work import BRIEF, FULL_SWEEP, Timing, Wanted
from bench.workbench import Workbench


def timings(bench: Workbench, name: str, *timer: object, graph: str, ranks: int) -> Iterator[Timing]:
    """A timer prints each call's seconds, with the operations and the bytes that it cannot do without."""
    settings = f"{BRIEF} method=link model.dim=100".split()
    process = bench.launch(*timer, bench.once(graphs.edges, graph), *settings, ranks=ranks)
    for call, (seconds, operations, size) in json.loads(process.stdout).items():
        yield f"{name} {call}", seconds, floors.operations(bench, operations) + floors.memory(bench, size) or None


def library(bench: Workbench, graph: str, ranks: int, wanted: Wanted) -> Iterator[Timing]:
    if wanted("library") and graph in FULL_SWEEP[1:]:
        yield from timings(bench, "library", bench.program.with_name("krein_time_api"), graph=graph, ranks=ranks)


def python(bench: Workbench, graph: str, ranks: int, wanted: Wanted) -> Iterator[Timing]:
    """Needs a build with KREIN_BUILD_PYTHON, for this Python."""
    if wanted("python") and graph in FULL_SWEEP[1:] and ranks == 1:
        timer = (
            "env",
            f"PYTHONPATH={bench.program.with_name('python')}",
            sys.executable,
            "-m",
            "bench.sweep.time_python",
        )
        yield from timings(bench, "python", *timer, graph=graph, ranks=1)
