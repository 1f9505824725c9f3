"""Modules made of other modules."""

from collections.abc import Iterator, Mapping
from typing import Any, overload

from workbench._arguments import instance_of, whole_number
from workbench._wording import counted
from workbench.errors import InvalidValueError, OutOfRangeError
from workbench.nn._module import Module, call_text
from workbench.storing import storable
from workbench.tensors import Tensor


def _checked(layer: Any) -> Module:
    return instance_of("a layer", layer, Module, "wb.nn.ReLU()")


@storable("nn.Sequential")
class Sequential(Module):
    """Layers applied in turn. An index gives or replaces one, and a slice is a `Sequential`.

    Examples
    --------
    >>> network = wb.nn.Sequential(wb.nn.Linear(32, 64), wb.nn.ReLU(), wb.nn.Linear(64, 2))
    >>> list(network.state_dict())
    ['0.weight', '0.bias', '2.weight', '2.bias']
    """

    def __init__(self, *layers: Module) -> None:
        self._layers = [_checked(layer) for layer in layers]

    def _members(self) -> Mapping[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "_layers"}
        return {str(index): layer for index, layer in enumerate(self._layers)} | own

    def forward(self, x: Tensor) -> Tensor:
        """Each layer takes the output of the one before."""
        for layer in self._layers:
            x = layer(x)
        return x

    @overload
    def __getitem__(self, index: int) -> Any: ...

    @overload
    def __getitem__(self, index: slice) -> "Sequential": ...

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return Sequential(*self._layers[index])
        return self._layers[self._position(index)]

    def __setitem__(self, index: int, layer: Module) -> None:
        self._layers[self._position(index)] = _checked(layer)

    def _position(self, index: int) -> int:
        position = whole_number("a layer's index", index, least=-(2**63))
        if not -len(self) <= position < len(self):
            raise OutOfRangeError(f"index {index} is outside {counted(len(self), 'layer')}")
        return position

    def __iter__(self) -> Iterator[Module]:
        return iter(self._layers)

    def __len__(self) -> int:
        return len(self._layers)

    def __repr__(self) -> str:
        return call_text(self, [repr(layer) for layer in self._layers])


@storable("nn.Residual")
class Residual(Sequential):
    """A block that adds its input to what its layers make of it (He and others, 2016).

    Examples
    --------
    >>> nn = wb.nn
    >>> block = nn.Residual(nn.LayerNorm(8), nn.Linear(8, 32), nn.GELU(), nn.Linear(32, 8))
    >>> block(wb.ones((5, 8), dtype="float32")).shape
    (5, 8)
    """

    def forward(self, x: Tensor) -> Tensor:
        """The layers must keep the shape."""
        change = super().forward(x)
        if change.shape != x.shape:
            raise InvalidValueError(
                f"a Residual's layers must keep the shape {x.shape}, but give {change.shape}"
            )
        return (x if x.dtype == change.dtype else x.astype(change.dtype)) + change
