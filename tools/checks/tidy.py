"""Runs clang-tidy over a build's sources: python3 tools/checks/tidy.py BUILD [FILE or FOLDER]...

clang-tidy spends nearly all its time on the system headers, again for each file. So the files of a folder are joined
end to end and checked as one, which keeps all their text in the main file, the only place where some checks look.
A file that does not compile beside the others, because a private name is taken, goes to a batch of its own.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Flags = tuple[str, ...]


def batches(build: Path, chosen: list[Path]) -> list[tuple[list[Path], Flags]]:
    """The files that share a folder and their flags, the largest batch first."""
    groups: dict[tuple[Path, Flags], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = Path(entry["file"]).resolve()
        # The build compiles nanobind's own sources too, with a flag that only GCC knows.
        is_ours = any(path.is_relative_to(ROOT / folder) for folder in ("src", "tests", "tools"))
        if is_ours and any(path.is_relative_to(place.resolve()) for place in chosen):
            words = [word for word in shlex.split(entry["command"]) if not word.startswith("-mtls-dialect")]
            # Highway includes a file again for each instruction set.
            key = path if "HWY_TARGET_INCLUDE" in path.read_text() else path.parent
            groups[key, tuple(words[1 : words.index("-o")])].append(path)
    return sorted(((files, flags) for (_, flags), files in groups.items()), key=lambda batch: -len(batch[0]))


def tidy(files: list[Path], flags: Flags, *options: str) -> tuple[bool, str]:
    """Whether the files pass, and what clang-tidy said, with places in the joined file traced back."""
    lines = [(path, *line) for path in files for line in enumerate(path.read_text().split("\n"), start=1)]
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.write("\n".join(text for _, _, text in lines))
        joined.flush()
        source = str(files[0]) if len(files) == 1 else joined.name
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *options, source]
        # Assertions are code too. Compiler warnings are left to the compiler, which sees one file at a time.
        done = subprocess.run([*command, "--", *flags, "-UNDEBUG", "-w"], capture_output=True, text=True)
    said = re.sub(
        re.escape(joined.name) + r":(\d+)", lambda at: "{}:{}".format(*lines[int(at[1]) - 1][:2]), done.stdout
    )
    return done.returncode == 0, said or done.stderr


def check(files: list[Path], flags: Flags) -> bool:
    if len(files) > 1:
        # With one check that matches next to nothing, this only parses.
        compiles, errors = tidy(files, flags, "--checks=-*,misc-unused-alias-decls", "--warnings-as-errors=-*")
        if not compiles:
            apart = [path for path in files[1:] if re.search(re.escape(str(path)) + r":\d+:\d+: error", errors)]
            apart = apart or files[len(files) // 2 :]
            return check([path for path in files if path not in apart], flags) & check(apart, flags)
    passed, said = tidy(files, flags)
    print(
        f"clang-tidy: {len(files)} in {os.path.relpath(files[0].parent)}:", "ok" if passed else f"\n{said}", flush=True
    )
    return passed


def main(build: Path, *chosen: Path) -> bool:
    work = batches(build, list(chosen) or [ROOT])
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", len(os.sched_getaffinity(0))))) as pool:
        passed = list(pool.map(lambda batch: check(*batch), work))
    return bool(passed) and all(passed)


if __name__ == "__main__":
    sys.exit(not main(*map(Path, sys.argv[1:])))
