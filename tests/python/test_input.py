"""Every form of input is the same graph as its text file, and ids come back as they went in."""

import datetime
import pickle
import uuid

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import NODES, QUICK
from scipy import sparse

import krein


def parquet_folder(table, folder):
    folder.mkdir()
    pq.write_table(table[:100], folder / "part-0.parquet", row_group_size=30)
    pq.write_table(table[100:], folder / "part-1.parquet")
    (folder / "_SUCCESS").touch()
    return folder


def symmetric(a, b, w):
    upper = sparse.coo_array((w, (a, b)), (NODES, NODES))
    return upper + upper.T


FORMS = {
    "rows": lambda a, b, w, _: np.column_stack([a, b, w]),
    "columns": lambda a, b, w, _: (a.astype(np.uint8), list(b), w),
    "list": lambda a, b, w, _: list(zip(a, b, w, strict=True)),
    "generator": lambda a, b, w, _: ((str(s), str(t), {"weight": x}) for s, t, x in zip(a, b, w, strict=True)),
    "dict": lambda a, b, w, _: {"a": a, "b": b, "w": w},
    "pandas": lambda a, b, w, _: pd.DataFrame({"weight": w, "target": b, "source": a}),
    "pandas text": lambda a, b, w, _: pd.DataFrame({"a": a.astype(str), "b": pd.Categorical(b), "c": w}),
    "pandas nullable": lambda a, b, w, _: pd.DataFrame({0: a, 1: b, 2: w}).convert_dtypes(),
    "polars": lambda a, b, w, _: pl.DataFrame({"src": a.astype(str), "dst": b, "weight": w}).lazy(),
    "arrow slice": lambda a, b, w, _: pa.table({"a": ["x", *a.astype(str)], "b": [0, *b], "w": [1.0, *w]})[1:],
    "parquet": lambda a, b, w, folder: parquet_folder(pa.table({"a": a, "b": b, "w": w}), folder / "parts"),
    "scipy": lambda a, b, w, _: symmetric(a, b, w),
    "networkx": lambda a, b, w, _: nx.from_scipy_sparse_array(symmetric(a, b, w)),
    "igraph": lambda a, b, w, _: igraph.Graph(list(zip(a, b, strict=True)), edge_attrs={"weight": w}),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_the_graph_of_the_text_file(form, edges, tmp_path):
    weights = 1.0 + np.arange(len(edges)) % 4
    np.savetxt(tmp_path / "edges.txt", np.column_stack([edges, weights]), "%d")
    expected = krein.inspect(tmp_path / "edges.txt")
    found = krein.inspect(FORMS[form](*edges.T, weights, tmp_path))
    assert found["fingerprint"] == expected["fingerprint"]
    assert (found["edges"], found["total_weight"], found["directed"]) == (len(edges), weights.sum(), False)


TABLES = {
    "ratings": {"userId": [1, 1, 2, 3], "movieId": [1, 2, 2, 1], "rating": [5, 1, 2.5, 4], "timestamp": [10**9] * 4},
    "years": {"a": [1, 2, 3, 4], "b": [2, 3, 4, 5], "c": [2001, 2005, 2003, 2020]},
    "dates": {"when": pd.date_range("2020-01-01 08:00", periods=4), "from": list("abcd"), "to": list("bcda")},
    "triples": {"s": list("abcd"), "p": ["likes"] * 4, "o": list("bcda")},
}


@pytest.mark.parametrize("name", TABLES)
def test_columns_mean_what_they_do_in_a_file(name, tmp_path):
    table = pd.DataFrame(TABLES[name])
    table.to_csv(tmp_path / "edges.csv", index=False)
    found, expected = krein.inspect(table), krein.inspect(tmp_path / "edges.csv", header=True)
    assert (found["fingerprint"], found["bipartite"]) == (expected["fingerprint"], name == "ratings")


def test_memory_and_files_train_the_same_bits(edges, features, tmp_path):
    np.savetxt(tmp_path / "edges.txt", edges, "%d")
    np.save(tmp_path / "features.npy", features.astype(np.float32))
    expected = krein.train(tmp_path / "edges.txt", tmp_path / "features.npy", **QUICK).vectors
    order = np.random.default_rng(0).permutation(NODES)
    shuffled = pd.DataFrame(features[order], columns=list("xyz")).assign(id=order)
    for graph, rows in [(edges.T, features), (tmp_path / "edges.txt", (order, features[order])), (edges, shuffled)]:
        assert np.array_equal(krein.train(graph, rows, **QUICK).vectors, expected)


def test_graph_objects_keep_direction_sides_and_lone_nodes():
    chain = nx.DiGraph([(0, 1), (1, 2)])
    chain.add_node(7)
    for graph in (chain, igraph.Graph(4, [(0, 1), (1, 2)], directed=True), nx.to_scipy_sparse_array(chain)):
        facts = krein.inspect(graph)
        assert (facts["nodes"], facts["isolated"], facts["directed"]) == (4, 1, True)
    assert not krein.inspect(chain, directed=False)["directed"]
    facts = krein.inspect(sparse.csr_array([[1, 0, 1, 0], [0, 1, 1, 0]]))
    assert (facts["nodes"], facts["edges"], facts["bipartite"]) == (6, 4, True)

    women = nx.davis_southern_women_graph()
    mixed = nx.Graph()
    mixed.add_nodes_from(sorted(women.nodes(data=True)))
    mixed.add_edges_from(women.edges)
    run = krein.train(mixed, bipartite=True, **QUICK)
    assert set(run.ids[run.sources]) == set(women.graph["top"])
    assert set(run.ids[run.targets]) == set(women.graph["bottom"])


@pytest.mark.parametrize("convert", [nx.Graph, igraph.Graph.from_networkx])
def test_settings_name_the_attributes_of_a_graph_object(convert):
    graph = convert(nx.Graph([(0, 1, {"weight": 2, "calls": 10}), (1, 2, {"weight": 3}), (2, 0, {"calls": 20})]))
    assert krein.inspect(graph, time="none")["total_weight"] == 6
    assert krein.inspect(graph, weight="calls")["total_weight"] == 31
    with pytest.raises(krein.Error, match="no edge of the graph has that attribute"):
        krein.inspect(graph, weight="visits")


IDS = {
    "int32": lambda i: np.int32(i - 5),
    "uint64": lambda i: np.uint64(2**64 - 1 - i),
    "huge": lambda i: 10**30 + i,
    "digits": lambda i: f"{i:03}",
    "text": lambda i: f'猫 "{i}"\t\udcff',
    "tuples": lambda i: (i // 4, f"{i % 4}"),
    "mixed": lambda i: i if i % 2 else f"n{i}",
    "uuid": lambda i: uuid.UUID(int=i),
    "dates": lambda i: datetime.date(2020, 1, 1 + i),
}


@pytest.mark.parametrize("kind", IDS)
def test_ids_come_back_as_they_went_in(kind, tmp_path):
    ids = list(map(IDS[kind], range(12)))
    columns = (ids, ids[1:] + ids[:1])
    trained = krein.train(tuple(map(np.array, columns)) if "int" in kind else columns, out=tmp_path / "run", **QUICK)
    runs = [trained, pickle.loads(pickle.dumps(trained))]
    for run in runs if kind in ("uuid", "dates") else [*runs, krein.load(tmp_path / "run")]:
        assert {(each, type(each)) for each in run.ids} == {(each, type(each)) for each in ids}
        found = run.neighbors(ids[3], k=20)
        assert set(found.source) == {ids[3]} and set(found.target) == set(ids) - {ids[3]}
        assert np.array_equal(run.vectors_of(run.ids), run.vectors)


def test_each_side_has_its_own_type():
    run = krein.train(pd.DataFrame({"a": [1, 1, 2, 3], "b": ["1", "x", "x", "y"]}), bipartite=True, **QUICK)
    assert list(run.ids) == [1, 2, 3, "1", "x", "y"]
    assert set(run.neighbors(2).target) == {"1", "x", "y"}
    assert set(run.neighbors("x").target) == {1, 2, 3}
    assert set(run.neighbors("x", similar=True).target) == {"1", "y"}


def people():
    topics = ["cats and dogs", "stars and planets", "bread and cheese"]
    return pd.DataFrame(
        {
            "name": [f"p{i}" for i in range(NODES)],
            "bio": [f"I like {topics[i % 3]} number{i}" for i in range(NODES)],
            "city": [None if i == 5 else ["Oslo", "Lima"][i % 2] for i in range(NODES)],
            "age": [np.nan if i == 7 else 1000.0 + i for i in range(NODES)],
            "tags": [["a", "b"][: i % 3] for i in range(NODES)],
            "place": [[i % 5, 1.5] for i in range(NODES)],
            "club": [f"club{i % 3}" for i in range(NODES)],
        }
    )


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_new_nodes_get_the_treatment_of_the_trainings_columns(convert, edges, tmp_path):
    table, named = people(), [(f"p{a}", f"p{b}") for a, b in edges]
    options = {"encoder": "mlp", "label_weight": 1, "out": tmp_path / "run"} | QUICK | {"steps": 200}
    krein.train(named, convert(table), "club", **options)
    run = krein.load(tmp_path / "run")
    assert "club0" not in (tmp_path / "run/python.json").read_text()

    again = table.iloc[::-1, ::-1].drop(columns="club").assign(name=lambda rows: "new " + rows.name, extra=1)
    assert run.embed(convert(again)) == pytest.approx(run.vectors_of(table.name[::-1]), abs=1e-4)
    stranger = again[:1].assign(bio="stars and planets and unheard words", city="Pune", tags=[["a"]])
    assert {int(each[1:]) % 3 for each in run.neighbors(features=convert(stranger), k=5).target} == {1}
    assert list(run.predict(convert(stranger)).iloc[0, :2]) == ["new p59", "club1"]
    with pytest.raises(krein.Error, match="0 columns named 'city'"):
        run.embed(convert(again.drop(columns="city")))


def test_a_warm_start_keeps_the_old_columns(edges, tmp_path):
    table = people().drop(columns="name")
    old = krein.train(edges, table, out=tmp_path / "old", encoder="mlp", **QUICK)
    changed = table.assign(bio="aardvark " + table.bio)
    new = krein.train(edges, changed, warm_start={"from": tmp_path / "old"}, encoder="mlp", **QUICK)
    assert new._terms.layouts == old._terms.layouts


def test_attributes_of_nodes_are_features_and_labels():
    club = nx.karate_club_graph()
    nx.set_node_attributes(club, dict(club.degree), "degree")
    facts = krein.inspect(club, ["degree", "club"], "club")
    assert (facts["features"], facts["classes"]) == (1, 2)


PAIRS = np.array([[0, 1], [1, 2], [2, 3], [3, 0]])
BAD = {
    "no edges": ([], None),
    "cannot take edges": (3.5, None),
    "is missing": ([(1, None), (1, 2)], None),
    "id nan is missing": (pd.DataFrame({"a": [1, 2], "b": [2, None]}), None),
    "id is missing": (pl.DataFrame({"a": ["x", "y"], "b": ["y", None]}), None),
    "not a whole number": (PAIRS + 0.5, None),
    "a float can hold": (np.float32(PAIRS + 2**24), None),
    "the same text": ([(1, "a"), ("1", "b")], None),
    "zero byte": ([("a\0b", "c")], None),
    "3 targets for 4": ((PAIRS[:, 0], PAIRS[:3, 1]), None),
    "weight -1": ([(1, 2, -1)], None),
    "weight inf": ([(1, 2, 1e300)], None),
    "must be numbers": ([(1, 2, "heavy")], None),
    "has 4 values": ([(1, 2, 3, 4)], None),
    "each row or column": (PAIRS[:2], None),
    "adjacency matrix": (np.ones((5, 5)), None),
    "1 columns": (pd.DataFrame({"a": [1]}), None),
    "data.columns": (pd.DataFrame(np.ones((2, 4), int), columns=list("pqrs")), None),
    "cannot read absent": ("absent.tsv", None),
    "nodes 0 to 3": (PAIRS + 1, np.eye(4)),
    "4 rows of features for 3": (PAIRS, ([0, 1, 2], np.eye(4))),
    "expected .nodes, features": (PAIRS, np.ones(4)),
    "finite": (PAIRS, np.full((4, 2), np.inf)),
    "wider than the limit": (PAIRS, sparse.csr_array((4, 2**40))),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_is_an_exception_that_names_the_cause(message):
    with pytest.raises((krein.Error, TypeError), match=message):
        krein.train(*BAD[message], **QUICK)


def test_settings_are_checked_by_the_schema(edges):
    for settings in ({"dim": 3}, {"model__dim": 3}, {"model": {"dim": 3}}, {"settings": {"model.dim": np.int8(3)}}):
        assert krein.train(edges, steps=1, similarity="ips", **settings).vectors.shape == (NODES, 3)
    rater = krein.train(edges, steps=1, loss="gaussian")
    with pytest.raises(krein.Error, match="score"):
        rater.estimate(edges)
    for settings, message in [({"dimm": 3}, "did you mean"), ({"dim": 0}, "model.dim"), ({"kind": "x"}, "loss.kind")]:
        with pytest.raises(krein.Error, match=message):
            krein.train(edges, **settings)


def test_the_index_of_the_features_may_be_a_column_of_new_nodes(edges):
    table = pd.DataFrame({"film": range(NODES), "genre": ["ab"[node % 2] for node in range(NODES)]})
    run = krein.train(edges, table.set_index("film"), **QUICK)
    assert list(run.embed(pd.DataFrame({"film": [901], "genre": ["a"]}), return_ids=True)[0]) == [901]
