"""The page: a column of each table, and a card of each picture, for every run."""

import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning

from . import Progress, charts, maps
from .markup import Markup, card, colour, keyed, legend, tag
from .protocols import Numbered, grouped, label_protocol, link_protocol, selecting_metric
from .run import Role, Run
from .scores import score_labels
from .search import Search

Column = dict[str, str]
APART = "Figures that stand apart cannot be compared."
ROLES = {"test": "Test", "valid": "Validation", "train": "Reconstruction"}
METRICS = {
    "auc": ("AUC", ".2f"),
    "rank": ("mean rank", ",.2f"),
    "map": ("MAP", ".4f"),
    "mrr": ("MRR", ".4f"),
    "hits10": ("hits@10", ".4f"),
    "mse": ("mean squared error", ".4g"),
}


def table(runs: Numbered, columns: list[Column]) -> Markup:
    """With a row for each key that some column has a value for."""
    heads = (tag("th", keyed(run.name, colour(index))) for index, run in runs)
    keys = dict.fromkeys(key for column in columns for key, value in column.items() if value)
    rows = (tag("tr", tag("th", key), *(tag("td", column.get(key, "")) for column in columns)) for key in keys)
    return tag("table", tag("thead", tag("tr", tag("th"), *heads)), tag("tbody", *rows))


def section(title: str, cards: Iterable[Markup], wide: bool = False) -> Markup:
    cards = list(cards)
    return tag("section", tag("h2", title), tag("div", *cards, class_="wide" if wide else "")) if cards else Markup()


def by_role(counts: Iterable[int]) -> str:
    return ", ".join(f"{count:,} {role.name.lower()}" for role, count in zip(Role, counts, strict=True) if count)


def model_name(run: Run) -> str:
    return f"{run.settings['method']}, {run.settings['model.similarity']}, K = {run.settings['model.dim']}"


def setup(run: Run) -> Column:
    graph, settings, summary = run.graph, run.settings, run.summary
    files = (Path(settings.get(f"data.{name}", "")) for name in ("edges", "features", "labels"))
    column = {
        "Input": ", ".join(str(Path(*path.parts[-2:])) for path in files if path.name),
        "Nodes": by_role(int((graph.roles == role).sum()) for role in Role),
        "Edges": by_role(graph.counts) + ("; directed" if graph.directed else ""),
        "Model": model_name(run),
    }
    if summary.get("step"):
        hidden = f", hidden {settings['model.hidden']}" if settings["model.encoder"] == "mlp" else ""
        column["Encoder"] = settings["model.encoder"] + hidden
        column["Loss"] = settings["loss.kind"]
        column["Steps"] = f"{summary['step']:,}; kept the model of step {summary['selected_step']:,}"
    return column


def shown(metric: str, value: float) -> tuple[str, str]:
    name, form = METRICS.get(metric, (metric.replace("_", " "), ".4f"))
    return name, f"{value:{form}}"


def link_metrics(run: Run, role: str) -> Column:
    found = run.summary[role]
    figures = [shown(metric, value) for metric, value in found.items() if isinstance(value, float)]
    figures.append(("nodes", ("a sample of " if found["sampled"] else "") + f"{found['queries']:,}"))
    return {f"{ROLES[role]} {name}": value for name, value in figures}


def label_metrics(run: Run) -> Column:
    if (scores := score_labels(run)) is None:
        return {"Protocol": "not scored: training saw the labels; hold out nodes"} if run.is_supervised else {}
    return {
        "Micro F1": f"{100 * scores.micro_f1:.1f}",
        "Macro F1": f"{100 * scores.macro_f1:.1f}",
        "Clustering NMI": "" if scores.nmi is None else f"{scores.nmi:.3f}",
        "Protocol": scores.protocol,
    }


def headline_role(run: Run) -> str:
    return next((role for role in ROLES if run.summary.get(role, {}).get(selecting_metric(run)) is not None), "")


def headline(index: int, run: Run) -> Markup:
    figure: tuple[str, ...] = ()
    if role := headline_role(run):
        name, value = shown(selecting_metric(run), run.summary[role][selecting_metric(run)])
        figure = (tag("b", value), f" {ROLES[role].lower()} {name}")
    details = f"{model_name(run)} · {run.graph.nodes:,} nodes · {run.summary['time']['total']:,.1f} s"
    return tag("figure", tag("h3", keyed(run.name, colour(index))), tag("p", *figure), tag("figcaption", details))


def headlines(runs: list[Run]) -> Iterable[Markup]:
    """A row for each question that the runs were asked."""

    def question(run: Run) -> tuple[object, ...]:
        return headline_role(run), selecting_metric(run), link_protocol(run, headline_role(run))

    groups = grouped(enumerate(runs), question)
    for number, group in enumerate(groups, 1):
        title = [tag("h2", f"Protocol {number} of {len(groups)}")] if len(groups) > 1 else []
        yield tag("section", *title, tag("div", *(headline(*each) for each in group), class_="headlines"))
    if len(groups) > 1:
        yield tag("p", "These differ in the graph, in what was held out, or in the metric. " + APART)


def search_table(search: Search) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", name) for name in search.header)))
    rows = (tag("tr", *(tag("td", cell) for cell in row)) for row in search.rows)
    caption = f"The best on validation first. The page shows a run of each of the first {len(search.best)}."
    return card(str(search.folder), tag("table", head, tag("tbody", *rows)), caption=caption)


def time_spent(run: Run) -> Markup:
    times = dict(run.summary["time"])
    total = times.pop("total")
    parts = [(name, seconds, colour(index)) for index, (name, seconds) in enumerate(times.items())]
    bar = (
        tag("i", title=name, style=f"flex:{1e3 * spent / total:.1f};background:{fill}") for name, spent, fill in parts
    )
    rate = run.summary.get("edges_per_second")
    return card(
        f"{run.name}: {total:,.2f} s",
        tag("p", *bar, class_="bar"),
        legend((f"{name} {seconds:,.2f} s", fill) for name, seconds, fill in parts),
        caption=f"{rate:,.0f} samples a second while stepping." if rate else "",
    )


def tables(runs: list[Run], labels: list[Column]) -> Iterable[Markup]:
    yield card("What was trained", table(list(enumerate(runs)), [setup(run) for run in runs]))
    for role, title in ROLES.items():
        groups = grouped(enumerate(runs), partial(link_protocol, role=role))
        for group in groups:
            caption = "Each node's neighbours are ranked against all other nodes. " + APART * (len(groups) > 1)
            yield card(
                f"Links: {title.lower()}", table(group, [link_metrics(run, role) for _, run in group]), caption=caption
            )
    for group in grouped(((index, run) for index, run in enumerate(runs) if labels[index]), label_protocol):
        caption = "Logistic regression and k-means on the vectors, scored on labels that training did not see."
        yield card("Labels", table(group, [labels[index] for index, _ in group]), caption=caption)


def settings(runs: list[Run]) -> Iterable[Markup]:
    numbered, columns = list(enumerate(runs)), [run.settings for run in runs]
    differing = [key for key in columns[0] if len({column.get(key) for column in columns}) > 1]
    if differing:
        yield card(
            "Those that differ", table(numbered, [{key: each.get(key, "") for key in differing} for each in columns])
        )
    yield tag("figure", tag("details", tag("summary", "All settings"), table(numbered, columns)))


def render(runs: list[Run], searches: list[Search], progress: Progress) -> str:
    labels, pictures = [], []
    with warnings.catch_warnings():
        # The classifier's budget of iterations is part of the protocol.
        warnings.simplefilter("ignore", ConvergenceWarning)
        for index, run in enumerate(runs):
            progress(2 * index, 2 * len(runs), f"scoring the labels of {run.name}")
            labels.append(label_metrics(run))
            progress(2 * index + 1, 2 * len(runs), f"drawing the vectors of {run.name}")
            pictures += list(maps.pictures(run))
    body = [
        tag("h1", "Krein report"),
        *headlines(runs),
        section("Search", map(search_table, searches), wide=True),
        section("Results", tables(runs, labels), wide=len(runs) > 1),
        section("Training", [*charts.curves(runs), *(chart for run in runs for chart in charts.spectrum(run))]),
        section("Vectors", pictures),
        section("Where the time went", map(time_spent, runs)),
        section("Settings", settings(runs), wide=True),
    ]
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "Krein: " + ", ".join(run.name for run in runs)),
        tag("style", Markup(Path(__file__).with_name("style.css").read_text())),
    ]
    return "<!DOCTYPE html>\n" + tag("html", tag("head", *head), tag("body", *body), lang="en") + "\n"
