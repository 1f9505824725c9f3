"""What the layers share in making their first values and checking their inputs."""

import itertools

from numpy.typing import DTypeLike

from workbench._arguments import random_seed
from workbench.errors import InvalidValueError
from workbench.ir import DType
from workbench.tensors import Generator, Tensor, tensor

# Layers made without a seed take these in turn, so a program that is run again gets the same ones.
_default_seeds = itertools.count(2**63)


def generator(seed: int | None) -> Generator:
    """A layer's own random numbers."""
    return Generator(next(_default_seeds) if seed is None else random_seed(seed))


def parameter(values: Tensor, dtype: DTypeLike) -> Tensor:
    """A tensor that is to be trained."""
    return tensor(values, dtype=dtype, requires_grad=True)


def rows_of(x: Tensor, width: int, dtype: DType, layer: object, *, axis: int = -1) -> Tensor:
    """`x` in the layer's dtype, if it has the layer's width."""
    if x.ndim <= max(axis, 0) or x.shape[axis] != width:
        raise InvalidValueError(f"{layer!r} needs rows of {width}, not shape {x.shape}")
    return x if x.dtype == dtype else x.astype(dtype)
