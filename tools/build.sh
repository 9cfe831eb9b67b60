#!/bin/bash
# Installs what is missing and builds these targets, or all, in build/release.
# Usage: tools/build.sh [TARGET]...
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-dependencies.sh
cmake --preset release -DCMAKE_CXX_COMPILER_LAUNCHER=ccache --log-level=WARNING >/dev/null
# With relative paths in its keys, ccache serves a copy of the checkout too.
CCACHE_BASEDIR=$PWD cmake --build build/release --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}"
