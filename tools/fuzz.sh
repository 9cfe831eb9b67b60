#!/bin/bash
# Fuzzes the readers with libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer.
# Usage: tools/fuzz.sh [SECONDS [TARGET]...], for so many seconds each and one target on each core.
# Needs clang, libclang-rt-dev and libomp-dev. The corpus and any finding are kept in build/fuzz/TARGET.
set -euo pipefail
cd "$(dirname "$0")/.."

# Each target's seeds in tests/fuzz/seeds, the setting that gets the input, and other settings.
declare -A targets=(
  [edges]="edges data.edges"
  [adjacency]="adjacency data.edges data.format=adjacency data.bipartite=true"
  [mtx]="mtx data.edges data.format=mtx loss.kind=gaussian"
  [dot]="dot data.edges data.format=dot"
  [graphml]="graphml data.edges data.format=graphml"
  [gexf]="gexf data.edges data.format=gexf"
  [gml]="gml data.edges data.format=gml"
  [pajek]="pajek data.edges data.format=pajek"
  [multiline]="multiline data.edges data.format=multiline"
  [lgl]="lgl data.edges data.format=lgl"
  [matrix]="matrix data.edges data.format=matrix"
  [npz]="npz data.edges data.format=npz"
  [sif]="adjacency data.edges data.format=sif"
  [packed]="packed data.edges"
  [features]="features data.features data.missing_features=1"
  [sparse]="sparse data.features data.missing_features=1 data.feature_format=sparse"
  [json]="json data.features data.missing_features=1 data.feature_format=json"
  [npy]="npy data.features data.missing_features=1 data.feature_format=npy"
  [word2vec]="word2vec data.features data.missing_features=1 data.feature_format=word2vec-binary"
  [mtx-features]="mtx data.features data.missing_features=1 data.feature_format=mtx"
  [labels]="labels data.labels"
  [split]="labels split.file"
  [nodes]="labels data.nodes"
  [config]="config config"
)

seconds=${1:-180}
chosen=("${@:2}")
((${#chosen[@]} > 0)) || chosen=("${!targets[@]}")

CC=clang CXX=clang++ cmake -S . -B build/fuzz -G Ninja -DKREIN_BUILD_TESTS=OFF -DKREIN_BUILD_FUZZER=ON \
  -DCMAKE_CXX_FLAGS_RELEASE="-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all" \
  >/dev/null
cmake --build build/fuzz --target krein_fuzz

# fuzz NAME SEEDS SETTING...
fuzz() {
  local folder=build/fuzz/$1
  mkdir -p "$folder/corpus"
  # With so many counters, the entropic schedule spends half the time on its own books.
  if KREIN_FUZZ=${*:3} build/fuzz/tests/fuzz/krein_fuzz -max_total_time="$seconds" -max_len=2048 -entropic=0 -timeout=20 \
    -artifact_prefix="$folder/" "$folder/corpus" "tests/fuzz/seeds/$2" 2>"$folder/log"; then
    echo "$1: $(tail -n 1 "$folder/log")"
  else
    echo "$1: FAILED, see $folder/log"
    return 1
  fi
}
export -f fuzz
export seconds

for name in "${chosen[@]}"; do echo "$name ${targets[$name]:?is no target}"; done |
  xargs --max-lines=1 --max-procs="$(nproc)" bash -c 'fuzz "$@"' -
