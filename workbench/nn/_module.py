"""The base of every network."""

import textwrap
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, Self

import numpy as np

from workbench._wording import listing, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import as_frame
from workbench.tensors import Tensor, as_operand, setting, tensor

# While a run works on a model, the modules' modes by their ids. Other threads see their own flags.
_modes: ContextVar[Mapping[int, bool] | None] = ContextVar("modes", default=None)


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
    >>> model = wb.nn.Sequential(Scale(), wb.nn.Dropout(0.5))
    >>> list(model.named_parameters()), len(list(model.parameters())), len(list(model.modules()))
    (['0.factor'], 1, 3)
    >>> model.eval().training, model.train().training
    (False, True)
    >>> model.load_state_dict({"0.factor": [3.0]})
    >>> model[0].register_buffer("calls", wb.zeros(1))
    >>> list(model.state_dict())
    ['0.factor', '0.calls']
    """

    _training = True
    _is_held = False
    """Whether `eval` was called on this very module, which keeps it so in a training model."""
    _buffers: tuple[str, ...] = ()

    def forward(self, x: Tensor) -> Tensor:
        """The output for a batch of rows."""
        raise InvalidTypeError(f"{type(self).__name__} needs a forward(self, x) method")

    def __call__(self, x: Any, *others: Any, **options: Any) -> Tensor:
        """Run `forward` on a tensor, a table of numbers, or anything that `wb.tensor` takes."""
        if hasattr(x, "columns"):
            dtype = next((parameter.dtype for parameter in self.parameters()), "float64")
            x = as_frame(x).to_tensor(dtype=dtype)
        others = tuple(tensor(o) if isinstance(o, np.ndarray) else o for o in others)
        return self.forward(as_operand(x), *others, **options)

    @property
    def training(self) -> bool:
        """Whether layers such as `Dropout` behave as in training. A new module does."""
        return (_modes.get() or {}).get(id(self), self._training)

    def train(self, mode: bool = True) -> Self:
        """Put this module and all inside it in training mode, or take them out of it."""
        for module in self.modules():
            module._training = bool(mode)
            module._is_held &= not mode
        self._is_held = not mode
        return self

    def eval(self) -> Self:
        """Leave training mode.

        A `wb.Trainer` switches modes by itself and leaves the model in this one. A part of the
        model on which `eval` was called stays in it throughout, until `train` is called.
        """
        return self.train(False)

    def register_buffer(self, name: str, values: Any) -> None:
        """Make an attribute of a tensor that is not trained, but is part of `state_dict`.

        Change it in place, under `wb.no_grad`, and a traced step will do so too.
        """
        setattr(self, name, tensor(values).copy())
        self._buffers = tuple(dict.fromkeys((*self._buffers, name)))

    def _members(self) -> Mapping[str, Any]:
        return vars(self)

    def modules(self) -> list["Module"]:
        """Every module inside this one, each once, and this one first."""
        return list({id(m): m for _, m in reachable(self) if isinstance(m, Module)}.values())

    def named_parameters(self) -> dict[str, Tensor]:
        """The parameters themselves, under PyTorch's dotted names. A shared one appears once."""
        found: dict[int, tuple[str, Tensor]] = {}
        for path, value in reachable(self):
            if isinstance(value, Tensor) and value._is_parameter:
                found.setdefault(id(value), (path, value))
        return dict(found.values())

    def parameters(self) -> list[Tensor]:
        """The parameters themselves."""
        return list(self.named_parameters().values())

    def _state(self) -> dict[str, Tensor]:
        """The parameters and buffers themselves, under every name that they have."""
        buffers = {id(getattr(m, name)) for m in self.modules() for name in m._buffers}
        return {
            path: value
            for path, value in reachable(self)
            if isinstance(value, Tensor) and (value._is_parameter or id(value) in buffers)
        }

    def state_dict(self) -> dict[str, Tensor]:
        """A copy of each parameter's and each buffer's values, by name."""
        return {name: value.detach().copy() for name, value in self._state().items()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Overwrite all of `state_dict` from tensors or arrays. On a mismatch, nothing changes."""
        if not isinstance(state, Mapping):
            raise InvalidTypeError(f"the state must be a dict by name, not {type(state).__name__}")
        own = self._state()
        if absent := [name for name in own if name not in state]:
            raise InvalidValueError(f"the state lacks {listing(absent)}")
        if unknown := [name for name in state if name not in own]:
            raise InvalidValueError(
                f"the model has no parameter {listing(unknown, conjunction='or')}"
            )
        values = {name: tensor(state[name]).copy() for name in own}
        for name, target in own.items():
            if values[name].shape != target.shape:
                raise InvalidValueError(
                    f"{quote(name)} should have shape {target.shape}, not {values[name].shape}"
                )
            if not target._storage.writable:
                raise InvalidValueError(f"{quote(name)} is read-only; make it from a copy")
        for name, target in own.items():
            target._assign(values[name])

    def __repr__(self) -> str:
        inside = {
            name: member
            for name, member in self._members().items()
            if isinstance(member, Module) and self not in member.modules()
        }
        return call_text(self, [f"{name}={member!r}" for name, member in inside.items()])


def call_text(module: Module, arguments: list[str]) -> str:
    """A call of the module's class, with each argument on a line of its own."""
    lines = textwrap.indent("".join(f"\n{argument}," for argument in arguments), "    ")
    return f"{type(module).__name__}({lines}{chr(10) * bool(lines)})"


def reachable(value: Any, path: str = "", above: tuple[int, ...] = ()) -> Iterator[tuple[str, Any]]:
    """`value` and all that its modules, lists and dicts hold, by dotted path."""
    if id(value) in above:
        return
    yield path, value
    members = value._members() if isinstance(value, Module) else value
    if isinstance(members, Mapping | list | tuple):
        pairs = members.items() if isinstance(members, Mapping) else enumerate(members)
        for key, member in list(pairs):
            if not isinstance(member, int | float | str | None):
                yield from reachable(
                    member, f"{path}.{key}" if path else str(key), (*above, id(value))
                )


def in_mode(model: Module, *, training: bool) -> AbstractContextManager[None]:
    """A block in which this thread sees `model` in one mode, whatever its own flags say."""
    root, *parts = model.modules()
    held = [module for part in parts if part._is_held for module in part.modules()]
    modes = dict.fromkeys(map(id, (root, *parts)), training) | dict.fromkeys(map(id, held), False)
    return setting(_modes, modes)


def leave_training(model: Module) -> None:
    """As `eval`, without holding the model there should it become part of another."""
    for module in model.modules():
        module._training = False
