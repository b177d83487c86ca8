"""Threads, signals, forks and clusters."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import twinpass

posix = pytest.mark.skipif(os.name != "posix", reason="it needs fork and signals")


def test_the_gil_is_released():
    mosaic, seen, is_working = np.zeros((512, 512), np.uint8), [], False
    started, interval = threading.Event(), sys.getswitchinterval()
    watcher = threading.Thread(target=lambda: (started.wait(), seen.append(is_working)))
    watcher.start()
    twinpass.demosaic(mosaic[:32, :32], "RGGB", backend="cpu")
    # Now the watcher runs only when this thread lets go of the GIL itself.
    sys.setswitchinterval(100)
    try:
        is_working = True
        started.set()
        twinpass.demosaic(mosaic, "RGGB", backend="cpu")
        is_working = False
    finally:
        sys.setswitchinterval(interval)
    watcher.join()
    assert seen == [True]


FORK = """
import os, sys, numpy as np, twinpass
mosaic = np.random.default_rng(1).integers(0, 255, (600, 600), dtype=np.uint8)
run = lambda backend: twinpass.demosaic(mosaic, "RGGB", method="bilinear", backend=backend)
expected = run("cpu")
run(sys.argv[1])
if os.fork() == 0:
    print(np.array_equal(run("auto"), expected), flush=True)
    try:
        sys.argv[1] == "gpu" and run("gpu")
    except twinpass.Error as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""


@posix
def test_after_a_fork_the_cpu_works_and_an_inherited_gpu_is_refused(backend):
    said = subprocess.run(
        [sys.executable, "-c", FORK, backend], check=True, stdout=subprocess.PIPE, text=True, timeout=120
    ).stdout
    assert said.startswith("True") and ("forked" in said) == (backend == "gpu")


INTERRUPT = """
import os, signal, sys, threading, twinpass
# A shell's background job starts with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt_while_it_reads():
    with open("first", "wb") as pipe:
        os.kill(os.getpid(), signal.SIGINT)
        pipe.write(open("frame.png", "rb").read())
os.mkfifo("first")
threading.Thread(target=interrupt_while_it_reads).start()
try:
    twinpass.stitch(["first"] + ["frame.png"] * 500 + ["cut.png"])
except KeyboardInterrupt as interrupt:
    print("interrupted", interrupt.__context__)
"""


@posix
def test_ctrl_c_interrupts_a_batch(page, tmp_path):
    frame = twinpass.encode(page)
    (tmp_path / "frame.png").write_bytes(frame)
    # A batch that ran to its end would fail on this.
    (tmp_path / "cut.png").write_bytes(frame[: len(frame) // 2])
    done = subprocess.run(
        [sys.executable, "-c", INTERRUPT], cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True, timeout=120
    )
    assert done.stdout == "interrupted None\n"


def test_the_dask_example_on_a_local_cluster(dng, tmp_path):
    for name, data in [("a.dng", dng), ("b.DNG", dng), ("cut.dng", dng[:99]), ("notes.txt", b"")]:
        (tmp_path / name).write_bytes(data)
    example = Path(__file__).parents[1] / "examples" / "dask_develop.py"
    done = subprocess.run(
        [sys.executable, example, tmp_path, tmp_path / "out"], check=False, capture_output=True, text=True
    )
    assert done.returncode == 1 and "cut.dng: cannot decode" in done.stderr, done.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.dng.jpg", "b.DNG.jpg"]
    assert (tmp_path / "out" / "a.dng.jpg").read_bytes() == twinpass.encode(twinpass.develop(dng), "jpeg")
