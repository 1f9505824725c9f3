"""The graph of operations that eager tensors, gradients and traced plans all share."""

from workbench.ir import composites, indexing, linalg, ops, reductions, shapes, small
from workbench.ir._autodiff import gradients
from workbench.ir._drawing import draw_graph
from workbench.ir._layout import Layout
from workbench.ir._node import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT8,
    INT32,
    INT64,
    TABLE,
    DType,
    Node,
    Op,
    Shape,
    Step,
    Type,
    is_computed,
    walk,
)
from workbench.ir._passes import PASSES, merge_duplicates, optimize
from workbench.ir._printer import format_attributes, format_graph, verify

__all__ = [
    "BOOL",
    "FLOAT32",
    "FLOAT64",
    "INT8",
    "INT32",
    "INT64",
    "PASSES",
    "TABLE",
    "DType",
    "Layout",
    "Node",
    "Op",
    "Shape",
    "Step",
    "Type",
    "composites",
    "draw_graph",
    "format_attributes",
    "format_graph",
    "gradients",
    "indexing",
    "is_computed",
    "linalg",
    "merge_duplicates",
    "ops",
    "optimize",
    "reductions",
    "shapes",
    "small",
    "verify",
    "walk",
]
