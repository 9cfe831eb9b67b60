#!/bin/bash
# Runs every linter on all the code, and fails if any of them finds something.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/environment.sh

tools/install-dependencies.sh clang-format clang-tidy libomp-dev shellcheck git
use_python_module
use_python tools/checks/requirements.txt

status=0
git ls-files -z '*.[ch]pp' '*.cu' | xargs -0 clang-format --dry-run --Werror || status=1
git ls-files -z '*.sh' '*.bash' '*.sbatch' .ci | xargs -0 shellcheck --external-sources || status=1
ruff check --quiet || status=1
ruff format --quiet --diff || status=1
mypy || status=1
(cd tools && MYPYPATH=../python mypy .) || status=1
python tools/checks/modules.py || status=1
python tools/checks/tidy.py build/release || status=1
# These are outside the build, so clang-tidy borrows the flags of a neighbour.
clang-tidy --quiet -p build/release --extra-arg=-w tools/example/main.cpp tests/fuzz/readers.cpp || status=1
exit "$status"
