"""Warnings that point at the caller's line rather than at ours."""

import inspect
import warnings

from workbench.errors import WorkbenchWarning


def warn(message: str) -> None:
    """Issue a `WorkbenchWarning` from the nearest frame outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_back and frame.f_globals.get("__name__", "").startswith("workbench."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, WorkbenchWarning, stacklevel=level)
