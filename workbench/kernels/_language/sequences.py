"""What a kernel can loop over."""

import ast
from functools import partial, reduce

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import INT64, Node, ops
from workbench.kernels._language.arithmetic import as_dtype, as_index, binary
from workbench.kernels._language.builder import Builder
from workbench.kernels._language.indexing import select
from workbench.kernels._language.values import Items, Region, Value, describe


def as_items(builder: Builder, value: Value) -> Items:
    """A range as it is, or the rows or the items of anything else."""
    if isinstance(value, Items):
        return value
    if isinstance(value, range):
        return make_range(builder, value.start, value.stop, value.step)
    count: int | Node
    if isinstance(value, Region):
        count = value.lengths[0]
    elif isinstance(value, tuple):
        count = len(value)
    elif isinstance(value, Node) and value.shape:
        count = value.shape[0]
    else:
        raise InvalidTypeError(f"{describe(value)} has no items")
    return Items(count, lambda index: select(builder, value, [index], "the sequence"))


def unpacked(builder: Builder, value: Value) -> tuple[Value, ...]:
    """Every item of something whose length is known."""
    items = as_items(builder, value)
    if isinstance(items.count, Node) or items.count > 256:
        raise InvalidTypeError("this needs a short sequence of constant length; use a for loop")
    return tuple(map(items.at, range(items.count)))


def make_range(builder: Builder, first: Value, stop: Value = None, step: Value = 1, /) -> Items:
    """Python's `range`."""
    bounds = (0, first, step) if stop is None else (first, stop, step)
    checked = [as_index(bound, "a bound of a range") for bound in bounds]
    start, stop, step = (as_dtype(b, INT64) if isinstance(b, Node) else b for b in checked)
    apply = partial(binary, builder)
    if step == 0:
        raise InvalidValueError("the step of a range must not be zero")
    if step == 1:
        count = apply(ast.Sub, stop, start)
    else:
        count = apply(ast.Sub, 0, apply(ast.FloorDiv, apply(ast.Sub, start, stop), step))
    count = count if isinstance(count, Node) else max(count, 0)
    return Items(count, lambda index: apply(ast.Add, start, apply(ast.Mult, index, step)))


def make_reversed(builder: Builder, sequence: Value, /) -> Items:
    """Python's `reversed`."""
    items = as_items(builder, sequence)
    last = binary(builder, ast.Sub, items.count, 1)
    return Items(items.count, lambda index: items.at(binary(builder, ast.Sub, last, index)))


def make_enumerate(builder: Builder, sequence: Value, start: Value = 0) -> Items:
    """Python's `enumerate`."""
    items = as_items(builder, sequence)
    return Items(items.count, lambda at: (binary(builder, ast.Add, start, at), items.at(at)))


def make_zip(builder: Builder, first: Value, /, *others: Value, strict: bool = False) -> Items:
    """Python's `zip`."""
    each = [as_items(builder, sequence) for sequence in (first, *others)]
    counts = [as_dtype(items.count, INT64) for items in each]
    for count in counts[1:] if strict else ():
        builder.forbid(ops.not_equal(count, counts[0]), "the sequences of a zip differ in length")
    known = [items.count for items in each if isinstance(items.count, int)]
    shortest = min(known) if len(known) == len(each) else reduce(ops.minimum, counts)
    return Items(shortest, lambda index: tuple(items.at(index) for items in each))


def length(builder: Builder, sequence: Value, /) -> Value:
    """Python's `len`."""
    count = as_items(builder, sequence).count
    is_range = isinstance(sequence, Items) and isinstance(count, Node)
    return ops.maximum(count, count.filled(0)) if is_range and isinstance(count, Node) else count
