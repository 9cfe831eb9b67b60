"""Five similarities on one graph: reconstruction, and link prediction of unseen nodes (Kim et al. 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

from reproduction.runs import TITLES, Runs, markdown_table

DIMS = (10, 50, 100)
ALL = 10**9  # queries
UNSEEN, RECONSTRUCTION = "Unseen nodes", "Reconstruction"

Cell = tuple[str, int]  # a similarity and K

# The paper's WebKB figures count 92 self-loops as links that rank last, which caps a perfect model at this share.
SELF_LOOP_CAP = 0.95126
PAPER = {
    UNSEEN: {
        "ips": (77.73, 77.62, 77.16),
        "poincare": (82.21, 79.64, 79.48),
        "sips": (82.01, 81.84, 81.13),
        "ipds": (82.59, 82.75, 82.19),
        "wips": (82.38, 82.68, 82.93),
    },
    RECONSTRUCTION: {
        "ips": (91.99, 94.23, 94.24),
        "poincare": (94.09, 94.13, 94.11),
        "sips": (95.11, 95.12, 95.12),
        "ipds": (95.12, 95.12, 95.12),
        "wips": (95.11, 95.12, 95.12),
    },
}


@dataclass(frozen=True)
class Scope:
    dims: Sequence[int]
    splits: int


@dataclass(frozen=True)
class Task:
    name: str
    trials: list[dict[str, object]]  # the settings of each run of a cell
    paper: dict[Cell, float]

    def measure(self, runs: Runs, dims: Sequence[int]) -> dict[Cell, list[float]]:
        def aucs(cell: Cell) -> list[float]:
            role = "test" if self.name == UNSEEN else "train"
            return [runs.train(cell[0], {**trial, "model.dim": cell[1]})[role]["auc"] for trial in self.trials]

        return runs.each(aucs, product(TITLES, dims))


def corrected_paper(task: str) -> dict[Cell, float]:
    return {
        (similarity, dim): auc / SELF_LOOP_CAP
        for similarity, row in PAPER[task].items()
        for dim, auc in zip(DIMS, row, strict=True)
    }


def tasks_of(folder: Path, scope: Scope) -> list[Task]:
    is_webkb = folder.name == "webkb"
    features = "features.txt.gz" if folder.name == "wordnet-words" else "features.svm"
    data = {"data.edges": folder / "edges.tsv", "data.features": folder / features}
    unseen: dict[str, object] = {**data, "evaluate.queries": ALL}
    # WebKB's best validation comes within a few hundred steps.
    unseen |= {"validate.every": 100, "validate.patience": 8} if is_webkb else {}
    whole: dict[str, object] = {**data, "split.kind": "none", "evaluate.queries": ALL}
    files = [f"splits/{split}.tsv" for split in range(scope.splits)] if is_webkb else ["split.tsv"]
    trials = {UNSEEN: [{**unseen, "split.file": folder / file} for file in files], RECONSTRUCTION: [whole]}
    return [Task(name, trials[name], corrected_paper(name) if is_webkb else {}) for name in trials]


def table(task: Task, aucs: dict[Cell, list[float]], dims: Sequence[int]) -> str:
    def text(cell: Cell) -> str:
        values = aucs[cell]
        spread = f" ({min(values):.1f} to {max(values):.1f})" if len(values) > 1 else ""
        return f"{mean(values):.2f}{spread}" + (f"; paper {task.paper[cell]:.2f}" if task.paper else "")

    rows = ([title, *(text((similarity, dim)) for dim in dims)] for similarity, title in TITLES.items())
    return markdown_table([task.name, *(f"K = {dim}" for dim in dims)], rows)


def plot(results: list[tuple[Task, dict[Cell, list[float]]]], dims: Sequence[int], graph: str) -> Figure:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for place, (task, aucs) in enumerate(results):
        axes = figure.add_subplot(1, len(results), place + 1, title=f"{graph}: {task.name.lower()}", ylabel="AUC")
        axes.set_xticks(range(len(dims)), [f"K = {dim}" for dim in dims])
        for index, (similarity, title) in enumerate(TITLES.items()):
            at = [column + 0.14 * (index - 2) for column in range(len(dims))]
            cells = [aucs[similarity, dim] for dim in dims]
            axes.vlines(at, list(map(min, cells)), list(map(max, cells)), color=f"C{index}")
            axes.plot(at, list(map(mean, cells)), "o", color=f"C{index}", label=title)
            if task.paper:
                label = "paper" if index + 1 == len(TITLES) else None
                axes.plot(at, [task.paper[similarity, dim] for dim in dims], "kx", label=label)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def reproduce(runs: Runs, folder: Path, scope: Scope, out: Path) -> None:
    changes = "".join(f" `{assignment}`" for assignment in runs.overrides)
    heading = f"# AUC on {folder.name}\n\nThe paper's recipe" + (f", changed by{changes}" if changes else "") + "."
    results = []
    for task in tasks_of(folder, scope):
        results.append((task, task.measure(runs, scope.dims)))
        tables = "\n".join(table(*result, scope.dims) for result in results)
        (out / f"{folder.name}.md").write_text(f"{heading}\n\n{tables}\n![AUC]({folder.name}.png)\n")
        plot(results, scope.dims, folder.name).savefig(out / f"{folder.name}.png", dpi=90)
