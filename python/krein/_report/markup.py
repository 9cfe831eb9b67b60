"""HTML in which text stays text: whatever is not `Markup` is escaped."""

from collections.abc import Iterable
from html import escape

PALETTE = ("#2f6fde", "#e8743b", "#19a979", "#d6457a", "#8a5fd3", "#d9a50f", "#13a4b4", "#8c613c", "#7cb342", "#37474f")
GREY = "#aab3c0"


class Markup(str):
    pass


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def join(parts: Iterable[str]) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else escape(part) for part in parts))


def tag(name: str, /, *content: str, **attributes: object) -> Markup:
    """`class_` is written as class, and `text_anchor` as text-anchor."""
    pairs = "".join(f' {key.strip("_").replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items())
    return Markup(f"<{name}{pairs}>" + ("" if name in ("img", "meta") else f"{join(content)}</{name}>"))


def keyed(name: str, fill: str) -> Markup:
    return tag("span", tag("i", style=f"background:{fill}"), name, class_="key")


def legend(entries: Iterable[tuple[str, str]]) -> Markup:
    return tag("p", *(keyed(name, fill) for name, fill in entries), class_="legend")


def card(title: str, *content: str, caption: str = "") -> Markup:
    return tag("figure", tag("h3", title), *content, tag("figcaption", caption))
