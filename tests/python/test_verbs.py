"""The verbs, beside NumPy and beside the program."""

import gc
import io
import os
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from conftest import NODES, QUICK, communities
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import krein


def test_queries_agree_with_numpy_and_with_the_program(run, edges, tmp_path):
    products = run.vectors @ run.vectors.T
    assert run.score(edges) == pytest.approx(products[*edges.T], abs=1e-4)
    products[*edges.T] = products[*edges.T[::-1]] = products[np.diag_indices(NODES)] = -np.inf
    found = run.neighbors(k=3, exclude_known=True)
    assert found.score.to_numpy() == pytest.approx(-np.sort(-products)[:, :3].ravel(), abs=1e-4)
    assert found.equals(run.neighbors(run.ids, k=3, exclude=edges))
    assert set(run.neighbors(0, candidates=[0, 4, 5]).target) == {4, 5}

    run.save(tmp_path / "saved")
    command = [os.environ["KREIN"], "neighbors", tmp_path / "saved", "--all", "-k", "3", "--exclude-known"]
    printed = pd.read_csv(io.BytesIO(subprocess.check_output(command)), sep="\t", dtype={"score": np.float32})
    assert printed.equals(found)
    assert krein.load(tmp_path / "saved").metrics == run.metrics
    with pytest.raises(krein.Error, match="exists"):
        run.save(tmp_path / "saved")


def test_evaluate_repeats_trainings_figure_and_counts_what_it_leaves_out(edges, run):
    assert run.evaluate()["auc"] == pytest.approx(run.metrics["test"]["auc"])
    whole = krein.train(edges[20:], split={"kind": "none"}, **QUICK)
    found = whole.evaluate([*edges[:25].tolist(), [0, 777], [888, 777]])
    assert (found["training_edges"], found["unknown_edges"]) == (5, 2)
    assert found["mrr"] == whole.evaluate(edges[:20])["mrr"]


def test_new_nodes_are_asked_about_and_offered(run, features):
    assert run.embed(features[::-1]) == pytest.approx(run.vectors[::-1], abs=1e-4)
    assert list(run.neighbors(features=features[:2], k=1).source) == [0, 1]
    twins = ([100, 101], features[:2])
    found = run.neighbors(3, k=NODES + 5, candidate_features=twins).set_index("target").score
    assert len(found) == NODES + 1 and found.is_monotonic_decreasing
    assert found[[100, 101]].tolist() == pytest.approx(found[[0, 1]].tolist(), abs=1e-4)


def test_a_convolution_reads_the_edges_of_new_nodes(edges, features, tmp_path):
    for out in (tmp_path / "run", None):
        run = krein.train(edges, features, encoder="gcn", out=out, **QUICK)
        np.savetxt(tmp_path / "edges.txt", [[100, 1], [100, 4]], "%d")
        linked = run.embed(([100], features[:1]), [(100, 1), (100, 4)])
        assert np.array_equal(linked, run.embed(([100], features[:1]), tmp_path / "edges.txt"))
        assert not np.allclose(linked, run.embed(features[:1]))


def test_the_default_model_ranks_and_places_new_nodes_in_memory_as_from_its_folder(edges, features, tmp_path):
    run = krein.train(edges, features, threads=1)
    run.save(tmp_path)
    for each in (krein.load(tmp_path), pickle.loads(pickle.dumps(run))):
        assert each.neighbors(k=5).equals(run.neighbors(k=5))
        assert np.array_equal(each.score(edges), run.score(edges))
    links = [(100, node) for node in (1, 4, 7, 10)]
    found = run.neighbors(edges=links, k=5, exclude_known=True)
    assert set(found.source) == {100} and set(found.target % 3) == {1} and not set(found.target) & {1, 4, 7, 10}
    assert run.embed(edges=links, return_ids=True)[0].tolist() == [100]


def test_a_run_that_has_learned_nothing_warns(edges):
    with pytest.warns(UserWarning, match="collapsed"):
        krein.train(edges, np.ones((NODES, 2)), encoder="mlp", **QUICK)


def test_vectors_are_shared_and_outlive_the_run(edges):
    run = krein.train(edges, **QUICK)
    vectors, copy = run.vectors, run.vectors.copy()
    assert not vectors.flags.writeable and not vectors.flags.owndata and vectors.flags.c_contiguous
    del run
    gc.collect()
    krein.train(edges, seed=9, **QUICK)
    assert np.array_equal(vectors, copy)
    assert krein.train(edges, **QUICK | {"similarity": "poincare"}).vectors.dtype == np.float64


def test_gensim_and_faiss_take_the_vectors(run):
    keyed, faiss = pytest.importorskip("gensim") and run.to_gensim(), pytest.importorskip("faiss")
    assert np.shares_memory(keyed.vectors, run.vectors)
    assert [int(key) for key, _ in keyed.most_similar("0", topn=5)] == list(run.neighbors(0, 5, similar=True).target)
    index = faiss.IndexFlatIP(run.vectors.shape[1])
    index.add(run.vectors)
    best = index.search(run.vectors[:1], 6)[1][0]
    assert list(best[best != 0][:5]) == list(run.neighbors(0, 5).target)


def test_one_run_answers_from_several_threads(run, tmp_path):
    def ask(run, node):
        return run.neighbors(node, exclude_known=True).target.tolist(), run.score([(node, 0)]).tolist()

    run.save(tmp_path)
    shared = krein.load(tmp_path, threads=2)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, [shared] * NODES, range(NODES))) == [ask(run, node) for node in range(NODES)]


def test_threads_train_at_once_as_they_would_alone(edges, tmp_path):
    def train(seed, out=None):
        return krein.train(edges, seed=seed, out=out, **QUICK | {"threads": 1 + seed}).vectors.tolist()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(train, range(3), [tmp_path / name for name in "abc"])) == list(map(train, range(3)))


def test_export_convert_and_estimate(run, edges, tmp_path):
    run.export(tmp_path / "vectors.npy")
    assert np.array_equal(np.load(tmp_path / "vectors.npy"), run.vectors)
    krein.convert(edges, out=tmp_path / "graph.h5")
    assert krein.inspect(tmp_path / "graph.h5")["fingerprint"] == krein.inspect(edges)["fingerprint"]
    chances = krein.train(edges, loss={"kind": "logistic"}, **QUICK).estimate(edges)
    assert len(chances) == len(edges) and ((chances > 0) & (chances < 1)).all()


def test_propagate_takes_labels_in_each_form(edges):
    seeds = {node: node % 3 for node in range(6)}
    sparse = [seeds.get(node) for node in range(NODES)]
    table = pd.DataFrame({"id": list(seeds), "label": list(seeds.values())})
    for labels in (seeds, pd.Series(seeds)[::-1], table, (table.id, table.label), sparse):
        found = krein.propagate(edges, labels).predictions
        assert list(found.label) == [node % 3 for node in found.id]
    lonely = krein.propagate([("a", "b"), ("c", "d")], {"a": "x"}).predictions
    assert list(lonely.label.isna()) == [False, False, True, True]


def test_tune_and_its_report(edges, tmp_path):
    options = {"steps": 100, "threads": 1, "similarity": "ips"}
    table = krein.tune(edges, grid={"dim": [1, 4], "seed": [1, 2]}, out=tmp_path / "search", **options)
    assert list(table["model.dim"]) == [4, 1] and list(table.runs) == [2, 2]
    assert krein.load(next((tmp_path / "search/runs").iterdir())).ids.dtype == edges.dtype
    assert "Map of model.dim=4" in krein.report(tmp_path / "search")


def test_a_run_in_memory_shows_itself(run, tmp_path):
    assert f"{run.metrics['test']['auc']:.4g}" in run._repr_html_() and "<polyline" in run._repr_html_()
    page = krein.report(run, out=tmp_path / "page.html")
    assert "Map of run 1" in page and (tmp_path / "page.html").read_text() == page


def test_estimator_in_a_pipeline():
    embedder = krein.NodeEmbedder(communities(), n_components=4, settings={"steps": 100, "threads": 1}, random_state=1)
    pipeline = make_pipeline(embedder, LogisticRegression())
    nodes = np.arange(NODES)[:, None]
    search = GridSearchCV(pipeline, {"nodeembedder__n_components": [3, 4]}, cv=2).fit(nodes[:40], nodes[:40, 0] % 3)
    assert search.score(nodes[40:], nodes[40:, 0] % 3) == 1
    assert np.array_equal(pickle.loads(pickle.dumps(search)).predict_proba(nodes), search.predict_proba(nodes))
    framed = clone(embedder).set_output(transform="pandas").fit_transform(pd.DataFrame(nodes))
    assert np.array_equal(framed, embedder.fit().transform(nodes.tolist()))


def test_bad_questions_are_exceptions(run, features):
    for ask, message in [
        (lambda: run.neighbors("nobody\udcff"), "has no node 'nobody"),
        (lambda: run.neighbors(0, k=-(10**30)), "at least 1"),
        (lambda: run.neighbors(0, side="left"), "source or target"),
        (lambda: run.score(([1, 2], [3])), "2 sources and 1 targets"),
        (lambda: run.score((1, 2)), "for one pair"),
        (lambda: run.embed(features[:, :2]), "rows of 3"),
        (lambda: run.embed(), "need"),
        (lambda: run.predict(), "label_weight"),
        (lambda: krein.load("absent"), "not a run"),
    ]:
        with pytest.raises(krein.Error, match=message):
            ask()
    assert len(run.neighbors([])) == 0 and len(run.score([])) == 0 and run.embed(features[:0]).shape == (0, 8)
    assert len(run.neighbors(0, k=10**30)) == NODES - 1
