"""Which similarities can fit which kernels (Okuno, Kim and Shimodaira 2019)."""

from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from reproduction.runs import TITLES, Runs, markdown_table

Array = NDArray[np.float64]

SIMILARITIES = ("ips", "sips", "ipds", "wips")
DIMS = (2, 4, 8, 32)
RATES = {100: 0.005, 1000: 0.002}  # for each number of hidden units
# Of the inputs. At their own scale, He's initialisation starts a wide network far from any kernel, and it stays there.
SHRINK = 1 / 8
POINTS = {"train": 2000, "valid": 100, "test": 500}
PAIRS = 60000
GRID = 31  # points along a side of the plane


def latent(x: Array) -> Array:
    return np.stack([x[:, 0], np.cos(x[:, 1]), np.exp(-x[:, 2]), np.sin(x[:, 3] - x[:, 4])], axis=1)


def square(f: Array) -> Array:
    return np.asarray((f**2).sum(1))


def poincare(f: Array, g: Array) -> Array:
    f, g = f / 8, g / 8  # |f| is at most sqrt(4 + 1 + e^4 + 1) = 7.8
    return -np.arccosh(1 + 2 * square(f - g) / ((1 - square(f)) * (1 - square(g))))


def jeffreys(f: Array, g: Array) -> Array:
    def variances(y: Array) -> Array:
        return np.exp(np.stack([(y[:, 2] - np.cosh(2)) / np.sinh(2), y[:, 3]], axis=1))

    v, w = variances(f), variances(g)
    return np.asarray(-(v / w + w / v - 2 + (f - g)[:, :2] ** 2 * (1 / v + 1 / w)).sum(1) / 2)


KERNELS: dict[str, Callable[[Array, Array], Array]] = {
    "cosine": lambda f, g: (f * g).sum(1) / np.sqrt(square(f) * square(g)),
    "Laplace": lambda f, g: np.exp(-abs(f - g).sum(1)),
    "negative squared distance": lambda f, g: -square(f - g),
    "negative Poincaré distance": poincare,
    "negative Jeffreys divergence": jeffreys,
}


def least_errors(kernel: str) -> dict[str, float]:
    """What no K can beat. IPS cannot give the kernel's negative eigenvalues, nor SIPS those that outlast centring."""
    count = 1000
    f = latent(np.random.default_rng(1).uniform(-2, 2, (count, 5)))
    values = KERNELS[kernel](np.repeat(f, count, 0), np.tile(f, (count, 1))).reshape(count, count)
    centred = values - values.mean(0) - values.mean(1)[:, None] + values.mean()
    return {
        similarity: round(float(np.sum(np.linalg.eigvalsh(matrix).clip(max=0) ** 2) / count**2 / values.var()), 6)
        for similarity, matrix in (("ips", values), ("sips", centred))
    }


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> Path:
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


class Problem:
    """Random points with one kernel's values on random pairs, and a plane through the origin that is in no pair."""

    def __init__(self, runs: Runs, kernel: str) -> None:
        random = np.random.default_rng(0)
        count = sum(POINTS.values())
        s, t = np.meshgrid(*[np.linspace(-2, 2, GRID)] * 2)
        plane = np.stack([s.ravel(), s.ravel() * 0, t.ravel(), s.ravel() * 0, s.ravel() * 0], axis=1)
        x = np.concatenate([random.uniform(-2, 2, (count, 5)), plane])
        ends = np.unique(np.sort(random.integers(count, size=(PAIRS, 2))), axis=0)
        left, right = ends[ends[:, 0] != ends[:, 1]].T
        values = KERNELS[kernel](latent(x[left]), latent(x[right]))
        # In units of their spread, one learning rate suits all kernels, and the best constant has an error of 1.
        spread = values.std()
        self.on_plane = KERNELS[kernel](latent(plane), latent(0 * plane)) / spread

        folder = runs.work / kernel.replace(" ", "-")
        folder.mkdir(parents=True, exist_ok=True)
        roles = np.repeat([*POINTS, "test"], [*POINTS.values(), len(plane)])
        origin = count + len(plane) // 2
        self.runs = runs
        self.least = least_errors(kernel)
        self.plane_pairs = write_rows(folder / "plane.tsv", ((node, origin) for node in range(count, len(x))))
        self.data = {
            "data.edges": write_rows(folder / "pairs.tsv", zip(left, right, values / spread, strict=True)),
            "data.features": write_rows(
                folder / "x.tsv", [("id", *"abcde"), *((i, *row) for i, row in enumerate(SHRINK * x))]
            ),
            "split.file": write_rows(folder / "split.tsv", enumerate(roles)),
        }

    def fit(self, similarity: str, dim: int, hidden: int) -> dict[str, Any]:
        model = {"model.similarity": similarity, "model.dim": dim, "model.hidden": f"[{hidden}]"}
        return self.runs.train("approximation", {**self.data, **model, "train.rate": RATES[hidden]}, self.plane_pairs)

    def error(self, similarity: str, dim: int, hidden: int) -> float:
        return float(self.fit(similarity, dim, hidden)["test"]["mse"])

    def fitted(self, similarity: str) -> Array:
        return np.array(self.fit(similarity, max(DIMS), max(RATES))["scores"])


def plot_errors(problems: dict[str, Problem]) -> Figure:
    figure = Figure(figsize=(13, 5), layout="constrained")
    for row, hidden in zip(figure.subplots(len(RATES), len(problems), sharex=True), RATES, strict=True):
        row[0].set_ylabel(f"test error, {hidden:,} units")
        for axes, (kernel, problem) in zip(row, problems.items(), strict=True):
            for similarity in SIMILARITIES:
                errors = [problem.error(similarity, dim, hidden) for dim in DIMS]
                colour = f"C{list(TITLES).index(similarity)}"
                axes.loglog(DIMS, errors, "o-", color=colour, label=TITLES[similarity])
                if problem.least.get(similarity):
                    axes.axhline(problem.least[similarity], color=colour, linestyle=":")
            axes.set_title(kernel, fontsize=10)
            axes.set_xticks(DIMS, map(str, DIMS))
            axes.set_xticks([], minor=True)
    figure.supxlabel("K")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def plot_planes(problems: dict[str, Problem]) -> Figure:
    figure = Figure(figsize=(8, 8), layout="constrained")
    grid = figure.subplots(len(problems), 1 + len(SIMILARITIES), subplot_kw={"xticks": [], "yticks": []})
    for row, (kernel, problem) in zip(grid, problems.items(), strict=True):
        row[0].set_ylabel(kernel.replace(" ", "\n", 1))
        truth = problem.on_plane
        for axes, values in zip(row, [truth, *map(problem.fitted, SIMILARITIES)], strict=True):
            axes.imshow(values.reshape(GRID, GRID), vmin=truth.min(), vmax=truth.max(), origin="lower")
    for axes, title in zip(grid[0], ["true", *map(TITLES.get, SIMILARITIES)], strict=True):
        axes.set_title(title)
    return figure


def reproduce(runs: Runs, out: Path) -> None:
    problems = {kernel: Problem(runs, kernel) for kernel in KERNELS}
    runs.each(lambda key: problems[key[0]].fit(*key[1:]), product(KERNELS, SIMILARITIES, DIMS, RATES))
    page = "# Approximation\n\nMean squared error on pairs with a test point, over the kernel's variance.\n\n"
    bounds = ([kernel, *(f"{error:.2g}" for error in problem.least.values())] for kernel, problem in problems.items())
    page += markdown_table(["The least at any K, dotted below", "IPS", "SIPS"], bounds) + "\n"
    for hidden in RATES:
        header = [f"{hidden:,} units, K = {' / '.join(map(str, DIMS))}", *(TITLES[name] for name in SIMILARITIES)]
        rows = (
            [kernel, *(" / ".join(f"{problem.error(name, dim, hidden):.2g}" for dim in DIMS) for name in SIMILARITIES)]
            for kernel, problem in problems.items()
        )
        page += markdown_table(header, rows) + "\n"
    plot_errors(problems).savefig(out / "approximation.png", dpi=80)
    plot_planes(problems).savefig(out / "planes.png", dpi=80)
    (out / "approximation.md").write_text(f"{page}![Test error](approximation.png)\n\n![Planes](planes.png)\n")
