"""A second look at the columns that came out as text, for spellings beyond the parser's."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench._native import lib
from workbench._warnings import warn
from workbench._wording import counted, listing, quote
from workbench.frames._column import Column, Columns, about
from workbench.frames._kernels import value_at
from workbench.frames._spellings import Interpreter, Reading
from workbench.frames.formats._options import ReadOptions

_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def apply_types(columns: Columns, options: ReadOptions) -> Columns:
    """Cast the columns of a format that has types of its own to those asked for."""
    options.check_names(columns)
    changed = {}
    for name, column in columns.items():
        with about(name):
            kind = options.type_of(name) or column.type
            changed[name] = (
                column
                if kind == column.type
                else column.cast(kind, decimal=options.decimal, date_order=options.date_order)
            )
    return changed


class Obstacles(NamedTuple):
    """The few values that keep a column from being numbers, and the first of them."""

    rows: int
    example: str
    row: int


@dataclass
class Findings:
    """Notes, each with the columns that it applies to, and the warnings to go with them."""

    remarks: dict[str, list[str]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    null_words: dict[str, list[str]] = field(default_factory=dict)
    marks: dict[str, list[str]] = field(default_factory=dict)
    """The decimal marks that each column was read with, if they mattered to it."""
    guessed_marks: set[str] = field(default_factory=set)
    """The columns that either would have fitted."""
    sure_decimals: set[str] = field(default_factory=set)
    date_orders: set[str] = field(default_factory=set)
    sure_date_orders: set[str] = field(default_factory=set)
    """Those of columns that had no other reading."""
    guessed_date_orders: set[str] = field(default_factory=set)
    obstacles: dict[str, Obstacles] = field(default_factory=dict)

    def absorb(self, other: "Findings") -> None:
        """Add those of more rows."""
        for ours, theirs in (
            (self.remarks, other.remarks),
            (self.null_words, other.null_words),
            (self.marks, other.marks),
        ):
            for key, names in theirs.items():
                ours[key] = list(dict.fromkeys([*ours.get(key, ()), *names]))
        for name, later in other.obstacles.items():
            first = self.obstacles.get(name, later._replace(rows=0))
            self.obstacles[name] = first._replace(rows=first.rows + later.rows)
        self.warnings += [message for message in other.warnings if message not in self.warnings]
        self.guessed_marks |= other.guessed_marks
        self.sure_decimals |= other.sure_decimals
        self.date_orders |= other.date_orders
        self.sure_date_orders |= other.sure_date_orders
        self.guessed_date_orders |= other.guessed_date_orders

    @property
    def decimals(self) -> set[str]:
        """The marks of all the columns."""
        return {mark for marks in self.marks.values() for mark in marks}

    @property
    def spelling(self) -> dict[str, str]:
        """The options of `wb.read` on which all the columns that show them agree."""
        shown = {"decimal": self.decimals, "date_order": self.date_orders}
        return {option: min(values) for option, values in shown.items() if len(values) == 1}

    def add(self, template: str, name: str) -> None:
        """`template` has ``@`` where the columns go."""
        self.remarks.setdefault(template, []).append(name)

    def publish(self) -> list[str]:
        """Give the warnings, and return the notes."""
        for message in self.warnings:
            warn(message)
        notes = [
            f"{quote(word)} was read as missing in {listing(names)}; see null_values=."
            for word, names in self.null_words.items()
        ]
        notes += [text.replace("@", listing(names), 1) for text, names in self.remarks.items()]
        return notes + [
            f"{quote(name)} is text because {counted(rows, 'value')} prevented numbers, "
            f"such as {example} in row {row + 1:,}."
            for name, (rows, example, row) in self.obstacles.items()
        ]


def _remark_on(
    name: str, reading: Reading, options: ReadOptions, decimal: str, findings: Findings
) -> None:
    clues = reading.clues
    order = _ORDER_WORDS.get(reading.date_order)
    remarks = {
        f"In @, the decimal mark is {quote(reading.decimal)}; see decimal=.": (
            clues & lib.WB_SPELT_FRACTION and reading.decimal != decimal
        ),
        f"In @, {quote(reading.thousands)} groups thousands; see thousands=.": (
            clues & lib.WB_SPELT_GROUPED and not options.thousands
        ),
        f"In @, the sign {quote(reading.sign)} was dropped.": reading.sign,
        "In @, numbers in brackets are negative.": clues & lib.WB_SPELT_BRACKETS,
        f"In @, dates are {order}; see date_order=.": clues & lib.WB_SPELT_ORDERED
        and not options.date_order,
        "In @, two-digit years are taken to be from 1969 to 2068.": clues & lib.WB_SPELT_SHORT_YEAR,
    }
    if clues & (lib.WB_SPELT_FRACTION | lib.WB_SPELT_GROUPED):
        findings.marks[name] = [reading.decimal]
    if clues & lib.WB_SPELT_ORDERED:
        findings.date_orders.add(reading.date_order)
    for template in filter(remarks.get, remarks):
        findings.add(template, name)
    for word in reading.null_words if options.null_values is None else ():
        findings.null_words.setdefault(word, []).append(name)


class Refiner:
    """Finds every reading of each text column, and then chooses with the whole file in view."""

    def __init__(
        self, columns: Columns, options: ReadOptions, misfit: Callable[[str, int, str], Exception]
    ) -> None:
        self._columns = columns
        self._options = options
        self.readings: dict[str, list[Reading]] = {}
        for name, column in columns.items():
            kind = options.type_of(name)
            if column.type != "text" or kind == "text":
                continue
            decimal = (options.marks or {}).get(name, options.decimal)
            settings = (decimal, options.thousands, options.date_order, options.null_values)
            interpreter = Interpreter(column._operand, *settings, accept_codes=kind is not None)
            if readings := interpreter.read_as(kind) if kind else interpreter.infer():
                self.readings[name] = readings
            elif kind:
                raise misfit(name, interpreter.misfit, interpreter.example)

    def _settled(self, clues: int, choice: Callable[[Reading], str]) -> str | None:
        """What all the columns that have only one reading agree on."""
        sure = [only[0] for only in self.readings.values() if len(only) == 1]
        choices = {choice(reading) for reading in sure if reading.clues & clues}
        return choices.pop() if len(choices) == 1 else None

    @property
    def decimal(self) -> str | None:
        """The decimal mark that these columns show."""
        return self._settled(lib.WB_SPELT_FRACTION, lambda reading: reading.decimal)

    def _example(self, name: str, mark: str = "") -> str:
        column = self._columns[name]
        is_value = ~Column._of(self.readings[name][0].values).is_missing()
        row = (is_value & column.text.contains(mark))._true_rows().min()
        return quote(value_at(column._operand, row))

    def _choose_order(self, name: str, european: bool, findings: Findings) -> Reading:
        example = self._example(name)
        usual = "dmy" if european or "/" not in example else "mdy"
        order = self._settled(lib.WB_SPELT_ORDERED, lambda reading: reading.date_order) or usual
        chosen = next(
            (r for r in self.readings[name] if r.date_order == order), self.readings[name][0]
        )
        findings.warnings.append(
            f"the dates in {quote(name)}, such as {example}, could be day first or month first; "
            f"they were read {_ORDER_WORDS[chosen.date_order]}, "
            'so pass date_order="dmy" or "mdy" to settle it'
        )
        return chosen

    def _choose_mark(
        self, name: str, decimal: str | None, delimiter: str, findings: Findings
    ) -> Reading:
        known = decimal or self.decimal
        wanted = known or usual_mark(delimiter)
        chosen = next(reading for reading in self.readings[name] if reading.decimal == wanted)
        # In a comma-separated file, a comma that had to be quoted groups thousands.
        if not known and delimiter != ",":
            mark = "," if self._columns[name].text.contains(",").max() else "."
            findings.warnings.append(ambiguous_mark(self._example(name, mark), chosen.decimal))
        return chosen

    def apply(self, decimal: str | None, delimiter: str, findings: Findings) -> Columns:
        """The columns with their readings chosen. `decimal` is the file's mark, if known."""
        columns = dict(self._columns)
        for name, readings in self.readings.items():
            if len(readings) == 1:
                chosen = readings[0]
                if chosen.clues & lib.WB_SPELT_ORDERED:
                    findings.sure_date_orders.add(chosen.date_order)
            elif readings[0].date_order:
                chosen = self._choose_order(name, decimal == "," or delimiter == ";", findings)
                findings.guessed_date_orders.add(chosen.date_order)
            else:
                chosen = self._choose_mark(name, decimal, delimiter, findings)
                findings.guessed_marks.add(name)
            _remark_on(name, chosen, self._options, decimal or ".", findings)
            columns[name] = Column._of(chosen.values)
        return apply_types(columns, self._options)


def usual_mark(delimiter: str | None) -> str:
    """The decimal mark to take where nothing shows it."""
    return "," if delimiter == ";" else "."


def ambiguous_mark(example: str, decimal: str) -> str:
    """The warning for a number such as 1,234."""
    return (
        f"the mark in {example} could be a decimal mark or group thousands; "
        f"it was read with decimal={quote(decimal)}, so pass decimal= to settle it"
    )
