"""The graph of operations that eager tensors, gradients and traced plans all share."""

from workbench.ir import composites, ops
from workbench.ir._autodiff import gradients
from workbench.ir._layout import Layout
from workbench.ir._node import BOOL, FLOAT32, FLOAT64, INT64, DType, Node, Op, Shape, Type, walk
from workbench.ir._passes import optimize
from workbench.ir._printer import format_graph, verify

__all__ = [
    "BOOL",
    "FLOAT32",
    "FLOAT64",
    "INT64",
    "DType",
    "Layout",
    "Node",
    "Op",
    "Shape",
    "Type",
    "composites",
    "format_graph",
    "gradients",
    "ops",
    "optimize",
    "verify",
    "walk",
]
