"""Random tensors from a counter, so that any draw can be repeated without the ones before it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from numpy.typing import DTypeLike

from workbench._arguments import random_seed, whole_number
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import INT64, DType, Op, Type, composites, ops
from workbench.tensors._conversion import checked_dtype
from workbench.tensors._functions import as_shape
from workbench.tensors._modes import setting, tracing
from workbench.tensors._tensor import Tensor, as_operand, compute

_STREAMS_PER_STEP = 2**24


@dataclass(eq=False)
class _Step:
    seed: int
    number: Tensor
    draws: int = 0


_step: ContextVar[_Step | None] = ContextVar("step", default=None)


@contextmanager
def drawing_for_step(seed: int, number: Tensor) -> Iterator[None]:
    """A block in which every draw follows from a run's seed and the number of its step.

    So a plan draws afresh at each step, and a resumed run needs no generator's state.
    """
    with setting(_step, _Step(seed, number)):
        yield


def _as_int64(value: int) -> Tensor:
    """The same 64 bits."""
    return as_operand((value + 2**63) % 2**64 - 2**63)


def _float_dtype(dtype: DTypeLike) -> DType:
    if (found := checked_dtype(dtype)).kind != "f":
        raise InvalidTypeError(f"dtype must be float32 or float64, not {found}")
    return found


class Generator:
    """Random tensors. Each draw depends only on `seed` and `counter`, and adds one to `counter`.

    The values are the same on any number of threads. During a `wb.Trainer`'s steps, the run's seed
    and step take the place of both, so that noise in a model is new at each step and resumes
    exactly.

    Parameters
    ----------
    seed : int
    counter : int
        How many draws to count as made.

    Examples
    --------
    >>> generator = wb.Generator(7)
    >>> first, second = generator.normal(size=3), generator.normal(size=3)
    >>> bool((wb.Generator(7, counter=1).normal(size=3) == second).all())
    True
    >>> generator.random((2, 3)).shape, bool(2 <= generator.uniform(2, 5) < 5)
    ((2, 3), True)
    >>> generator.integers(1, 7, size=4).tolist(), generator.permutation(4).tolist()
    ([6, 3, 5, 2], [3, 1, 2, 0])
    """

    def __init__(self, seed: int = 0, *, counter: int = 0) -> None:
        self.seed = random_seed(seed)
        self.counter = whole_number("counter", counter, least=0)
        self._made_in = _step.get()

    def _draw(self, op: Op, size: Any, dtype: DType, *extras: Tensor) -> Tensor:
        kind = Type(as_shape(size), dtype)
        step = _step.get()
        if step and step is not self._made_in:
            seed, stream = step.seed, step.number * _STREAMS_PER_STEP + step.draws
            step.draws += 1
        else:
            if not step and (trace := tracing.get()):
                trace.refuse("draws random numbers outside a training step")
            seed, stream = self.seed, _as_int64(self.counter)
            self.counter += 1
        return compute(lambda *nodes: op(*nodes, type=kind), _as_int64(seed), stream, *extras)

    def random(self, size: Any = (), *, dtype: DTypeLike = "float64") -> Tensor:
        """Floats spread evenly from zero up to, but not including, one."""
        return self._draw(ops.uniform, size, _float_dtype(dtype))

    def uniform(
        self, low: Any = 0.0, high: Any = 1.0, size: Any = (), *, dtype: DTypeLike = "float64"
    ) -> Tensor:
        """Floats spread evenly between `low` and `high`."""
        values: Tensor = self.random(_covering(size, low, high), dtype=dtype) * (high - low) + low
        return values

    def normal(
        self, loc: Any = 0.0, scale: Any = 1.0, size: Any = (), *, dtype: DTypeLike = "float64"
    ) -> Tensor:
        """Floats with mean `loc` and standard deviation `scale`, which may both be tensors."""
        standard = self._draw(ops.normal, _covering(size, loc, scale), _float_dtype(dtype))
        values: Tensor = standard * scale + loc
        return values

    def integers(self, low: int, high: int | None = None, size: Any = ()) -> Tensor:
        """Whole numbers from `low` up to `high`, or from zero up to the only bound."""
        low, high = (0, low) if high is None else (low, high)
        low = whole_number("low", low, least=-(2**63))
        high = whole_number("high", high, least=-(2**63))
        if high <= low:
            raise InvalidValueError(f"there is no whole number from {low} up to {high}")
        return self._draw(ops.integers, size, INT64, _as_int64(high - low)) + low

    def permutation(self, count: int) -> Tensor:
        """The numbers below `count`, in random order."""
        return self._draw(ops.permutation, whole_number("count", count, least=0), INT64)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.seed,), {"counter": self.counter}

    def __repr__(self) -> str:
        return f"Generator({self.seed}, counter={self.counter})"


def _covering(size: Any, *settings: Any) -> tuple[int, ...]:
    """A shape with an item of its own for each of the settings' items."""
    nodes = [ops.variable(type=Type(as_shape(size), INT64))]
    nodes += [as_operand(value)._node for value in settings]
    return composites.common_shape("draw with", nodes, [node.shape for node in nodes])
