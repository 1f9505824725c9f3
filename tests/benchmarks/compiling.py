"""The first call of the n-body kernel in a new process, with an empty cache and then a full one.

Run it as `python -m tests.benchmarks.compiling`. Imports and making the fields are not timed.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np

REPEATS = 7


def first_call(contender, cache):
    from tests.kernels import simulations

    x, mass = simulations.bodies(64)
    arrays = [x, mass, np.zeros_like(x)]
    if contender == "Taichi":
        from tests.benchmarks import in_taichi

        in_taichi.start(offline_cache=True, offline_cache_file_path=cache)
        kernel, fields = in_taichi.forces, [in_taichi.field(array, "aos") for array in arrays]
    else:
        from workbench import kernels as wk

        os.environ["WORKBENCH_CACHE"] = cache
        kernel, fields = wk.kernel(simulations.forces), arrays
    start = time.perf_counter()
    kernel(*fields)
    print(time.perf_counter() - start)


def main():
    times = {}
    for _ in range(REPEATS):
        for contender in ("workbench", "Taichi"):
            with tempfile.TemporaryDirectory() as cache:
                for state in ("first", "cached"):
                    command = [sys.executable, "-m", __spec__.name, contender, cache]
                    output = subprocess.run(command, capture_output=True, text=True, check=True)
                    seconds = float(output.stdout.split()[-1])
                    times.setdefault((state, contender), []).append(1000 * seconds)
    for (state, contender), each in sorted(times.items(), reverse=True):
        best, median = min(each), statistics.median(each)
        print(f"{state:<8}{contender:<12}best {best:6.1f} ms   median {median:6.1f} ms")


if __name__ == "__main__":
    first_call(*sys.argv[1:]) if sys.argv[1:] else main()
