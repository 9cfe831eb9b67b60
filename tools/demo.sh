#!/bin/bash
# Builds Krein, teaches it WordNet's hierarchy of nouns from their definitions, and asks it about nouns it never saw.
# Each run goes to a new folder under runs/.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/environment.sh

tools/build.sh krein_program

mkdir -p runs
folder=$(mktemp --directory runs/demo-XXXX)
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
krein neighbors "$folder/run" "${unseen[@]}" -k 12 |
  awk -F '\t' 'NR == FNR { linked[$1, $2] = linked[$2, $1] = "*"; next }
    FNR > 1 {
      mark = linked[$1, $3]
      sub(/\.n\.[0-9]+$/, "", $3)
      printf "%s%s%s", ($2 == 1 ? "\n" $1 ": " : ", "), $3, mark
    }
    END { print "" }' "$folder/wordnet/edges.tsv" -
echo
echo "The run is in $folder/run, and the program is build/release/krein."
