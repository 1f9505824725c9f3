"""What all optimizers share: their settings, clipping, and the state of one use."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from workbench._arguments import real_number
from workbench._wording import listing, quote
from workbench.errors import GradientError, InvalidValueError, StateError
from workbench.ir import FLOAT64, INT64, Node, Type
from workbench.tensors import (
    Cursor,
    Plan,
    Storage,
    Tensor,
    compute,
    gradients,
    minimum,
    tensor,
    trace,
    zeros,
)
from workbench.tensors._backward import by_name


@dataclass(frozen=True, repr=False)
class Optimizer(ABC):
    """The settings of an optimizer. Each use has moments of its own, so one can serve many runs.

    Parameters
    ----------
    learning_rate : float
    clip_value : float, optional
        Each item of each gradient is first kept within this of zero.
    clip_norm : float, optional
        Then, if all the gradients together are longer than this, they are scaled down to it.

    Examples
    --------
    >>> optimizer = wb.optim.SGD(0.1, clip_norm=1.0)
    >>> isinstance(optimizer, wb.optim.Optimizer), optimizer.learning_rate
    (True, 0.1)
    """

    learning_rate: float = 1e-3
    _: KW_ONLY
    clip_norm: float | None = None
    clip_value: float | None = None

    def __post_init__(self) -> None:
        real_number("learning_rate", self.learning_rate)
        for name in ("clip_norm", "clip_value"):
            if (limit := getattr(self, name)) is not None and real_number(name, limit) == 0:
                raise InvalidValueError(f"{name} must be above 0; None turns clipping off")

    @property
    @abstractmethod
    def _moments(self) -> int:
        """How many tensors it keeps for each parameter."""

    @abstractmethod
    def _rule(self) -> Callable[..., Node]:
        """Its op, with the settings."""

    def attach(self, parameters: Any) -> "Updater":
        """Start optimizing a module, or a dict of tensors, in a loop of your own.

        Examples
        --------
        >>> w = wb.tensor([0.0], requires_grad=True)
        >>> updater = wb.optim.SGD(0.25).attach({"w": w})
        >>> for _ in range(2):
        ...     updater.step(((w - 4) ** 2).sum())
        >>> w.item()
        3.0
        """
        return Updater(self, parameters)

    def _clip(self, slopes: dict[str, Tensor]) -> dict[str, Tensor]:
        if self.clip_value is not None:
            limit = float(self.clip_value)
            slopes = {name: slope.clip(-limit, limit) for name, slope in slopes.items()}
        if self.clip_norm is not None:
            # In float32, the squares of the gradients that most need clipping would overflow.
            first, *others = ((slope.astype(FLOAT64) ** 2).sum() for slope in slopes.values())
            scale = minimum(float(self.clip_norm) / (sum(others, first).sqrt() + 1e-6), 1.0)
            slopes = {name: slope * scale.astype(slope.dtype) for name, slope in slopes.items()}
        return slopes

    def __repr__(self) -> str:
        names = sorted((f.name for f in dataclasses.fields(self)), key=lambda name: "clip" in name)
        settings = (f"{n}={getattr(self, n)!r}" for n in names if getattr(self, n) is not None)
        return f"{type(self).__name__}({', '.join(settings)})"


class Updater:
    """An optimizer at work on some parameters. `Optimizer.attach` makes one.

    Attributes
    ----------
    learning_rate : float
        That of the next step. It may be changed at any time.
    steps : int
        How many have been taken.

    Examples
    --------
    >>> w = wb.tensor([4.0], requires_grad=True)
    >>> updater = wb.optim.SGD(0.25).attach({"w": w})
    >>> updater.step((w * w).sum())
    >>> w.tolist(), updater.steps
    ([2.0], 1)
    """

    def __init__(self, optimizer: Optimizer, parameters: Any) -> None:
        self.learning_rate = optimizer.learning_rate
        self.steps = 0
        self._optimizer = optimizer
        self._owner = parameters
        is_module = hasattr(parameters, "named_parameters")
        everything = parameters.named_parameters() if is_module else by_name(parameters)
        if not self._parameters():
            raise GradientError("the model has no parameters to train")
        self._types = {name: value._node.type for name, value in everything.items()}
        self._moments = {
            name: [zeros(kind.shape, dtype=kind.dtype) for _ in range(optimizer._moments)]
            for name, kind in self._types.items()
        }
        # Each parameter's own steps, by which Adam corrects its moments. A frozen one takes none.
        self._counts = zeros(len(self._types), dtype=INT64)
        self._slots: dict[str, Tensor] = {}
        self._planned: tuple[list[Node], Plan] | None = None

    def _parameters(self) -> dict[str, Tensor]:
        """Those that are not frozen now."""
        parameters = by_name(self._owner)
        for name, value in parameters.items():
            storage = value._node.value
            if not (storage and storage.writable and storage.layout.is_contiguous):
                raise InvalidValueError(
                    f"parameter {quote(name)} is a read-only or strided view; make it from a copy"
                )
        return parameters

    @property
    def _state(self) -> dict[str, Tensor]:
        """The moments and the counts of steps themselves."""
        return {"steps": self._counts} | {
            f"{name}.{index}": moment
            for name, moments in self._moments.items()
            for index, moment in enumerate(moments)
        }

    def _updates(self, slopes: dict[str, Tensor], rate: Tensor) -> list[Tensor]:
        """Inside a trace, the changes of one step. A parameter without a gradient sits it out."""
        parameters = self._parameters()
        if new := [name for name in slopes if self._types.get(name) != slopes[name]._node.type]:
            raise StateError(
                f"{listing(new)} was added or reshaped after training began; "
                "make every layer in __init__"
            )
        rule = self._optimizer._rule()
        self._counts += [name in slopes for name in self._types]
        numbers = dict(zip(self._types, self._counts.copy(), strict=True))
        return [
            compute(rule, parameters[name], slope, rate, numbers[name], *self._moments[name])
            for name, slope in self._optimizer._clip(slopes).items()
        ]

    def _hold(self, slopes: Mapping[str, Any]) -> dict[str, Tensor]:
        """Copy gradients to fixed places, where a plan can find them."""
        parameters = {name: value for name, value in self._parameters().items() if name in slopes}
        for name, value in parameters.items():
            slope = tensor(slopes[name])
            if slope.shape != value.shape:
                raise GradientError(
                    f"the gradient of {quote(name)} needs shape {value.shape}, not {slope.shape}"
                )
            if name not in self._slots or self._slots[name]._node.type != value._node.type:
                self._slots[name] = zeros(value.shape, dtype=value.dtype)
            self._slots[name]._assign(slope)
        return {name: self._slots[name] for name in parameters}

    def step(self, loss: Tensor | Mapping[str, Any]) -> None:
        """Change the parameters in place, given a loss, or gradients by name.

        To accumulate over several batches, add up their `wb.gradients` and pass the sums.
        """
        rate = real_number("learning_rate", self.learning_rate)
        given = loss if isinstance(loss, Mapping) else gradients(loss, self._owner)
        if odd := sorted(self._parameters().keys() ^ given.keys()):
            raise GradientError(f"the gradients and the parameters differ in {listing(odd)}")
        slopes = self._hold(given)
        nodes = [value._node for value in self._parameters().values()]
        if self._planned is None or self._planned[0] != nodes:
            plan = trace(lambda rate: [*self._updates(slopes, rate), rate], rate=Type((), FLOAT64))
            self._planned = nodes, plan
        rates = Storage.borrow(np.array([rate]))
        self._planned[1].run([rates], Storage.zeros((1,), FLOAT64), Cursor(), 1)
        self.steps += 1
