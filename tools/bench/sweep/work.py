"""Steps, solvers and commands. Each function yields, for each piece of work, its name, its seconds and its floor."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import h5py

from bench.sweep import floors, graphs
from bench.sweep.floors import RELATION_OPERATIONS
from bench.workbench import Run, Workbench

Timing = tuple[str, float, float | None]
Wanted = Callable[[str], bool]

PLAIN = "split.kind=none evaluate.queries=0"
BRIEF = f"{PLAIN} train.steps=100"
# A model is a form of the graph, as in `graphs.arguments`, and its settings.
SHAPES = [("", "method=link"), ("", "method=deepwalk"), ("", "method=node2vec walk.p=4 walk.q=0.25")]
RATINGS = "loss.kind=gaussian sample.negatives=0"
MODELS = [
    *SHAPES,
    ("", "method=link data.directed=true model.context=true"),
    ("", "method=deepwalk walk.hierarchical=true"),
    *(("", f"method=link model.dim={dim}") for dim in (2, 10, 500)),
    # The other similarities take as long as one of these or as `ips`, and the other losses as this or the softmax.
    *(("", f"model.similarity={name}") for name in ("wips", "poincare", "kl")),
    ("", "loss.kind=logistic"),
    *((form, "method=link") for form in ("weights", "times", "bipartite", "typed")),
    ("ratings", RATINGS),
    *(("triples", f"model.relations={name}") for name in RELATION_OPERATIONS),
    *((form, f"model.encoder={name}") for form in ("dense", "sparse") for name in ("linear", "mlp", "gcn")),
    ("sparse", "model.encoder=hybrid"),
    ("wide", "model.encoder=mlp"),
]
FULL_SWEEP = ("karate", "enron", "rmat")


def train(bench: Workbench, graph: str, form: str, recipe: str, ranks: int) -> Run:
    return bench.train(graphs.arguments(bench, graph, form), recipe, ranks)


def command(
    bench: Workbench, name: str, *arguments: object, ranks: int, work: float | None, suffix: str = ""
) -> Timing:
    """A whole process, whose floor is its start, `work` seconds, and writing the file with `suffix` if it has one."""
    out = bench.new_path(f"out{suffix}")
    seconds = bench.krein(*arguments, *(["--out", out] if suffix else []), ranks=ranks).seconds
    if work is None:
        return name, seconds, None
    return name, seconds, bench.once(floors.start_up, ranks) + work + floors.files(bench, written=[out] * bool(suffix))


def budget(bench: Workbench, graph: str, form: str, recipe: str) -> str:
    """Some tenths of a second, whatever batch the graph gets: enough to hide the compiling of the first products."""
    if "gcn" in recipe:
        return "train.steps=6"
    if "walk" in recipe:
        return f"train.passes={(2e3 if 'hierarchical' in recipe else 2e4) / len(bench.once(graphs.ids, graph))}"
    edges = 2e4 if "matrix" in recipe else 1e5 if form in graphs.FEATURES else 4e5
    return f"train.passes={edges / bench.once(graphs.arcs, graph)}"


def steps(bench: Workbench, graph: str, ranks: int, wanted: Wanted) -> Iterator[Timing]:
    for form, recipe in MODELS if graph in FULL_SWEEP else SHAPES:
        if wanted(name := f"steps {recipe} {form}".strip()):
            run = train(bench, graph, form, f"{PLAIN} {budget(bench, graph, form, recipe)} {recipe}", ranks)
            yield name, *floors.steps(bench, run)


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

    timed = partial(command, bench, ranks=ranks)
    stored = floors.files(bench, text, written=run.folder.glob("*.h5"))
    yield "train, less its steps", run.process.seconds - floors.steps(bench, run)[0], start + encoding + stored
    yield timed("inspect", "inspect", "--edges", edges, work=floors.files(bench, [edges]))
    yield timed("convert", "convert", "--edges", edges, work=floors.files(bench, [edges]), suffix=".h5")
    loading = floors.files(bench, read=[model])
    for suffix in (".h5", ".vec"):
        yield timed(f"export {suffix}", "export", run.folder, work=loading, suffix=suffix)
    yield timed("evaluate", "evaluate", run.folder, "--queries", graphs.QUERIES, work=loading + scan(graphs.QUERIES))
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
