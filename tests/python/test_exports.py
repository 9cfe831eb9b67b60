"""Each export, loaded by the program that it is for. The environment's KREIN names the program that writes them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

np = pytest.importorskip("numpy")
h5py = pytest.importorskip("h5py")

FLAT = ["ips", "sips", "ipds", "wips", "cosine", "euclidean", "nsd", "kl", "jeffreys"]
IDS = ["007", "7", "猫", "a,b", "it's", "<b>", "1e3", "nan", *(f"n{i}" for i in range(32))]


def krein(*arguments, check=True):
    return subprocess.run([os.environ["KREIN"], *map(str, arguments)], capture_output=True, text=True, check=check)


def train(folder, *settings, ids=IDS):
    random = np.random.default_rng(0)
    pairs = [(i, (i + step) % len(ids)) for i in range(len(ids)) for step in (1, 2)]
    (folder / "edges.tsv").write_text("".join(f"{ids[i]}\t{ids[j]}\n" for i, j in pairs))
    rows = ("\t".join([name, *map(str, random.normal(size=5))]) + "\n" for name in ids)
    (folder / "features.tsv").write_text("".join(rows))
    sets = [f"--set={each}" for each in ("model.dim=6", "model.hidden=16", "train.steps=5", "threads=1", *settings)]
    files = "--edges", folder / "edges.tsv", "--features", folder / "features.tsv"
    krein("train", *files, *sets, "--out", folder / "run")
    return folder / "run"


def read(path, *names):
    with h5py.File(path) as file:
        return list(file["ids"].asstr()[:]), *(file[name][:] for name in names)


def read_plain(path, form):
    if form.startswith("word2vec"):
        models = pytest.importorskip("gensim.models")
        binary = form.endswith("binary")
        loaded = models.KeyedVectors.load_word2vec_format(path, binary=binary, datatype=np.float64)
        return loaded.index_to_key, loaded.vectors
    ids = path.with_name(path.name + ".ids").read_text().splitlines()
    return ids, np.load(path) if form == "npy" else np.loadtxt(path, delimiter="\t")


@pytest.mark.parametrize("form", ["npy", "tsv", "word2vec", "word2vec-binary"])
@pytest.mark.parametrize("similarity", ["kl", "lorentz"])
def test_plain_formats_hold_the_ids_and_the_bits_of_embeddings_h5(tmp_path, similarity, form):
    run = train(tmp_path, f"model.similarity={similarity}")
    ids, vectors = read(run / "embeddings.h5", "vectors")
    assert sorted(ids) == sorted(IDS)
    assert "--format mips" in krein("export", run, "--format", form, "--out", tmp_path / "out").stderr
    loaded_ids, loaded = read_plain(tmp_path / "out", form)
    kind = np.float32 if form == "word2vec-binary" else vectors.dtype
    assert loaded_ids == ids
    np.testing.assert_array_equal(loaded.astype(kind), vectors.astype(kind))


def assert_same_neighbors(run, ids, found):
    rows = [line.split("\t") for line in krein("neighbors", run, "--all", "-k", 3).stdout.splitlines()[1:]]
    others = [[ids[j] for j in best if j != i][:3] for i, best in enumerate(found)]
    assert [row[2] for row in rows] == [name for names in others for name in names]


@pytest.mark.parametrize("settings", [f"model.similarity={name}" for name in FLAT] + ["model.context=true"])
def test_faiss_finds_the_models_neighbors(tmp_path, settings):
    faiss = pytest.importorskip("faiss")
    run = train(tmp_path, settings)
    krein("export", run, "--format", "mips", "--out", tmp_path / "out.h5")
    ids, query, key = read(tmp_path / "out.h5", "query", "key")
    index = faiss.IndexFlatIP(key.shape[1])
    index.add(key)
    assert_same_neighbors(run, ids, index.search(query, 4)[1])


def test_hyperbolic_keys_are_double_and_order_by_the_distance_in_the_ball(tmp_path):
    run = train(tmp_path, "model.similarity=poincare")
    assert "float index" in krein("export", run, "--format", "mips", "--out", tmp_path / "out.h5").stderr
    ids, query, key = read(tmp_path / "out.h5", "query", "key")
    assert query.dtype == key.dtype == np.float64
    assert_same_neighbors(run, ids, np.argsort(-query @ key.T))
    _, ball = read(run / "embeddings.h5", "vectors")
    assert_same_neighbors(run, ids, np.argsort(((ball[:, None] - ball) ** 2).sum(2) / (1 - (ball**2).sum(1))))


def test_embed_gives_the_training_nodes_their_own_vectors(tmp_path):
    run = train(tmp_path, "model.similarity=sips", "data.scaling=standardize")
    krein("embed", run, "--features", tmp_path / "features.tsv", "--out", tmp_path / "new.npy")
    ids, vectors = read_plain(tmp_path / "new.npy", "npy")
    trained_ids, trained = read(run / "embeddings.h5", "vectors")
    assert ids == trained_ids
    np.testing.assert_allclose(vectors, trained, atol=1e-4)


def test_an_id_that_word2vec_cannot_hold_is_named_and_nothing_is_written(tmp_path):
    run = train(tmp_path, "model.similarity=cosine", ids=[*IDS, "New York"])
    refusal = krein("export", run, "--out", tmp_path / "out.vec", check=False)
    assert refusal.returncode == 1 and "New York" in refusal.stderr
    assert not list(tmp_path.glob("out*"))
    assert "mips" not in krein("export", run, "--out", tmp_path / "out.npy").stderr.replace(str(tmp_path), "")
    assert "New York" in read_plain(tmp_path / "out.npy", "npy")[0]


@pytest.mark.parametrize("last", ["short", "long" * 500])
def test_h5py_reads_what_three_ranks_wrote(tmp_path, last):
    run = train(tmp_path, ids=[*IDS, last])
    export = [os.environ["KREIN"], "export", run, "--out", tmp_path / "out.h5"]
    subprocess.run(["mpirun", "-np", "3", *export], capture_output=True, check=True)
    ids, vectors = read(tmp_path / "out.h5", "vectors")
    assert sorted(ids) == sorted([*IDS, last])
    assert (vectors == read(run / "embeddings.h5", "vectors")[1]).all()


def test_the_manual_s_way_to_check_a_file_agrees_with_the_manifest(tmp_path):
    pytest.importorskip("xxhash")
    model = train(tmp_path, "model.hidden=8192") / "model.h5"
    assert model.stat().st_size > 3 * 65536
    manual = (Path(__file__).parents[2] / "docs/storage.md").read_text()
    check = [sys.executable, "-c", re.findall(r"```python\n(import xxhash.*?)```", manual, re.DOTALL)[0]]
    assert subprocess.run(check, cwd=tmp_path, check=False).returncode == 0
    model.write_bytes(model.read_bytes()[:-1])
    assert subprocess.run(check, cwd=tmp_path, capture_output=True, check=False).returncode == 1
