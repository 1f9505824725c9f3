"""What a whole process costs: the time to import, and its peak memory while it trains.

Run it as ``python -m tests.benchmarks.footprint``. It needs Linux.
"""

import subprocess
import sys

IMPORT = "import time; start = time.perf_counter(); {}; print(time.perf_counter() - start)"

PEAK = """
import re
from tests.benchmarks.bench_training import *

def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024 // 10**6
"""

ONE_EPOCH = "{}((128, 64), 256{})[0](); print(peak())"

MANY_EPOCHS = """
import workbench as wb

X, y, _ = make_problem((128, 64))
watcher, peaks = wb.callbacks.Callback(), []
watcher.on_epoch_end = lambda run: peaks.append(peak())
model = make_network(wb.nn, (128, 64))
wb.Trainer(model, epochs=100, batch_size=256, callbacks=[watcher]).fit(X, y)
print(peaks[1], peaks[9], peaks[99])
"""


def output(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


if __name__ == "__main__":
    for statement in ("import workbench", "from workbench import tensor", "import pandas"):
        seconds = min(float(output(IMPORT.format(statement))) for _ in range(5))
        print(f"{statement:<32}{1000 * seconds:6.0f} ms")
    print("Peak MB of one epoch, workbench:", output(PEAK + ONE_EPOCH.format("ours", "")))
    print("Peak MB of one epoch, PyTorch:", output(PEAK + ONE_EPOCH.format("pytorch", ", 1")))
    print("Peak MB after 2, 10 and 100 epochs:", output(PEAK + MANY_EPOCHS))
