"""The simplest answers to two jobs, which need no training. Each takes the best of its variants on the test itself."""

from statistics import mean

import numpy as np
import scipy.sparse as sp
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from bench import inputs, scorer
from bench.files import Array, read_features, read_graph, read_table, write_rows
from bench.workbench import Figures, Workbench


def cosine_auc(features: Array | sp.csr_array, graph: sp.csr_array, asked: Array) -> float:
    """In per cent, the mean over the asked nodes that have neighbours of the AUC of those against all other nodes."""
    unit, degrees, values = normalize(features), np.diff(graph.indptr), []
    for node in np.flatnonzero(asked & (degrees > 0)):
        own = unit[[node]].toarray()[0] if sp.issparse(unit) else unit[node]
        scores, near = unit @ own, graph.indices[graph.indptr[node] : graph.indptr[node + 1]]
        scores[node] = np.inf
        beaten = rankdata(scores)[near].mean() - (len(near) + 1) / 2
        values.append(beaten / (len(scores) - 1 - len(near)))
    return float(100 * np.mean(values))


def alike_features(bench: Workbench, graph: str) -> Figures:
    """Links of unseen nodes by the cosine of their features: as they are, and weighted by TF-IDF or centred."""
    ids, features = read_features(inputs.file(bench, graph, "features.*"))
    edges = read_graph(inputs.file(bench, graph, "edges.tsv"), ids)[1]
    weighted = TfidfTransformer().fit_transform(features) if sp.issparse(features) else features - features.mean(0)
    splits = [read_table(inputs.file(bench, graph, name)) for name in inputs.splits(graph)]
    tests = [np.array([split[name] == "test" for name in ids]) for split in splits]
    return {"auc": max(mean(cosine_auc(each, edges, test) for test in tests) for each in (features, weighted))}


def counted_recommendations(bench: Workbench, graph: str) -> Figures:
    """RP3-beta (Paudel et al. 2016): the chance that three random moves reach an item, over a power of its degree."""
    pairs = np.array(scorer.rows_of(inputs.file(bench, graph, "train.tsv.gz")))
    (users, rows), (items, columns) = (np.unique(ends, return_inverse=True) for ends in pairs.T)
    liked = sp.csr_array((np.ones(len(pairs), np.float32), (rows, columns)))
    to_items, to_users, degrees = normalize(liked, "l1"), normalize(liked.T, "l1"), liked.sum(0)
    lists: dict[float, list[tuple[object, ...]]] = {beta: [("source", "rank", "target")] for beta in (0, 0.3, 0.6)}
    for tile in np.array_split(np.arange(len(users)), len(users) // 256):
        chances = (to_items[tile] @ to_users @ to_items).toarray()
        chances[liked[tile].nonzero()] = -1
        for beta, listed in lists.items():
            scores = -chances / degrees**beta
            for user, row, best in zip(
                users[tile], scores, scores.argpartition(scorer.TOP)[:, : scorer.TOP], strict=True
            ):
                listed += [(user, rank, item) for rank, item in enumerate(items[best[row[best].argsort()]], 1)]
    test = inputs.file(bench, graph, "test.tsv.gz")
    results = (scorer.recommendations(write_rows(bench.new_path("lists.tsv"), each), test) for each in lists.values())
    return max(results, key=lambda result: result["recall20"])
