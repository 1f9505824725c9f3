"""The training studio, and the diagnostics board that it shows."""

from workbench.widgets._studio.diagnostics import DiagnosticsBoard
from workbench.widgets._studio.view import Studio, studio

__all__ = ["DiagnosticsBoard", "Studio", "studio"]
