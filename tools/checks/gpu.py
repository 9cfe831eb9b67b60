"""What `device: cuda` must pass on a real card before `auto` may choose it: python3 tools/checks/gpu.py DATA

DATA has the folders com-dblp, wordnet-words and dblp-coauthor of docs/benchmarks.md. It builds with CUDA and runs the
back end's tests on the card. Then it trains on those graphs, on one rank and on two that share the card: quality must
be within the seeds' noise of the processor's, a second run must have the same bits, the processor must be able to
extend the run, and a step must be as quick as eager PyTorch's. Needs PyTorch, SciPy, h5py and PyYAML.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import stdev
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SEEDS = (1, 2, 3)
LEAST_NOISE = 0.002  # of a metric's value: three seeds may agree by chance


@dataclass(frozen=True)
class Case:
    graph: str
    config: str
    files: str
    settings: str
    metric: str


NETWORK = "model.encoder=mlp model.ranker=false train.precision=float"
CASES = (
    Case("com-dblp", "com-dblp", "edges=train.tsv.gz", "model.ranker=false split.kind=edges split.test=0", "mrr"),
    Case("wordnet-words", "wordnet-words", "edges=edges.tsv features=features.txt.gz", NETWORK, "auc"),
    Case("dblp-coauthor", "dblp-coauthor", "edges=edges.tsv features=features.svm", NETWORK, "auc"),
)


def execute(*command: object, cwd: Path = ROOT) -> str:
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"FAILED: {' '.join(done.args)}\n{done.stdout}{done.stderr}")
    return done.stdout


def on_ranks(ranks: int, program: Path) -> list[object]:
    return [program] if ranks == 1 else ["mpirun", "--oversubscribe", "-np", ranks, program]


def train(args: argparse.Namespace, case: Case, run: Path, settings: str, ranks: int = 1) -> dict[str, Any]:
    """The last row of the run's metrics."""
    folder = args.data.resolve() / case.graph
    words = [f"data.{key}={folder / name}" for key, name in (file.split("=") for file in case.files.split())]
    if (folder / "split.tsv").exists():
        words.append(f"split.file={folder / 'split.tsv'}")
    words += ["train.passes=0.5"] * (args.rehearse and case.metric == "mrr" and "train.steps" not in settings)
    words += f"{case.settings} validate.queries=2000 evaluate.queries=0 {settings}".split()
    config = ROOT / "configs" / ("quick" if args.rehearse and case.metric == "auc" else "") / f"{case.config}.yaml"
    execute(*on_ranks(ranks, args.build / "krein"), "train", config, *(f"--set={word}" for word in words), "--out", run)
    final: dict[str, Any] = json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])
    return final


def check(args: argparse.Namespace, case: Case, work: Path) -> bool:
    values = [
        train(args, case, work / f"cpu-{seed}", f"device=cpu seed={seed}")["valid"][case.metric] for seed in SEEDS
    ]
    noise = max(3 * stdev(values), LEAST_NOISE * values[0])
    eager = [sys.executable, "-m", "bench.peers.eager", work / "cpu-1", *["--device=cpu", "--steps=20"] * args.rehearse]
    pace = float(execute(*eager, cwd=ROOT / "tools"))
    print(f"{case.graph}: {case.metric} {values[0]:.4f} ± {noise:.4f} on the processor; PyTorch {pace:,.0f} edges/s")
    passed = True
    for ranks in (1, 2):
        run, again = work / f"cuda-{ranks}", work / f"again-{ranks}"
        final = train(args, case, run, "device=cuda seed=1", ranks)
        train(args, case, again, "device=cuda seed=1 checkpoint.steps=200", ranks)
        verdicts = {
            "quality": abs(final["valid"][case.metric] - values[0]) <= noise,
            "same bits": (run / "embeddings.h5").read_bytes() == (again / "embeddings.h5").read_bytes(),
            "speed": args.rehearse or final["edges_per_second"] >= pace,
        }
        train(args, case, run, f"device=cpu seed=1 train.passes=auto train.steps={final['step'] + 10}")
        failed = [name for name, holds in verdicts.items() if not holds]
        print(
            f"  {ranks} rank(s): {final['valid'][case.metric]:.4f}, {final['edges_per_second']:,.0f} edges/s:",
            f"FAILED {', '.join(failed)}" if failed else "ok",
            flush=True,
        )
        passed &= not failed
    return passed


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rehearse", action="store_true", help="briefly, on the host's stand-in, and not for speed")
    args = parser.parse_args()
    args.build = ROOT / "build" / ("release" if args.rehearse else "gpu")
    if not args.rehearse:
        options = ["-DKREIN_WITH_CUDA=ON", "-DCMAKE_CUDA_ARCHITECTURES=native"]
        execute("cmake", "--preset", "release", "-B", args.build, *options)
        execute("cmake", "--build", args.build)
    module = args.build / ("tests/libkrein_host_card.so" if args.rehearse else "libkrein_cuda.so")
    os.environ.update(KREIN_CUDA_MODULE=str(module), OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    for ranks in (1, 2):
        execute(*on_ranks(ranks, args.build / "tests/krein_tests"), "--source-file=*/tests/backend/*")
    print("the back end's tests pass on one rank and on two", flush=True)
    passed = True
    for case in CASES:
        with tempfile.TemporaryDirectory() as work:
            passed &= check(args, case, Path(work))
    return passed


if __name__ == "__main__":
    sys.exit(not main())
