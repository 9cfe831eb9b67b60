"""The page: a column of each table, and a card of each picture, for every run."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning

from report import charts, maps
from report.markup import Markup, card, colour, keyed, legend, tag
from report.run import Role, Run
from report.scores import score_labels

Column = dict[str, str]
ROLES = {"test": "Test", "valid": "Validation", "train": "Reconstruction"}
METRICS = {
    "auc": ("AUC", ".2f"),
    "rank": ("mean rank", ",.2f"),
    "map": ("MAP", ".4f"),
    "mrr": ("MRR", ".4f"),
    "hits10": ("hits@10", ".4f"),
    "mse": ("mean squared error", ".4g"),
}


def table(runs: list[Run], columns: list[Column]) -> Markup:
    """With a row for each key that some column has a value for."""
    heads = (tag("th", keyed(str(run.folder), colour(index))) for index, run in enumerate(runs))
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
        "Edges": by_role(graph.counts.values()) + ("; directed" if graph.directed else ""),
        "Model": model_name(run),
    }
    if summary.get("step"):
        hidden = f", hidden {settings['model.hidden']}" if settings["model.encoder"] == "mlp" else ""
        column["Encoder"] = settings["model.encoder"] + hidden
        column["Loss"] = settings["loss.kind"]
        column["Steps"] = f"{summary['step']:,}; kept the model of step {summary['selected_step']:,}"
    return column


def link_metrics(run: Run) -> Column:
    column: Column = {}
    for role, title in ROLES.items():
        if found := run.summary.get(role):
            column |= {
                f"{title} {name}": f"{found[key]:{form}}" for key, (name, form) in METRICS.items() if key in found
            }
            column[f"{title} nodes"] = ("a sample of " if found["sampled"] else "") + f"{found['queries']:,}"
    return column


def label_metrics(run: Run) -> Column:
    if (scores := score_labels(run)) is None:
        return {"Protocol": "not scored: training saw the labels; hold out nodes"} if run.is_supervised else {}
    return {
        "Micro F1": f"{100 * scores.micro_f1:.1f}",
        "Macro F1": f"{100 * scores.macro_f1:.1f}",
        "Clustering NMI": "" if scores.nmi is None else f"{scores.nmi:.3f}",
        "Protocol": scores.protocol,
    }


def headline(index: int, run: Run) -> Markup:
    role = next((role for role in ROLES if "auc" in run.summary.get(role, {})), None)
    figure = (tag("b", f"{run.summary[role]['auc']:.2f}"), f" {ROLES[role].lower()} AUC") if role else ()
    details = f"{model_name(run)} · {run.graph.nodes:,} nodes · {run.summary['time']['total']:,.1f} s"
    return tag(
        "figure", tag("h3", keyed(str(run.folder), colour(index))), tag("p", *figure), tag("figcaption", details)
    )


def time_spent(run: Run) -> Markup:
    times = dict(run.summary["time"])
    total = times.pop("total")
    parts = [(name, seconds, colour(index)) for index, (name, seconds) in enumerate(times.items())]
    bar = (
        tag("i", title=name, style=f"flex:{1e3 * spent / total:.1f};background:{fill}") for name, spent, fill in parts
    )
    rate = run.summary.get("edges_per_second")
    return card(
        f"{run.folder}: {total:,.2f} s",
        tag("p", *bar, class_="bar"),
        legend((f"{name} {seconds:,.2f} s", fill) for name, seconds, fill in parts),
        caption=f"{rate:,.0f} samples a second while stepping." if rate else "",
    )


def tables(runs: list[Run]) -> Iterable[Markup]:
    yield card("What was trained", table(runs, [setup(run) for run in runs]))
    if any(columns := [link_metrics(run) for run in runs]):
        yield card("Links", table(runs, columns), caption="Each node's neighbours are ranked against all other nodes.")
    if any(columns := [label_metrics(run) for run in runs]):
        caption = "Logistic regression and k-means on the vectors, scored on labels that training did not see."
        yield card("Labels", table(runs, columns), caption=caption)


def settings(runs: list[Run]) -> Iterable[Markup]:
    columns = [run.settings for run in runs]
    differing = [key for key in columns[0] if len({column.get(key) for column in columns}) > 1]
    if differing:
        yield card(
            "Those that differ", table(runs, [{key: each.get(key, "") for key in differing} for each in columns])
        )
    yield tag("figure", tag("details", tag("summary", "All settings"), table(runs, columns)))


def render(runs: list[Run]) -> str:
    with warnings.catch_warnings():
        # The classifier's budget of iterations is part of the protocol.
        warnings.simplefilter("ignore", ConvergenceWarning)
        body = [
            tag("h1", "Krein report"),
            tag("section", tag("div", *(headline(*each) for each in enumerate(runs)), class_="headlines")),
            section("Results", tables(runs), wide=len(runs) > 1),
            section("Training", [*charts.curves(runs), *(chart for run in runs for chart in charts.spectrum(run))]),
            section("Vectors", (picture for run in runs for picture in maps.pictures(run))),
            section("Where the time went", map(time_spent, runs)),
            section("Settings", settings(runs), wide=True),
        ]
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "Krein: " + ", ".join(str(run.folder) for run in runs)),
        tag("style", Markup(Path(__file__).with_name("style.css").read_text())),
    ]
    return "<!DOCTYPE html>\n" + tag("html", tag("head", *head), tag("body", *body), lang="en") + "\n"
