#!/bin/bash
# Trains with the `krein` on the PATH on emulated processors that lack AVX-512, and AVX altogether. Each must reach the
# AUC that this processor does.
set -euo pipefail
"$(dirname "$0")/../install-dependencies.sh" qemu-user
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

krein dataset wordnet --root carnivore.n.01 --out .

# auc SIMILARITY [EMULATOR]...
auc() {
  "${@:2}" "$(command -v krein)" train --edges edges.tsv --features features.svm --out "$(mktemp -d -p .)" \
    --set "model.similarity=$1" --set split.kind=none --set train.steps=30 --set model.hidden=32 --set threads=1 |
    grep -oP 'auc \K\S+'
}

for similarity in wips poincare; do
  native=$(auc "$similarity")
  for processor in Haswell Nehalem; do
    emulated=$(auc "$similarity" qemu-x86_64 -cpu "$processor,-check")
    echo "$similarity: AUC $native here and $emulated on $processor"
    awk "BEGIN { exit !(($native - $emulated) ^ 2 < 1) }"
  done
done
