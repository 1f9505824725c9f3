"""Reading and writing the elements of fields, and the items of vectors and matrices."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.errors import InvalidTypeError, OutOfRangeError
from workbench.ir import BOOL, INT32, INT64, Node, Shape, Type, composites, ops
from workbench.ir.shapes import broadcast, reshape
from workbench.kernels._language.arithmetic import as_dtype, as_index, as_node, fitted, promote
from workbench.kernels._language.builder import Builder
from workbench.kernels._language.values import Region, Value, describe
from workbench.kernels._program.statements import Load, Store, constant, variable


class _Cut(NamedTuple):
    """One index of a matrix: constant `ranges` of every axis, or else a `position` on one."""

    before: Shape
    after: Shape
    axis: int
    ranges: tuple[range, ...] = ()
    position: Node | None = None


def _cuts(builder: Builder, kind: Type, key: Sequence[Value], subject: str) -> Iterator[_Cut]:
    """The last axis comes first, so that the others keep their numbers."""
    shape = kind.shape
    if len(key) > len(shape):
        raise OutOfRangeError(f"{subject} has too few axes for this index")
    for axis, item in reversed(list(enumerate(key))):
        length, whole = shape[axis], [range(each) for each in shape]
        index = item if isinstance(item, slice) else as_index(item)
        after = shape[:axis] + shape[axis + 1 :]
        if isinstance(index, Node):
            builder.check_index(index, constant(length), subject)
            yield _Cut(shape, after, axis, position=composites.as_dtype(index, INT64))
        else:
            if isinstance(index, slice):
                whole[axis] = whole[axis][index]
                after = tuple(map(len, whole))
            else:
                whole[axis] = whole[axis][index:][:1] if index >= -length else range(0)
            if not whole[axis]:
                raise OutOfRangeError(
                    f"index {index} is outside {subject}, whose length is {length}"
                )
            yield _Cut(shape, after, axis, tuple(whole))
        shape = after


def _taken(node: Node, cuts: Sequence[_Cut]) -> Node:
    for cut in cuts:
        if cut.position:
            node = ops.take(node, cut.position, axis=cut.axis)
        else:
            node = reshape(ops.part(node, ranges=cut.ranges), cut.after)
    return node


def _placed(node: Node, cuts: Sequence[_Cut]) -> Node:
    """Zeros, with `node` where `_taken` would find it."""
    for cut in reversed(cuts):
        if cut.position:
            node = ops.scatter_add(node, cut.position, axis=cut.axis, shape=cut.before)
        else:
            part = reshape(node, tuple(map(len, cut.ranges)))
            node = ops.assemble(part, shape=cut.before, places=(cut.ranges,), fill=0)
    return node


def _overwritten(node: Node, cuts: Sequence[_Cut], value: Node) -> Node:
    is_kept = ops.is_zero(_placed(constant(1, Type(value.shape, INT32)), cuts))
    summable = composites.as_dtype(value, INT32) if value.dtype == BOOL else value
    return ops.where(is_kept, node, composites.as_dtype(_placed(summable, cuts), node.dtype))


def _descend(builder: Builder, region: Region, key: Sequence[Value]) -> tuple[Region, list[Value]]:
    """The region after as much of `key` as it has axes for, and the rest of the key."""
    rest, array = list(key), region.array
    while rest and region.lengths:
        item, length = rest.pop(0), region.lengths[0]
        if isinstance(item, Node) and len(item.shape) == 1:
            rest[:0] = [select(builder, item, [at], "the index") for at in range(item.shape[0])]
            continue
        if isinstance(item, slice):
            raise InvalidTypeError(f"{describe(region)} cannot be sliced; loop over its indices")
        index = as_index(item)
        if isinstance(index, int):
            index = as_dtype(index, INT64) + length if index < 0 else as_dtype(index, INT64)
        axis = f"axis {len(region.indices)} of " * (array.rank > 1)
        builder.check_index(index, length, axis + array.name)
        region = replace(region, indices=(*region.indices, index))
    return region, rest


def _completed(region: Region) -> Region:
    is_short = region.is_one_wide and len(region.lengths) == 1
    return replace(region, indices=(*region.indices, constant(0))) if is_short else region


def load(builder: Builder, region: Region) -> Node:
    """The element of a region that has all its indices."""
    array = region.array
    result, items = variable(array.element, array.name), tuple(range(array.element.size))
    builder.add(Load, array=array, items=items, operands=region.indices, results=(result,))
    return result


def as_element(builder: Builder, value: Value) -> Value:
    """`value`, or its one element if it is a row of a field that is one wide."""
    if isinstance(value, Region) and not (region := _completed(value)).lengths:
        return load(builder, region)
    return value


def select(builder: Builder, value: Value, key: Sequence[Value], subject: str) -> Value:
    """`value[key]`."""
    if isinstance(value, Region):
        region, key = _descend(builder, value, key)
        if region.lengths:
            return region
        value, subject = load(builder, region), f"an element of {region.array.name}"
    while key and isinstance(value, tuple) and isinstance(key[0], int | slice):
        if isinstance(key[0], slice) and len(key) > 1:
            break
        if isinstance(key[0], int) and not -len(value) <= key[0] < len(value):
            raise OutOfRangeError(
                f"index {key[0]} is outside {subject}, whose length is {len(value)}"
            )
        value, key = value[key[0]], key[1:]
    if not key:
        return value
    node = as_node(builder, value)
    return _taken(node, list(_cuts(builder, node.type, key, subject)))


def updated(
    builder: Builder, whole: Value, key: Sequence[Value], value: Value, subject: str, *, adds: bool
) -> Node:
    """A vector or a matrix after `whole[key] = value`, or `+=`. Its dtype may widen."""
    node, part = promote(builder, (whole, value), least="i" if adds else "b")
    cuts = list(_cuts(builder, node.type, key, subject))
    part = fitted(part, Type(cuts[-1].after, node.dtype), f"this part of {subject}")
    return node + _placed(part, cuts) if adds else _overwritten(node, cuts, part)


def store(
    builder: Builder, region: Region, key: Sequence[Value], value: Value, *, adds: bool
) -> None:
    """`region[key] = value`, or `+=`."""
    region, key = _descend(builder, region, key)
    region, array = _completed(region), region.array
    if region.lengths:
        raise InvalidTypeError(f"{describe(region)} needs {array.rank} indices to be written")
    cuts = list(_cuts(builder, array.element, key, f"an element of {array.name}"))
    shape = cuts[-1].after if cuts else array.element.shape
    node = broadcast(fitted(value, Type(shape, array.element.dtype), array.name), shape)
    items = np.arange(array.element.size).reshape(array.element.shape)
    if any(cut.position for cut in cuts):
        node = _placed(node, cuts) if adds else _overwritten(load(builder, region), cuts, node)
    else:
        items = items[tuple(key)]
    numbers = tuple(np.ravel(items).tolist())
    builder.written.append(array)
    builder.add(Store, array=array, items=numbers, operands=(*region.indices, node), adds=adds)
