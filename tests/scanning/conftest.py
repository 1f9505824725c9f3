import json
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.scanning import _inspecting, _parts


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(_parts, "PIECE_CELLS", 2000)
    monkeypatch.setattr(_inspecting, "PIECE_BYTES", 256)


@pytest.fixture(scope="session")
def table():
    """Of every type, with gaps, infinities, huge offsets, and rows that are in order."""
    rng, rows = np.random.default_rng(0), 3000
    x = np.sort(rng.normal(size=rows))
    holes = np.where(rng.random(rows) < 0.2, np.nan, x + rng.normal(size=rows))
    holes[:700], holes[[800, 2900]] = np.nan, [np.inf, -np.inf]
    return wb.Frame(
        pd.DataFrame(
            {
                "x": x,
                "holes": holes,
                "far": 1e9 + rng.normal(size=rows) + x,
                "tiny": 1e-150 * rng.exponential(size=rows),
                "whole": rng.poisson(3, rows),
                "steps": np.arange(rows) // 1000,
                "same": 7.5,
                "flag": x + rng.normal(size=rows) > 0,
                "word": rng.choice([*"abcdefghijkl", "größe", None], rows),
                "when": pd.Timestamp("2020-01-01")
                + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
                "nothing": np.nan,
            }
        )
    )


@pytest.fixture
def spread(tmp_path_factory):
    """`spread(frame, cuts)` writes the rows between the cuts to files, and gives their folder."""

    def write(frame, cuts, ending="parquet"):
        folder = tmp_path_factory.mktemp("parts")
        for number, (start, stop) in enumerate(pairwise([0, *cuts, len(frame)])):
            frame[start:stop].write(folder / f"part-{number}.{ending}")
        return folder

    return write


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


@contextmanager
def running_cluster(folder, workers):
    """A scheduler and one-thread workers, each a process of its own, on loopback."""
    distributed = pytest.importorskip("distributed")
    file, started = folder / "scheduler.json", []

    def start(*arguments):
        common = ["--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard"]
        command = [sys.executable, "-m", "dask", *arguments, *common]
        command += ["--dashboard-address", "127.0.0.1:0"]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        return started[-1]

    try:
        start("scheduler", "--port", "0")
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        processes = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(workers)]
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
            client.processes, client.wait_until = processes, wait_until
            yield client
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster"), 2) as running:
        yield running


@pytest.fixture
def frail_client(tmp_path):
    """Has a worker to spare for each of two deaths."""
    with running_cluster(tmp_path, 3) as running:
        yield running
