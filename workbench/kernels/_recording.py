"""A kernel as one op among tensors, so that it is recorded for gradients and traced into plans."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from workbench._native import lib
from workbench.errors import GradientError
from workbench.ir import INT32, Node, Type, composites, ops, shapes
from workbench.kernels._arguments import Argument
from workbench.kernels._backend import Launch, Placement, Slot
from workbench.kernels._pipeline import Build
from workbench.kernels._program.statements import Array
from workbench.kernels._variant import Variant
from workbench.tensors import Tensor, compute, tensor

# An instruction also takes the launch, and on the way back the result's adjoint.
_MOST_TENSORS = lib.WB_MAX_INPUTS - 2


@dataclass(frozen=True, repr=False)
class _Use:
    """One use of compiled code, as an op's attribute. Equal ones compute the same function."""

    build: Build
    slots: tuple[tuple[Array, Slot], ...]
    values: tuple[tuple[Array, bytes], ...]
    """The arguments that are not among the inputs."""
    differentiate: Callable[..., Sequence[Node | None]] | None = field(default=None, compare=False)

    @cached_property
    def _launch(self) -> tuple[Launch, object]:
        places: dict[Array, Placement | Slot] = dict(self.slots)
        kept = []
        for array, data in self.values:
            kept.append(np.frombuffer(data, array.element.dtype).copy())
            first = kept[-1].ctypes.data
            places[array] = Placement(
                (), (), tuple(range(first, first + len(data), kept[-1].itemsize))
            )
        return self.build.routine.launch(places), kept

    @property
    def address(self) -> int:
        return self._launch[0].address

    def derivative(self, g: Node, *inputs: Node) -> Sequence[Node | None]:
        if not self.differentiate:
            raise GradientError("a kernel's gradient has no derivative of its own")
        return self.differentiate(g, *inputs)

    def __repr__(self) -> str:
        """Passes merge the nodes whose attributes read the same."""
        return f"{self.build.program.name}#{hash(self) % 2**64:016x}"


def as_recorded(argument: Argument) -> Argument:
    """A field as a tensor, since only a tensor can tell that it has been changed."""
    form = argument.form
    if isinstance(argument.source, Tensor) or not form.rank:
        return argument
    parts = argument.source
    whole = (
        np.stack(parts, -1).reshape(argument.shape + form.element.shape)
        if argument.columns
        else parts[0]
    )
    values = tensor(whole)
    stored = (values.dtype,) * form.element.size * (values.dtype != form.element.dtype)
    return Argument(argument.name, form._replace(stored=stored), argument.shape, values)


def can_record(variant: Variant) -> bool:
    """Whether it is a function that gives one tensor, and changes nothing."""
    translation = variant.translation
    is_one = len(translation.results) == 1 and not translation.returns_tuple
    return is_one and not variant.written and translation.results[0].element.dtype != INT32


class _Call:
    def __init__(self, variant: Variant, arguments: Mapping[str, Argument]) -> None:
        self._variant = variant
        self._arguments = arguments
        arrays = variant.translation.parameters
        self.tensors = {n: a.source for n, a in arguments.items() if isinstance(a.source, Tensor)}
        if len(self.tensors) > _MOST_TENSORS:
            raise variant.translation.line.error(
                f"among tensors that are recorded, a kernel takes at most {_MOST_TENSORS} fields "
                "and tensors; join some into one"
            )
        self._wanted = [name for name, each in self.tensors.items() if each.requires_grad]
        self._slots = tuple(
            (arrays[name], Slot(arguments[name].shape, number))
            for number, name in enumerate(self.tensors, 1)
        )
        self._values = tuple(
            (arrays[n], a.parts[0].tobytes()) for n, a in arguments.items() if n not in self.tensors
        )
        ((self._result, self._shape),) = variant.result_shapes(arguments).items()

    def forward(self, *inputs: Node) -> Node:
        slots = (*self._slots, (self._result, Slot(self._shape, 0)))
        use = _Use(self._variant.forward, slots, self._values, self._backward)
        element = self._result.element
        return ops.compiled(
            *inputs, type=Type(self._shape + element.shape, element.dtype), launch=use
        )

    def _backward(self, g: Node, *inputs: Node) -> list[Node | None]:
        """An op has one result, so the gradients of each dtype lie end to end in one."""
        variant, nodes = self._variant, dict(zip(self.tensors, inputs, strict=True))
        variant.require_differentiable()
        names = variant.reached(self._wanted) or self._wanted
        dtypes = {name: self._arguments[name].form.element.dtype for name in names}
        found: dict[str, Node] = {}
        for dtype in dict.fromkeys(dtypes.values()):
            group = [name for name in names if dtypes[name] == dtype]
            build = variant.backward(group, seeded=True)
            seed, *gradients = build.program.arrays[-len(group) - 1 :]
            ends = np.cumsum([0, *(nodes[name].type.size for name in group)]).tolist()
            slots = [
                (array, Slot(self._arguments[name].shape, 0, start * dtype.itemsize))
                for array, name, start in zip(gradients, group, ends, strict=False)
            ]
            seeded = (seed, Slot(self._shape, len(inputs) + 1))
            use = _Use(build, (*self._slots, seeded, *slots), self._values)
            packed = ops.compiled(*inputs, g, type=Type((ends[-1],), dtype), launch=use)
            for name, start, stop in zip(group, ends, ends[1:], strict=False):
                slope = shapes.reshape(shapes.span(packed, 0, start, stop), nodes[name].shape)
                found[name] = composites.as_dtype(slope, nodes[name].dtype)
        return [found.get(name) for name in self.tensors]


def record(variant: Variant, arguments: Mapping[str, Argument]) -> Tensor:
    """The result, as a tensor that knows how it was made."""
    call = _Call(variant, arguments)
    return compute(call.forward, *call.tensors.values())
