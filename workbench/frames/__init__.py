"""Frames and columns in the Arrow layout, and the ways in and out of them."""

from workbench.frames._categories import deal, factorize, locate
from workbench.frames._column import Column, as_column, handles, sequence, take
from workbench.frames._frame import Frame, as_frame, concat
from workbench.frames._matrix import Feature, as_tensor, pack
from workbench.frames._reading import read
from workbench.frames._types import DataType, new_handle

__all__ = [
    "Column",
    "DataType",
    "Feature",
    "Frame",
    "as_column",
    "as_frame",
    "as_tensor",
    "concat",
    "deal",
    "factorize",
    "handles",
    "locate",
    "new_handle",
    "pack",
    "read",
    "sequence",
    "take",
]
