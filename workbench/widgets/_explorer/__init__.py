"""The explorer. The browser asks for what is on screen, and gets bins and visible rows only."""

from workbench.widgets._explorer._opening import explore
from workbench.widgets._explorer._widget import Explorer

__all__ = ["Explorer", "explore"]
