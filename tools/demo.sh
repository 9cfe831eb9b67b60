#!/bin/bash
# Builds Krein, trains it on a graph with features, and asks it about nodes that it never saw.
# Usage: tools/demo.sh [dblp [--from DOWNLOADS]]
# By default it learns WordNet's hierarchy of nouns from their definitions. With `dblp` it learns who writes with whom
# from the venues that they publish in, and downloads that graph to runs/data/. Each run goes to a new folder under runs/.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/environment.sh

# relatives EDGES NODE...: the best of each node, with * for those that EDGES links to it.
relatives() {
  krein neighbors "$folder/run" "${@:2}" -k 12 |
    awk -F '\t' 'NR == FNR { linked[$1, $2] = linked[$2, $1] = "*"; next }
      FNR > 1 {
        mark = linked[$1, $3]
        sub(/\.n\.[0-9]+$/, "", $3)
        printf "%s%s%s", ($2 == 1 ? "\n" $1 ": " : ", "), $3, mark
      }
      END { print "" }' "$1" -
}

wordnet() {
  krein dataset wordnet --out "$folder/wordnet"

  # These synsets and every fifth one are kept for the test, and a few others decide when to stop.
  unseen=(dalmatian.n.02 cello.n.01 espresso.n.01 astronomer.n.01)
  awk -v unseen=" ${unseen[*]} " '{
    print $1 "\t" (NR % 5 == 0 || index(unseen, " " $1 " ") ? "test" : NR % 25 == 24 ? "valid" : "train")
  }' "$folder/wordnet/labels.tsv" >"$folder/split.tsv"

  mpirun -np 2 krein train configs/wordnet-glosses.yaml --out "$folder/run" --set "split.file=$folder/split.tsv" \
    --edges "$folder/wordnet/edges.tsv" --features "$folder/wordnet/features.svm" --labels "$folder/wordnet/labels.tsv"

  echo
  echo "Predicted relatives of synsets that training never saw, from their definitions alone (* is one in WordNet):"
  relatives "$folder/wordnet/edges.tsv" "${unseen[@]}"
}

dblp() {
  use_python tools/bench/data/requirements.txt
  PYTHONPATH=tools python -m bench.data runs/data dblp-coauthor "$@"
  graph=runs/data/bench/dblp-coauthor

  krein train --edges $graph/edges.tsv --features $graph/features.svm --set split.file=$graph/split.tsv --out "$folder/run"

  echo
  echo "Predicted co-authors of the busiest authors that training never saw, from their venues (* is one in DBLP):"
  mapfile -t unseen < <(awk 'NR == FNR { links[$1]++; links[$2]++; next } $2 == "test" { print links[$1], $1 }' \
    $graph/edges.tsv $graph/split.tsv | sort -rn | awk 'NR <= 4 { print $2 }')
  relatives $graph/edges.tsv "${unseen[@]}"
}

if (($# > 0)) && [[ $1 != dblp ]]; then
  echo "usage: $0 [dblp [--from DOWNLOADS]]" >&2
  exit 2
fi
tools/build.sh krein_program

mkdir -p runs
folder=$(mktemp --directory runs/demo-XXXX)
if (($# > 0)); then dblp "${@:2}"; else wordnet; fi
echo
echo "The run is in $folder/run, and the program is build/release/krein."
