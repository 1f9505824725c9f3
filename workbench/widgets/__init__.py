"""The notebook views. Their browser halves are built from `widgets/` into `static/`."""

from workbench.widgets._board import TrainingBoard
from workbench.widgets._explorer import Explorer, explore
from workbench.widgets._playground import Playground, playground
from workbench.widgets._runs import RunsBoard
from workbench.widgets._studio import DiagnosticsBoard, Studio, studio

__all__ = [
    "DiagnosticsBoard",
    "Explorer",
    "Playground",
    "RunsBoard",
    "Studio",
    "TrainingBoard",
    "explore",
    "playground",
    "studio",
]
