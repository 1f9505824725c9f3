"""Bringing columns to a common type, and then joining them end to end or matching their values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from workbench import _native as native
from workbench._native import ffi, lib
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames._kernels import Operand, factorize, gather, pointers, run, span, value_at
from workbench.frames._operands import Prepared, for_comparison, in_unit, scalar
from workbench.frames._types import FLOAT, INT, TICKS_PER_SECOND, DataType, new_handle
from workbench.frames._values import from_values

STORAGES = {"bool": lib.WB_BOOL, "int": lib.WB_INT, "float": lib.WB_FLOAT}


def gaps(kind: DataType, length: int) -> Operand:
    """A column of nothing but missing values."""
    return gather(scalar(None, beside=kind), span(0, length, 0))


def common_type(kinds: Sequence[DataType]) -> DataType:
    """The narrowest that holds them all."""
    names = {kind.name for kind in kinds}
    if all(kind.is_numeric for kind in kinds) and len(names) > 1:
        return FLOAT if "float" in names else INT
    if len(names) > 1:
        raise InvalidTypeError(f"cannot mix {' with '.join(sorted(names))}; cast one of them first")
    if len({kind.zone is None for kind in kinds}) > 1:
        raise InvalidTypeError("cannot mix times that have a zone with times that have none")
    first = kinds[0]
    unit = max((kind.unit for kind in kinds), key=lambda name: TICKS_PER_SECOND.get(name, 0))
    is_shared = all(kind == first and kind.has_origin_of(first) for kind in kinds)
    return replace(first, unit=unit, origin=first.origin if is_shared else None)


def as_type(operand: Operand, kind: DataType) -> Operand:
    """The same values in a type as wide. An integer that a float would round is an error."""
    if operand.is_blank:
        return gaps(kind, operand.handle.length)
    if common_type([operand.type, kind]).name != kind.name:
        raise InvalidTypeError(f"it is {operand.type.name} here, and {kind.name} elsewhere")
    if operand.type.name != kind.name:
        return run(lib.wb_column_convert, operand.handle, STORAGES[kind.name], False)
    return Operand(in_unit(operand, kind.unit), kind)


def unify(operands: Sequence[Operand]) -> list[Operand]:
    """The same values in one type."""
    kind = common_type([o.type for o in operands if not o.is_blank] or [operands[0].type])
    return [as_type(operand, kind) for operand in operands]


def concatenate(operands: Sequence[Operand]) -> Operand:
    """One after another."""
    parts = unify(operands)
    return run(lib.wb_columns_concat, pointers(parts), len(parts), kind=parts[0].type)


def choose(mask: Operand, yes: Operand, no: Operand) -> Operand:
    """`yes` where the mask is true, and otherwise `no`. Either may be a scalar."""
    yes, no = unify([yes, no])
    return run(lib.wb_column_choose, mask.handle, yes.handle, no.handle, kind=yes.type)


class Grouping(NamedTuple):
    """Rows numbered by their keys, in order of first appearance."""

    groups: Operand
    firsts: Operand
    matches: Operand
    """For each row of the probes: its group, or missing."""

    @property
    def size(self) -> int:
        """The number of groups."""
        return int(self.firsts.handle.length)


def _comparable(key: Operand, probe: Operand) -> tuple[Operand, Operand]:
    if key.is_blank or probe.is_blank:
        key, probe = unify([key, probe])
    first, second, _ = for_comparison("==", key, probe)
    return Operand(first, key.type), Operand(second, probe.type)


def group(keys: Sequence[Operand], probes: Sequence[Operand] = ()) -> Grouping:
    """Missing is a key like any other, but a probe with a gap matches nothing."""
    if probes:
        keys, probes = zip(*map(_comparable, keys, probes), strict=True)
    outputs = [new_handle() for _ in Grouping._fields]
    others = pointers(probes) if probes else ffi.NULL
    native.call(lib.wb_columns_group, pointers(keys), others, len(keys), *outputs)
    return Grouping(*(Operand(out, INT) for out in outputs))


def locate(operand: Operand, distinct: Operand) -> Operand:
    """Each row's position in `distinct`, missing where the row is missing or not found."""
    return group([distinct], [operand]).matches


def _levels(kind: DataType) -> Operand:
    return Operand(*from_values(kind.origin.categories, copy=False)[:2])


def sort_key(operand: Operand) -> Operand:
    """Numbers that order as the values do: by code point, or as an ordered categorical says."""
    if operand.type.is_ordered:
        return locate(operand, _levels(operand.type))
    return factorize(operand)[1] if operand.type.name == "text" else operand


def for_ordering(symbol: str, left: Operand, right: Operand) -> Prepared:
    """As `for_comparison`, but by position among the levels of an ordered categorical."""
    plain = for_comparison(symbol, left, right)
    kinds = [operand.type for operand in (left, right) if operand.type.is_ordered]
    if not kinds:
        return plain
    if not kinds[0].has_origin_of(kinds[-1]):
        raise InvalidTypeError("cannot order categoricals that have different levels")
    levels = _levels(kinds[0])
    positions = [locate(operand, levels).handle for operand in (left, right)]
    for operand, found in zip((left, right), positions, strict=True):
        if found.missing == operand.handle.missing:
            continue
        if operand.type.name != "text":
            return plain
        known = set(kinds[0].origin.categories) | {None}
        values = (value_at(operand, row) for row in range(operand.handle.length))
        stray = next((value for value in values if value not in known), None)
        raise InvalidValueError(f"{quote(stray)} is not one of the ordered column's levels")
    return positions[0], positions[1], None
