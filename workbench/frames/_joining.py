"""Joining two tables on their keys, and stacking tables."""

from collections.abc import Sequence

from workbench import _native as native
from workbench._arguments import one_of
from workbench._native import lib
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames._column import Column, Columns, about, take_all
from workbench.frames._combining import Grouping, concatenate, gaps, group
from workbench.frames._types import new_handle

_KINDS = ("inner", "left", "outer", "semi", "anti")


def _match(keys: Columns, probes: Columns) -> Grouping:
    for (name, key), probe in zip(keys.items(), probes.values(), strict=True):
        kinds = [column._type for column in (probe, key) if not column._operand.is_blank]
        if len({"number" if kind.is_numeric else kind.name for kind in kinds}) > 1:
            raise InvalidTypeError(
                f"the key {quote(name)} is {probe.type} on one side and {key.type} on the other; "
                "cast one of them first"
            )
    return group(*([column._operand for column in side.values()] for side in (keys, probes)))


def _pair_rows(found: Grouping, keep_unmatched: bool) -> tuple[Column | None, Column]:
    """The left rows, or None for all of them as they are; and the right row beside each."""
    matches = Column._of(found.matches)
    if found.size == found.groups.handle.length and (keep_unmatched or not matches.missing):
        # Each right row is a group of its own, so its group's number is its position.
        return None, matches
    left, right = new_handle(), new_handle()
    native.call(
        lib.wb_groups_pair,
        matches._handle,
        found.groups.handle,
        found.size,
        keep_unmatched,
        left,
        right,
    )
    return Column._wrap(left), Column._wrap(right)


def join(
    left: Columns, right: Columns, left_keys: Columns, right_keys: Columns, how: str, suffix: str
) -> Columns:
    """See `Frame.join`."""
    one_of("how", how, _KINDS)
    if not isinstance(suffix, str):
        raise InvalidTypeError(f"suffix must be text, not {quote(suffix)}")
    if not left_keys or len(left_keys) != len(right_keys):
        raise InvalidValueError("a join needs at least one key, and as many on each side")
    found = _match(right_keys, left_keys)
    if how in ("semi", "anti"):
        unmatched = Column._of(found.matches).is_missing()
        return take_all(left, (unmatched if how == "anti" else ~unmatched)._true_rows())

    others = [name for name in right if name not in right_keys]
    added = {name + suffix * (name in left): right[name] for name in others}
    if len(added) < len(others) or not added.keys().isdisjoint(left):
        raise InvalidValueError(
            f"the suffix {quote(suffix)} still leaves two columns with one name"
        )
    left_rows, right_rows = _pair_rows(found, keep_unmatched=how != "inner")
    joined = (left if left_rows is None else take_all(left, left_rows)) | take_all(
        added, right_rows
    )
    if how != "outer":
        return joined
    strays = Column._of(_match(left_keys, right_keys).matches).is_missing()._true_rows()
    renamed_keys = dict(zip(left_keys, right_keys.values(), strict=True))
    return stack([joined, take_all(renamed_keys | added, strays)])


def stack(tables: Sequence[Columns]) -> Columns:
    """The rows of each table in turn. Columns match by name, and an absent one is missing."""
    lengths = [next(map(len, table.values()), 0) for table in tables]
    stacked = {}
    for name, sample in {n: c for table in tables for n, c in table.items()}.items():
        parts = [
            table[name]._operand if name in table else gaps(sample._type, length)
            for table, length in zip(tables, lengths, strict=True)
        ]
        with about(name):
            stacked[name] = Column._of(concatenate(parts))
    return stacked
