"""The built-in layers."""

import itertools
import math
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from workbench._arguments import instance_of, random_seed, whole_number
from workbench.errors import InvalidValueError
from workbench.ir import FLOAT32, Shape, Type
from workbench.nn._module import Module
from workbench.tensors import Storage, Tensor

# Layers made without a seed take these in turn, so a program that is run again gets the same ones.
_default_seeds = itertools.count(2**63)


class Linear(Module):
    """``x @ weight.T + bias``, in float32.

    Parameters start uniform within ``1 / sqrt(in_features)`` of zero, as PyTorch's do.

    Parameters
    ----------
    in_features, out_features : int
    bias : bool
    seed : int, optional
        Fixes the starting values. By default each new layer takes the next of a fixed sequence.

    Examples
    --------
    >>> layer = wb.nn.Linear(3, 2)
    >>> layer.weight.shape, layer([[1, 2, 3]]).shape
    ((2, 3), (1, 2))
    """

    def __init__(
        self, in_features: int, out_features: int, *, bias: bool = True, seed: int | None = None
    ) -> None:
        self.in_features = whole_number("in_features", in_features)
        self.out_features = whole_number("out_features", out_features)
        key = next(_default_seeds) if seed is None else random_seed(seed)

        def draw(shape: Shape, stream: int) -> Tensor:
            values = Storage.uniform(Type(shape, FLOAT32), 1 / math.sqrt(in_features), key, stream)
            return Tensor(values, requires_grad=True)

        self.weight = draw((self.out_features, self.in_features), 0)
        self.bias = draw((self.out_features,), 1) if bias else None

    def forward(self, x: Tensor) -> Tensor:
        """Inputs of another dtype are converted to that of the weights."""
        if x.shape[-1:] != (self.in_features,):
            raise InvalidValueError(
                f"{self!r} needs rows of {self.in_features}, not shape {x.shape}"
            )
        product = (
            x if x.dtype == self.weight.dtype else x.astype(self.weight.dtype)
        ) @ self.weight.T
        return product if self.bias is None else product + self.bias

    def __repr__(self) -> str:
        return (
            f"Linear({self.in_features}, {self.out_features}{', bias=False' * (self.bias is None)})"
        )


class ReLU(Module):
    """``max(x, 0)``."""

    def forward(self, x: Tensor) -> Tensor:
        """NaN stays NaN."""
        return x.relu()


class Sequential(Module):
    """Layers applied in turn.

    Examples
    --------
    >>> network = wb.nn.Sequential(wb.nn.Linear(32, 64), wb.nn.ReLU(), wb.nn.Linear(64, 2))
    >>> list(network.state_dict())
    ['0.weight', '0.bias', '2.weight', '2.bias']
    """

    def __init__(self, *layers: Module) -> None:
        self._layers = [instance_of("a layer", layer, Module, "wb.nn.ReLU()") for layer in layers]

    def _members(self) -> Mapping[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "_layers"}
        return {str(index): layer for index, layer in enumerate(self._layers)} | own

    def forward(self, x: Tensor) -> Tensor:
        """Each layer takes the output of the one before."""
        for layer in self._layers:
            x = layer(x)
        return x

    def __getitem__(self, index: int) -> Module:
        return self._layers[index]

    def __iter__(self) -> Iterator[Module]:
        return iter(self._layers)

    def __len__(self) -> int:
        return len(self._layers)

    def __repr__(self) -> str:
        layers = textwrap.indent("".join(f"{layer!r},\n" for layer in self._layers), "    ")
        return f"Sequential(\n{layers})"
