"""Finding a scan's rows by their positions, which have to be the same in every pass."""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from workbench import _native as native
from workbench.errors import StateError
from workbench.frames import Column, Frame, as_column, factorize, take
from workbench.scanning._parts import Readable
from workbench.scanning._reading import Reading
from workbench.scanning._scan import Scan
from workbench.scanning._types import Types, types_of

Change = Callable[[Iterator[Frame]], Iterator[Frame]]


def fickle() -> StateError:
    """The error for a table that is not the same from one pass to the next."""
    return StateError(
        "the table gave other rows than before, or gave them in another order, and it must give "
        "the same each time; if Dask shuffles, sorts or joins it, persist() it or write it to files"
    )


@dataclass(frozen=True)
class _Changed(Readable):
    """A part of a scan, whose pieces pass through a function."""

    reading: Reading
    number: int
    change: Change
    part: Any = None

    def of(self, part: Any) -> "_Changed":
        return replace(self, part=part)

    def pieces(self, names: Collection[str]) -> Iterator[Frame]:
        return self.change(self.reading.pieces(self.part, self.number))


def _changed(
    scan: Scan,
    changes: Mapping[int, Change],
    types: Types,
    lengths: list[int],
    always: Sequence[str] = (),
) -> Scan:
    """Parts that have no change are not read. The columns named `always` are, asked for or not."""

    def parts(names: list[str]) -> list[Any]:
        own = dict.fromkeys([*(name for name in names if name in scan), *always])
        narrow = scan.select(own or scan.columns[:1])
        found = narrow._parts()
        return [
            scan._runner.bound(_Changed(narrow._reading, at, change).of, found[at])
            for at, change in changes.items()
        ]

    changed = Scan(parts, types, scan._runner, rows=sum(lengths), notes=scan.notes)
    changed._lengths = lengths or [0]
    return changed


def _bounds(scan: Scan) -> list[tuple[int, int]]:
    return list(pairwise([0, *accumulate(scan._part_lengths())]))


def _in_step(values: Frame, pieces: Iterator[Frame]) -> Iterator[tuple[Frame, Frame]]:
    end = 0
    for frame in pieces:
        start, end = end, end + len(frame)
        if end > len(values):
            break
        yield frame, values[start:end]
    if end != len(values):
        raise fickle()


def _joined(values: Frame, pieces: Iterator[Frame]) -> Iterator[Frame]:
    return (Frame._wrap(a._columns | b._columns) for a, b in _in_step(values, pieces))


def beside(scan: Scan, columns: Frame) -> Scan:
    """With more columns, under names that it does not have."""
    changes = {at: partial(_joined, columns[slice(*ends)]) for at, ends in enumerate(_bounds(scan))}
    return _changed(scan, changes, scan._types | types_of(columns), scan._part_lengths())


def _chosen(is_taken: Frame, pieces: Iterator[Frame]) -> Iterator[Frame]:
    return (frame.filter(own["is_taken"]) for frame, own in _in_step(is_taken, pieces))


def taken(scan: Scan, rows: Column) -> Scan:
    """The rows at these positions, which ascend. Each row of a part that has any takes one bit."""
    positions, changes, lengths = rows.to_numpy(), {}, []
    for at, (start, stop) in enumerate(_bounds(scan)):
        if len(own := positions[slice(*np.searchsorted(positions, [start, stop]))]):
            is_taken = np.zeros(stop - start, bool)
            is_taken[own - start] = True
            changes[at] = partial(_chosen, Frame({"is_taken": is_taken}))
            lengths.append(len(own))
    return _changed(scan, changes, scan._types, lengths)


def _as_numbers(column: Column) -> Column:
    if column.type != "text":
        return Column._wrap(column._handle) * 1.0
    texts, codes = factorize(column)
    checksums = np.array([zlib.crc32(text.encode()) for text in texts], np.float64)
    return take([as_column(checksums)], codes)[0]


def _checksum(names: Sequence[str], earlier: int, frame: Frame) -> int:
    """It goes row by row, so that it does not depend on where the pieces are cut."""
    numbers = [_as_numbers(frame[name]).fill_missing(np.inf).to_numpy() for name in names]
    return zlib.crc32(np.column_stack(numbers).data, earlier)


def _checked(
    names: Sequence[str], rows: int, expected: int, pieces: Iterator[Frame]
) -> Iterator[Frame]:
    """The verdict comes before the last piece, after which a reader need not ask for more."""
    found = 0
    for frame in pieces:
        found, rows = _checksum(names, found, frame), rows - len(frame)
        if rows <= 0 and found != expected:
            raise fickle()
        yield frame


def pinned(scan: Scan, names: Sequence[str]) -> tuple[Scan, Frame]:
    """Load some columns, and give them after a scan that fails rather than fall out of step.

    Dask does not keep the order of shuffled rows, nor need a mapped function. Then those columns,
    and one more that can tell their ties apart, are checked in every pass.
    """
    if scan._is_steady:
        return scan, scan.select(names).collect()
    others = sorted(scan.columns, key=lambda n: (n in names, scan.types[n] != "float"))
    witnesses = list(dict.fromkeys([*names, others[0]]))
    narrow, loaded, lengths, changes = scan.select(witnesses), [], [], {}
    with native.showing_progress("Scanning"):
        for at, frames in enumerate(scan._runner.each(narrow._reading.listed, narrow._parts())):
            loaded += [frame.select(names) for frame in frames]
            lengths.append(sum(map(len, frames)))
            expected = reduce(partial(_checksum, witnesses), frames, 0)
            changes[at] = partial(_checked, witnesses, lengths[-1], expected)
    checked = _changed(scan, changes, scan._types, lengths, witnesses)
    return checked, scan.select(names)._stacked(loaded)
