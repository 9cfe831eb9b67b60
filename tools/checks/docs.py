"""Runs the commands that the manual shows, with the `krein` on the PATH: python3 tools/checks/docs.py [PAGE]...

Each page's `sh` blocks run in order, in a new folder that holds the checkout's configs/ and launch/, and WordNet's
mammals as edges.tsv, features.svm, labels.tsv and split.tsv, with a few more as new.svm and new_edges.tsv.
A page whose first `python` block imports pandas is one program, which runs after them, with the `python3` on the PATH.
Two comments, which readers do not see, steer this:

    <!-- not run: REASON -->    on the line before a block that needs a cluster, or that CI runs elsewhere
    <!-- run: COMMANDS -->      makes what a page takes for granted
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(
    r"(?P<skipped><!-- not run: [^\n]*-->\s*)?^ *```sh\n(?P<shown>.*?)^ *```|<!-- run:(?P<hidden>.*?)-->",
    re.MULTILINE | re.DOTALL,
)
INPUTS = r"""
krein dataset wordnet --root mammal.n.01 --out .
awk '{ print $1 "\t" (NR % 5 == 0 ? "test" : NR % 5 == 4 ? "valid" : "train") }' labels.tsv > split.tsv
grep -E '^(collie|tabby)[.]' features.svm | sed 's/^/new_/' > new.svm
grep -E '^(collie|tabby)[.]' edges.tsv | sed 's/^/new_/' > new_edges.tsv
"""


def commands(page: str) -> list[str]:
    return [block["shown"] or block["hidden"] for block in BLOCK.finditer(page) if not block["skipped"]]


def program(page: str) -> str:
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    return "\n".join(blocks) if blocks and blocks[0].startswith("import pandas") else ""


def passes(page: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("configs", "launch"):
            if (ROOT / name).exists():
                shutil.copytree(ROOT / name, Path(folder, name))
        Path(folder, "page.py").write_text(program(page.read_text()))
        script = "\n".join([INPUTS, *commands(page.read_text()), "python3 page.py"])
        done = subprocess.run(
            ["timeout", "600", "bash", "-euxo", "pipefail", "-c", script],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
    print(f"{page}: {'ok' if done.returncode == 0 else 'FAILED'}", flush=True)
    if done.returncode != 0:
        print(*done.stderr.splitlines()[-20:], sep="\n")
    return done.returncode == 0


if __name__ == "__main__":
    pages = [Path(name) for name in sys.argv[1:]] or sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
    sys.exit(False in [passes(page) for page in pages if commands(page.read_text())])
