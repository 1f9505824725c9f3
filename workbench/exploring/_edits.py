"""Changes to the table itself. Each does what its line of code does."""

from dataclasses import dataclass
from typing import Any, ClassVar

from workbench._arguments import one_of
from workbench._wording import literal
from workbench.errors import InvalidValueError
from workbench.exploring._conditions import Condition
from workbench.exploring._literals import Literal, as_literals, column_code, shown, spelt_list
from workbench.frames import Column, Frame
from workbench.frames._column import about
from workbench.profiling._column_checks import NUMBER_PATTERN, SPACES_PATTERN


@dataclass(frozen=True)
class Edit:
    """A change that concerns some columns."""

    columns: tuple[str, ...]

    ends_filters: ClassVar[bool] = False
    """Whether a filter on one of its columns loses its meaning."""

    def apply(self, frame: Frame) -> Frame:
        """The changed table."""
        for name in self.columns:
            column = frame[name]
            with about(name):
                frame = frame.assign(**{name: self._changed(column)})
        return frame

    def code(self) -> list[str]:
        """The lines that do the same to `frame`."""
        return [
            f"frame = frame.assign(**{{{literal(name)}: {self._changed_code(column_code(name))}}})"
            for name in self.columns
        ]

    def words(self) -> str:
        """What follows the columns' names on its chip."""
        raise NotImplementedError

    def _changed(self, column: Column) -> Column:
        raise NotImplementedError

    def _changed_code(self, column: str) -> str:
        raise NotImplementedError


class Exclude(Edit):
    """Leave columns out."""

    ends_filters = True

    def apply(self, frame: Frame) -> Frame:
        rest = frame.drop(self.columns)
        if not rest.columns:
            raise InvalidValueError("that would leave no columns; keep at least one")
        return rest

    def code(self) -> list[str]:
        return [f"frame = frame.drop({spelt_list(self.columns)})"]

    def words(self) -> str:
        return "excluded"


@dataclass(frozen=True)
class Cast(Edit):
    """Change a type."""

    type: str

    ends_filters = True

    def apply(self, frame: Frame) -> Frame:
        return frame.cast(dict.fromkeys(self.columns, self.type))

    def code(self) -> list[str]:
        types = ", ".join(f"{literal(name)}: {literal(self.type)}" for name in self.columns)
        return [f"frame = frame.cast({{{types}}})"]

    def words(self) -> str:
        return f"as {self.type}"


@dataclass(frozen=True)
class Blank(Edit):
    """Treat some values as missing."""

    values: tuple[Literal, ...]

    def _changed(self, column: Column) -> Column:
        return column.where(Condition(values=self.values, is_inverted=True).mask(column))

    def _changed_code(self, column: str) -> str:
        return f"{column}.where({Condition(values=self.values, is_inverted=True).code(column)})"

    def words(self) -> str:
        return f"with {', '.join(map(shown, self.values))} as missing"


class KeepNumbers(Edit):
    """Read text as floats, with whatever is no number as missing."""

    ends_filters = True

    def _changed(self, column: Column) -> Column:
        return column.where(column.text.contains(NUMBER_PATTERN, regex=True)).cast("float")

    def _changed_code(self, column: str) -> str:
        fits = f'{column}.text.contains(r"{NUMBER_PATTERN}", regex=True)'
        return f'{column}.where({fits}).cast("float")'

    def words(self) -> str:
        return "as float, the rest missing"


class MergeSpellings(Edit):
    """Make one value of those that differ only by case or spaces."""

    ends_filters = True

    def _changed(self, column: Column) -> Column:
        return column.text.replace(SPACES_PATTERN, " ", regex=True).text.strip().text.lower()

    def _changed_code(self, column: str) -> str:
        spaced = f'{column}.text.replace(r"{SPACES_PATTERN}", " ", regex=True)'
        return f"{spaced}.text.strip().text.lower()"

    def words(self) -> str:
        return "in one spelling"


class DropCopies(Edit):
    """Keep the first of equal rows. It is the one edit that moves rows, and names no column."""

    def apply(self, frame: Frame) -> Frame:
        return frame.filter(~frame.is_duplicate())

    def code(self) -> list[str]:
        return ["frame = frame.filter(~frame.is_duplicate())"]

    def words(self) -> str:
        return "copies of rows dropped"


_PLAIN = {"exclude": Exclude, "numbers": KeepNumbers, "merge": MergeSpellings}


def edit_of(kind: str, columns: list[str], argument: Any = None) -> Edit:
    """An edit by name. "cast" takes a type, and "blank" a list of values."""
    one_of("an edit", kind, [*_PLAIN, "cast", "blank", "distinct"])
    if kind == "distinct":
        return DropCopies(())
    names = tuple(dict.fromkeys(columns))
    if not names:
        raise InvalidValueError("name at least one column")
    if kind == "blank":
        values = as_literals(argument)
        if not values:
            raise InvalidValueError("name at least one value to treat as missing")
        return Blank(names, values)
    return Cast(names, argument) if kind == "cast" else _PLAIN[kind](names)
