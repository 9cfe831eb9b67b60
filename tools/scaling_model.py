#!/usr/bin/env python3
"""Models how a run would scale to 1,024 ranks, from its measured compute time and bytes a step.

docs/scaling.md gives the formula and what it leaves out. The run must have had at least two ranks.
"""

import argparse
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path

import h5py
import yaml

RANKS = (4, 16, 64, 256, 1024)
GIGABITS = (10, 100)
GOAL = 0.7
EXCHANGES = 5  # in a step: counts, node numbers and rows, and then two for the gradients or the weights


@dataclass(frozen=True)
class Measured:
    batch: int
    seconds: float  # of sampling and computing, for one edge or walk
    row_bytes: float  # that one edge or walk would move if all its rows were remote
    weight_bytes: float  # that a rank sends in a step, whatever the batch


@dataclass(frozen=True)
class Network:
    bytes_per_second: float  # for each rank
    latency: float
    message_seconds: float

    def efficiency(self, run: Measured, ranks: int, batch: float) -> float:
        compute = run.seconds * batch / ranks
        return compute / (compute + self.fixed_seconds(run, ranks) + self.row_seconds(run, ranks) * batch / ranks)

    def fixed_seconds(self, run: Measured, ranks: int) -> float:
        messages = EXCHANGES * (self.latency + self.message_seconds * (ranks - 1))
        return messages + remote_share(ranks) * run.weight_bytes / self.bytes_per_second

    def row_seconds(self, run: Measured, ranks: int) -> float:
        return remote_share(ranks) * run.row_bytes / self.bytes_per_second

    def least_batch(self, run: Measured, ranks: int) -> int | None:
        """The first power of two that reaches the goal. None does if the rows alone take too long."""
        spare = run.seconds * (1 / GOAL - 1) - self.row_seconds(run, ranks)
        if spare <= 0:
            return None
        return 1 << math.ceil(math.log2(ranks * max(1, self.fixed_seconds(run, ranks) / spare)))


def remote_share(ranks: int) -> float:
    return (ranks - 1) / ranks


def measure(folder: Path) -> Measured:
    config = yaml.safe_load((folder / "config.yaml").read_text())
    final = json.loads((folder / "metrics.jsonl").read_text().splitlines()[-1])
    ranks = final.get("ranks", 0)
    if ranks < 2 or "bytes_per_step" not in final:
        raise ValueError(f"{folder} must hold a finished run of at least two ranks; one rank sends nothing to measure")
    batch = int(config["sample"]["batch"])
    own = batch / ranks
    # The rate counts a walk's positions, and is of the steps that the times are of, even in a resumed run.
    samples = batch * (1 if config["method"] == "link" else int(config["walk"]["length"]))
    time = final["time"]
    working = time["sample"] + time["compute"]
    step_seconds = samples / final["edges_per_second"] * working / (working + time["communicate"] + time["wait"])
    sent = final["bytes_per_step"] / remote_share(ranks)
    # A weight's gradient goes to its owner, and its new value comes back.
    with h5py.File(folder / "model.h5") as model:
        weight_bytes = 2 * sum(layer.nbytes for layer in model.get("layers", {}).values())
    return Measured(batch, step_seconds / own, max(0, sent - weight_bytes) / own, weight_bytes)


def report(run: Measured, networks: dict[int, Network]) -> str:
    lines = [
        f"Measured: {run.seconds * 1e6:.3g} µs and {run.row_bytes:,.0f} bytes of rows for a sample; "
        f"{run.weight_bytes:,.0f} bytes of weights for a step. The table is a model.",
        "",
        f"| Gbit/s | Ranks | Efficiency at a batch of {run.batch:,} | At any batch, at most | Batch for {GOAL:.0%} |",
        "|---|---|---|---|---|",
    ]
    for gigabits, network in networks.items():
        for ranks in RANKS:
            now, most = (network.efficiency(run, ranks, batch) for batch in (run.batch, 1e18))
            batch = network.least_batch(run, ranks)
            lines.append(f"| {gigabits} | {ranks:,} | {now:.0%} | {most:.0%} | {f'{batch:,}' if batch else 'none'} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run folder")
    parser.add_argument("--ranks-per-host", type=int, default=1, help="that share a link (default: 1)")
    parser.add_argument("--latency", type=float, default=10, help="of an exchange, in µs (default: 10)")
    parser.add_argument("--message", type=float, default=1, help="the cost of a message, in µs (default: 1)")
    options = parser.parse_args()
    if options.ranks_per_host < 1 or min(options.latency, options.message) < 0:
        parser.error("--ranks-per-host must be at least 1, and times cannot be negative")
    try:
        run = measure(options.run)
    except (OSError, ValueError) as error:
        sys.exit(f"scaling_model: {error}")
    networks = {
        gigabits: Network(gigabits * 1e9 / 8 / options.ranks_per_host, options.latency / 1e6, options.message / 1e6)
        for gigabits in GIGABITS
    }
    print(report(run, networks))


if __name__ == "__main__":
    main()
