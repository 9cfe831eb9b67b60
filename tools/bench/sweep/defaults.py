"""The default model on each form of a graph, trained briefly, and the questions that its run answers."""

from collections.abc import Iterator
from functools import partial

from bench.sweep import floors, graphs
from bench.sweep.work import RATINGS, Timing, Wanted, command, train
from bench.workbench import Workbench

# By name: the form of the graph, and what `neighbors` must be told about it.
FORMS = {
    "pairs": ("", ""),
    "weights": ("weights", ""),
    "times": ("times", ""),
    "bipartite": ("bipartite", "--side source"),
    "ratings": ("ratings", "--side source"),
    "hybrid": ("sparse", ""),
    "triples": ("triples", "--relation 1"),
    "typed": ("typed", "--relation 1"),
}
# Fitting a ranker takes seconds, so each graph and number of ranks has only some forms.
ALONE = {"karate": ("pairs",), "enron": tuple(FORMS), "rmat": ("pairs",)}
AMONG_RANKS = {"enron": ("pairs", "bipartite", "triples"), "rmat": ("pairs",)}


def questions(bench: Workbench, graph: str, ranks: int, name: str) -> Iterator[Timing]:
    form, options = FORMS[name]
    has_relations = "--relation" in options
    # Two validations, and then the ranker's fit, which takes as long as after a whole training.
    run = train(bench, graph, form, f"train.steps=200 validate.every=100 {RATINGS * (form == 'ratings')}", ranks)
    yield "train, less its steps", run.process.seconds - floors.steps(bench, run)[0], None

    timed, asked = partial(command, bench, ranks=ranks), bench.once(graphs.queries, graph)
    loading = floors.files(bench, read=[run.folder / "model.h5"])
    neighbors = "neighbors", run.folder, *options.split(), "--exclude-known"
    reading = loading + floors.files(bench, read=[run.folder / "graph.h5"])
    search = reading + floors.scan(bench, run, len(asked))
    yield timed("neighbors by similarity", *neighbors, "--by", "similarity", *asked, work=search)
    if floors.settings(run)["model"]["ranker"]:
        # How many paths a relation's rules follow depends on what they learn, so those have no floor.
        ranking = None if has_relations else search + floors.ranking(bench, run, len(asked))
        yield timed("neighbors by ranker", *neighbors, *asked, work=ranking)
        yield timed("neighbors of one by ranker", *neighbors, asked[0], work=None if has_relations else reading)
    if name in ("pairs", "bipartite", "hybrid"):
        placing = loading + floors.fold_in(bench, run, graphs.QUERIES, graphs.NEW_LINKS)
        new = "--edges", bench.once(graphs.newcomers, graph)
        yield timed("embed by edges", "embed", run.folder, *new, work=placing, suffix=".h5")


def forms(bench: Workbench, graph: str, ranks: int, wanted: Wanted) -> Iterator[Timing]:
    for name in (ALONE if ranks == 1 else AMONG_RANKS).get(graph, ()):
        if wanted(f"default {name}"):
            for question, seconds, floor in questions(bench, graph, ranks, name):
                yield f"default {name}: {question}", seconds, floor
