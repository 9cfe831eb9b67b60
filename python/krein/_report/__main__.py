"""What `krein report` starts: python3 __main__.py PAGE FOLDER..."""

import sys
from importlib import import_module
from pathlib import Path


def progress(done: int, total: int, status: str) -> None:
    print(f"{done + 1} of {total}: {status}" if total else status, file=sys.stderr)


def main(page: str, *folders: str) -> None:
    # On its own, since an installation of the program lacks the rest of the package.
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    report = import_module("_report")
    try:
        html = report.make_page([(folder, Path(folder)) for folder in folders], progress)
        Path(page).write_text(html, encoding="utf-8", errors="replace")
    except (report.BadRun, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
