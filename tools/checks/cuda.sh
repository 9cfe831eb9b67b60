#!/bin/bash
# Compiles the CUDA module, and has the `krein` on the PATH load it. It needs no GPU, and hides any that there is.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/environment.sh

if ! command -v nvcc >/dev/null; then
  use_python tools/checks/cuda-requirements.txt
  toolkit=$(python -c 'import nvidia; print(nvidia.__path__[0])')/cu13
  # The wheels lack the names that the linker looks for.
  ln -sfn lib "$toolkit/lib64"
  for library in cudart cublas cublasLt; do ln -sf "lib$library.so.13" "$toolkit/lib/lib$library.so"; done
  PATH=$toolkit/bin:$PATH
fi
cmake --preset release -B build/cuda -DKREIN_WITH_CUDA=ON -DKREIN_BUILD_TESTS=OFF --log-level=WARNING \
  -DCMAKE_CUDA_FLAGS="--Werror=all-warnings -Xcompiler=-Wdeprecated,-Werror"
cmake --build build/cuda --target krein_cuda

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
printf '0 1\n1 2\n2 3\n' >"$work/edges.tsv"
export KREIN_CUDA_MODULE=$PWD/build/cuda/libkrein_cuda.so CUDA_VISIBLE_DEVICES=
if krein train --edges "$work/edges.tsv" --set device=cuda --out "$work/run" 2>"$work/log"; then exit 1; fi
tail -n 1 "$work/log"
grep -q "no GPU can be used" "$work/log"
krein train --edges "$work/edges.tsv" --set device=auto --set train.steps=2 --out "$work/run" 2>"$work/log"
echo "ok: without a GPU, cuda is an error and auto is the processor"
