"""Loops written in Python that run as SIMD C, and can be differentiated."""

from workbench.errors import KernelError
from workbench.kernels._animation import Animation, animate
from workbench.kernels._explanation import Explanation
from workbench.kernels._fields import Field, columns, field, zeros
from workbench.kernels._gradients import Gradients
from workbench.kernels._kernel import Kernel, kernel
from workbench.kernels._layer import Layer
from workbench.kernels._types import (
    ValueType,
    f32,
    f64,
    i32,
    i64,
    mat2,
    mat3,
    mat4,
    matrix,
    vec2,
    vec3,
    vec4,
    vector,
)

__all__ = [
    "Animation",
    "Explanation",
    "Field",
    "Gradients",
    "Kernel",
    "KernelError",
    "Layer",
    "ValueType",
    "animate",
    "columns",
    "f32",
    "f64",
    "field",
    "i32",
    "i64",
    "kernel",
    "mat2",
    "mat3",
    "mat4",
    "matrix",
    "vec2",
    "vec3",
    "vec4",
    "vector",
    "zeros",
]
