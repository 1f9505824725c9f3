"""From what a kernel is called with to the memory that its code uses."""

import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, as_column
from workbench.ir import BOOL, FLOAT32, FLOAT64, DType, Shape
from workbench.kernels._backend import Placement
from workbench.kernels._fields import (
    Field,
    FieldType,
    as_numbers,
    columns,
    field,
    joined,
    own_shape,
)
from workbench.kernels._language import Form, Source
from workbench.kernels._types import ValueType, i64
from workbench.tensors import Tensor

Declared = ValueType | FieldType


class Signature(NamedTuple):
    """A kernel's annotations."""

    parameters: dict[str, Declared]
    real: DType
    """float64 if any of them has it, and otherwise float32."""


def element_of(declared: Declared) -> ValueType:
    """The type of a value, or of a field's elements."""
    return declared.element if isinstance(declared, FieldType) else declared


def read_signature(source: Source) -> Signature:
    """Raise unless each parameter has one of our types."""
    tree = source.tree.args
    if starred := tree.vararg or tree.kwarg:
        raise source.line(starred).error("a kernel cannot take * or ** arguments")
    nodes = {node.arg: node for node in (*tree.posonlyargs, *tree.args, *tree.kwonlyargs)}
    found = {name: source.annotation(name) for name in (*nodes, "return")}
    ours = [element_of(each) for each in found.values() if isinstance(each, Declared)]
    real = FLOAT64 if any(each.dtype == FLOAT64 for each in ours) else FLOAT32
    plain = {float: ValueType((), real), int: i64, bool: ValueType((), BOOL)}
    parameters = {}
    for name, node in nodes.items():
        declared = plain.get(found[name]) if inspect.isclass(found[name]) else found[name]
        if not isinstance(declared, Declared):
            raise source.line(node).error(
                f"{name} needs a type, such as wk.f32, wk.vec3 or wk.Field[wk.f32]"
            )
        parameters[name] = declared
    return Signature(parameters, real)


@dataclass(frozen=True)
class Argument:
    """What one parameter was given. A tensor's memory is found only when it is needed."""

    name: str
    form: Form
    shape: Shape
    source: Tensor | tuple[NDArray[Any], ...]
    """A tensor, an array with the element's axes last, or an array for each item."""
    columns: tuple[Column, ...] = ()

    @property
    def parts(self) -> tuple[NDArray[Any], ...]:
        """Its memory."""
        return (self.source._storage.numpy(),) if isinstance(self.source, Tensor) else self.source

    @cached_property
    def placement(self) -> Placement:
        """Where it lies."""
        parts, rank = self.parts, len(self.shape)
        first = parts[0]
        offsets = _offsets(first.shape[rank:], first.strides[rank:])
        starts = [part.ctypes.data + offset for part in parts for offset in offsets]
        strides = tuple([stride // first.itemsize for stride in first.strides[:rank]])
        return Placement(self.shape, strides, tuple(starts))


@lru_cache(maxsize=256)
def _offsets(shape: Shape, strides: Shape) -> list[int]:
    axes = ([at * stride for at in range(n)] for n, stride in zip(shape, strides, strict=True))
    return [sum(steps) for steps in product(*axes)]


def _is_readable(array: NDArray[Any]) -> bool:
    is_plain = array.dtype.isnative and (array.dtype.kind != "f" or array.itemsize in (4, 8))
    return is_plain and array.flags.aligned


def _stored(name: str, dtypes: list[DType], declared: Declared) -> tuple[DType, ...]:
    """Floats can be read from any numbers, and integers from those that lose nothing."""
    element = element_of(declared)
    if all(dtype == element.dtype for dtype in dtypes):
        return ()
    for dtype in dtypes:
        if element.dtype.kind != "f" and not np.can_cast(dtype, element.dtype):
            raise InvalidTypeError(
                f"{name} is {declared}, which cannot hold every {dtype}; fill any gaps, and "
                f"convert it with wk.field(data, wk.{element})"
            )
    return tuple(dtypes) * (element._type.size // len(dtypes))


def _as_value(name: str, value: Any, declared: ValueType) -> Argument:
    is_real = isinstance(value, Tensor) and value.dtype.kind == declared.dtype.kind == "f"
    if is_real and (value.shape == declared.shape or value.size == declared._type.size == 1):
        form = Form(declared._type, 0, _stored(name, [value.dtype], declared))
        return Argument(
            name,
            form,
            (),
            value if value.shape == declared.shape else value.reshape(declared.shape),
        )
    array = as_numbers(value, name)
    if array.shape != declared.shape:
        raise InvalidValueError(f"{name} must be {declared}, not an array of shape {array.shape}")
    with np.errstate(all="ignore"):
        converted = array.astype(declared.dtype)
    if declared.dtype.kind != "f" and (converted != array).any():
        raise InvalidValueError(f"{name} must be {declared}, which {array} is not")
    return Argument(name, Form(declared._type, 0), (), (converted,))


def _as_field(name: str, value: Any, declared: FieldType) -> Argument:
    element = declared.element
    if hasattr(value, "columns"):
        value = columns(value, list(value.columns))
    elif isinstance(value, Column) or hasattr(value, "to_numpy"):
        value = joined([as_column(value)], [name])
    held = value._columns if isinstance(value, Field) else ()
    source: Tensor | tuple[NDArray[Any], ...]
    if held:
        if len(held) != element._type.size:
            raise InvalidValueError(f"{name} is {declared}, but is given {len(held)} columns")
        source, shape, dtypes = value._parts, value.shape, [part.dtype for part in value._parts]
    elif isinstance(value, Tensor):
        source, shape, dtypes = value, own_shape(value.shape, element, name), [value.dtype]
    else:
        array = value._parts[0] if isinstance(value, Field) else as_numbers(value, name)
        shape = own_shape(array.shape, element, name)
        is_list = isinstance(value, list | tuple | range)
        if is_list or not _is_readable(array):
            # Writing to a copy would be lost.
            array = field(array, element).numpy().view()
            array.flags.writeable = False
        source, dtypes = (array,), [array.dtype]
    is_one_wide = len(shape) > 1 and shape[-1] == 1 and declared.rank != len(shape)
    if declared.rank not in (None, len(shape), len(shape) - is_one_wide):
        raise InvalidValueError(f"{name} is {declared}, but is given one of shape {shape}")
    form = Form(element._type, len(shape), _stored(name, dtypes, declared), is_one_wide)
    return Argument(name, form, shape, source, held)


def as_argument(name: str, value: Any, declared: Declared) -> Argument:
    """`value` for a parameter, without a copy unless C cannot read it as it is."""
    if not isinstance(declared, FieldType):
        return _as_value(name, value, declared)
    known: dict[Any, Argument] = value._as_arguments if isinstance(value, Field) else {}
    if (found := known.get((name, declared))) is None:
        found = known[name, declared] = _as_field(name, value, declared)
    return found


def _folds_onto_itself(array: NDArray[Any]) -> bool:
    """Whether a step along some axis is shorter than all that the finer axes span."""
    if array.flags.forc:
        return False
    span = array.itemsize
    for step, length in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if length > 1 and step < span:
            return True
        span += step * (length - 1)
    return False


def require_writable(argument: Argument) -> None:
    """Raise unless a kernel can write to it."""
    name, form = argument.name, argument.form
    if argument.columns or not argument.parts[0].flags.writeable:
        raise InvalidValueError(
            f"the kernel writes to {name}, which is read-only or had to be converted; give it a "
            "field, a tensor or an array of your own"
        )
    if _folds_onto_itself(argument.parts[0]):
        raise InvalidValueError(f"the kernel writes to {name}, whose items overlap; pass a copy")
    if form.stored:
        raise InvalidTypeError(
            f"the kernel writes {form.element.dtype} to {name}, which holds {form.stored[0]}"
        )


def _overlap(a: NDArray[Any], b: NDArray[Any]) -> bool:
    try:
        return np.shares_memory(a, b, max_work=100_000)  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        return True


def find_aliases(arguments: Mapping[str, Argument], written: Collection[str]) -> dict[str, str]:
    """For each field that is also given under an earlier name, and written, that name.

    Fields that overlap in any other way would defeat the search for independent iterations.
    """
    fields = [(argument, argument.parts) for argument in arguments.values() if argument.form.rank]
    found: dict[str, str] = {}
    for place, (later, ours) in enumerate(fields):
        for earlier, theirs in fields[:place]:
            is_written = earlier.name in written or later.name in written
            if not (is_written and any(_overlap(a, b) for a in ours for b in theirs)):
                continue
            if (earlier.form, earlier.placement) != (later.form, later.placement):
                raise InvalidValueError(
                    f"{earlier.name} and {later.name} overlap in memory, and the kernel writes to "
                    "one of them; pass a copy"
                )
            found.setdefault(later.name, found.get(earlier.name, earlier.name))
    return found
