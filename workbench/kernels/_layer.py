"""A kernel as a layer of a network."""

from collections.abc import Mapping
from typing import Any

from workbench._arguments import instance_of
from workbench._wording import quote, suggestion
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.kernels._arguments import element_of
from workbench.kernels._fields import as_numbers
from workbench.kernels._kernel import Kernel
from workbench.nn import Module
from workbench.tensors import Tensor, tensor


class Layer(Module):
    """Calls a kernel on each batch, and has some of its other arguments as parameters.

    Parameters
    ----------
    kernel : Kernel
        It takes the batch first, and returns a field with a row for each of the batch's.
    parameters : dict
        First values for the arguments that are to be trained. Each becomes an attribute.
    constants : dict, optional
        The other arguments.

    Examples
    --------
    >>> wk = wb.kernels
    >>> @wk.kernel
    ... def decay(t: wk.Field[wk.f32], rate: wk.f32, start: wk.f32) -> wk.Field[wk.f32]:
    ...     out = wk.zeros(len(t))
    ...     for i in range(len(t)):
    ...         out[i] = start * (-rate * t[i]).exp()
    ...     return out
    >>> layer = wk.Layer(decay, {"rate": 0.0}, constants={"start": 8.0})
    >>> layer, layer.forward(wb.ones(2)).tolist()
    (Layer(decay, parameters=['rate']), [8.0, 8.0])
    >>> wb.gradients(layer([1.0, 2.0]).sum(), layer)["rate"].item()
    -24.0
    """

    def __init__(
        self,
        kernel: Kernel,
        parameters: Mapping[str, Any],
        *,
        constants: Mapping[str, Any] | None = None,
    ) -> None:
        self._kernel = instance_of("kernel", kernel, Kernel, "a function under @wk.kernel")
        self._names = tuple(instance_of("parameters", parameters, Mapping, '{"rate": 0.5}'))
        self._constants = dict(constants or {})
        others = dict(list(kernel._signature.parameters.items())[1:])
        for name in (*self._names, *self._constants):
            if name not in others:
                hint = suggestion(name, others)
                raise InvalidValueError(f"the batch is followed by no {quote(name)}; {hint}")
        for name, first in parameters.items():
            dtype = element_of(others[name]).dtype
            if dtype.kind != "f":
                raise InvalidTypeError(
                    f"{quote(name)} is {others[name]}, and only floats can be trained"
                )
            if hasattr(self, name) or name in self._constants:
                raise InvalidValueError(
                    f"{quote(name)} is a constant too, or a name that layers use"
                )
            values = as_numbers(first, name).astype(dtype, order="C")
            setattr(self, name, tensor(tensor(values).copy(), requires_grad=True))

    def forward(self, x: Tensor) -> Tensor:
        """What the kernel returns."""
        trained = {name: getattr(self, name) for name in self._names}
        return instance_of(
            "what a layer's kernel returns",
            self._kernel(x, **trained, **self._constants),
            Tensor,
            "a field from wk.zeros",
        )

    def __repr__(self) -> str:
        return f"Layer({self._kernel._source.name}, parameters={list(self._names)})"
