"""Krein's side of each kind of case. `seconds` is the whole process's unless a docstring says otherwise."""

import json
import re
from statistics import mean, median, stdev

import h5py

from bench import inputs, peer_side, quality, scorer
from bench.files import read_embeddings
from bench.workbench import Failure, Figures, Run, Workbench, recipe_arguments

ALL_EDGES = "split.kind=none evaluate.queries=0"


def timing(run: Run) -> Figures:
    rates: Figures = {
        key: run.final[key] for key in ("edges_per_second", "gflops", "bytes_per_step") if key in run.final
    }
    return {"seconds": run.process.seconds, **rates}


def steps(bench: Workbench, graph: str, recipe: str, ranks: int = 1) -> Figures:
    run = bench.train(inputs.with_split(bench, graph), recipe, ranks)
    return timing(run) | {"share_of_peak": run.final["gflops"] / bench.once(peer_side.product)["peak_gflops"]}


def unseen(bench: Workbench, graph: str, recipe: str) -> Figures:
    """Test AUC on unseen nodes; for webkb, the mean over its ten splits."""
    runs = [bench.train(inputs.with_split(bench, graph, split), recipe) for split in inputs.splits(graph)]
    aucs = [run.final["test"]["auc"] for run in runs]
    spread = {"auc_deviation": stdev(aucs)} if len(aucs) > 1 else {}
    return {"seconds": mean(run.process.seconds for run in runs), "auc": mean(aucs), **spread}


def repeated(bench: Workbench, graph: str, recipe: str, seeds: tuple[int, ...], ranks: tuple[int, ...]) -> Figures:
    runs = [bench.train(inputs.with_split(bench, graph), f"{recipe} seed={s}", p) for s in seeds for p in ranks]
    return {"aucs": [run.final["test"]["auc"] for run in runs]}


def hierarchy(bench: Workbench, root: str, recipe: str) -> Figures:
    run = bench.train(("--edges", bench.once(inputs.wordnet, root)), recipe)
    metrics = json.loads(bench.krein("evaluate", run.folder, "--queries", 0, "--json").stdout)
    return timing(run) | {key: metrics[key] for key in ("rank", "map")}


def table_run(bench: Workbench, graph: str, recipe: str, ranks: int = 1) -> Run:
    return bench.train(("--edges", inputs.edges(bench, graph)), recipe, ranks)


def timed(bench: Workbench, graph: str, recipe: str, ranks: int = 1) -> Figures:
    return timing(table_run(bench, graph, recipe, ranks))


def serial_share(bench: Workbench, graph: str, with_features: bool, recipe: str) -> Figures:
    """Of 100 steps on 32 threads, which may share cores, at their default batch."""
    edges = inputs.file(bench, graph, "edges.tsv" if with_features else "train.tsv.gz")
    features = ("--features", inputs.file(bench, graph, "features.*")) if with_features else ()
    run = bench.train(("--edges", edges, *features), f"{recipe} threads=32 train.steps=100 {ALL_EDGES}")
    return {"share": run.final["serial_share"]}


def held_out(bench: Workbench, graph: str, recipe: str, ranks: int) -> Figures:
    run = bench.train(("--edges", inputs.file(bench, graph, "train.tsv.gz")), f"{recipe} {ALL_EDGES}", ranks)
    files = (inputs.file(bench, graph, name) for name in ("train.tsv.gz", "test.tsv"))
    return scorer.exported_links(bench.export(run), *files)


def table(bench: Workbench, graph: str, recipe: str, ranks: int = 1) -> Figures:
    run = table_run(bench, graph, recipe, ranks)
    return timing(run) | quality.scored(bench, graph, bench.export(run) if graph == "com-dblp" else run.embeddings)


def rmat(bench: Workbench, nodes: int, edges: int, ranks: int = 1) -> Figures:
    """Loads, trains briefly, saves and exports. A pass's time is worked out from the step rate."""
    recipe = f"com-dblp model.dim=64 train.passes=auto train.steps=300 {ALL_EDGES}"
    run = bench.train(("--edges", bench.once(inputs.rmat, nodes, edges)), recipe, ranks)
    export = bench.krein("export", run.folder, "--out", bench.new_path("export.h5"), ranks=ranks)
    with h5py.File(run.embeddings) as file:
        linked = len(file["ids"])  # R-MAT leaves many nodes without an edge
        tables = sum(4 * file[name].size for name in ("vectors", "context") if name in file)
    peak = max(run.process.peak_bytes, export.peak_bytes)
    return timing(run) | {
        "edges_loaded_per_second": edges / run.final["time"]["load"],
        "pass_seconds": edges / run.final["edges_per_second"],
        "peak_bytes": peak,
        "peak_over_tables_and_adjacency": peak / (tables + 8 * edges + 8 * linked),
    }


def eigenmaps(bench: Workbench, graph: str) -> Figures:
    run = table_run(bench, graph, f"method=eigenmaps model.dim=32 solve.tolerance=1e-6 {ALL_EDGES}")
    return timing(run) | {"eigenvalues": read_embeddings(run.embeddings, "eigenvalues")[1][0].tolist()}


def spreading(bench: Workbench, graph: str, alpha: float, rounds: int) -> Figures:
    """`seconds` is the solver's."""
    out = bench.new_path("spread.tsv")
    files = "--edges", inputs.edges(bench, graph), "--labels", bench.once(inputs.random_labels, graph), "--out", out
    recipe = f"propagate.kind=spreading propagate.alpha={alpha} solve.iterations={rounds} solve.tolerance=0"
    log = bench.krein("propagate", *files, *recipe_arguments(recipe)).stderr
    if not (solver := re.search(r"solver: (\S+) s", log)):
        raise Failure(f"propagate logged no solver time:\n{log}")
    return {"seconds": float(solver[1]), "answers": quality.answers(out.read_text(), 0, 1)}


def mds(bench: Workbench, graph: str, recipe: str) -> Figures:
    edges = bench.once(inputs.largest_component, graph)
    run = bench.train(("--edges", edges), recipe)
    return timing(run) | {"stress": quality.stress(run.embeddings, edges)}


def autoencoder(bench: Workbench, graph: str, recipe: str) -> Figures:
    train, present, absent = bench.once(inputs.edge_split, graph)
    run = bench.train(("--edges", train, "--features", inputs.file(bench, graph, "features.*")), recipe)
    return timing(run) | {"auc": quality.pooled_auc(bench.export(run), present, absent)}


def classified(bench: Workbench, graph: str, recipe: str) -> Figures:
    labels, split = inputs.file(bench, graph, "labels.tsv"), inputs.file(bench, graph, "split.tsv")
    run = bench.train((*inputs.with_split(bench, graph), "--labels", labels), recipe)
    return timing(run) | {"accuracy": quality.accuracy(run.embeddings, labels, split)}


def scan(bench: Workbench) -> Figures:
    """`seconds` is the scan's."""
    metrics = json.loads(bench.krein("evaluate", peer_side.served(bench).folder, "--queries", 0, "--json").stdout)
    return {key: metrics[key] for key in ("seconds", "queries", "auc")}


def top_ten(bench: Workbench) -> Figures:
    process = bench.krein("neighbors", peer_side.served(bench).folder, "--all", "-k", 10)
    return {"seconds": process.seconds, "answers": quality.answers(process.stdout, 0, 2)}


def embed(bench: Workbench) -> Figures:
    """`error` compares the vectors with those that training wrote for the same nodes."""
    run, out = peer_side.served(bench), bench.new_path("embedded.h5")
    features = inputs.file(bench, "wordnet-words", "features.*")
    process = bench.krein("embed", run.folder, "--features", features, "--out", out)
    (ids, (vectors,)), (known, (trained,)) = (read_embeddings(path, "vectors") for path in (out, run.embeddings))
    row = {name: row for row, name in enumerate(known)}
    error = abs(vectors - trained[[row[name] for name in ids]]).max() / abs(trained).max()
    return {"seconds": process.seconds, "error": float(error)}


def one_query(bench: Workbench, graph: str, recipe: str) -> Figures:
    run = table_run(bench, graph, recipe)
    node = read_embeddings(run.embeddings)[0][0]
    return {"seconds": median(bench.krein("neighbors", run.folder, node).seconds for _ in range(3))}
