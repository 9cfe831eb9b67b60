"""How well the vectors tell the labels, on nodes whose labels neither training nor the classifier saw."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import StandardScaler

from .run import Floats, Indices, Role, Run, sample

MOST_NODES = 10_000  # to fit on, and to score
MOST_CLASSES = 50  # the commonest
Marks = NDArray[np.bool_]  # nodes x classes


@dataclass(frozen=True)
class LabelScores:
    micro_f1: float
    macro_f1: float
    nmi: float | None
    protocol: str


def commonest_classes(run: Run, limit: int) -> Indices:
    sizes = run.graph.labels.getnnz(axis=0)
    return np.argsort(-sizes, kind="stable")[:limit]


def divide(run: Run, labelled: Indices) -> tuple[Indices, Indices, str]:
    """The nodes to fit the classifier on, those to score, and what the latter are."""
    roles = run.graph.roles[labelled]
    for role, name in ((Role.TEST, "test nodes"), (Role.VALID, "validation nodes")):
        if (roles == role).any():
            return labelled[roles == Role.TRAIN], labelled[roles == role], name
    # Supervised training saw the labels of all training nodes, which leaves none to score.
    fitted = labelled if run.is_supervised else sample(labelled, len(labelled) // 2)
    return fitted, np.setdiff1d(labelled, fitted), "other nodes"


def predict(fitted: Floats, known: Marks, scored: Floats, counts: Indices) -> Marks:
    """One logistic regression a class; a node gets as many classes as it has (Perozzi et al. 2014)."""
    scaler = StandardScaler().fit(fitted)
    fitted, scored = scaler.transform(fitted), scaler.transform(scored)
    odds = np.empty((len(scored), known.shape[1]))
    for label, members in enumerate(known.T):
        if members.all() or not members.any():
            odds[:, label] = np.inf if members.all() else -np.inf
        else:
            odds[:, label] = LogisticRegression(max_iter=200).fit(fitted, members).decision_function(scored)
    places = np.argsort(np.argsort(-odds, axis=1), axis=1)
    return np.asarray(places < counts[:, None])


def f1_scores(truth: Marks, predicted: Marks) -> tuple[float, float]:
    """Micro and macro F1; the latter is over the classes that occur or are predicted."""
    hits, sizes = 2 * (truth & predicted).sum(axis=0), truth.sum(axis=0) + predicted.sum(axis=0)
    return float(hits.sum() / sizes.sum()), float(np.mean(hits[sizes > 0] / sizes[sizes > 0]))


def cluster(vectors: Floats, truth: Marks) -> float | None:
    """The normalised mutual information of k-means and the classes, over the nodes that have just one."""
    single = truth.sum(axis=1) == 1
    classes = truth[single].argmax(axis=1)
    count = len(np.unique(classes))
    if count < 2:
        return None
    clusters = KMeans(count, n_init=3, random_state=0).fit_predict(vectors[single])
    return float(normalized_mutual_info_score(classes, clusters))


def score_labels(run: Run) -> LabelScores | None:
    labels = run.graph.labels[:, commonest_classes(run, MOST_CLASSES)]
    fitted, scored, name = divide(run, np.flatnonzero(labels.getnnz(axis=1)))
    if labels.shape[1] < 2 or len(fitted) == 0 or len(scored) == 0:
        return None
    fitted, scored = sample(fitted, MOST_NODES), sample(scored, MOST_NODES)
    vectors, truth = run.vectors(scored), labels[scored].toarray()
    predicted = predict(run.vectors(fitted), labels[fitted].toarray(), vectors, truth.sum(axis=1))
    protocol = (
        f"fitted on {len(fitted):,} nodes and scored on {len(scored):,} {name}, "
        f"for {labels.shape[1]} of {len(run.graph.classes):,} classes"
    )
    return LabelScores(*f1_scores(truth, predicted), cluster(vectors, truth), protocol)
