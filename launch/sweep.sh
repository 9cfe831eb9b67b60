#!/bin/bash
# Submits a job array with one run for each line of a file. Each run saves and requeues itself as in train.sbatch.
# Usage: launch/sweep.sh SWEEP FOLDER [SBATCH OPTION]... -- [CONFIG.yaml] --edges F [--set key=value]...
# A line of SWEEP has key=value words, such as "model.dim=64 train.rate=0.01". Line N becomes the run FOLDER/N, with
# the log FOLDER/N.log. Blank lines and those that start with # are passed over. Submitting again resumes every run.
set -euo pipefail

# The array's tasks come back here, from a copy that SLURM made, and so are told where train.sbatch is.
if [[ ${1:-} == --task ]]; then
  script=$2 folder=$3 sweep=$4 settings=()
  shift 4
  read -ra words <<<"$(sed -n "${SLURM_ARRAY_TASK_ID}p" <<<"$sweep" | tr -d '\r')"
  for word in "${words[@]}"; do settings+=(--set "$word"); done
  exec bash "$script" "$@" "${settings[@]}" --out "$folder/$SLURM_ARRAY_TASK_ID"
fi

usage="usage: $0 SWEEP FOLDER [SBATCH OPTION]... -- ARGUMENT OF krein train..."
sweep=${1:?$usage} folder=${2:?$usage} options=()
shift 2
while [[ ${1:?$usage} != -- ]]; do
  options+=("$1")
  shift
done
shift

lines=$(awk '!/^[[:space:]]*(#|$)/ { printf "%s%d", separator, NR; separator = "," }' <"$sweep")
: "${lines:?$sweep has no line of settings}"
script=$(realpath "$(dirname "$0")/train.sbatch")
mapfile -t defaults < <(sed -n 's/^#SBATCH //p' "$script")
mkdir -p "$folder"

# The sweep goes by value, so that editing the file later cannot change a job that waits or is requeued.
exec sbatch "${defaults[@]}" --array="$lines" --output="${folder//%/%%}/%a.log" "${options[@]}" \
  "$0" --task "$script" "$folder" "$(<"$sweep")" "$@"
