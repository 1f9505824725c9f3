"""One type for each column, whatever its pieces hold."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from workbench._wording import listing, quote
from workbench.errors import IntegerOverflowError, InvalidTypeError, InvalidValueError
from workbench.frames import Column, DataType, Frame
from workbench.frames._column import about
from workbench.frames._combining import as_type, common_type, gaps
from workbench.frames._types import FLOAT

Types = dict[str, DataType]
Seen = dict[str, tuple[DataType, bool]]
"""The type of each column of a piece, and whether it has any values to show for that."""


def types_seen(columns: Mapping[str, Column]) -> Seen:
    """Of some columns."""
    return {n: (replace(c._type, origin=None), c.missing < len(c)) for n, c in columns.items()}


def types_of(frame: Frame) -> Types:
    """Without the pandas dtypes that its columns came from."""
    return {name: replace(frame[name]._type, origin=None) for name in frame}


def family(kind: DataType) -> str:
    """Types of one family have a common type."""
    if kind.name in ("int", "float"):
        return "numbers"
    return {"bool": "booleans", "text": "text", "duration": "durations"}.get(
        kind.name, f"times with{'out' * (kind.zone is None)} a zone"
    )


def settle(pieces: Mapping[str, Seen]) -> Types:
    """The types of them all, by their descriptions. One that disagrees with the most is named."""
    usual = Counter(frozenset(seen) for seen in pieces.values()).most_common(1)[0][0]
    model = next(label for label, seen in pieces.items() if seen.keys() == usual)
    for label, seen in pieces.items():
        if odd := [name for name in pieces[model] | seen if (name in usual) != (name in seen)]:
            has, lacks = (model, label) if odd[0] in usual else (label, model)
            raise InvalidValueError(
                f"{label} has other columns than the rest: {has} has {quote(odd[0])} and {lacks} "
                f"does not; leave it out, or choose columns without {listing(odd)}"
            )
    return {name: _settled(name, pieces) for name in pieces[model]}


def _settled(name: str, pieces: Mapping[str, Seen]) -> DataType:
    kinds = {label: seen[name][0] for label, seen in pieces.items() if seen[name][1]}
    if not kinds:
        return next(iter(pieces.values()))[name][0] if pieces else FLOAT
    usual = Counter(map(family, kinds.values())).most_common(1)[0][0]
    model = next(label for label, kind in kinds.items() if family(kind) == usual)
    for label, kind in kinds.items():
        if family(kind) != usual:
            raise InvalidTypeError(
                f"{label} has {family(kind)} in {quote(name)}, where {model} has {usual}; "
                "mend it, or give the column one type"
            )
    return common_type(list(kinds.values()))


def _in_type(column: Column, kind: DataType) -> Column:
    """Pandas makes floats of integers wherever they have gaps, so those are taken back."""
    own = column._type
    if column.missing < len(column) and family(own) != family(kind):
        raise InvalidTypeError(f"it has {family(own)} here, and {family(kind)} elsewhere")
    if (own.name, kind.name) == ("float", "int"):
        return column.cast("int")
    try:
        changed = Column._of(as_type(column._operand, kind))
    except IntegerOverflowError:
        raise InvalidTypeError("its times are too remote for the finer unit elsewhere") from None
    if own.is_temporal and (changed != column).max():
        raise InvalidTypeError("it has finer times here than elsewhere")
    return changed


def conformed(frame: Frame, types: Types) -> Frame:
    """Those columns of a piece, in those types. No value changes."""
    columns = {name: frame[name] for name in types}
    for name, kind in types.items():
        if columns[name]._type != kind:
            with about(name):
                columns[name] = _in_type(columns[name], kind)
    return Frame._wrap(columns)


def no_rows(types: Types) -> Frame:
    """A frame with only the types."""
    return Frame._wrap({name: Column._of(gaps(kind, 0)) for name, kind in types.items()})
