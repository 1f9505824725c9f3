"""The explorer. The browser asks for what is on screen, and gets bins and visible rows only."""

from workbench.widgets._explorer._widget import Explorer, explore

__all__ = ["Explorer", "explore"]
