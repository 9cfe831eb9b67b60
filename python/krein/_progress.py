"""The library's log and progress, for a terminal or a notebook."""

import logging
import sys
import warnings
from html import escape
from typing import Any

log = logging.getLogger("krein")
WIDTH = 24


def is_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class Display:
    """Shows what one call reports until it ends. Every line also goes to the logger `krein`."""

    def __init__(self, verbose: bool | None) -> None:
        self.in_notebook = is_notebook()
        self.is_terminal = sys.stderr is not None and sys.stderr.isatty()
        self.shows = self.in_notebook or self.is_terminal if verbose is None else verbose
        self.lines: list[str] = []
        self.status = ""
        self.output: Any = None  # of the notebook's cell

    def __enter__(self) -> "Display":
        return self

    def __exit__(self, *_: object) -> None:
        if self.shows and self.status:
            self.show("", None)
        self.shows = False

    def message(self, line: str) -> None:
        log.info("%s", line)
        if line.lower().startswith("warning"):
            warnings.warn(line.partition(": ")[2] or line, stacklevel=3)
        if self.shows:
            self.show(self.status if self.in_notebook else "", line)

    def progress(self, done: int, total: int, status: str) -> None:
        if self.shows and self.in_notebook:
            self.show(f'<progress value="{done}" max="{total}"></progress> ' * (total > 0) + escape(status), None)
        elif self.shows and self.is_terminal:
            bar = f"[{'#' * (WIDTH * done // total):-<{WIDTH}}] {100 * done // total:3}%  " if total > 0 else ""
            self.show(bar + status, None)

    def show(self, status: str, line: str | None) -> None:
        if self.in_notebook:
            self.lines += [] if line is None else [escape(line)]
            last, whole = "".join(self.lines[-1:]), "\n".join(self.lines)
            page = {"text/html": f"<details><summary>{last}</summary><pre>{whole}</pre></details>{status}"}
            if self.output is None:
                self.output = sys.modules["IPython.display"].display(page, raw=True, display_id=True)
            else:
                self.output.update(page, raw=True)
        elif sys.stderr is not None:
            print(
                "\r\033[K" * bool(self.status),
                status if line is None else line + "\n",
                sep="",
                end="",
                file=sys.stderr,
                flush=True,
            )
        self.status = status
