"""Runs of `krein train` whose results outlive the script."""

import hashlib
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

PROJECT = Path(__file__).resolve().parents[2]
CONFIGS = PROJECT / "configs/paper"
TITLES = {"ips": "IPS", "poincare": "Poincaré", "sips": "SIPS", "ipds": "IPDS", "wips": "WIPS"}

Key = TypeVar("Key")
Value = TypeVar("Value")


class Failure(Exception):
    """The program did not run to its end."""


@dataclass(frozen=True)
class Runs:
    program: Path
    work: Path
    overrides: Sequence[str]
    jobs: int

    def each(self, work: Callable[[Key], Value], keys: Iterable[Key]) -> dict[Key, Value]:
        """Runs have one thread each, so that their results do not depend on `jobs`."""
        listed = list(keys)
        with ThreadPoolExecutor(self.jobs) as pool:
            return dict(zip(listed, pool.map(work, listed), strict=True))

    def krein(self, *arguments: object) -> str:
        done = subprocess.run([self.program, *map(str, arguments)], capture_output=True, text=True, check=False)
        if done.returncode:
            raise Failure(done.stderr.strip())
        return done.stdout

    def train(self, config: str, settings: Mapping[str, object], pairs: Path | None = None) -> dict[str, Any]:
        """The last row of the run's metrics.jsonl, with the `scores` of any `pairs`. The model is not kept."""
        path = CONFIGS / f"{config}.yaml"
        assignments = [*(f"{key}={value}" for key, value in settings.items()), "threads=1", *self.overrides]
        name = hashlib.sha256(repr((path.read_text(), assignments, pairs)).encode()).hexdigest()[:16]
        kept, folder = self.work / f"{name}.json", self.work / name
        if not kept.exists():
            print(config, *assignments, file=sys.stderr, flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            self.krein("train", path, "--out", folder, *(word for text in assignments for word in ("--set", text)))
            final = json.loads((folder / "metrics.jsonl").read_text().splitlines()[-1])
            if pairs:
                rows = self.krein("score", folder, "--pairs", pairs).splitlines()[1:]
                final["scores"] = [float(row.split("\t")[2]) for row in rows]
            (folder / "result.json").write_text(json.dumps({"config": config, "settings": assignments, **final}))
            (folder / "result.json").rename(kept)
            shutil.rmtree(folder)
        return dict(json.loads(kept.read_text()))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
