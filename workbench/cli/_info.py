"""``workbench info``."""

import platform
from importlib import metadata

from workbench._native import runtime


def info() -> None:
    """Print what this installation computes with."""
    lines = {
        "workbench": metadata.version("eda-workbench"),
        "python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
        "instruction set": runtime.instruction_set(),
        "available": ", ".join(runtime.available_instruction_sets()),
        "threads": runtime.threads(),
    }
    for label, value in lines.items():
        print(f"{label:<17}{value}")
