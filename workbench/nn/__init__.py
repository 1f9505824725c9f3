"""Layers and losses. They define only the forward computation; gradients come from the op table."""

from workbench.nn._activations import GELU, ReLU, Sigmoid, SiLU, Tanh
from workbench.nn._containers import Residual, Sequential
from workbench.nn._dropout import Dropout
from workbench.nn._linear import Embedding, Linear, linear
from workbench.nn._losses import (
    absolute_error,
    binary_cross_entropy,
    cross_entropy,
    huber,
    squared_error,
)
from workbench.nn._module import Module
from workbench.nn._normalization import BatchNorm, LayerNorm
from workbench.nn._quantized import quantize

__all__ = [
    "GELU",
    "BatchNorm",
    "Dropout",
    "Embedding",
    "LayerNorm",
    "Linear",
    "Module",
    "ReLU",
    "Residual",
    "Sequential",
    "SiLU",
    "Sigmoid",
    "Tanh",
    "absolute_error",
    "binary_cross_entropy",
    "cross_entropy",
    "huber",
    "linear",
    "quantize",
    "squared_error",
]
