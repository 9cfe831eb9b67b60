"""The protocols that judge Krein's answers and a peer's alike. They read files, and share no code with Krein."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier

from bench.files import Array, read_edges, read_embeddings, read_graph, read_text

ASKED_EDGES = 2000
TOP = 20

Means = dict[str, float]


def rows_of(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in read_text(path).splitlines()]


def questions(test: Path) -> Iterator[tuple[str, str]]:
    """A node and its missing neighbour, for the first test edges; every second one is asked from its far end."""
    for number, ends in enumerate(rows_of(test)[:ASKED_EDGES]):
        yield ends[number % 2], ends[1 - number % 2]


def answers_in(lists: Path) -> dict[str, list[str]]:
    """From what `krein neighbors` prints."""
    answers = defaultdict(list)
    for source, _, target, *_ in rows_of(lists)[1:]:
        answers[source].append(target)
    return answers


def summary(ranks: list[float]) -> Means:
    return {"mrr": sum(1 / rank for rank in ranks) / len(ranks), "hits10": sum(r <= 10 for r in ranks) / len(ranks)}


def listed_links(lists: Path, test: Path) -> Means:
    """A node's other test edges are no rivals, and a neighbour that is not listed is never found."""
    answers, true = answers_in(lists), {frozenset(ends) for ends in rows_of(test)}
    ranks: list[float] = []
    for node, wanted in questions(test):
        ahead = answers[node][: answers[node].index(wanted)] if wanted in answers[node] else None
        ranks.append(np.inf if ahead is None else 1 + sum(frozenset((node, other)) not in true for other in ahead))
    return summary(ranks)


def scored_links(ids: list[str], scores_of: Callable[[int], Array], train: Path, test: Path, tie: float) -> Means:
    """Among all nodes that neither file links to the one that asks. A rival with an equal score counts as `tie`."""
    row = {name: number for number, name in enumerate(ids)}
    known = read_graph(train, ids)[1] + read_graph(test, ids)[1] + sp.eye_array(len(ids), format="csr")
    ranks: list[float] = []
    for node, wanted in questions(test):
        scores = scores_of(row[node])
        rivals = np.delete(scores, known.indices[known.indptr[row[node]] : known.indptr[row[node] + 1]])
        bar = scores[row[wanted]]
        ranks.append(1 + np.count_nonzero(rivals > bar) + tie * np.count_nonzero(rivals == bar))
    return summary(ranks)


def exported_links(export: Path, train: Path, test: Path) -> Means:
    """By a `mips` export, with ties against it."""
    ids, (queries, keys) = read_embeddings(export, "query", "key")
    return scored_links(ids, lambda node: keys @ queries[node], train, test, 1)


def counted_links(train: Path, test: Path) -> Means:
    """The best of Adamic-Adar, resource allocation, and that with a tenth of a third step. Half of its ties count."""
    ids, graph = read_graph(train, read_edges(test)[0])
    degrees = np.maximum(graph.sum(1, dtype=float), 1)
    by_log, by_degree = (sp.csr_array(sp.diags_array(1 / each) @ graph) for each in (np.log1p(degrees), degrees))

    def counting(second: sp.csr_array, share_of_third: float) -> Means:
        def scores_of(node: int) -> Array:
            reached = graph[[node]] @ second
            return np.ravel((reached + share_of_third * reached @ second if share_of_third else reached).toarray())

        return scored_links(ids, scores_of, train, test, 0.5)

    return max((counting(by_log, 0), counting(by_degree, 0), counting(by_degree, 0.1)), key=lambda means: means["mrr"])


def recommendations(lists: Path, test: Path) -> Means:
    """Means over the users who have test items."""
    answers, liked = answers_in(lists), defaultdict(set)
    for user, item in rows_of(test):
        liked[user].add(item)
    discounts = 1 / np.log2(2 + np.arange(TOP))
    recall = ndcg = 0.0
    for user, items in liked.items():
        is_hit = np.array([item in items for item in answers[user][:TOP]], bool)
        recall += is_hit.sum() / len(items)
        ndcg += discounts[: len(is_hit)] @ is_hit / discounts[: len(items)].sum()
    return {"recall20": float(recall / len(liked)), "ndcg20": float(ndcg / len(liked))}


def classification(embeddings: Path, labels: Path, repeats: int = 5) -> Means:
    """F1 in per cent as in Perozzi et al. (2014): one-vs-rest logistic regression learns from half of the nodes, and
    gives each other node as many labels as it has. A labelled node without an edge has no vector, and is left out."""
    ids, (vectors,) = read_embeddings(embeddings, "vectors")
    row, classes_of = {name: number for number, name in enumerate(ids)}, defaultdict(set)
    for node, label in rows_of(labels):
        classes_of[node].add(label)
    nodes, classes = sorted(classes_of.keys() & row.keys()), sorted(set().union(*classes_of.values()))
    truth = np.array([[label in classes_of[node] for label in classes] for node in nodes])
    inputs = vectors[[row[node] for node in nodes]]
    inputs /= np.linalg.norm(inputs, axis=1).mean() / 2  # so that the classifier's penalty is the same for all methods

    means = {"micro": 0.0, "macro": 0.0}
    for seed in range(repeats):
        train, test = np.array_split(np.random.default_rng(seed).permutation(len(nodes)), 2)
        classifier = OneVsRestClassifier(LogisticRegression(solver="liblinear")).fit(inputs[train], truth[train])
        # By probability, since a class that the training half lacks has none, but a margin of 0, which would win.
        predicted = np.zeros_like(truth[test])
        for chosen, scores, own in zip(predicted, classifier.predict_proba(inputs[test]), truth[test], strict=True):
            chosen[np.argsort(scores)[-own.sum() :]] = True
        for average in means:
            means[average] += 100 * f1_score(truth[test], predicted, average=average, zero_division=0) / repeats
    return means
