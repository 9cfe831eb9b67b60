"""Twenty unseen items for every user, by the alternating least squares of `implicit`."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from implicit.cpu.als import AlternatingLeastSquares
from threadpoolctl import threadpool_limits

from bench.files import read_text, write_rows


def main(edges: Path, out: Path, factors: float, penalty: float, confidence: float, iterations: float) -> None:
    users, items = np.array(read_text(edges).split(), np.int32).reshape(-1, 2).T
    seen = sp.csr_matrix((np.ones(len(users), np.float32), (users, items)))
    start = time.perf_counter()
    with threadpool_limits(1, "blas"):  # as its manual asks: it has threads of its own
        model = AlternatingLeastSquares(int(factors), penalty, confidence, iterations=int(iterations), random_state=0)
        model.fit(seen, show_progress=False)
    fitted = time.perf_counter() - start
    best = model.recommend(np.arange(seen.shape[0]), seen, N=20)[0]
    rows = ((user, rank, item) for user, row in enumerate(best.tolist()) for rank, item in enumerate(row, 1))
    write_rows(out, [("source", "rank", "target"), *rows])
    print(json.dumps({"fit_seconds": fitted}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(float, sys.argv[3:]))
