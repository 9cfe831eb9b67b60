"""What the sweep times. Each function yields, for each piece of work, its name, its seconds and its floor."""

import json
import re
from collections.abc import Callable, Iterator

import h5py

from bench.sweep import floors, graphs
from bench.workbench import Run, Workbench

Timing = tuple[str, float, float | None]
Wanted = Callable[[str], bool]

PLAIN = "split.kind=none evaluate.queries=0"
BRIEF = f"{PLAIN} train.steps=100"
SIMILARITIES = ("sips", "ipds", "wips", "cosine", "euclidean", "nsd", "poincare", "lorentz", "kl", "jeffreys")
# A model is a kind of features, if it has any, and its settings.
SHAPES = [("", "method=link"), ("", "method=deepwalk"), ("", "method=node2vec walk.p=4 walk.q=0.25")]
MODELS = [
    *SHAPES,
    ("", "method=link data.directed=true model.context=true"),
    ("", "method=deepwalk walk.hierarchical=true"),
    *(("", f"method=link model.dim={dim}") for dim in (2, 10, 100, 500)),
    *(("", f"model.similarity={name}") for name in SIMILARITIES),
    *(("", f"loss.kind={name}") for name in ("logistic", "poisson", "gaussian", "ranking")),
    *((kind, f"model.encoder={name}") for kind in ("dense", "sparse") for name in ("linear", "mlp", "gcn")),
    *(("dense", f"method=link model.dim={dim}") for dim in (2, 500)),
    ("wide", "model.encoder=mlp"),
]
FULL_SWEEP = ("karate", "enron", "rmat")


def train(bench: Workbench, graph: str, kind: str, recipe: str, ranks: int) -> Run:
    features = ("--features", bench.once(graphs.features, graph, kind)) if kind else ()
    return bench.train(("--edges", bench.once(graphs.edges, graph), *features), recipe, ranks)


def budget(bench: Workbench, graph: str, kind: str, recipe: str) -> str:
    """Some tenths of a second, whatever batch the graph gets: enough to hide the compiling of the first products."""
    if "gcn" in recipe:
        return "train.steps=6"
    if "walk" in recipe:
        return f"train.passes={(2e3 if 'hierarchical' in recipe else 2e4) / len(bench.once(graphs.ids, graph))}"
    return f"train.passes={(1e5 if kind else 4e5) / bench.once(graphs.arcs, graph)}"


def steps(bench: Workbench, graph: str, ranks: int, wanted: Wanted) -> Iterator[Timing]:
    for kind, recipe in MODELS if graph in FULL_SWEEP else SHAPES:
        if wanted(name := f"steps {recipe} {kind}".strip()):
            yield (
                name,
                *floors.steps(
                    bench, train(bench, graph, kind, f"{PLAIN} {budget(bench, graph, kind, recipe)} {recipe}", ranks)
                ),
            )


def solvers(bench: Workbench, graph: str, ranks: int, wanted: Wanted) -> Iterator[Timing]:
    """Their work depends on how they converge, so they have peers instead of floors; see the benchmark's cases."""
    methods = ["eigenmaps", "mds", *["lpp"] * (graph in FULL_SWEEP), *["netmf"] * (graph in ("karate", "enron"))]
    for method in methods:
        if wanted(name := f"solve {method}"):
            run = train(bench, graph, "sparse" * (method == "lpp"), f"method={method} evaluate.queries=0", ranks)
            yield name, run.final["time"]["solve"], None
    for kind in ("propagation", "spreading"):
        if wanted(name := f"solve {kind}"):
            files = "--edges", bench.once(graphs.edges, graph), "--labels", bench.once(graphs.labels, graph)
            out = "--out", bench.new_path("labels.tsv"), "--set", f"propagate.kind={kind}"
            log = bench.krein("propagate", *files, *out, ranks=ranks).stderr
            yield name, float(re.findall(r"solver: (\S+) s", log)[0]), None


def commands(bench: Workbench, graph: str, ranks: int, wanted: Wanted) -> Iterator[Timing]:
    """Whole processes, on a network over dense features, or on a table where the graph is there for its shape."""
    if not wanted("commands"):
        return
    kind = "dense" * (graph in FULL_SWEEP)
    run = train(bench, graph, kind, f"{BRIEF} method=link model.dim=100", ranks)
    edges, pairs = bench.once(graphs.edges, graph), bench.once(graphs.pairs, graph)
    model, node, start = run.folder / "model.h5", bench.once(graphs.ids, graph)[0], bench.once(floors.start_up, ranks)
    with h5py.File(model) as file:
        nodes, weights = len(file["ids"]), sum(layer.size for layer in file.get("layers", {}).values())
    text = [edges, *([bench.once(graphs.features, graph, kind)] if kind else [])]
    encoding = floors.operations(bench, 2 * nodes * weights)

    def scan(queries: int) -> float:
        return floors.operations(bench, 2 * 100 * nodes * min(nodes, queries))

    def timed(name: str, *arguments: object, work: float, suffix: str = "") -> Timing:
        out = bench.new_path(f"out{suffix}")
        process = bench.krein(*arguments, *(["--out", out] if suffix else []), ranks=ranks)
        return name, process.seconds, start + work + floors.files(bench, written=[out] * bool(suffix))

    stored = floors.files(bench, text, written=run.folder.glob("*.h5"))
    yield "train, less its steps", run.process.seconds - floors.steps(bench, run)[0], start + encoding + stored
    yield timed("inspect", "inspect", "--edges", edges, work=floors.files(bench, [edges]))
    yield timed("convert", "convert", "--edges", edges, work=floors.files(bench, [edges]), suffix=".h5")
    loading = floors.files(bench, read=[model])
    for suffix in (".h5", ".mips", ".npy", ".vec"):
        yield timed(f"export {suffix}", "export", run.folder, work=loading, suffix=suffix)
    yield timed("evaluate", "evaluate", run.folder, "--queries", 2000, work=loading + scan(2000))
    yield timed("neighbors of one", "neighbors", run.folder, node, work=loading)
    if nodes < graphs.LONG / 2:
        yield timed("neighbors of all", "neighbors", run.folder, "--all", work=loading + scan(nodes))
    fetching = floors.memory(bench, 5 * nodes * 2 * 400)
    yield timed("score", "score", run.folder, "--pairs", pairs, work=loading + fetching + floors.files(bench, [pairs]))
    if kind:
        work = loading + encoding + floors.files(bench, text[1:])
        yield timed("embed", "embed", run.folder, "--features", text[1], work=work, suffix=".h5")


def whole_runs(bench: Workbench, graph: str, ranks: int, wanted: Wanted) -> Iterator[Timing]:
    """What has no floor of its own, to show that none is out of proportion."""
    if not wanted("whole") or graph not in FULL_SWEEP:
        return
    run, edges = train(bench, graph, "", "", ranks), bench.once(graphs.edges, graph)
    yield "train with no settings", run.process.seconds, None
    yield "report", bench.krein("report", run.folder, "--out", bench.new_path("page.html"), ranks=ranks).seconds, None
    grid = bench.new_path("grid.yaml")
    grid.write_text("tune: {model.dim: [8, 16]}\ntrain: {steps: 100}\n")
    yield (
        "tune",
        bench.krein("tune", grid, "--edges", edges, "--out", bench.new_path("tune"), ranks=ranks).seconds,
        None,
    )
    made = "dataset", "rmat", "--nodes", 700_000, "--edges", 2_000_000, "--out", bench.new_path("rmat.tsv")
    if graph == "rmat":
        yield "dataset rmat", bench.krein(*made, ranks=ranks).seconds, None


def library(bench: Workbench, graph: str, ranks: int, wanted: Wanted) -> Iterator[Timing]:
    """The calls of the C++ API, on what `commands` gives the program, but from memory to memory."""
    if not wanted("library") or graph not in FULL_SWEEP[1:]:
        return
    timer = bench.program.with_name("krein_time_api")
    process = bench.launch(
        timer, bench.once(graphs.edges, graph), *f"{BRIEF} method=link model.dim=100".split(), ranks=ranks
    )
    for call, (seconds, operations, size) in json.loads(process.stdout).items():
        floor = floors.operations(bench, operations) + floors.memory(bench, size)
        yield f"library {call}", seconds, floor or None


KINDS = (steps, solvers, commands, whole_runs, library)
