"""Bare matrix products: all pairs of NODES vectors of DIM floats, the processor's peak, and the memory's."""

import json
import sys
from collections.abc import Callable
from functools import partial
from timeit import repeat

import numpy as np
import torch

from bench.peers.encoder import PRECISION

SIDE = 2048


def best_seconds(work: Callable[[], object]) -> float:
    return min(repeat(work, number=1, repeat=20))


def gflops(rows: int, inner: int, columns: int, dtype: torch.dtype) -> float:
    """The faster of PyTorch and, in float, NumPy."""
    left, right, out = (torch.rand(shape, dtype=dtype) for shape in ((rows, inner), (inner, columns), (rows, columns)))
    seconds = best_seconds(partial(torch.mm, left, right, out=out))
    if dtype == torch.float32:
        seconds = min(seconds, best_seconds(partial(np.matmul, left.numpy(), right.numpy(), out=out.numpy())))
    return 2e-9 * rows * inner * columns / seconds


def main(nodes: int, dim: int) -> None:
    tiled = max(gflops(rows, dim, columns, torch.float32) for rows in (256, 1024) for columns in (1024, 4096, nodes))
    peak = max(gflops(SIDE, SIDE, SIDE, dtype) for dtype in {torch.float32, PRECISION})
    source, target = torch.rand(2**26), torch.rand(2**26)
    bandwidth = 2 * source.nbytes / best_seconds(partial(target.copy_, source))
    rates = {"gflops": tiled, "peak_gflops": peak, "bytes_per_second": bandwidth}
    print(json.dumps({"seconds": 2e-9 * nodes * nodes * dim / tiled, **rates}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
