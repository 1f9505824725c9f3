"""From a table to a trusted model, inside Jupyter.

The names in ``__all__`` are the public interface. Each is imported on first use.
"""

import importlib
import pkgutil
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError, WorkbenchWarning

# Python started in a checkout finds this folder first, but the built core is in the installed one.
__path__ = pkgutil.extend_path(__path__, __name__)

if TYPE_CHECKING:
    from workbench import (
        callbacks,
        datasets,
        errors,
        nn,
        optim,
        preprocessing,
        schedules,
        split,
        stats,
    )
    from workbench.frames import Column, Frame, concat, read
    from workbench.plots import plot
    from workbench.profiling import Comparison, Finding, Profile, compare, profile
    from workbench.tensors import Tensor, no_grad, tensor
    from workbench.training import Event, Run, Trainer
    from workbench.widgets import explore
    from workbench.workflow import train

__all__ = [
    "Column",
    "Comparison",
    "Event",
    "Finding",
    "Frame",
    "Profile",
    "Run",
    "Tensor",
    "Trainer",
    "WorkbenchError",
    "WorkbenchWarning",
    "callbacks",
    "compare",
    "concat",
    "datasets",
    "errors",
    "explore",
    "nn",
    "no_grad",
    "optim",
    "plot",
    "preprocessing",
    "profile",
    "read",
    "schedules",
    "split",
    "stats",
    "tensor",
    "train",
]

_HOMES = {
    "frames": ("Column", "Frame", "concat", "read"),
    "plots": ("plot",),
    "profiling": ("Comparison", "Finding", "Profile", "compare", "profile"),
    "tensors": ("Tensor", "no_grad", "tensor"),
    "training": ("Event", "Run", "Trainer"),
    "widgets": ("explore",),
    "workflow": ("train",),
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("eda-workbench")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"{__name__}.{home}"), name)
            return globals()[name]
    return importlib.import_module(f"{__name__}.{name}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
