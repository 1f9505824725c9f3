"""A table that is read in pieces."""

import copy
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NoReturn, TypeVar

from workbench import _native as native
from workbench._arguments import random_seed, whole_number
from workbench._files import PathLike
from workbench._wording import counted, listing
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Frame, as_frame, concat
from workbench.frames.formats._writing import write_pieces
from workbench.scanning._reading import Reading, Step, Work
from workbench.scanning._runners import Folding, Merge, Runner, Threads
from workbench.scanning._sampling import Sampling
from workbench.scanning._types import Types, no_rows, types_of

T = TypeVar("T")
Names = str | Iterable[str]

_TRIAL_ROWS = 1000


class Scan:
    """A table that stays in its files, and is read a piece at a time. `wb.scan` makes one.

    Examples
    --------
    >>> wb.datasets.penguins().write("penguins.parquet")
    >>> birds = wb.scan("penguins.parquet").select(["species", "body_mass_g"])
    >>> birds.shape, birds.columns, birds.types["species"], birds.notes
    ((344, 2), ['species', 'body_mass_g'], 'text', [])
    >>> heavy = birds.drop("species").map(lambda piece: piece[piece["body_mass_g"] > 6000])
    >>> heavy.collect()["body_mass_g"].to_list()
    [6300, 6050]
    >>> len(birds.head(3)), len(birds.sample(10)), sum(map(len, birds.pieces()))
    (3, 10, 344)
    >>> heavy.write("heavy.csv")
    """

    def __init__(
        self,
        parts: Callable[[list[str]], Sequence[Any]],
        types: Types,
        runner: Runner,
        *,
        rows: int | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        if not callable(parts):
            raise InvalidTypeError("make a scan with wb.scan(path), in lower case")
        self._find_parts = parts
        self._reading = Reading(types)
        self._runner = runner
        self._rows = rows
        self._lengths: list[int] | None = None
        # Whether its rows are sure to come in the same order each time.
        self._is_steady = False
        self._notes = tuple(notes)
        self._spelling: dict[str, str] = {}

    @property
    def _types(self) -> Types:
        return self._reading.types

    def _parts(self) -> Sequence[Any]:
        return self._find_parts(list(self._reading.inputs)) or [no_rows(self._reading.inputs)]

    def _as(self, types: Types) -> "Scan":
        other = copy.copy(self)
        other._reading = self._reading.giving(types)
        return other

    def _run_by(self, runner: Runner) -> "Scan":
        other = copy.copy(self)
        other._runner = runner
        return other

    def _fold(self, work: Work[T], merge: Merge[T]) -> T:
        """What `work` makes of each piece, merged in order."""
        with native.showing_progress("Scanning"):
            task = partial(self._reading.digest, work, merge)
            return self._runner.merged(task, merge, self._parts())

    def _folding(
        self, work: Work[T], merge: Merge[T]
    ) -> Generator[tuple[float, Folding[T]], None, None]:
        """As `_fold`, with a pause after each part: the share of them done, and the fold so far."""
        parts, folding = self._parts(), Folding(merge)
        with closing(self._runner.each(partial(self._reading.digest, work, merge), parts)) as each:
            for done, result in enumerate(each, start=1):
                folding.add(result)
                yield done / len(parts), folding

    def _each(self, work: Callable[[Frame], T]) -> Generator[T, None, None]:
        """What `work` makes of each piece that has rows, in order, where the piece is read."""
        task = partial(self._reading.listed, work=work)
        with closing(self._runner.each(task, self._parts())) as parts:
            for results in parts:
                yield from results

    def _part_lengths(self) -> list[int]:
        if self._lengths is None:
            narrow = self.select(self.columns[0])
            task = partial(narrow._reading.listed, work=len)
            with native.showing_progress("Counting"):
                self._lengths = list(map(sum, self._runner.each(task, narrow._parts())))
        return self._lengths

    def _require_data(self, purpose: str) -> "Scan":
        if len(self) == 0:
            raise InvalidValueError(f"the table is empty: it has no rows to {purpose}")
        return self

    def _stacked(self, frames: Iterable[Frame]) -> Frame:
        stacked = concat([frame for frame in frames if len(frame)] or [no_rows(self._types)])
        return Frame._wrap(stacked._columns, self._notes, spelling=self._spelling)

    @property
    def columns(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self._types)

    @property
    def types(self) -> dict[str, str]:
        """Each column's type, which is the same in every piece."""
        return {name: kind.name for name, kind in self._types.items()}

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns. After `map`, or of a Dask DataFrame, counting the rows takes a pass."""
        return len(self), len(self._types)

    @property
    def notes(self) -> list[str]:
        """What was guessed or changed in reading it."""
        return list(self._notes)

    def select(self, names: Names) -> "Scan":
        """Only these columns, in this order. Unless a `map` came first, only they are read."""
        return self._keeping(no_rows(self._types).select(names))

    def drop(self, names: Names) -> "Scan":
        """All but these columns."""
        return self._keeping(no_rows(self._types).drop(names))

    def _keeping(self, frame: Frame) -> "Scan":
        if not frame.columns:
            raise InvalidValueError("a scan needs at least one column")
        return self._as({name: self._types[name] for name in frame})

    def map(self, function: Callable[[Frame], Any]) -> "Scan":
        """The tables that `function` makes of the pieces, such as by filtering or adding columns.

        It is called whenever the rows are read, and at once on the first few, to find the types. It
        must not depend on how the rows are cut into pieces.
        """
        if not callable(function):
            raise InvalidTypeError(f"map takes a function, not {type(function).__name__}")
        trial = as_frame(function(self.head(_TRIAL_ROWS)))._require_columns("scan")
        return self._then(Step(function, types_of(trial), trial.columns), rows=None)

    def _then(self, step: Step, *, rows: int | None) -> "Scan":
        other = copy.copy(self)
        other._reading = Reading(self._reading.inputs, (*self._reading.steps, step))
        other._rows, other._lengths = rows, None if rows is None else self._lengths
        other._is_steady = False
        return other

    def _pieces_of(self, part: Any, number: int) -> Iterator[Frame]:
        if isinstance(self._runner, Threads):
            return self._reading.pieces(part, number)
        (frames,) = self._runner.each(self._reading.listed, [part])
        return iter(frames)

    def pieces(self) -> Generator[Frame, None, None]:
        """Each piece in turn."""
        if isinstance(self._runner, Threads):
            # A part can be larger than memory, so it is not read ahead.
            for number, part in enumerate(self._parts()):
                yield from self._pieces_of(part, number)
            return
        with closing(self._runner.each(self._reading.listed, self._parts())) as parts:
            for frames in parts:
                yield from frames

    def head(self, rows: int = 5) -> Frame:
        """The first rows."""
        left, found = whole_number("rows", rows, least=0), []
        with closing(self.pieces()) as pieces:
            while left and (piece := next(pieces, None)) is not None:
                found.append(piece.head(left))
                left -= len(found[-1])
        return self._stacked(found)

    def _sampling(self, rows: int, seed: int) -> Sampling:
        return Sampling(rows, seed, len(self), self._stacked)

    def sample(self, rows: int, *, seed: int = 0) -> Frame:
        """That many rows at random from the whole table, in its order; or all, if it has fewer."""
        sampling = self._sampling(whole_number("rows", rows), random_seed(seed))
        return sampling.sample(self._fold(*sampling.job)).frame

    def collect(self) -> Frame:
        """The whole table, in memory."""
        return self._stacked(self.pieces())

    def write(self, path: PathLike, *, escape_formulas: bool = False) -> None:
        """Write it piece by piece to one Parquet, CSV or TSV file, as `Frame.write` would."""
        with closing(self.pieces()) as pieces:
            tables = (piece._columns for piece in pieces)
            write_pieces(no_rows(self._types)._columns, tables, path, escape_formulas)

    def __len__(self) -> int:
        if self._rows is None:
            self._rows = sum(self._part_lengths())
        return self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __getitem__(self, key: object) -> NoReturn:
        raise InvalidTypeError(
            "a scan's columns and rows are not in memory; use select(names), "
            "map(lambda piece: piece[...]) or collect()"
        )

    def __contains__(self, name: object) -> bool:
        return name in self._types

    def __repr__(self) -> str:
        rows = "" if self._rows is None else f"{counted(self._rows, 'row')} and "
        return f"Scan of {rows}{counted(len(self._types), 'column')}: {listing(self._types)}"
