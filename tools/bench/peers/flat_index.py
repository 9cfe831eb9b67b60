"""The ten best other nodes for every node of a `mips` export, with Faiss's exact inner-product index."""

import json
import sys
import time
from pathlib import Path

import faiss

from bench.files import read_embeddings, write_rows

K = 10


def main(export: Path, out: Path) -> None:
    ids, (query, key) = read_embeddings(export, "query", "key")
    start = time.perf_counter()
    index = faiss.IndexFlatIP(key.shape[1])
    index.add(key)
    scores, found = index.search(query, K + 1)  # one more, since a node may find itself
    seconds = time.perf_counter() - start
    rows: list[tuple[object, ...]] = [("source", "rank", "target", "score")]
    for source, (targets, values) in enumerate(zip(found.tolist(), scores.tolist(), strict=True)):
        others = [(ids[target], value) for target, value in zip(targets, values, strict=True) if target != source]
        rows += [(ids[source], rank, *other) for rank, other in enumerate(others[:K], 1)]
    write_rows(out, rows)
    print(json.dumps({"search_seconds": seconds}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
