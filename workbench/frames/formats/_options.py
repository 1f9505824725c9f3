"""What the caller of `wb.read` has settled, checked once."""

import codecs
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from workbench._arguments import one_of, one_or_many, whole_number
from workbench._native import lib
from workbench._wording import quote, suggestion
from workbench.errors import ColumnNotFoundError, InvalidValueError
from workbench.frames._spellings import DATE_ORDERS

KINDS = {
    "bool": lib.WB_CSV_BOOL,
    "int": lib.WB_CSV_INT,
    "float": lib.WB_CSV_FLOAT,
    "datetime": lib.WB_CSV_MICROSECONDS,
    "text": lib.WB_CSV_TEXT,
}


@dataclass
class ReadOptions:
    """None means "infer"."""

    delimiter: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    decimal: str | None = None
    thousands: str | None = None
    null_values: str | Sequence[str] | None = None
    types: str | Mapping[str, str] | None = None
    sheet: str | int | None = None
    date_order: str | None = None
    skip_footer: int | None = None
    pad_rows: bool | None = None
    marks: Mapping[str, str] | None = None
    """The decimal marks of single columns, as other parts of a scan have shown them."""
    spelling: dict[str, str] | None = None
    """Set by reading delimited text: the `decimal` and `date_order` that its columns share."""

    def __post_init__(self) -> None:
        if self.delimiter is not None and not is_delimiter(self.delimiter):
            raise InvalidValueError(
                "delimiter must be one ASCII character other than a quote or a line end, "
                f"not {quote(self.delimiter)}"
            )
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except (LookupError, TypeError):
                raise InvalidValueError(f"there is no encoding {quote(self.encoding)}") from None
            self.encoding = codecs.lookup(self.encoding).name
        if self.header is not None and not isinstance(self.header, bool):
            raise InvalidValueError(
                f"header must be True or False, not {quote(self.header)}; "
                "skip_rows says which line it is on"
            )
        for name in ("skip_rows", "skip_footer", "sheet"):
            value = getattr(self, name)
            if value is not None and not (name == "sheet" and isinstance(value, str)):
                setattr(self, name, whole_number(name, value, least=0))
        if self.date_order is not None:
            one_of("date_order", self.date_order, DATE_ORDERS)
        if self.decimal is not None:
            one_of("decimal", self.decimal, (".", ","))
        if self.thousands is not None:
            marks = [mark for mark in (",", ".", " ", "'", "_", "") if mark != self.decimal]
            one_of("thousands", self.thousands, marks)
        if self.null_values is not None:
            words = (str(word).strip() for word in one_or_many(self.null_values))
            self.null_values = list(dict.fromkeys(filter(None, words)))
        if isinstance(self.types, Mapping):
            for name, kind in self.types.items():
                one_of(f"the type of {quote(name)}", kind, KINDS)
        elif self.types not in (None, "text"):
            raise InvalidValueError(
                f'types must be "text" or a dict of types by name, not {quote(self.types)}'
            )

    def type_of(self, name: str) -> str | None:
        """The type asked for a column."""
        return self.types.get(name) if isinstance(self.types, Mapping) else self.types

    def check_names(self, names: Collection[str]) -> None:
        """Every column in `types` has to exist."""
        for name in self.types if isinstance(self.types, Mapping) else ():
            if name not in names:
                raise ColumnNotFoundError(
                    f"types= has no column {quote(name)}; {suggestion(name, names)}"
                )

    def refuse(self, description: str, *names: str) -> None:
        """Raise if any of these options was given, since it would do nothing."""
        for name in names:
            if getattr(self, name) is not None:
                raise InvalidValueError(f"{name}= does not apply to {description}")

    def allow_only(self, description: str, *names: str) -> None:
        """Refuse all the other options."""
        self.refuse(description, *(name for name in vars(self) if name not in names))


def is_delimiter(text: object) -> bool:
    """Whether the C core can split on this."""
    return isinstance(text, str) and len(text) == 1 and text.isascii() and text not in '"\r\n\0'
