"""The folder of a `krein tune`."""

from dataclasses import dataclass
from pathlib import Path

from . import BadRun
from .run import reading

MOST_RUNS = 3


@dataclass(frozen=True)
class Search:
    folder: Path
    header: list[str]
    rows: list[list[str]]  # of results.tsv, the best first
    best: list[tuple[Path, str]]  # the first run of each of the best points, and its name


def read_rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(errors="replace").splitlines()]


def load_search(folder: Path) -> Search:
    if not (folder / "results.tsv").exists():
        raise BadRun(f"the search in {folder} has not finished; repeat its krein tune to resume it")
    with reading(folder / "results.tsv") as path:
        header, *rows = read_rows(path)
        keys = header[: header.index("runs")]
        points = [row[: len(keys)] for row in rows if row[len(keys) + 1] != "nan"][:MOST_RUNS]
    with reading(folder / "runs.tsv") as path:
        first = {tuple(row[: len(keys)]): row[-1] for row in reversed(read_rows(path)[1:])}
        names = (" ".join(map("{}={}".format, keys, point)) or str(folder) for point in points)
        best = [(folder / first[tuple(point)], name) for point, name in zip(points, names, strict=True)]
    return Search(folder, header, rows, best)
