"""tools/bench/data, on small files in the publishers' formats, served from this machine."""

import gzip
import io
import os
import sys
import tarfile
import threading
import zipfile
from collections import Counter
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

sys.path.append(str(Path(__file__).parents[2] / "tools"))
from bench.data import builders, downloads, splits, tables
from bench.data.__main__ import main
from bench.data.sources import SOURCES

TRIPLES = {"train.txt": "a\tr\tb\r\nb\tr\tc\r\n", "valid.txt": "c\ts\ta\n", "test.txt": "a\ts\tc"}


def archive(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name, text in members.items():
                zipped.writestr(f"folder/{name}", text)
        return path
    with tarfile.open(path, "w:gz") as tar:
        for name, text in members.items():
            info = tarfile.TarInfo(f"folder/{name}")
            info.size = len(text)
            tar.addfile(info, io.BytesIO(text.encode()))
    return path


def texts(built, name):
    return [" ".join(row) for row in built[name]]


def test_webkb_joins_its_universities(tmp_path):
    members = {}
    for name in builders.UNIVERSITIES:
        members[f"{name}.content"] = f"{name}/b\t0\t1\tstaff\n{name}/a\t1\t1\tcourse\n"
        members[f"{name}.cites"] = f"{name}/b {name}/a\n{name}/a {name}/b\n{name}/a {name}/a\n"
    built = builders.webkb(archive(tmp_path / "WebKB.tgz", members))
    assert texts(built, "edges.tsv") == [f"{name}/a {name}/b" for name in builders.UNIVERSITIES]
    assert texts(built, "features.svm")[:2] == ["cornell/a 1:1 2:1", "cornell/b 2:1"]
    assert texts(built, "labels.tsv")[-1] == "wisconsin/b staff"
    assert built["splits/0.tsv"] == built["split.tsv"] != built["splits/9.tsv"]


def test_cora_orders_its_nodes_as_its_content_does(tmp_path):
    members = {"cora.content": "9\t1\t0\tTheory\n10\t0\t0\tTheory\n", "cora.cites": "10\t9\n"}
    built = builders.cora(archive(tmp_path / "cora.tgz", members))
    assert (texts(built, "train.tsv.gz"), texts(built, "features.svm")) == (["9 10"], ["9 1:1", "10"])


def test_coauthors_have_their_venues_as_features(tmp_path):
    (tmp_path / "edge").write_text("#Nodes\t3\n#Edges\t2\n10\t0\t2007\n0\t2\t2011\n")
    (tmp_path / "node").write_text("#Nodes\t3\n#Attributes\t46\n0\t45\t2017\n0\t0\t2005\n10\t3\t2009\n")
    built = builders.coauthors(tmp_path / "edge", tmp_path / "node")
    assert texts(built, "edges.tsv") == ["0 2", "0 10"]
    assert texts(built, "features.svm") == ["0 1:1 46:1", "2", "10 4:1"]


def test_citations_come_from_two_sparse_matrices(tmp_path):
    matrices = {
        "adj": sp.csr_array([[0, 0, 0], [1, 0, 0], [1, 0, 1]]),
        "attr": sp.csr_array([[0, 1 / 3], [0, 0], [1, 0]]),
    }
    parts = ("data", "indices", "indptr", "shape")
    arrays = {f"{name}_{part}": getattr(matrix, part) for name, matrix in matrices.items() for part in parts}
    np.savez(tmp_path / "dblp.npz", labels=[3, 0, 1], **arrays)
    built = builders.citations(tmp_path / "dblp.npz")
    assert texts(built, "edges.tsv") == ["0 1", "0 2"]
    assert texts(built, "features.svm") == ["0 2:0.333333", "1", "2 1:1"]
    assert texts(built, "labels.tsv") == ["0 3", "1 0", "2 1"]


def test_matlab_files_give_several_labels(tmp_path):
    network, group = sp.csc_array([[1.0, 1, 0], [1, 0, 0], [0, 0, 0]]), sp.csc_array([[1.0, 1], [0, 0], [1, 0]])
    scipy.io.savemat(tmp_path / "graph.mat", {"network": network, "group": group})
    built = builders.labelled(tmp_path / "graph.mat")
    assert (texts(built, "edges.tsv"), texts(built, "labels.tsv")) == (["0 1"], ["0 0", "0 1", "2 0"])


def test_words_are_those_that_glove_and_wordnet_share(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(os.environ["KREIN"]).parent), prepend=os.pathsep)
    vectors = "the 0 0\ndog 0.5 -1e-05\nanimal 1 2\ncollie 3 4\na 5 6\nletter 7 8\n"
    built = builders.words(archive(tmp_path / "glove.zip", {"glove.6B.100d.txt": vectors}))
    assert texts(built, "edges.tsv") == ["animal collie", "animal dog", "collie dog"]
    assert texts(built, "features.txt.gz")[1:] == ["animal 1 2", "collie 3 4", "dog 0.5 -1e-05"]


def test_snap_files_lose_comments_and_second_directions(tmp_path):
    path = tmp_path / "graph.txt.gz"
    path.write_bytes(gzip.compress(b"# FromNodeId\tToNodeId\r\n9\t10\r\n10\t9\r\n"))
    assert texts(builders.enron(path), "train.tsv.gz") == ["10 9"]
    assert texts(builders.com_dblp(path), "train.tsv.gz") == ["9 10"]


def test_a_users_items_become_pairs(tmp_path):
    (tmp_path / "train").write_text("0 10 9\n1 0 \n")
    (tmp_path / "test").write_text("0\n1 9\n")
    built = builders.interactions(tmp_path / "train", tmp_path / "test")
    assert (texts(built, "train.tsv.gz"), texts(built, "test.tsv.gz")) == (["0 9", "0 10", "1 0"], ["1 9"])


@pytest.mark.parametrize("name", ["triples.zip", "triples.tar.gz"])
def test_triples_come_from_either_archive(tmp_path, name):
    built = builders.triples(archive(tmp_path / name, TRIPLES))
    assert [texts(built, part) for part in built] == [["a r b", "b r c"], ["c s a"], ["a s c"]]


@pytest.mark.parametrize("seed", range(5))
def test_splits_keep_their_shares_and_an_edge_of_each_node(seed):
    ids = list(map(str, range(200)))
    assert Counter(role for _, role in splits.node_split(ids, seed)) == {"train": 128, "valid": 32, "test": 40}
    edges = splits.undirected(np.random.default_rng(seed).choice(ids, (250, 2)).tolist(), ids)
    train, test = splits.edge_split(edges).values()
    assert sorted([*train, *test]) == sorted(edges)
    assert len(test) == len(edges) // 10
    assert builders.nodes_of(train) == builders.nodes_of(edges)


def test_checksums_see_content_and_the_order_of_questions():
    rows, turned = [("a", "b"), ("b", "c")], [("c", "b"), ("b", "a")]
    assert tables.summary("edges.tsv", rows) == tables.summary("edges.tsv", turned)
    assert tables.summary("edges.tsv", rows) != tables.summary("edges.tsv", [("a", "b"), ("a", "c")])
    assert tables.summary("test.tsv", rows) != tables.summary("test.tsv", rows[::-1])
    assert {line.split()[0] for line in tables.CHECKSUMS.read_text().splitlines()[1:]} == set(SOURCES)


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Serves an archive as umls, and half of it as /cut. Yields its address and the paths that were asked for."""
    content, asked = archive(tmp_path / "copies/conve/umls.tar.gz", TRIPLES).read_bytes(), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", len(content))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if self.path == "/cut" else content)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setitem(SOURCES, "umls", replace(SOURCES["umls"], urls=(f"{address}/umls.tar.gz",)))
        yield address, asked
        server.shutdown()


def test_a_graph_is_downloaded_once_and_appears_only_with_its_checksums(tmp_path, monkeypatch, capsys, publisher):
    command, folder = [str(tmp_path / "data"), "umls"], tmp_path / "data/bench/umls"
    assert main(command) == 1
    assert "train.tsv.gz has 2 rows, 3 ids" in capsys.readouterr().err
    assert not folder.exists()

    expected = "\t".join(map(str, tables.summary("test.tsv.gz", [("a", "s", "c")])))
    monkeypatch.setattr(tables, "CHECKSUMS", tmp_path / "checksums.tsv")
    tables.CHECKSUMS.write_text(f"header\numls\ttest.tsv.gz\t{expected}\n")
    assert main(command) == main(command) == 0
    assert gzip.decompress((folder / "train.tsv.gz").read_bytes()) == b"a\tr\tb\nb\tr\tc\n"
    assert main([str(tmp_path / "other"), "umls", "--from", str(tmp_path / "copies")]) == 0
    assert publisher[1] == ["/umls.tar.gz"]


def test_a_damaged_file_is_named(tmp_path, capsys, publisher):
    (tmp_path / "copies/conve/umls.tar.gz").write_text("<html>")
    assert main([str(tmp_path / "data"), "umls", "--from", str(tmp_path / "copies")]) == 1
    assert f"remove {tmp_path}/data/as-published/conve/umls.tar.gz" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "cause"), [("gone", "404"), ("cut", "bytes of")])
def test_a_failed_download_leaves_no_file(tmp_path, publisher, name, cause):
    with pytest.raises(OSError, match=cause):
        downloads.fetch(f"{publisher[0]}/{name}", tmp_path / "downloads/file", None)
    assert not list((tmp_path / "downloads").iterdir())
