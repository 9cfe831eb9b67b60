"""Downloads the benchmark graphs to FOLDER/as-published/, builds them in FOLDER/bench/, and checks their content."""

import argparse
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from bench.data import downloads, tables
from bench.data.sources import SOURCES, Source
from bench.workbench import TOOLS


def files_of(source: Source) -> dict[Path, str]:
    """Each URL, by its file's place among the downloads."""
    return {Path(source.folder, url.rpartition("/")[2]): url for url in source.urls}


def build(graph: str, data: Path, copies: Path | None) -> None:
    """A graph's folder appears only when it is whole and has the expected content."""
    source, folder = SOURCES[graph], data / "bench" / graph
    print(f"{graph} ({source.credit}){': already built' * folder.exists()}", file=sys.stderr, flush=True)
    if folder.exists():
        return
    paths = [
        downloads.fetch(url, data / "as-published" / place, copies and copies / place)
        for place, url in files_of(source).items()
    ]
    again = f"To download again, remove {' and '.join(map(str, paths))}"
    try:
        built = source.build(*paths)
    except Exception as error:  # each format's library has its own
        raise ValueError(f"cannot build it: {type(error).__name__}: {error}\n  {again}") from error
    unchecked = folder.with_suffix(".unchecked")
    shutil.rmtree(unchecked, ignore_errors=True)
    tables.write(unchecked, built)
    if differences := tables.differences(graph, built):
        advice = f"{again}. To use the graph as it is, rename {unchecked} to {graph}"
        raise ValueError("\n  ".join(["it is not the graph of the published figures", *differences, advice]))
    unchecked.rename(folder)


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("python -m bench.data", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER")
    parser.add_argument("graphs", nargs="*", metavar="GRAPH", help=f"of {', '.join(SOURCES)} (default: all)")
    parser.add_argument("--from", dest="copies", type=Path, help="a folder of downloads, laid out as --list shows")
    parser.add_argument("--list", action="store_true", help="list each graph's credit, files and URLs")
    options = parser.parse_intermixed_args(arguments)
    if options.list:
        for graph, source in SOURCES.items():
            print(f"{graph}: {source.credit}", *(f"  {p}  {url}" for p, url in files_of(source).items()), sep="\n")
        return 0
    if not options.folder:
        parser.error("name a FOLDER")
    if unknown := [graph for graph in options.graphs if graph not in SOURCES]:
        parser.error(f"no graph is called {unknown[0]}; there are {', '.join(SOURCES)}")
    if options.copies and not options.copies.is_dir():
        parser.error(f"--from {options.copies} is not a folder")

    failed = []
    for graph in options.graphs or SOURCES:
        try:
            build(graph, options.folder, options.copies)
        except (OSError, ValueError) as error:
            print(f"  {error}", file=sys.stderr)
            failed.append(graph)
    if failed:
        print(f"Not built: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    os.environ["PATH"] += f"{os.pathsep}{TOOLS.parent / 'build/release'}"  # `krein` reads WordNet
    sys.exit(main(sys.argv[1:]))
