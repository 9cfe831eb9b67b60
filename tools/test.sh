#!/bin/bash
# Installs what is missing, builds, and runs the tests. Those on real graphs need their folder in KREIN_DATA.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/environment.sh

use_python_module
tools/build.sh
ctest --test-dir build/release --output-on-failure --no-tests=error
KREIN=$PWD/build/release/krein pytest -q -p no:cacheprovider tests/python
