"""The base of every network."""

from collections.abc import Iterator, Mapping
from typing import Any

from workbench._wording import listing, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.tensors import Tensor, tensor


class Module:
    """A function of tensors with parameters.

    A subclass defines `forward`. Its parameters are the tensors made with ``requires_grad=True``
    among its attributes, and among those of the modules, lists and dicts that it holds.

    Examples
    --------
    >>> class Scale(wb.nn.Module):
    ...     def __init__(self):
    ...         self.factor = wb.tensor([2.0], requires_grad=True)
    ...
    ...     def forward(self, x):
    ...         return x * self.factor
    >>> Scale()([1.0, 4.0]).numpy(), list(Scale().state_dict())
    (array([2., 8.]), ['factor'])
    """

    def forward(self, x: Tensor) -> Tensor:
        """The output for a batch of rows."""
        raise InvalidTypeError(f"{type(self).__name__} needs a forward(self, x) method")

    def __call__(self, x: Any) -> Tensor:
        """Run `forward` on a tensor, or on anything that `wb.tensor` takes."""
        return self.forward(x if isinstance(x, Tensor) else tensor(x))

    def _members(self) -> Mapping[str, Any]:
        return vars(self)

    def named_parameters(self) -> dict[str, Tensor]:
        """The parameters themselves, under PyTorch's dotted names. A shared one appears once."""
        return dict(_find_parameters("", self, set()))

    def parameters(self) -> list[Tensor]:
        """The parameters themselves."""
        return list(self.named_parameters().values())

    def state_dict(self) -> dict[str, Tensor]:
        """A copy of each parameter's values, by name."""
        return {name: value.detach().copy() for name, value in self.named_parameters().items()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Overwrite every parameter from tensors or arrays. On any mismatch, nothing changes."""
        parameters = self.named_parameters()
        if absent := [name for name in parameters if name not in state]:
            raise InvalidValueError(f"the state lacks {listing(absent)}")
        if unknown := [name for name in state if name not in parameters]:
            raise InvalidValueError(
                f"the model has no parameter {listing(unknown, conjunction='or')}"
            )
        values = {name: tensor(state[name]).copy() for name in parameters}
        for name, parameter in parameters.items():
            if values[name].shape != parameter.shape:
                raise InvalidValueError(
                    f"{quote(name)} should have shape {parameter.shape}, not {values[name].shape}"
                )
        for name, parameter in parameters.items():
            parameter._assign(values[name])

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def _find_parameters(path: str, value: Any, seen: set[int]) -> Iterator[tuple[str, Tensor]]:
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, Tensor) and value.requires_grad and not value._node.inputs:
        yield path, value
    members = value._members() if isinstance(value, Module) else value
    if isinstance(members, Mapping | list | tuple):
        for key, member in members.items() if isinstance(members, Mapping) else enumerate(members):
            yield from _find_parameters(f"{path}.{key}" if path else str(key), member, seen)
