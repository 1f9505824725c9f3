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
        kernels,
        linalg,
        metrics,
        models,
        nn,
        optim,
        preprocessing,
        schedules,
        split,
        stats,
        text,
        widgets,
    )
    from workbench.diagnostics import Diagnosis, diagnose
    from workbench.frames import Column, Frame, concat, read
    from workbench.plots import plot
    from workbench.profiling import Comparison, Finding, Profile, compare, profile
    from workbench.scanning import Scan, scan
    from workbench.storing import load, load_tensors, save, save_tensors
    from workbench.tensors import (
        Generator,
        Tensor,
        arange,
        concatenate,
        eye,
        from_dlpack,
        full,
        fuse,
        gradcheck,
        gradients,
        maximum,
        minimum,
        no_grad,
        ones,
        pad,
        stack,
        tensor,
        where,
        zeros,
    )
    from workbench.training import Event, Monitor, Run, Trainer
    from workbench.widgets import explore, playground, studio
    from workbench.workflow import (
        CrossValidation,
        Runs,
        SplitAdvice,
        TableModel,
        Tuning,
        advise_split,
        cross_validate,
        train,
        tune,
    )

__all__ = [
    "Column",
    "Comparison",
    "CrossValidation",
    "Diagnosis",
    "Event",
    "Finding",
    "Frame",
    "Generator",
    "Monitor",
    "Profile",
    "Run",
    "Runs",
    "Scan",
    "SplitAdvice",
    "TableModel",
    "Tensor",
    "Trainer",
    "Tuning",
    "WorkbenchError",
    "WorkbenchWarning",
    "advise_split",
    "arange",
    "callbacks",
    "compare",
    "concat",
    "concatenate",
    "cross_validate",
    "datasets",
    "diagnose",
    "errors",
    "explore",
    "eye",
    "from_dlpack",
    "full",
    "fuse",
    "gradcheck",
    "gradients",
    "kernels",
    "linalg",
    "load",
    "load_tensors",
    "maximum",
    "metrics",
    "minimum",
    "models",
    "nn",
    "no_grad",
    "ones",
    "optim",
    "pad",
    "playground",
    "plot",
    "preprocessing",
    "profile",
    "read",
    "save",
    "save_tensors",
    "scan",
    "schedules",
    "split",
    "stack",
    "stats",
    "studio",
    "tensor",
    "text",
    "train",
    "tune",
    "where",
    "widgets",
    "zeros",
]

_HOMES = {
    "diagnostics": ("Diagnosis", "diagnose"),
    "frames": ("Column", "Frame", "concat", "read"),
    "plots": ("plot",),
    "profiling": ("Comparison", "Finding", "Profile", "compare", "profile"),
    "scanning": ("Scan", "scan"),
    "storing": ("load", "load_tensors", "save", "save_tensors"),
    "tensors": (
        *("Generator", "Tensor", "arange", "concatenate", "eye", "from_dlpack", "full"),
        *("fuse", "gradcheck", "gradients", "maximum", "minimum", "no_grad", "ones"),
        *("pad", "stack", "tensor", "where", "zeros"),
    ),
    "training": ("Event", "Monitor", "Run", "Trainer"),
    "widgets": ("explore", "playground", "studio"),
    "workflow": (
        *("CrossValidation", "Runs", "SplitAdvice", "TableModel", "Tuning"),
        *("advise_split", "cross_validate", "train", "tune"),
    ),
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
