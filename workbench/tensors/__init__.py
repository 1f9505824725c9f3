"""Tensors, the eager tape, and tracing to plans that C runs."""

from workbench.tensors._capture import Capture, capture
from workbench.tensors._functions import (
    arange,
    concatenate,
    eye,
    from_dlpack,
    full,
    maximum,
    minimum,
    ones,
    pad,
    stack,
    where,
    zeros,
)
from workbench.tensors._gradients import gradcheck, gradients
from workbench.tensors._modes import UntraceableError, fuse, no_grad, recorded, setting
from workbench.tensors._plan import Cursor, Plan, trace
from workbench.tensors._random import Generator, drawing_for_step
from workbench.tensors._storage import Storage
from workbench.tensors._tensor import Tensor, as_operand, compute, tensor
from workbench.tensors._weights import Weights

__all__ = [
    "Capture",
    "Cursor",
    "Generator",
    "Plan",
    "Storage",
    "Tensor",
    "UntraceableError",
    "Weights",
    "arange",
    "as_operand",
    "capture",
    "compute",
    "concatenate",
    "drawing_for_step",
    "eye",
    "from_dlpack",
    "full",
    "fuse",
    "gradcheck",
    "gradients",
    "maximum",
    "minimum",
    "no_grad",
    "ones",
    "pad",
    "recorded",
    "setting",
    "stack",
    "tensor",
    "trace",
    "where",
    "zeros",
]
