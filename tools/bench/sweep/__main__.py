"""Prints a table of every piece of work on every graph: its seconds, and how many times its floor that is."""

import argparse
import sys
from fnmatch import fnmatch
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.provenance import provenance
from bench.sweep import calls, defaults, work
from bench.workbench import TOOLS, Failure, Workbench

KINDS = (work.steps, work.solvers, work.commands, work.whole_runs, defaults.forms, calls.library, calls.python)
GROUPS = "'steps MODEL', 'solve METHOD', 'default FORM', commands, whole, library, python"
GRAPHS = ("karate", "enron", "rmat", "star", "path")


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.sweep", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder in which `python -m bench.data` built enron")
    parser.add_argument("work", nargs="*", default=["*"], help=f"patterns of {GROUPS}")
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=GRAPHS)
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--krein", type=Path, default=TOOLS.parent / "build/release/krein", help="the program")
    parser.add_argument("--avx2", action="store_true", help="hide AVX-512 from Krein, but not from the floors")
    options = parser.parse_args()

    def wanted(name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in options.work)

    columns = list(product(options.graphs, options.ranks))
    cells: dict[str, dict[tuple[str, int], str]] = {}
    failures = 0
    with TemporaryDirectory(prefix="krein-sweep-") as scratch:
        bench = Workbench(options.data.resolve(), options.krein.resolve(), Path(scratch))
        if options.avx2:
            bench.wrapper = ["env", "ONEDNN_MAX_CPU_ISA=AVX2", f"LD_PRELOAD={bench.program.parent}/libkrein_avx2.so"]
        for (graph, ranks), kind in product(columns, KINDS):
            try:
                for name, seconds, floor in kind(bench, graph, ranks, wanted):
                    cell = f"{seconds:.2g}" + (f" ({seconds / floor:.1f})" if floor else "")
                    cells.setdefault(name, {})[graph, ranks] = cell
                    print(graph, ranks, name, cell, file=sys.stderr, flush=True)
            except Failure as error:
                print(graph, ranks, "failed:", error, file=sys.stderr)
                failures += 1
        print(*(f"{key}: {value}." for key, value in provenance(bench).items()), end="\n\n")
    print("| Seconds (times the floor) | " + " | ".join(f"{graph}, {ranks}" for graph, ranks in columns) + " |")
    print("|---" * (1 + len(columns)) + "|")
    for name, row in cells.items():
        print(f"| {name} | " + " | ".join(row.get(column, "") for column in columns) + " |")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
