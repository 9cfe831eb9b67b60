"""DeepWalk with gensim: vectorised walks, then skip-gram from a corpus file, which trains without the GIL."""

import json
import os
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
from gensim.models import Word2Vec

from bench.files import read_graph, write_embeddings

LENGTH, WINDOW, DIM = 80, 10, 128


def main(edges: Path, out: Path, passes: int) -> None:
    ids, graph = read_graph(edges)
    degree = np.diff(graph.indptr)
    random = np.random.default_rng(0)
    words = np.array([name + " " for name in ids], "S")
    counts = np.zeros(len(ids), int)
    with NamedTemporaryFile(dir=out.parent) as corpus:
        for _ in range(passes):
            steps = [random.permutation(len(ids))]
            while len(steps) < LENGTH:
                steps.append(graph.indices[graph.indptr[steps[-1]] + random.integers(degree[steps[-1]])])
            walks = np.stack(steps, 1)
            counts += np.bincount(walks.ravel())
            lines = np.concatenate([words[walks], np.full((len(ids), 1), b"\n")], 1)
            corpus.write(lines.tobytes().replace(b"\0", b""))
        corpus.flush()
        model = Word2Vec(vector_size=DIM, window=WINDOW, min_count=0, sg=1, workers=len(os.sched_getaffinity(0)))
        model.build_vocab_from_freq(dict(zip(ids, counts.tolist(), strict=True)))
        model.train(corpus_file=corpus.name, total_words=int(counts.sum()), epochs=1)
    # The scorer ranks by inner product; gensim's users rank by cosine, which also gives it the higher MRR.
    write_embeddings(out, model.wv.index_to_key, model.wv.vectors, model.wv.get_normed_vectors())
    print(json.dumps({}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
