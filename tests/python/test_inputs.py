"""What other programs write opens as it is, the conversions that messages advise work, and output reads back."""

import bz2
import csv
import io
import json
import lzma
import os
import re
import subprocess
import zipfile

import pytest

np = pytest.importorskip("numpy")
networkx = pytest.importorskip("networkx")
pandas = pytest.importorskip("pandas")
scipy = pytest.importorskip("scipy")

EDGES = [(0, 1, 0.5), (1, 2, 2.0), (2, 3, 0.25), (3, 0, 4.0), (1, 4, 3.0)]
TEXT = "".join(f"{a}\t{b}\t{w}\n" for a, b, w in EDGES)


def krein(*arguments, check=True, **options):
    command = [os.environ["KREIN"], *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, check=False, **options)
    assert not check or done.returncode == 0, done.stderr.decode()
    return done


def prints(path, *arguments, **options):
    return json.loads(krein("inspect", "--json", "--edges", path, *arguments, **options).stdout)["fingerprint"]


@pytest.fixture
def plain(tmp_path):
    (tmp_path / "plain.tsv").write_text(TEXT)
    return tmp_path / "plain.tsv"


def weighted_graph():
    graph = networkx.Graph()
    graph.add_weighted_edges_from(EDGES)
    return graph


def adjacency():
    return networkx.to_scipy_sparse_array(weighted_graph())


@pytest.mark.parametrize(
    "writer", ["edgelist", "weighted_edgelist", "multiline_adjlist", "adjlist", "graphml", "gexf", "gml", "pajek"]
)
def test_networkx(tmp_path, plain, writer):
    graph = weighted_graph()
    if "list" in writer:
        networkx.set_edge_attributes(graph, {(a, b): np.float64(w) for a, b, w in EDGES}, "weight")
    getattr(networkx, f"write_{writer}")(graph, tmp_path / "graph")
    assert prints(tmp_path / "graph") == prints(plain, f"--set=data.weighted={writer != 'adjlist'}")


@pytest.mark.parametrize("form", ["ncol", "lgl", "graphml", "gml", "pajek", "dot", "edgelist", "adjacency"])
def test_igraph(tmp_path, plain, form):
    graph = pytest.importorskip("igraph").Graph.TupleList([(str(a), str(b), w) for a, b, w in EDGES], weights=True)
    graph.write(str(tmp_path / "graph"), format=form)
    names = ["--set=data.id_attribute=name"] if form == "graphml" else []
    has_weights = form not in ("edgelist", "adjacency")
    assert prints(tmp_path / "graph", *names) == prints(plain, f"--set=data.weighted={has_weights}")


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_scipy(tmp_path, plain, form):
    upper = scipy.sparse.triu(adjacency(), format=form)
    scipy.sparse.save_npz(tmp_path / "m.npz", upper)
    np.save(tmp_path / "m.npy", upper.toarray())
    sparse = prints(tmp_path / "m.npz", "--features", tmp_path / "m.npz")
    assert sparse == prints(plain, "--features", tmp_path / "m.npy")


@pytest.mark.parametrize("suffix", ["bz2", "xz", "zst", "zip"])
def test_packed(tmp_path, plain, suffix):
    path = tmp_path / f"edges.csv.{suffix}"
    pandas.DataFrame(EDGES, columns=["source", "target", "weight"]).to_csv(path)
    assert prints(path) == prints(plain)
    if suffix != "zip":
        assert prints("-", input=path.read_bytes()) == prints(plain)


def test_packed_files_must_be_whole_and_single(tmp_path):
    rows = "".join(f"{i} {i * i}\n" for i in range(50000)).encode()
    for packed in (bz2.compress(rows), lzma.compress(rows)):
        (tmp_path / "cut").write_bytes(packed[:-20])
        assert b"cannot be unpacked" in krein("inspect", "--edges", tmp_path / "cut", check=False).stderr
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("a.tsv", TEXT)
        archive.writestr("b.tsv", TEXT)
    assert b"several files" in krein("inspect", "--edges", tmp_path / "two.zip", check=False).stderr


def write_leda(path):
    arcs = "".join(f"{a + 1} {b + 1} 0 |{{}}|\n" for a, b, _ in EDGES)
    path.write_text("LEDA.GRAPH\nstring\nvoid\n-2\n5\n" + "".join(f"|{{{i}}}|\n" for i in range(5)) + f"5\n{arcs}")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("g.parquet", lambda path: pandas.DataFrame(EDGES, columns=["a", "b", "c"]).to_parquet(path)),
        ("g.feather", lambda path: pandas.DataFrame(EDGES, columns=["a", "b", "c"]).to_feather(path)),
        ("rows.npy", lambda path: np.save(path, np.array(EDGES))),
        ("matrix.npy", lambda path: np.save(path, adjacency().toarray())),
        ("g.mat", lambda path: scipy.io.savemat(path, {"A": adjacency()})),
        ("g.gw", write_leda),
    ],
)
def test_advised_conversion(tmp_path, plain, monkeypatch, name, write):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / name)
    command = re.search("`(.*)`", krein("inspect", "--edges", name, check=False).stderr.decode())[1]
    eval(command, {"FILE": name, "NAME": "A", "numpy": np, "pandas": pandas, "scipy": scipy, "networkx": networkx})
    converted = re.search(r"'(\w+\.\w+)'", command)[1]
    assert prints(converted)["edges"] == prints(plain, f"--set=data.weighted={name != 'g.gw'}")["edges"]


def test_hdf5_ids_beyond_63_bits(tmp_path):
    ids = [2**63 + 1, 2**64 - 1]
    (tmp_path / "e").write_text(f"{ids[0]} {ids[1]}\n")
    (tmp_path / "f.txt").write_text(f"{ids[0]} 1.5\n{ids[1]} 2.5\n")
    with pytest.importorskip("h5py").File(tmp_path / "f.h5", "w") as file:
        file["ids"], file["features"] = np.array(ids, np.uint64), [[1.5], [2.5]]
    stored, text = (prints(tmp_path / "e", "--features", tmp_path / name) for name in ("f.h5", "f.txt"))
    assert stored == text


def test_output_reads_back(tmp_path):
    ids = ['"5 inch', "a\tb", "a\nb", " padded ", "#tag", "@user", "-3", "NA", "=1+1"]
    with open(tmp_path / "e.csv", "w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([("source", "target"), *((name, "hub") for name in ids)])
    krein("train", "--edges", tmp_path / "e.csv", "--set=train.steps=2", "--out", tmp_path / "run")
    text = krein("neighbors", tmp_path / "run", "--all").stdout.decode()
    written = {*ids[:-1], "hub", "'=1+1"}
    assert {row["source"] for row in csv.DictReader(io.StringIO(text), delimiter="\t")} == written
    assert set(pandas.read_csv(io.StringIO(text), sep="\t", keep_default_na=False)["source"]) == written
    (tmp_path / "pairs.tsv").write_text(text)
    assert prints(tmp_path / "pairs.tsv", "--set=data.weighted=false")["ids"] == prints(tmp_path / "e.csv")["ids"]
