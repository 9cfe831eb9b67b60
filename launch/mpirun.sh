#!/bin/bash
# Runs Krein under Open MPI on this host or many, with each rank bound to cores of its own and a thread for each core.
# Usage: launch/mpirun.sh RANKS_PER_HOST THREADS [--hostfile FILE] COMMAND [ARGUMENT]...
#   e.g. launch/mpirun.sh 2 16 --hostfile hosts train --edges edges.tsv --out run
# KREIN names the program, which must be at the same path on every host. SIGUSR1 to this process saves and stops.
set -euo pipefail

if (($# < 3)) || ! [[ $1 =~ ^[1-9][0-9]*$ && $2 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 RANKS_PER_HOST THREADS [--hostfile FILE] COMMAND [ARGUMENT]..." >&2
  exit 2
fi
ranks=$1 threads=$2 hosts=()
shift 2
if [[ $1 == --hostfile ]]; then
  hosts=(--hostfile "${2:?--hostfile needs a file}")
  shift 2
fi
program=$(command -v "${KREIN:-krein}") || {
  echo "$0: cannot find ${KREIN:-krein}; put it on the PATH, or set KREIN" >&2
  exit 2
}

# Without PE, Open MPI binds each of one or two ranks to a single core, which all of its threads then share.
exec mpirun "${hosts[@]}" --map-by "ppr:$ranks:node:PE=$threads" --bind-to core \
  -x OMP_NUM_THREADS="$threads" "$program" "$@"
