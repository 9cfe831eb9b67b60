"""Curves and bars, drawn by matplotlib. No text of the user's goes into them; the page holds the legends."""

import base64
import io
from collections.abc import Callable, Iterator
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .markup import Markup, card, colour, legend, tag
from .protocols import Numbered, grouped, link_protocol, selecting_metric
from .run import Run

LOSS_SETTINGS = ("method", "loss.kind", "loss.negative_weight", "sample.negatives")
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


def curve(title: str, runs: Numbered, value: Callable[[dict[str, Any]], float | None]) -> Iterator[Markup]:
    """Nothing if no run has this value."""
    points = {index: {row["step"]: value(row) for row in run.history if value(row) is not None} for index, run in runs}
    shown = [(index, run) for index, run in runs if points[index]]

    def draw(axes: Axes) -> None:
        axes.set_xlabel("step")
        for index, run in shown:
            series, selected = points[index], run.summary.get("selected_step")
            marked = [list(series).index(selected)] if selected in series else []
            axes.plot(*zip(*series.items(), strict=True), "-o", color=colour(index), markevery=marked, linewidth=1.8)

    if shown:
        names = legend((run.name, colour(index)) for index, run in shown)
        yield card(title, chart(title, draw), names, caption="A dot marks the step whose model was kept.")


def curves(runs: list[Run]) -> Iterator[Markup]:
    """Runs share a chart only if its figure means the same for them."""
    for group in grouped(enumerate(runs), lambda run: tuple(run.settings[key] for key in LOSS_SETTINGS)):
        yield from curve(f"Training loss: {group[0][1].settings['loss.kind']}", group, lambda row: row.get("loss"))
    for group in grouped(enumerate(runs), lambda run: link_protocol(run, "valid")):
        for metric in dict.fromkeys(selecting_metric(run) for _, run in group):
            yield from curve(f"Validation {metric.upper()}", group, lambda row: row.get("valid", {}).get(metric))  # noqa: B023


def spectrum(run: Run) -> Iterator[Markup]:
    if run.weights is None:
        return
    weights = sorted(run.weights, reverse=True)

    def draw(axes: Axes) -> None:
        axes.bar(range(1, len(weights) + 1), weights, color=[colour(int(weight < 0)) for weight in weights])
        axes.set_xlabel("coordinate, by weight")

    signs = f"{sum(weight > 0 for weight in weights)} positive and {sum(weight < 0 for weight in weights)} negative."
    caption = f"{signs} Negative weights are what a plain inner product cannot express."
    yield card(f"λ of {run.name}", chart("The weights of the inner product", draw), caption=caption)
