"""The layers that hold a matrix."""

import math
from typing import Any

from numpy.typing import DTypeLike

from workbench._arguments import whole_number
from workbench.errors import InvalidValueError
from workbench.ir import FLOAT32, indexing, ops
from workbench.nn._module import Module
from workbench.nn._starting import generator, parameter, rows_of
from workbench.storing import storable
from workbench.tensors import Tensor, as_operand, compute

_LARGEST_EXACT_FLOAT32 = 2**24


def linear(x: Any, weight: Any, bias: Any = None) -> Tensor:
    """``x @ weight.T + bias``, where `weight` has a row for each output.

    Examples
    --------
    >>> wb.nn.linear([[1.0, 2.0]], [[1.0, 1.0], [0.0, 2.0]], [0.5, 0.5])
    tensor([[3.5, 4.5]], dtype=float64)
    """
    product = as_operand(x) @ as_operand(weight).T
    return product if bias is None else product + bias


@storable("nn.Linear")
class Linear(Module):
    """``x @ weight.T + bias``.

    Parameters start uniform within ``1 / sqrt(in_features)`` of zero, as PyTorch's do.

    Parameters
    ----------
    in_features, out_features : int
    bias : bool
    seed : int, optional
        Fixes the starting values. By default each new layer takes the next of a fixed sequence.
    dtype : {"float32", "float64"}

    Examples
    --------
    >>> layer = wb.nn.Linear(3, 2)
    >>> layer.weight.shape, layer([[1, 2, 3]]).shape
    ((2, 3), (1, 2))
    """

    def __init__(
        self,
        in_features: int,
        out_features: int,
        *,
        bias: bool = True,
        seed: int | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        self.in_features = whole_number("in_features", in_features)
        self.out_features = whole_number("out_features", out_features)
        source, bound = generator(seed), 1 / math.sqrt(in_features)
        self.weight = parameter(source.uniform(-bound, bound, (out_features, in_features)), dtype)
        self.bias = parameter(source.uniform(-bound, bound, out_features), dtype) if bias else None

    def forward(self, x: Tensor) -> Tensor:
        """Inputs of another dtype are converted to that of the weights."""
        return linear(rows_of(x, self.in_features, self.weight.dtype, self), self.weight, self.bias)

    def __repr__(self) -> str:
        options = ", bias=False" * (self.bias is None)
        return f"{type(self).__name__}({self.in_features}, {self.out_features}{options})"


def look_up(table: Tensor, indices: Tensor) -> Tensor:
    """The rows of `table`. Unlike in square brackets, a negative index is an error."""
    if indices.dtype == FLOAT32 and len(table) > _LARGEST_EXACT_FLOAT32:
        raise InvalidValueError(f"float32 cannot tell {len(table):,} indices apart; use int64")
    indices = indices.astype("int64") if indices.dtype.kind == "b" else indices
    return compute(
        lambda rows, at: ops.take(rows, indexing.positions(at, len(table), wrap=False)),
        table,
        indices,
    )


@storable("nn.Embedding")
class Embedding(Module):
    """A learned vector for each of `num_embeddings` categories, numbered from zero.

    The vectors start standard normal, as PyTorch's do. The indices may be floats, if they are
    whole, so that one matrix can hold a table's numbers and its categories.

    Parameters
    ----------
    num_embeddings, embedding_dim : int
    seed, dtype
        As for `Linear`.

    Examples
    --------
    >>> wb.nn.Embedding(10, 4)([[1, 2, 9]]).shape
    (1, 3, 4)
    """

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        *,
        seed: int | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        self.num_embeddings = whole_number("num_embeddings", num_embeddings)
        self.embedding_dim = whole_number("embedding_dim", embedding_dim)
        self.weight = parameter(generator(seed).normal(size=(num_embeddings, embedding_dim)), dtype)

    def forward(self, x: Tensor) -> Tensor:
        """The shape of `x`, with one more axis."""
        return look_up(self.weight, x)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.num_embeddings}, {self.embedding_dim})"
