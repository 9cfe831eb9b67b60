"""The HTML page of `krein report`. It reads run folders, holds no similarity formula, and needs no compiled module."""

import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

Progress = Callable[[int, int, str], None]  # the parts that are done, all parts, and the one that begins

PACKAGES = ("h5py", "matplotlib", "sklearn", "yaml")
ADVICE = """the report needs Python's {missing}, which {python} lacks. Run
  python3 -m pip install h5py matplotlib scikit-learn pyyaml
or, if that Python is the system's,
  sudo apt-get install python3-h5py python3-matplotlib python3-sklearn python3-yaml"""


class BadRun(Exception):
    pass


def make_page(folders: list[tuple[str, Path]], progress: Progress) -> str:
    """Each folder, of a run or a search, comes with what to call it."""
    if missing := [name for name in PACKAGES if find_spec(name) is None]:
        raise BadRun(ADVICE.format(missing=", ".join(missing), python=sys.executable))

    from .page import render
    from .run import load_run
    from .search import load_search

    runs, searches = [], []
    for name, folder in folders:
        progress(0, 0, f"reading {name}")
        if (folder / "krein.tune").exists():
            searches.append(load_search(folder))
            runs += [load_run(*best) for best in searches[-1].best]
        else:
            runs.append(load_run(folder, name))
    return render(runs, searches, progress)
