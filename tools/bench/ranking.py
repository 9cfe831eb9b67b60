"""Both sides of the cases that judge the top of a ranking: missing links, recommendations and later co-authors."""

from pathlib import Path

import numpy as np
import scipy.sparse as sp

from bench import inputs, scorer
from bench.files import both_ways, write_rows
from bench.workbench import Figures, Workbench

DATED_DBLP = "as-published/dblp/DBLP.edge"  # as bench.data downloads it for dblp-coauthor
LAST_YEAR = 2015


def lists_of(bench: Workbench, run: Path, *arguments: object) -> tuple[Path, float]:
    process = bench.krein("neighbors", run, "--exclude-known", *arguments)
    path = bench.new_path("lists.tsv")
    path.write_text(process.stdout)
    return path, process.seconds


def links(bench: Workbench, graph: str, with_features: bool) -> Figures:
    """Filtered MRR with no config, by the ranker and by the vectors alone."""
    features = ("--features", inputs.file(bench, graph, "features.*")) if with_features else ()
    run = bench.train(("--edges", inputs.file(bench, graph, "train.tsv.gz"), *features), "")
    test = inputs.file(bench, graph, "test.tsv")
    asked = sorted({node for node, _ in scorer.questions(test)})
    figures: Figures = {"seconds": run.process.seconds}
    for name, by in (("mrr", "ranker"), ("vectors_mrr", "similarity")):
        figures[name] = scorer.listed_links(lists_of(bench, run.folder, "-k", 200, "--by", by, *asked)[0], test)["mrr"]
    return figures


def counted_links(bench: Workbench, graph: str) -> Figures:
    files = (inputs.file(bench, graph, name) for name in ("train.tsv.gz", "test.tsv"))
    return scorer.counted_links(*files)


def recommendations(bench: Workbench, graph: str, recipe: str) -> Figures:
    """`seconds` are those of training and of listing twenty items for every user."""
    run = bench.train(("--edges", inputs.file(bench, graph, "train.tsv.gz")), f"data.bipartite=true {recipe}")
    lists, seconds = lists_of(bench, run.folder, "--all", "-k", 20)
    recall = scorer.recommendations(lists, inputs.file(bench, graph, "test.tsv.gz"))
    return {"seconds": run.process.seconds + seconds, "query_seconds": seconds, **recall}


def least_squares(bench: Workbench, graph: str, *settings: float) -> Figures:
    lists = bench.new_path("lists.tsv")
    figures = bench.peer("als", inputs.file(bench, graph, "train.tsv.gz"), lists, *settings)
    return figures | scorer.recommendations(lists, inputs.file(bench, graph, "test.tsv.gz"))


def dated_split(bench: Workbench) -> tuple[Path, Path]:
    """The pairs up to `LAST_YEAR` with their years, and both ways the later ones among the same authors."""
    rows = np.loadtxt(bench.data / DATED_DBLP, int)
    past, later = rows[rows[:, 2] <= LAST_YEAR], rows[rows[:, 2] > LAST_YEAR, :2]
    later = both_ways(later[np.isin(later, past[:, :2]).all(1)])
    return write_rows(bench.new_path("past.tsv"), past), write_rows(bench.new_path("later.tsv"), later)


def later_coauthors(bench: Workbench) -> Figures:
    past, later = bench.once(dated_split)
    run = bench.train(("--edges", past), "data.time=3")
    return scorer.recommendations(lists_of(bench, run.folder, "--all", "-k", 20)[0], later)


def decayed_adamic_adar(bench: Workbench) -> Figures:
    """Each edge is halved for every half-life of its age. It takes the best of several on the test itself."""
    past, later = bench.once(dated_split)
    rows = np.loadtxt(past, int)
    results = []
    for half_life in (1, 2, 3, 5, np.inf):
        weights = np.tile(0.5 ** ((LAST_YEAR - rows[:, 2]) / half_life), 2)
        graph = sp.csr_array((weights, both_ways(rows[:, :2]).T))
        scores = sp.csr_array(graph @ sp.diags_array(1 / np.log(np.diff(graph.indptr) + 1.01)) @ graph)
        lists: list[tuple[object, ...]] = [("source", "rank", "target")]
        for node in range(graph.shape[0]):
            reached, known = (slice(*matrix.indptr[node : node + 2]) for matrix in (scores, graph))
            best = scores.indices[reached][np.argsort(-scores.data[reached], kind="stable")]
            best = best[(best != node) & ~np.isin(best, graph.indices[known])]
            lists += [(node, rank, other) for rank, other in enumerate(best[:20], 1)]
        results.append(scorer.recommendations(write_rows(bench.new_path("lists.tsv"), lists), later))
    return max(results, key=lambda result: result["recall20"])
