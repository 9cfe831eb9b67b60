"""Curves and bars, drawn by matplotlib. No text of the user's goes into them; the page holds the legends."""

import base64
import io
from collections.abc import Callable, Iterator
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from report.markup import Markup, card, colour, legend, tag
from report.run import Run

STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#c3c9d3",
    "axes.grid": True,
    "axes.labelcolor": "#5b6472",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#eceff3",
    "svg.hashsalt": "krein",
    "xtick.color": "#5b6472",
    "ytick.color": "#5b6472",
}


def chart(description: str, draw: Callable[[Axes], None]) -> Markup:
    image = io.BytesIO()
    with rc_context(STYLE):
        figure = Figure(figsize=(5.6, 3), layout="constrained")
        axes = figure.add_subplot()
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        draw(axes)
        figure.savefig(image, format="svg", metadata={"Date": None})
    return tag("img", alt=description, src="data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode())


def curve(title: str, runs: list[Run], value: Callable[[dict[str, Any]], float | None]) -> Iterator[Markup]:
    """Nothing if no run has this value."""
    points = [{row["step"]: value(row) for row in run.history if value(row) is not None} for run in runs]
    shown = [index for index, series in enumerate(points) if series]

    def draw(axes: Axes) -> None:
        axes.set_xlabel("step")
        for index in shown:
            series, selected = points[index], runs[index].summary.get("selected_step")
            marked = [list(series).index(selected)] if selected in series else []
            axes.plot(*zip(*series.items(), strict=True), "-o", color=colour(index), markevery=marked, linewidth=1.8)

    if shown:
        names = legend((str(runs[index].folder), colour(index)) for index in shown)
        yield card(title, chart(title, draw), names, caption="A dot marks the step whose model was kept.")


def curves(runs: list[Run]) -> Iterator[Markup]:
    yield from curve("Training loss", runs, lambda row: row.get("loss"))
    for metric in dict.fromkeys(run.settings["validate.metric"] for run in runs if "valid" in run.summary):
        yield from curve(f"Validation {metric.upper()}", runs, lambda row: row.get("valid", {}).get(metric))  # noqa: B023


def spectrum(run: Run) -> Iterator[Markup]:
    if run.weights is None:
        return
    weights = sorted(run.weights, reverse=True)

    def draw(axes: Axes) -> None:
        axes.bar(range(1, len(weights) + 1), weights, color=[colour(int(weight < 0)) for weight in weights])
        axes.set_xlabel("coordinate, by weight")

    signs = f"{sum(weight > 0 for weight in weights)} positive and {sum(weight < 0 for weight in weights)} negative."
    caption = f"{signs} Negative weights are what a plain inner product cannot express."
    yield card(f"λ of {run.folder}", chart("The weights of the inner product", draw), caption=caption)
