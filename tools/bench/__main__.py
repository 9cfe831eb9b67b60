"""Runs cases, prints each one's figures and targets, and appends them to a file as it finishes."""

import argparse
import json
import shutil
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from bench.cases import CASES, Case
from bench.provenance import provenance
from bench.workbench import TOOLS, Failure, Figures, Workbench

SIDES = ("krein", "peer")
VERDICTS = {True: "met", False: "MISSED", None: "not run"}


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench", description="Times Krein beside its peers.")
    parser.add_argument("data", nargs="?", type=absolute, help="the folder that `python -m bench.data` filled")
    parser.add_argument("cases", nargs="*", help="names or patterns such as 'step-*' (default: all but the slow ones)")
    parser.add_argument("--list", action="store_true", help="list the cases and roughly how long each takes")
    parser.add_argument("--krein", type=absolute, default=TOOLS.parent / "build/release/krein", help="the program")
    parser.add_argument("--out", type=absolute, help="a file to append to: a JSON line for each case")
    parser.add_argument("--only", choices=SIDES, help="run one side, and take the other's last figures from --out")
    parser.add_argument("--keep", action="store_true", help="keep the runs' files, which go under $TMPDIR")
    args = parser.parse_intermixed_args()
    if not args.list and not (args.data and (args.data / "bench").is_dir()):
        parser.error(f"expected a data folder that holds bench/, not {args.data}")
    for pattern in args.cases:
        if not any(fnmatch(case.name, pattern) for case in CASES):
            parser.error(f"no case matches '{pattern}'; see --list")
    return args


def show(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(show, value[:4])) + " ..." * (len(value) > 4)
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def recorded(out: Path | None, name: str, side: str) -> Figures:
    rows: list[Figures] = list(map(json.loads, out.read_text().splitlines())) if out and out.exists() else []
    earlier = [row[side] for row in rows if row["case"] == name and row[side]]
    return earlier[-1] | {"recorded_earlier": True} if earlier else {}


def run_case(bench: Workbench, case: Case, only: str | None, out: Path | None) -> bool:
    """Returns whether both sides ran. One side's failure does not lose the other's figures."""
    print(f"{case.name}: {case.about}", flush=True)
    figures: dict[str, Figures] = {side: {} for side in SIDES}
    row: Figures = {"case": case.name}
    for side, work in zip(SIDES, (case.krein, case.peer), strict=True):
        try:
            if work:
                figures[side] = bench.once(*work) if only in (None, side) else recorded(out, case.name, side)
        except (Failure, KeyError, OSError) as error:
            row[f"{side}_error"] = f"{type(error).__name__}: {error}"
            print(f"  {side} failed: {row[f'{side}_error']}", file=sys.stderr)
        row[side] = {key: value for key, value in figures[side].items() if key != "answers"}
        if row[side]:
            print(f"  {side:<8}" + ", ".join(f"{key} {show(value)}" for key, value in row[side].items()), flush=True)
    row["targets"] = [target.judge(figures["krein"], figures["peer"]) for target in case.targets]
    for target in row["targets"]:
        value = "" if target["value"] is None else f": {show(target['value'])}"
        print(f"  {VERDICTS[target['met']]:<8}{target['name']}{value} (target {target['target']})", flush=True)
    if out:
        with out.open("a") as file:
            print(json.dumps(row | bench.once(provenance)), file=file)
    return not any(f"{side}_error" in row for side in SIDES)


def main() -> int:
    args = parse_arguments()
    if args.list:
        print("Rough seconds on two cores, for Krein and the peer. A run that cases share is counted in the first.")
        for case in CASES:
            print(f"{case.name:<26}{case.seconds[0]:>4}{case.seconds[1]:>5}  {'slow' * case.slow:<6}{case.about}")
        print(f"All but the slow ones: {sum(sum(case.seconds) for case in CASES if not case.slow)} s")
        return 0
    named = {case.name: case for pattern in args.cases for case in CASES if fnmatch(case.name, pattern)}
    cases = list(named.values()) or [case for case in CASES if not case.slow]
    bench = Workbench(args.data, args.krein, Path(tempfile.mkdtemp(prefix="krein-bench-")))
    try:
        ran = [run_case(bench, case, args.only, args.out) for case in cases]
    finally:
        if args.keep:
            print(f"The runs are in {bench.scratch}", file=sys.stderr)
        else:
            shutil.rmtree(bench.scratch)
    return 0 if all(ran) else 1


if __name__ == "__main__":
    sys.exit(main())
