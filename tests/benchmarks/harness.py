"""Timing contenders in turn, each in a process of its own so that no thread pool meets another."""

import gc
import multiprocessing
import os
import platform
import re
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np
import psutil

WORKLOADS = []
OURS = "workbench"
LONG_SECONDS = 8


@dataclass
class Workload:
    """A contender prepares its own input, untimed, and returns `(work, answer)`.

    `work()` is timed, and `answer(result)` turns its result into numbers that all must agree on.
    """

    name: str
    title: str
    contenders: dict[str, Callable]
    tolerance: float = 1e-9
    repeats: int = 5
    input_bytes: int = 0
    """If given, our time is also shown as a multiple of one pass over that much memory."""

    def __post_init__(self):
        WORKLOADS.append(self)


def describe_machine():
    from workbench._native import runtime

    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    packages = (
        "dask",
        "duckdb",
        "lightgbm",
        "numpy",
        "pandas",
        "polars",
        "pyarrow",
        "scikit-learn",
        "sentence-transformers",
        "skrub",
        "taichi",
        "torch",
        "transformers",
        "xgboost-cpu",
    )
    lines = [
        f"{model[1] if model else platform.machine()}, {runtime.threads()} threads, "
        f"{runtime.instruction_set()}, {memory_bandwidth() / 1e9:.0f} GB/s from memory",
        ", ".join(f"{name} {metadata.version(name)}" for name in packages),
    ]
    if forced := [name for name in os.environ if name.startswith("OPENBLAS_")]:
        lines.append(f"{' and '.join(forced)} may slow the peers; unset them to compare fairly")
    return "\n".join(lines)


@cache
def memory_bandwidth():
    """The bytes a second that all cores together read from memory, by NumPy's integer `max`."""
    cores = len(psutil.Process().cpu_affinity()) if sys.platform == "linux" else os.cpu_count()
    parts = np.array_split(np.ones(100_000_000, np.int64), cores)
    with ThreadPoolExecutor(cores) as pool:
        seconds = min(timeit.repeat(lambda: list(pool.map(np.max, parts)), number=1, repeat=7))
    return sum(part.nbytes for part in parts) / seconds


def peak_since_reset():
    """The most resident memory since the last call. Only Linux can tell."""
    status = Path("/proc/self/status")
    if not status.exists():
        return np.nan
    peak = 1024 * int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1])
    Path("/proc/self/clear_refs").write_text("5")
    return peak


def _serve(prepare, connection):
    work, answer = prepare()
    gc.collect()
    peak_since_reset()
    resting = psutil.Process().memory_info().rss
    connection.send(None)
    while wants_answer := connection.recv():
        start = time.perf_counter()
        result = work()
        seconds = time.perf_counter() - start
        extra = peak_since_reset() - resting
        connection.send((seconds, extra, answer(result) if wants_answer == "answer" else None))
        del result
        gc.collect()


def _take_turns(workload, cleanup):
    context = multiprocessing.get_context("spawn")
    pipes, processes = {}, []
    for name, prepare in workload.contenders.items():
        pipes[name], theirs = context.Pipe()
        # Not a daemon, which may not start workers of its own. It ends when its pipe closes.
        processes.append(context.Process(target=_serve, args=(prepare, theirs)))
        processes[-1].start()
        theirs.close()
        cleanup.callback(pipes[name].close)
        pipes[name].recv()
    rounds = {name: [] for name in pipes}
    for repeat in range(workload.repeats):
        for name, pipe in pipes.items():
            # The previous contender's threads may still be spinning.
            time.sleep(0.15)
            pipe.send("answer" if repeat == 0 else "time")
            rounds[name].append(pipe.recv())
            # A virtual machine can take back idle memory, which makes the next call pay for it.
            if rounds[name][-1][0] < LONG_SECONDS:
                pipe.send("time")
                rounds[name].append(pipe.recv())
    for pipe, process in zip(pipes.values(), processes, strict=True):
        pipe.send(None)
        process.join()
    return rounds


def measure(workload):
    with ExitStack() as cleanup:
        rounds = _take_turns(workload, cleanup)
    print(f"\n{workload.name}: {workload.title}")
    best = {}
    for name, results in rounds.items():
        times, extras, answers = zip(*results, strict=True)
        np.testing.assert_allclose(
            answers[0],
            rounds[OURS][0][2],
            rtol=workload.tolerance,
            atol=workload.tolerance,
            err_msg=f"{name} disagrees",
        )
        best[name] = min(times)
        print(
            f"  {name:<24} best {1000 * min(times):8.1f} ms   "
            f"median {1000 * statistics.median(times):8.1f} ms   peak +{extras[0] / 1e6:5.0f} MB"
        )
    ours = best.pop(OURS)
    ratios = [f"{seconds / ours:.2f}x {name}" for name, seconds in best.items()]
    if workload.input_bytes:
        ratios.append(f"{ours * memory_bandwidth() / workload.input_bytes:.1f} passes over memory")
    print("  " + ", ".join(ratios))
