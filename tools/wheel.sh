#!/bin/bash
# Builds a wheel without MPI that holds the libraries it needs, in build/wheel. It installs on any Linux whose glibc is
# as new as this machine's, for the same version of Python.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/environment.sh

tools/install-dependencies.sh python3-dev
use_python tools/wheel-requirements.txt
rm -rf build/wheel
CCACHE_BASEDIR=$PWD CMAKE_CXX_COMPILER_LAUNCHER=ccache KREIN_WITH_MPI=OFF \
  pip wheel --no-build-isolation --no-deps --config-settings build-dir=build/serial --wheel-dir build/wheel/bare .
auditwheel repair --wheel-dir build/wheel build/wheel/bare/*.whl
rm -r build/wheel/bare
