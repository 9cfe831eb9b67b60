"""Uses an installed package, with NumPy alone: python installed.py, or mpirun python installed.py mpi."""

import subprocess
import sys

import numpy as np

import krein

comm = None
if sys.argv[1:] == ["mpi"]:
    from mpi4py import MPI

    comm = MPI.COMM_WORLD
rank, ranks = (comm.rank, comm.size) if comm else (0, 1)

# Two cliques, of the even and the odd nodes.
edges = [(i, j) for i in range(40) for j in range(i % 2, i, 2)]
features = (range(rank, 40, ranks), np.eye(40)[rank::ranks])
run = krein.train(edges[rank::ranks], features, out="run", comm=comm, steps=200)
assert ranks > 1 or not comm, "MPI did not join the ranks"
assert len(run) == 40 and len(run.ids) < 1.5 * 40 / ranks
assert set(run.neighbors([rank], k=19)["target"]) == set(range(rank, 40, 2)) - {rank}

if not comm:
    lines = subprocess.check_output(["krein", "neighbors", "run", "0", "-k", "1"], text=True).splitlines()
    assert int(lines[1].split()[2]) == run.neighbors(0, k=1)["target"][0]
    refusal = subprocess.run(["krein", "report", "run"], capture_output=True, text=True).stderr
    assert f"which {sys.prefix}/bin/python" in refusal, refusal
print(f"krein {krein.__version__} works on rank {rank} of {ranks}")
