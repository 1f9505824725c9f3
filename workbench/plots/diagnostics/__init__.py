"""The figures of `workbench.diagnostics`. Each panel draws on axes, alone or in the overview."""

from workbench.plots.diagnostics._figures import diagnostic_figure, picture

__all__ = ["diagnostic_figure", "picture"]
