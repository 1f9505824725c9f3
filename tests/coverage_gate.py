"""Fail unless the tests of tensors, networks and kernels cover the autodiff and its C.

It builds a second copy of the C core that counts its lines, and runs those tests on that.
"""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

WORK = Path("build/coverage").resolve()
PACKAGES = [f"workbench/{name}" for name in ("ir", "tensors", "linalg", "nn", "optim", "kernels")]
C_FOLDERS = [
    f"kernels_c/{name}/" for name in ("tensor", "graph", "quant", "compiled", "transformer")
]
TESTS = [
    *PACKAGES,
    *(package.replace("workbench", "tests") for package in PACKAGES),
    *(f"tests/training/test_{name}.py" for name in ("tracing", "trainer")),
    "tests/text",
]
LEAST_IN_PYTHON = 90
LEAST_IN_C = 80


def run(*command):
    subprocess.run([sys.executable, *map(str, command)], check=True, env=os.environ)


def measure():
    """In a process of its own, since C writes its counts when that ends."""
    import coverage
    import pytest

    (library,) = WORK.glob("site/workbench/_native/_core.*so")
    spec = importlib.util.spec_from_file_location("workbench._native._core", library)
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    counter = coverage.Coverage(data_file=None, branch=True, source=PACKAGES)
    with counter.collect():
        status = pytest.main(["-q", "-m", "not torch and not models", *TESTS])
    counter.json_report(outfile=str(WORK / "python.json"))
    sys.exit(status)


def shares():
    """What is gated: its name, its percentage, and the least that it may have."""
    python = json.loads((WORK / "python.json").read_text())
    totals = python["totals"]
    yield "Python lines", 100 * totals["covered_lines"] / totals["num_statements"], LEAST_IN_PYTHON
    yield (
        "Python branches",
        100 * totals["covered_branches"] / totals["num_branches"],
        LEAST_IN_PYTHON,
    )
    for name, file in python["files"].items():
        if (lines := file["summary"])["num_statements"]:
            yield name, 100 * lines["covered_lines"] / lines["num_statements"], LEAST_IN_PYTHON
    counted = {
        file["filename"]: file for file in json.loads((WORK / "c.json").read_text())["files"]
    }
    sources = {str(path) for folder in C_FOLDERS for path in Path(folder).glob("*.c")}
    for name in sorted(sources | set(counted)):
        # A file that only instantiates a template has no lines; the template is listed instead.
        if name in counted or not name.endswith(".simd.c"):
            yield name, counted.get(name, {}).get("line_percent") or 0, LEAST_IN_C


def main():
    shutil.rmtree(WORK, ignore_errors=True)
    run(
        *("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", "."),
        f"--target={WORK / 'site'}",
        f"-Cbuild-dir={WORK / 'objects'}",
        "-Ccmake.build-type=Debug",
        "-Ccmake.define.CMAKE_C_FLAGS=--coverage -fprofile-update=atomic",
    )
    run(__file__, "measure")
    filters = [f"--filter={folder}" for folder in C_FOLDERS]
    run(
        "-m",
        "gcovr",
        *filters,
        "--merge-lines",
        f"--json-summary={WORK / 'c.json'}",
        WORK / "objects",
    )
    rows = list(shares())
    for name, share, least in rows:
        print(f"{name:<44}{share:6.1f}%{f'  needs {least}%' if share < least else ''}")
    sys.exit(any(share < least for _, share, least in rows))


if __name__ == "__main__":
    measure() if sys.argv[1:] == ["measure"] else main()
