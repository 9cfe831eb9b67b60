"""`krein report`, on small runs of the program that the environment's KREIN names."""

import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from sklearn.metrics import f1_score

from krein._report import BadRun, maps, scores
from krein._report.page import render
from krein._report.run import Role, load_run

CLASSES = ["<script>alert(1)</script>", "a&b$\\frac{$", "_猫"]
NODES = 90


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)

    def after(self, heading):
        return self.texts[self.texts.index(heading) + 1]


def krein(*arguments, **options):
    return subprocess.run([os.environ["KREIN"], *map(str, arguments)], capture_output=True, text=True, **options)


def node(i):
    return f"<u>{i}</u>"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Three communities, each with its own label and feature. The labels of the test nodes are all wrong."""
    folder = tmp_path_factory.mktemp("report")
    random = np.random.default_rng(0)
    pairs = [(i, j) for i in range(NODES) for j in range(i) if random.random() < (0.5 if i % 3 == j % 3 else 0.01)]
    roles = ["test" if i % 5 == 0 else "valid" if i % 5 == 1 else "train" for i in range(NODES)]
    files = {
        "edges.tsv": [f"{node(i)}\t{node(j)}" for i, j in pairs],
        "features.svm": [f"{node(i)} {i % 3 + 1}:1 4:{random.random() / 10}" for i in range(NODES)],
        "labels.tsv": [f"{node(i)}\t{CLASSES[i % 3]}" for i in range(NODES)],
        "wrong.tsv": [f"{node(i)}\t{CLASSES[(i + (roles[i] == 'test')) % 3]}" for i in range(NODES)],
        "split.tsv": [f"{node(i)}\t{roles[i]}" for i in range(NODES)],
    }
    for name, rows in files.items():
        (folder / name).write_text("\n".join(rows) + "\n")
    recipes = {
        "wips; $(true) <b>": "--labels labels.tsv --set model.similarity=wips --set model.dim=6 --set split.kind=edges",
        "lorentz": "--set model.similarity=lorentz --set model.dim=2 --set split.kind=none",
        "unseen": "--labels wrong.tsv --features features.svm --set split.file=split.tsv --set model.dim=4",
    }
    for name, recipe in recipes.items():
        common = ["--edges", "edges.tsv", "--out", name, "--set", "train.steps=200", "--set", "threads=1"]
        done = krein("train", *common, *recipe.split(), cwd=folder)
        assert done.returncode == 0, done.stderr
    return [folder / name for name in recipes]


@pytest.fixture(scope="module")
def page(runs):
    done = krein("report", *runs, cwd=runs[0].parent)
    assert done.returncode == 0, done.stderr
    return Page((runs[0].parent / "report.html").read_text())


def test_page_shows_each_run_with_the_pictures_of_its_model(page, runs):
    wips, lorentz, unseen = runs
    titles = {text for text in page.texts if re.match("(Map|Poincaré disk|λ) of ", text)}
    assert titles >= {f"λ of {wips}", f"Poincaré disk of {lorentz}", f"Map of {wips}", f"Map of {unseen}"}
    assert f"Poincaré disk of {unseen}" not in titles
    assert page.after("Test AUC") == f"{load_run(wips).summary['test']['auc']:.2f}"


def test_only_figures_of_one_protocol_stand_together(runs):
    def train(name, *settings):
        options = [word for each in ("train.steps=20", "model.dim=2", *settings) for word in ("--set", each)]
        assert krein("train", "--edges", "edges.tsv", "--out", name, *options, cwd=runs[0].parent).returncode == 0
        return load_run(runs[0].parent / name, name)

    first = train("first", "split.kind=edges", "validate.metric=map")
    rival = train("rival", "split.kind=edges", "validate.metric=map", "model.similarity=cosine")
    other = train("other", "split.kind=edges", "validate.metric=map", "seed=5")
    html = render([first, other, rival], [], print)
    tables = [Page(table).texts for table in re.findall("<table>.*?</table>", html)]
    assert [texts[: texts.index("Test AUC")] for texts in tables if "Test AUC" in texts] == [
        ["first", "rival"],
        ["other"],
    ]
    page = Page(html)
    assert page.texts[page.texts.index(" test MAP") - 1] == f"{first.summary['test']['map']:.4f}"
    assert "Protocol 2 of 2" in page.texts
    assert "Protocol 1 of" not in render([first, rival], [], print)


def test_search_shows_its_table_and_its_best_runs_with_progress(runs):
    folder = runs[0].parent
    grid = ["--set", "tune.model.dim=[1, 2]", "--set", "train.steps=20"]
    table = krein("tune", "--edges", "edges.tsv", "--out", "search", *grid, cwd=folder).stdout.split()
    done = krein("report", "search", "--out", "search.html", cwd=folder)
    assert "4 of 4: drawing the vectors of model.dim=" in done.stderr
    texts = Page((folder / "search.html").read_text()).texts
    assert texts[texts.index("search") + 1 :][: len(table)] == table
    assert {"Map of model.dim=1", "Map of model.dim=2"} <= set(texts)


def test_page_needs_no_other_file(page):
    assert page.links
    assert all(link.startswith("data:") for link in page.links)


def test_ids_and_labels_stay_text(page):
    assert not page.tags & {"script", "u"}
    assert {*CLASSES, node(7)} <= set(page.texts)


def test_communities_are_classified_and_clustered(runs):
    found = scores.score_labels(load_run(runs[0]))
    assert min(found.micro_f1, found.macro_f1, found.nmi) > 0.8


def test_only_test_labels_are_scored_and_never_fitted(runs):
    run = load_run(runs[2])
    fitted, scored, _ = scores.divide(run, np.arange(NODES))
    assert set(run.graph.roles[fitted]) == {Role.TRAIN}
    assert set(run.graph.roles[scored]) == {Role.TEST}
    assert scores.score_labels(run).micro_f1 == 0


def test_labels_that_training_saw_are_not_scored(runs):
    run = load_run(runs[0])
    run.settings["loss.label_weight"] = "1"
    assert scores.score_labels(run) is None


def test_f1_is_scikit_learns():
    truth, predicted = np.random.default_rng(0).random((2, 200, 7)) < np.linspace(0.1, 0.6, 7)
    expected = [f1_score(truth, predicted, average=average) for average in ("micro", "macro")]
    assert scores.f1_scores(truth, predicted) == pytest.approx(expected)


def test_disk_keeps_the_hyperboloids_distances_from_the_origin(runs):
    run, nodes = load_run(runs[1]), np.arange(NODES)
    radii = np.linalg.norm(maps.disk_points(run, nodes), axis=1)
    assert 2 * np.arctanh(radii) == pytest.approx(np.arccosh(run.vectors(nodes)[:, 0]))


def test_large_graphs_are_sampled(runs, monkeypatch):
    monkeypatch.setattr(maps, "MOST_NODES", 20)
    monkeypatch.setattr("krein._report.run.ROWS_PER_READ", 7)
    run = load_run(runs[1])
    assert render([run], [], print).count('class="node"') == 20
    assert run.ids(np.array([3, 4, 50, 89])) == [node(i) for i in (3, 4, 50, 89)]


@pytest.mark.parametrize("name", ["config.yaml", "metrics.jsonl", "graph.h5", "embeddings.h5"])
def test_damaged_file_is_named(runs, tmp_path, name):
    copy = shutil.copytree(runs[0], tmp_path / "copy")
    (copy / name).write_text("{[")
    with pytest.raises(BadRun, match=name):
        load_run(copy)


def test_failure_leaves_nothing_and_overwrites_nothing(runs, tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    for arguments, message in (([runs[0], "--out", "mine.html"], "exists"), (["absent"], "absent is not the folder")):
        done = krein("report", *arguments, cwd=tmp_path)
        assert done.returncode != 0
        assert message in done.stderr and "Traceback" not in done.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine.html", "mine")]


def test_missing_package_gets_the_install_command(runs, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    done = krein("report", runs[0], cwd=tmp_path, env=os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
    assert done.returncode != 0
    assert "pip install h5py" in done.stderr
