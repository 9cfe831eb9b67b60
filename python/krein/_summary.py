"""A run as a notebook shows it: light enough to need no library."""

from typing import TYPE_CHECKING, Any

from ._report.markup import Markup, colour, tag

if TYPE_CHECKING:
    from ._run import Run

WIDTH, HEIGHT, MARGIN = 260, 70, 4


def curve(title: str, points: dict[int, Any]) -> Markup:
    points = {step: value for step, value in points.items() if value is not None}
    if len(points) < 2:
        return Markup()
    low, high = min(points.values()), max(points.values())
    places = (
        f"{WIDTH * step / max(points):.1f},{MARGIN + HEIGHT * (high - value) / (high - low or 1):.1f}"
        for step, value in points.items()
    )
    line = tag("polyline", points=" ".join(places), fill="none", stroke=colour(0), stroke_width=2)
    first, *_, last = points.values()
    caption = tag("div", f"{title}: {first:.4g} to {last:.4g} by step {max(points):,}")
    return tag("div", tag("svg", line, width=WIDTH, height=HEIGHT + 2 * MARGIN), caption)


def summary(run: "Run") -> str:
    metrics, history, metric = run.metrics, run.history, run.settings["validate.metric"]
    names = list(
        dict.fromkeys(name for each in metrics.values() for name, value in each.items() if type(value) is float)
    )
    rows = (
        tag(
            "tr",
            tag("th", split),
            *(tag("td", f"{each[name]:.4g}" if each.get(name) is not None else "") for name in names),
        )
        for split, each in metrics.items()
    )
    curves = (
        curve("loss", {row["step"]: row.get("loss") for row in history}),
        curve(f"valid {metric}", {row["step"]: row.get("valid", {}).get(metric) for row in history}),
    )
    table = tag("table", tag("tr", tag("th"), *(tag("th", name) for name in names)), *rows)
    return tag("div", tag("b", repr(run)), table, tag("div", *curves, style="display:flex;gap:2em"))
