"""Checks that modules depend one way, and that heavy headers stay inside the module that owns them."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A module may include those before it. `krein` is the public headers.
ORDER = [
    *("krein", "core", "formula", "kernel", "comm", "graph", "io", "dataset", "sample", "optim", "model", "backend"),
    *("eval", "rank", "solve", "config", "plan", "run", "query", "train", "tune", "api", "cli", "python"),
]

# The start of a header's name, and the modules that may include it.
OWNERS = {
    "CLI/": {"cli"},
    "Eigen/": {"kernel", "solve"},
    "archive.h": {"io"},
    "boost/graph/": {"solve"},
    "hdf5.h": {"io"},
    "hwy/": {"kernel"},
    "isa-l/": {"io"},
    "mpi.h": {"krein", "comm", "api"},
    "nanobind/": {"python"},
    "oneapi/": {"kernel"},
    "pugixml.hpp": {"io"},
    "tbb/": {"core"},
    "thrust/": {"backend"},
    "yaml-cpp/": {"config"},
}


def includes(path: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*[<"]([^>"]+)', path.read_text(), re.MULTILINE)


def heavy_headers(name: str, sources: dict[str, list[str]]) -> set[str]:
    """The heavy headers that including `name` brings in, short of those that the public headers expose."""
    heavy, seen, waiting = set(), {name}, [name]
    while waiting:
        header = waiting.pop()
        heavy |= {start for start in OWNERS if header.startswith(start)}
        if not header.startswith("krein/"):
            waiting += set(sources.get(header, [])) - seen
            seen.update(waiting)
    return heavy


def faults(root: Path) -> Iterator[str]:
    sources = {
        path.relative_to(top).as_posix(): includes(path)
        for top in (root / "src", root / "include")
        for path in sorted(top.rglob("*.[ch]pp"))
    }
    for name, headers in sources.items():
        module = name.split("/")[0]
        if module not in ORDER:
            yield f"{name}: module {module} has no place in the order in tools/checks/modules.py"
            continue
        for header in headers:
            if header.split("/")[0] in ORDER[ORDER.index(module) + 1 :]:
                yield f"{name} includes {header}, from a module above its own"
            for heavy in heavy_headers(header, sources):
                if module not in OWNERS[heavy]:
                    yield f"{name} includes {header}, but <{heavy}> belongs to {' and '.join(sorted(OWNERS[heavy]))}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parents[2])) or 0)
