"""node2vec with PecanPy, from precomputed transitions: its fastest mode here, at 3 GB on blogcatalog."""

import json
import os
import sys
from pathlib import Path

from pecanpy import pecanpy

from bench.files import write_embeddings


def main(edges: str, out: str, p: str, q: str) -> None:
    graph = pecanpy.PreComp(p=float(p), q=float(q), workers=len(os.sched_getaffinity(0)), random_state=0)
    graph.read_edg(edges, weighted=False, directed=False)
    write_embeddings(Path(out), graph.nodes, graph.embed(dim=128, num_walks=10, walk_length=80, window_size=10))
    print(json.dumps({}))


if __name__ == "__main__":
    main(*sys.argv[1:])
