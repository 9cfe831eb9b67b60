#!/bin/bash
# Uses the packages of build/release as others will, outside the checkout: runs the program of the .deb, and builds
# tools/example both against the installed library and by fetching the last commit.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/environment.sh
checkout=$PWD

tools/install-dependencies.sh dpkg-dev file git
use_python tests/python/requirements.txt
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT

cpack --config build/release/CPackConfig.cmake -B "$scratch"
cp -r tools/example "$scratch"
cd "$scratch"
apt-get install --simulate --no-install-recommends -qq ./*.deb
for package in *.deb; do dpkg-deb --extract "$package" "installed here"; done
prefix="$scratch/installed here/usr"

krein=$prefix/bin/krein
"$krein" dataset wordnet --root mammal.n.01 --out mammals
mpirun -np 2 "$krein" train "$prefix/share/krein/configs/paper/wips.yaml" --set train.steps=100 --out run \
  --edges mammals/edges.tsv --features mammals/features.svm
"$krein" neighbors run dog.n.01 -k 3
"$krein" report run

# configure BUILD [CMAKE OPTION]...
configure() {
  cmake -S example -B "$1" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" "${@:2}"
}
build_and_run() {
  cmake --build "$1" --target example --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  (cd "$1" && mpirun -np 2 ./example)
}

configure found "-DCMAKE_PREFIX_PATH=$prefix"
build_and_run found

# The second build tree lies where build/release does in the checkout, so that ccache has all the library's objects.
fetch=("-DKREIN_GIT_URL=file://$checkout" "-DKREIN_GIT_TAG=$(git -C "$checkout" rev-parse HEAD)")
configure fetching "${fetch[@]}"
fetched=$scratch/fetching/_deps/krein-src
configure "$fetched/build/release" "${fetch[@]}" "-DFETCHCONTENT_SOURCE_DIR_KREIN=$fetched"
CCACHE_BASEDIR=$fetched build_and_run "$fetched/build/release"
