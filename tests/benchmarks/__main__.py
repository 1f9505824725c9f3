"""`make bench`: time each workload beside its peers. Arguments choose workloads by name."""

import importlib
import pkgutil
import sys
from pathlib import Path

from tests.benchmarks.harness import WORKLOADS, describe_machine, measure


def main(names):
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name.startswith("bench_"):
            importlib.import_module(f"{__package__}.{module.name}")
    chosen = [w for w in WORKLOADS if not names or any(w.name.startswith(name) for name in names)]
    if not chosen:
        sys.exit(f"no such workload; choose from {', '.join(w.name for w in WORKLOADS)}")
    print(describe_machine())
    for workload in chosen:
        measure(workload)


if __name__ == "__main__":
    main(sys.argv[1:])
