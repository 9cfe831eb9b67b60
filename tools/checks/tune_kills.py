"""Kills `krein tune` at each call that changes the disk, in turn: python3 tools/checks/tune_kills.py [--every N]

Repeating the command must then give the table of an unbroken search. Needs strace, and the `krein` on the PATH.
"""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CALLS = ("mkdir", "rename", "fsync", "unlink")
SETTINGS = "threads=1 model.dim=4 train.steps=20 validate.every=10 checkpoint.steps=10 tune.train.rate=[0.01,0.1]"
TUNE = ["krein", "tune", "--edges", "edges.tsv", *(f"--set={each}" for each in SETTINGS.split()), "--out", "search"]


def execute(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def is_killed_at(call: str, number: int) -> bool:
    shutil.rmtree("search")
    calls = f"/^{call}(at2?)?$"
    outcome = execute(["strace", f"--trace={calls}", f"--inject={calls}:signal=KILL:when={number}", *TUNE])
    return outcome.returncode != 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="after the first three calls of each kind")
    every = parser.parse_args().every
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("edges.tsv").write_text("".join(f"{i % 60} {(i + 1 + i // 60) % 60}\n" for i in range(240)))
        unbroken = execute(TUNE)
        if unbroken.returncode != 0:
            sys.exit(unbroken.stderr)
        kills = 0
        for call in CALLS:
            for number in itertools.chain((1, 2, 3), itertools.count(4, every)):
                if not is_killed_at(call, number):
                    break
                if number > 1000:
                    sys.exit("FAILED: strace does not work here")
                again = execute(TUNE)
                if again.returncode != 0 or again.stdout != unbroken.stdout:
                    sys.exit(f"FAILED: after a kill at {call} {number}:\n{again.stdout}{again.stderr}")
                kills += 1
        print(f"the same table after each of {kills} kills")


if __name__ == "__main__":
    main()
