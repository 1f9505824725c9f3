"""Layers and losses. They define only the forward computation; gradients come from the op table."""

from workbench.nn._layers import Linear, ReLU, Sequential
from workbench.nn._losses import cross_entropy, squared_error
from workbench.nn._module import Module

__all__ = ["Linear", "Module", "ReLU", "Sequential", "cross_entropy", "squared_error"]
