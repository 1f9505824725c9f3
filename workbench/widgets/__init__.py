"""The notebook views. Their browser halves are built from `widgets/` into `static/`."""

from workbench.widgets._board import TrainingBoard
from workbench.widgets._explorer import Explorer, explore

__all__ = ["Explorer", "TrainingBoard", "explore"]
