"""The verbs that start from a graph."""

import json
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from . import _core
from ._ids import objects
from ._inputs import GraphReader
from ._progress import Display
from ._ranks import Ranks
from ._report import BadRun, make_page
from ._report.markup import tag
from ._run import AnyPath, Run, by_split, context_of, encode_path, label_frame
from ._settings import Request, assignments
from ._tables import frame
from ._terms import Terms

Settings = Mapping[str, Any] | None


def read(
    parts: tuple[Any, Any, Any, Any], ranks: Ranks, config: AnyPath | None, out: AnyPath | None, *settings: Settings
) -> tuple[Request, Terms]:
    """`parts` are the graph, its features, its labels and its types."""
    request = {
        "config": encode_path(config),
        "out": encode_path(out),
        "settings": ranks.agree(lambda: assignments(*settings)),
    }
    reader = GraphReader(request, ranks)
    return reader.read(*parts), reader.terms


def train(
    graph: Any = None,
    features: Any = None,
    labels: Any = None,
    *,
    types: Any = None,
    out: AnyPath | None = None,
    settings: Settings = None,
    config: AnyPath | None = None,
    comm: Any = None,
    verbose: bool | None = None,
    **more_settings: Any,
) -> Run:
    """Learns a vector for every node. Whatever the settings leave open is chosen from the data.

    Args:
        graph: A table of edges (pandas, polars, Arrow or Parquet), an array of rows or an `edge_index`, a tuple
            (sources, targets) or (sources, targets, weights), a list of pairs, a SciPy sparse matrix, a NetworkX or
            igraph graph, or the path of any file that the `krein` command reads. Three values in a row may be head,
            relation and tail; `relation=` names that column where its name or its text does not tell.
        features: A table with a row for each node, whose categories and text become numbers; a dense or sparse matrix;
            a tuple (ids, matrix); the names of a graph object's attributes; or a path. A dict of these by type
            of node, or by "source" and "target", gives each its own.
        labels: The name of a column of the features or of an attribute, a Series, a dict, an array, or a path.
        types: The type of each node, in any form that labels take.
        out: A folder for the run. Ctrl-C then leaves a checkpoint there, and the same call resumes.
        settings: As `{"model.dim": 64}`. Keyword arguments add to them: `dim=64`, or `model={"dim": 64}`.
        config: A YAML file of settings, which the others override.
        comm: A communicator of mpi4py. Each rank passes its own part of the data, or all the same path.
        verbose: Whether to show the log and a progress bar; by default in a terminal and in a notebook.

    Raises:
        Error: The input or a setting is wrong. The message names the cause.
    """
    ranks = Ranks(comm)
    request, terms = read((graph, features, labels, types), ranks, config, out, settings, more_settings)
    with Display(verbose) as display:
        core = context_of(ranks, display).train(request)
    terms.settle(ranks, core.sources < core.size)
    if out:
        ranks.on_root(lambda: terms.write(Path(out)))
    return Run(core, terms, ranks, out or None)


def tune(
    graph: Any = None,
    features: Any = None,
    labels: Any = None,
    *,
    types: Any = None,
    grid: Settings = None,
    out: AnyPath | None = None,
    settings: Settings = None,
    config: AnyPath | None = None,
    comm: Any = None,
    verbose: bool | None = None,
    **more_settings: Any,
) -> Any:
    """Trains with every combination of the `grid`, such as `{"dim": [16, 64]}`, and compares them on validation.

    Returns a DataFrame with a row for each combination, the best first. `out` keeps the runs and `best.yaml`, and the
    same call then resumes the search. The other arguments are those of `train`.
    """
    ranks = Ranks(comm)
    if out is None and ranks.size > 1:
        raise _core.Error("on several ranks, tune needs a folder that all of them see; pass out")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()) if out is None else out)
        request, terms = read(
            (graph, features, labels, types), ranks, config, folder, settings, more_settings, {"tune": grid or {}}
        )
        table = context_of(ranks, stack.enter_context(Display(verbose))).tune(request)
        terms.settle(ranks, True)
        ranks.on_root(lambda: terms.write(*(folder / "runs").glob("*/")))
    names, *rows = (line.split("\t") for line in table.splitlines())
    return frame({name: numbers_or_text(cells) for name, cells in zip(names, zip(*rows, strict=True), strict=True)})


def numbers_or_text(cells: tuple[str, ...]) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return np.array(list(map(kind, cells)))
    return objects(cells)


def inspect(
    graph: Any = None,
    features: Any = None,
    labels: Any = None,
    *,
    types: Any = None,
    settings: Settings = None,
    config: AnyPath | None = None,
    comm: Any = None,
    verbose: bool | None = False,
    **more_settings: Any,
) -> dict[str, Any]:
    """How a graph is read, with its degrees, components and size. The arguments are those of `train`."""
    ranks = Ranks(comm)
    request, _ = read((graph, features, labels, types), ranks, config, None, settings, more_settings)
    with Display(verbose) as display:
        return dict(json.loads(context_of(ranks, display).inspect(request)))


def convert(
    graph: Any = None,
    features: Any = None,
    labels: Any = None,
    *,
    types: Any = None,
    out: AnyPath,
    settings: Settings = None,
    config: AnyPath | None = None,
    comm: Any = None,
    verbose: bool | None = False,
    **more_settings: Any,
) -> None:
    """Writes a graph as the HDF5 file that the `krein` command loads fastest. The arguments are those of `train`."""
    ranks = Ranks(comm)
    request, _ = read((graph, features, labels, types), ranks, config, out, settings, more_settings)
    with Display(verbose) as display:
        context_of(ranks, display).convert(request)


@dataclass(frozen=True)
class Propagation:
    predictions: Any
    """A DataFrame of id, label and the score of each class. The label is missing where none reaches the node."""
    metrics: dict[str, dict[str, Any]]
    """The accuracy on the labels that were held out, under "valid" and "test"."""


def propagate(
    graph: Any = None,
    labels: Any = None,
    *,
    out: AnyPath | None = None,
    settings: Settings = None,
    config: AnyPath | None = None,
    comm: Any = None,
    verbose: bool | None = False,
    **more_settings: Any,
) -> Propagation:
    """Labels every node from the labels of a few. `out` also writes the predictions; the rest is as for `train`."""
    ranks = Ranks(comm)
    request, terms = read((graph, None, labels, None), ranks, config, out, settings, more_settings)
    with Display(verbose) as display:
        ids, sources, scores, metrics = context_of(ranks, display).propagate(request)
    terms.settle(ranks, any(ranks.gather(sources < len(ids))))
    predictions = label_frame(terms.decode(ids, sources), scores, terms.labels)
    return Propagation(predictions, by_split(metrics))


class Page(str):
    """The HTML of a report."""

    def _repr_html_(self) -> str:
        # In a frame, so that its styles stay its own.
        return tag("iframe", srcdoc=self, sandbox="", style="width:100%;height:40em;border:0")

    def __repr__(self) -> str:
        return f"<krein report of {len(self):,} characters>"


def report(*runs: Run | AnyPath, out: AnyPath | None = None, verbose: bool | None = None) -> Page:
    """An HTML page about runs, their folders or the folder of a search, side by side; a notebook shows it.

    `out` also writes it, to a file that must not exist. This needs h5py, matplotlib, scikit-learn and PyYAML.
    """
    if not runs:
        raise _core.Error("name the runs to report on")
    if out is not None and Path(out).exists():
        raise _core.Error(f"{out} exists already")
    with TemporaryDirectory() as scratch, Display(verbose) as display:
        folders = []
        for index, run in enumerate(runs, 1):
            if isinstance(run, Run) and run.folder is None:
                run.save(Path(scratch, str(index)))
                folders.append((f"run {index}", Path(scratch, str(index))))
            else:
                folder = Path(str(run.folder) if isinstance(run, Run) else run)
                folders.append((str(folder), folder))
        try:
            page = make_page(folders, display.progress)
        except BadRun as error:
            raise _core.Error(str(error)) from error
    if out is not None:
        with open(out, "x", encoding="utf-8", errors="replace") as file:
            file.write(page)
    return Page(page)
