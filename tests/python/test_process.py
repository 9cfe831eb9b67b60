"""What takes a process of its own: signals, terminals, ranks, imports and the notebook."""

import os
import pty
import signal
import subprocess
import sys
import termios
from importlib.util import find_spec
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import NODES, QUICK

import krein

RING = "import krein; ring = [(i, (i + 1) % 50) for i in range(50)]\n"


def python(script, *before, **options):
    done = subprocess.run(
        [*before, sys.executable, "-c", script], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_ctrl_c_saves_and_the_same_call_resumes_to_the_same_bits(tmp_path):
    options = {"steps": 3000, "dim": 4, "threads": 1, "similarity": "ips", "split": {"kind": "none"}}
    # The first report of the training waits for the signal.
    script = f"""{RING}
import logging, time
class Wait(logging.Handler):
    def emit(self, record):
        if record.getMessage().startswith("step"):
            print(flush=True)
            time.sleep(300)
logging.getLogger("krein").addHandler(Wait())
logging.getLogger("krein").setLevel("INFO")
krein.train(ring, out="run", **{options})
"""
    child = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=-1, stderr=-1, text=True)
    child.stdout.readline()
    child.send_signal(signal.SIGINT)
    errors = child.communicate(timeout=300)[1]
    assert "KeyboardInterrupt" in errors and "and saved" in errors
    assert list((tmp_path / "run/checkpoints").glob("*.h5"))
    ring = [(i, (i + 1) % 50) for i in range(50)]
    resumed = krein.train(ring, out=tmp_path / "run", **options)
    assert np.array_equal(resumed.vectors, krein.train(ring, **options).vectors)


def test_other_threads_run_during_training_and_a_signal_stops_it():
    script = f"""{RING}
import os, signal, threading
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    krein.train(ring, steps=10**9, split={{"kind": "none"}}, threads=1)
except KeyboardInterrupt:
    print("stopped")
"""
    assert python(script) == "stopped\n"


def test_a_terminal_gets_a_bar_and_a_pipe_gets_nothing():
    reader, terminal = pty.openpty()
    script = RING + "krein.train(ring, steps=10**9, split={'kind': 'none'}, threads=1)"
    with subprocess.Popen([sys.executable, "-c", script], stderr=terminal) as child:
        os.close(terminal)
        shown = b""
        while b"left" not in shown:
            shown += os.read(reader, 4096)
        child.kill()
    assert b"---]   0%" in shown
    done = subprocess.run([sys.executable, "-c", RING + "krein.train(ring, steps=5)"], capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"") and b"step" not in done.stderr


def test_numpy_is_enough():
    optional = ["pandas", "polars", "pyarrow", "scipy", "sklearn", "h5py", "yaml", "networkx", "mpi4py"]
    script = f"""import sys; sys.modules.update(dict.fromkeys({optional}))
{RING}
run = krein.train(ring, {{"x": range(50)}}, steps=5)
print(run.neighbors(0, k=2)["rank"].tolist(), bool(run._repr_html_()))
"""
    assert python(script) == "[1, 2] True\n"


@pytest.mark.parametrize("other", ["h5py", "torch"])
@pytest.mark.parametrize("first", [True, False])
def test_beside_other_libraries_in_either_order(other, first, tmp_path):
    if find_spec(other) is None:
        pytest.skip(f"{other} is not installed")
    uses = {
        "h5py": "assert (h5py.File('run/embeddings.h5')['vectors'][:] == run.vectors).all()",
        "torch": "x = torch.tensor(run.vectors); assert (x @ x.T).shape == (50, 50) and torch.get_num_threads() == 2\n"
        "assert krein.inspect(torch.tensor(ring).T)['edges'] == 50",
    }
    script = f"""import {f"{other}, krein" if first else f"krein, {other}"}, numpy
{RING}
run = krein.train(ring, numpy.eye(50), steps=20, out="run", threads=2)
{uses[other]}
assert (krein.load("run").vectors == run.vectors).all()
"""
    python(script, cwd=tmp_path, env=os.environ | {"OMP_NUM_THREADS": "2"})


RANKS = """
import krein, numpy as np, pytest
from mpi4py import MPI
comm = MPI.COMM_WORLD
facts = krein.inspect("edges", "people.parquet", "club", comm=comm)
assert facts["fingerprint"] == krein.inspect("edges", "people.parquet", "club")["fingerprint"]

run = krein.train("edges", "people.parquet", out="run", comm=comm, **{quick})
alone = krein.load("run")
assert np.array_equal(np.concatenate(comm.allgather(run.ids)), alone.ids) and run.ids.dtype == np.int64
mine = list(range(comm.rank))
assert run.neighbors(mine).equals(alone.neighbors(mine))

edges = np.load("edges.npy")
part = edges[comm.rank :: 2] if comm.rank < 2 else []
rows = np.array_split(np.eye(60), comm.size)[comm.rank]
assert krein.inspect(part, rows, comm=comm)["fingerprint"] == krein.inspect(edges, np.eye(60))["fingerprint"]
with pytest.raises(krein.Error, match="is missing"):
    krein.train([(1, None)] if comm.rank == 1 else part, comm=comm)
with pytest.raises(krein.Error, match="no node '777'"):
    run.neighbors([777] if comm.rank == 2 else [])
print("ok")
"""


def test_each_rank_passes_its_own_part(edges, tmp_path):
    (tmp_path / "edges").mkdir()
    for index, part in enumerate(np.array_split(edges, 2)):
        pq.write_table(pa.table({"a": part[:, 0], "b": part[:, 1]}), tmp_path / f"edges/{index}.parquet")
    nodes = np.arange(NODES)
    people = {"id": nodes, "age": nodes * 2.0, "city": [f"c{node // 7}" for node in nodes], "club": nodes % 3}
    pq.write_table(pa.table(people), tmp_path / "people.parquet", row_group_size=40)
    np.save(tmp_path / "edges.npy", edges)
    assert python(RANKS.format(quick=QUICK), "mpirun", "-np", "3", cwd=tmp_path).count("ok") == 3


def test_tutorial_runs(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "docs/tutorial.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    pages = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert all(any(part in page for page in pages) for part in ("<details>", "krein.Run of", "<iframe"))


@pytest.mark.parametrize(("mode", "left"), [(termios.OPOST, 0), (termios.OPOST | termios.ONLCR,) * 2])
def test_the_program_changes_only_a_terminal_that_translates_nothing(mode, left):
    ours, theirs = pty.openpty()
    attributes = termios.tcgetattr(theirs)
    attributes[1] = mode
    termios.tcsetattr(theirs, termios.TCSANOW, attributes)
    subprocess.run([os.environ["KREIN"], "--version"], stdout=theirs, check=True)
    assert termios.tcgetattr(theirs)[1] == left
    os.close(ours)
    os.close(theirs)
