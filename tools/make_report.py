"""What `krein report` starts: python3 make_report.py PAGE RUN..."""

import sys
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("h5py", "matplotlib", "sklearn", "yaml")
ADVICE = """the report needs Python's {missing}, which {python} lacks. Run
  python3 -m pip install h5py matplotlib scikit-learn pyyaml
or, if that Python is the system's,
  sudo apt-get install python3-h5py python3-matplotlib python3-sklearn python3-yaml"""


def main(page: Path, *folders: Path) -> None:
    if missing := [name for name in PACKAGES if find_spec(name) is None]:
        sys.exit(ADVICE.format(missing=", ".join(missing), python=sys.executable))

    from report.page import render
    from report.run import BadRun, load_run

    try:
        page.write_text(render([load_run(folder) for folder in folders]), encoding="utf-8", errors="replace")
    except (BadRun, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
