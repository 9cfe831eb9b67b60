#!/usr/bin/env python3
"""Reproduces the experiments of the SIPS and WIPS papers, and writes their tables and plots into docs/reproduction/.

Each run's result is kept in the work folder, so a second call does only what the first left undone.
"""

import argparse
import os
import sys
from pathlib import Path

from reproduction import approximation, graphs
from reproduction.runs import PROJECT, Failure, Runs

EXPERIMENTS = ("webkb", "approximation", "dblp-coauthor", "wordnet-words")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that `python -m bench.data` filled")
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS)
    parser.add_argument("--krein", type=Path, default=PROJECT / "build/release/krein")
    parser.add_argument("--work", type=Path, default=PROJECT / "build/reproduction")
    parser.add_argument("--out", type=Path, default=PROJECT / "docs/reproduction")
    parser.add_argument("--splits", type=int, choices=range(2, 11), default=5, help="of WebKB's ten")
    parser.add_argument("--dims", type=int, nargs="+", choices=graphs.DIMS, default=graphs.DIMS, help="K on the graphs")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="runs at a time")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting for every run")
    options = parser.parse_args()

    runs = Runs(options.krein.resolve(), options.work.resolve(), options.set, options.jobs)
    scope = graphs.Scope(options.dims, options.splits)
    options.out.mkdir(parents=True, exist_ok=True)
    try:
        for name in options.only:
            if name == "approximation":
                approximation.reproduce(runs, options.out)
            else:
                graphs.reproduce(runs, options.data.resolve() / "bench" / name, scope, options.out)
    except (Failure, OSError) as error:
        sys.exit(f"reproduce: {error}")


if __name__ == "__main__":
    main()
