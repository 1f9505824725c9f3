"""From a part to its pieces, as a scan has them. This travels to the workers."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from workbench import _native as native
from workbench._wording import listing
from workbench.errors import InvalidTypeError, InvalidValueError, WorkbenchError
from workbench.frames import Frame, as_frame
from workbench.scanning._parts import Part, Readable, piece_rows
from workbench.scanning._runners import Merge, fold
from workbench.scanning._types import Types, conformed, no_rows

T = TypeVar("T")


class Place(NamedTuple):
    """Which piece of which part."""

    part: int
    piece: int


Work = Callable[[Frame, Place], T]


class Step(NamedTuple):
    """A function of each piece, and the columns to keep of its result."""

    function: Callable[[Frame], Any]
    types: Types
    made: Collection[str]
    """All the columns that it is known to make."""

    def apply(self, frame: Frame) -> Frame:
        """Raises unless the result is like that of the first rows."""
        result = as_frame(self.function(frame))
        try:
            if new := [name for name in result if name not in self.made]:
                raise InvalidValueError(f"it also has {listing(new)}")
            return conformed(result, self.types)
        except WorkbenchError as error:
            raise type(error)(
                f"a mapped piece is unlike the first rows: {error}; have the function always give "
                "the same columns, and cast them"
            ) from None


@dataclass(frozen=True)
class Reading:
    """The columns to read, and what is then done to them."""

    inputs: Types
    steps: tuple[Step, ...] = ()

    @property
    def types(self) -> Types:
        """Of the result."""
        return self.steps[-1].types if self.steps else self.inputs

    def giving(self, types: Types) -> "Reading":
        """With fewer columns in the result, or wider types."""
        if not self.steps:
            return Reading(types)
        return replace(self, steps=(*self.steps[:-1], self.steps[-1]._replace(types=types)))

    def _raw(self, part: Any) -> Iterator[Frame]:
        if isinstance(part, Readable):
            yield from part.pieces(self.inputs)
            return
        frame, rows = as_frame(part).select(self.inputs), piece_rows(len(self.inputs))
        yield from (frame[start : start + rows] for start in range(0, len(frame), rows))

    def pieces(self, part: Any, number: int) -> Iterator[Frame]:
        """Those with rows, of a `Part` or of a table in memory."""
        label = part.file if isinstance(part, Part) else f"partition {number}"
        for frame in filter(len, self._raw(part)):
            native.report(0, 0)
            try:
                frame = conformed(frame, self.inputs)
            except (InvalidTypeError, InvalidValueError) as error:
                raise type(error)(
                    f"{label} does not keep to the types of the scan: {error}; "
                    "give that column a type, as by types= or astype"
                ) from None
            try:
                for step in self.steps:
                    frame = step.apply(frame) if len(frame) else frame
            except (InvalidTypeError, InvalidValueError) as error:
                where = f"in a piece of {label}, counting rows from the start of the piece"
                raise type(error)(f"{where}: {error}") from error
            if len(frame):
                yield frame

    def digest(self, work: Work[T], merge: Merge[T], part: Any, number: int) -> T:
        """What `work` makes of a part. One with no rows counts as a piece with none."""

        def results() -> Iterator[T]:
            piece = -1
            for piece, frame in enumerate(self.pieces(part, number)):
                yield work(frame, Place(number, piece))
            if piece < 0:
                yield work(no_rows(self.types), Place(number, 0))

        return fold(merge, results())

    def listed(self, part: Any, number: int, work: Callable[[Frame], Any] = Frame) -> list[Any]:
        """All the pieces of a part, or what `work` makes of each."""
        return list(map(work, self.pieces(part, number)))
