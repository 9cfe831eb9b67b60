"""What a figure was measured on."""

import os
import platform
import re
import subprocess
from pathlib import Path

from bench.workbench import CORES, Figures, Workbench


def provenance(bench: Workbench) -> Figures:
    """The commit is that of the checkout that holds the program, with "-dirty" if it has changes."""
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    describe = "git", "describe", "--always", "--dirty", "--exclude=*"
    commit = subprocess.run(describe, cwd=bench.program.parent, capture_output=True, text=True, check=False).stdout
    return {"machine": f"{models[0]}, {CORES} cores, {gigabytes:.0f} GB", "commit": commit.strip() or "unknown"}
