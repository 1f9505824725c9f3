"""The tables that an empty studio can open: the samples, and a person's own file."""

from collections.abc import Callable
from typing import NamedTuple

from workbench import datasets
from workbench._wording import literal, quote
from workbench.errors import ReadError
from workbench.frames import Frame, read
from workbench.widgets._transfers import Upload


class Opened(NamedTuple):
    """A table, the code that leaves it in `frame`, and what to predict if that is known."""

    table: Frame
    code: str
    target: str | None = None


class Sample(NamedTuple):
    """A table on offer."""

    description: str
    open: Callable[[], Opened]


def _penguins() -> Opened:
    return Opened(datasets.penguins(), "frame = wb.datasets.penguins()", "species")


def _flights() -> Opened:
    flights = datasets.flights()
    code = 'frame = wb.datasets.flights()\nframe = frame.assign(late=frame["arr_delay"] > 15)'
    return Opened(flights.assign(late=flights["arr_delay"] > 15), code, "late")


SAMPLES = {
    "penguins": Sample("344 birds. Which species is each?", _penguins),
    "flights": Sample("336,776 from New York. Which will be late?", _flights),
}


def uploaded(file: Upload) -> Opened:
    """Errors and code name the file as its owner knows it."""
    try:
        table = read(file.path)
    except ReadError as error:
        raise ReadError(str(error).replace(quote(str(file.path)), quote(file.name))) from None
    return Opened(table._require_data("train on"), f"frame = wb.read({literal(file.name)})")
