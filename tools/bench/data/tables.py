"""A graph's files, as rows of words: writing them, and checking them against checksums.tsv."""

import gzip
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Row = Sequence[str]
Tables = Mapping[str, Sequence[Row]]  # by the name of the file
CHECKSUMS = Path(__file__).with_name("checksums.tsv")


class Summary(NamedTuple):
    rows: int
    ids: int
    sha256: str

    def __str__(self) -> str:
        return f"{self.rows:,} rows, {self.ids:,} ids and checksum {self.sha256[:12]}"


def write(folder: Path, tables: Tables) -> None:
    for name, rows in tables.items():
        separator = " " if name.startswith("features") else "\t"
        text = "".join(separator.join(row) + "\n" for row in rows).encode()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(gzip.compress(text, 3, mtime=0) if name.endswith(".gz") else text)


def summary(name: str, rows: Sequence[Row]) -> Summary:
    """The checksum is of the content: it ignores how numbers are spelled, and any order that means nothing."""
    has_edges = name.startswith(("edges", "train", "valid", "test"))
    ids = {row[end] for row in rows for end in (0, -has_edges)}
    if name == "edges.tsv":
        rows = [sorted(row) for row in rows]
    elif name == "features.txt.gz":
        rows = [[row[0], *(repr(float(value)) for value in row[1:])] for row in rows]
    lines = ["\t".join(row) + "\n" for row in rows]
    if name != "test.tsv":  # whose first 2,000 edges are the questions
        lines.sort()
    return Summary(len(rows), len(ids), hashlib.sha256("".join(lines).encode()).hexdigest())


def differences(graph: str, tables: Tables) -> list[str]:
    found = []
    for line in CHECKSUMS.read_text().splitlines()[1:]:
        owner, name, rows, ids, sha256 = line.split("\t")
        expected = Summary(int(rows), int(ids), sha256)
        if owner == graph and (built := summary(name, tables[name])) != expected:
            found.append(f"{name} has {built}; expected {expected}")
    return found
