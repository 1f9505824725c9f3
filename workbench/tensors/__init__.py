"""Tensors, the eager tape, and tracing to plans that C runs."""

from workbench.tensors._modes import no_grad
from workbench.tensors._plan import Cursor, Plan, gradients, trace
from workbench.tensors._storage import Storage
from workbench.tensors._tensor import Tensor, compute, tensor

__all__ = [
    "Cursor",
    "Plan",
    "Storage",
    "Tensor",
    "compute",
    "gradients",
    "no_grad",
    "tensor",
    "trace",
]
