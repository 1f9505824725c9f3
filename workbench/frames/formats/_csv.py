"""Reading delimited text: sniff its dialect here, parse its rows in C, and then refine the text."""

import functools
import operator
from collections.abc import Collection
from typing import Any, NamedTuple

import pyarrow.compute as pc

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench._wording import counted, listing, quote
from workbench.errors import FileAccessError, OutOfMemoryError, ReadError
from workbench.frames._arrow import levels_of
from workbench.frames._column import Column, Columns, take_all
from workbench.frames._kernels import value_at
from workbench.frames._spellings import time_type
from workbench.frames._tables import Contents
from workbench.frames._types import new_handle
from workbench.frames.formats._dialect import Dialect, sniff
from workbench.frames.formats._number_marks import OTHER_MARK, weigh
from workbench.frames.formats._options import KINDS, ReadOptions
from workbench.frames.formats._refining import Findings, Obstacles, Refiner, ambiguous_mark
from workbench.frames.formats._source import Source

CHUNK_BYTES = 1 << 18

# The commonest. Refining finds the rarer ones, at the price of reading their columns as text first.
NULL_WORDS = (
    "NA",
    "N/A",
    "n/a",
    "<NA>",
    "#N/A",
    "NaT",
    "NaN",
    "nan",
    "NULL",
    "null",
    "\\N",
    "None",
    "-",
    "?",
    ".",
)

# Words for a gap that are often labels too.
_LABEL_WORDS = ("none", "nil", "missing", "undefined", "-")


class _Parsed(NamedTuple):
    columns: Columns
    reports: Handle
    outcome: Handle


def _holds_symbols(column: Column) -> bool:
    if column.type != "text" or column.missing == len(column):
        return False
    levels = levels_of(column._handle)
    symbols = pc.match_substring_regex(levels, r"^[^\pL\pN]*$|^(NA|N/A|NULL|null|NaN|nan)$")
    return bool(pc.all(symbols).as_py())


def _whereabouts(source: Source, dialect: Dialect, chunk_bytes: int) -> dict[str, Any]:
    content = source.content
    return {
        "descriptor": -1 if isinstance(content, bytes) else content.fileno(),
        "bytes": ffi.from_buffer(content) if isinstance(content, bytes) else ffi.NULL,
        "begin": dialect.layout.begin,
        "end": dialect.end,
        "chunk_bytes": chunk_bytes,
        "delimiter": dialect.delimiter.encode(),
        "column_count": len(dialect.layout.names),
    }


def cut_rows(source: Source, dialect: Dialect, size: int) -> tuple[int, ...]:
    """The start and the end of the data, and places about `size` bytes apart where a row begins."""
    begin, step = dialect.layout.begin, min(size, CHUNK_BYTES)
    ends = ffi.new("int64_t[]", -((begin - dialect.end) // step) or 1)
    kinds = ffi.new("wb_csv_kind[]", len(dialect.layout.names))
    settings = _whereabouts(source, dialect, step) | {"decimal": b".", "kinds": kinds}
    outcome = ffi.new("wb_csv_outcome *")
    try:
        native.call(lib.wb_csv_cut, ffi.new("wb_csv_options *", settings), ends, outcome)
    except ReadError as error:
        raise source.error(f"line {source.line_at(outcome.offset)}: {error}") from None
    inner = {
        end for end in list(ends)[size // step - 1 :: size // step] if begin < end < dialect.end
    }
    return begin, *sorted(inner), dialect.end


class _Parser:
    """The C parser, set up for one file."""

    def __init__(
        self, source: Source, dialect: Dialect, options: ReadOptions, skipped: Collection[str] = ()
    ) -> None:
        self._skipped = skipped
        self._source = source
        self._dialect = dialect
        self._options = options
        self._names = dialect.layout.names
        options.check_names(self._names)
        # A column with a mark of its own is left to refining.
        self._marked = {name for name in options.marks or () if name not in skipped}
        types = ("text" if name in self._marked else options.type_of(name) for name in self._names)
        self._kinds = [KINDS.get(kind or "", lib.WB_CSV_EMPTY) for kind in types]
        self._refusals: dict[str, tuple[str, ReadError]] = {}
        self.guessed_words = (
            NULL_WORDS if options.null_values is None and options.types != "text" else ()
        )

    def _call(self, decimal: str, outcome: Handle) -> _Parsed:
        dialect, options = self._dialect, self._options
        words = [
            ffi.new("char[]", word.encode()) for word in options.null_values or self.guessed_words
        ]
        settings = _whereabouts(self._source, dialect, CHUNK_BYTES) | {
            "decimal": decimal.encode(),
            "thousands": (options.thousands or "\0").encode(),
            "padded": dialect.padded,
            "pad_rows": dialect.pad_rows,
            "verbatim": options.types == "text",
            "null_words": ffi.new("char *[]", words),
            "null_word_count": len(words),
            "null_words_are_certain": options.null_values is not None,
            "kinds": ffi.new("wb_csv_kind[]", self._kinds),
            "skipped": ffi.new("bool[]", [name in self._skipped for name in self._names]),
        }
        out = [new_handle() for _ in self._names]
        reports = ffi.new("wb_csv_report[]", len(out))
        native.call(lib.wb_csv_read, ffi.new("wb_csv_options *", settings), out, reports, outcome)
        typed = zip(self._names, out, reports, strict=True)
        columns = {
            name: Column._wrap(handle, time_type(report.kind, report.clues))
            for name, handle, report in typed
            if name not in self._skipped
        }
        return _Parsed(columns, reports, outcome)

    def parse(self, decimal: str) -> _Parsed:
        """Raises UnicodeError if the source is not UTF-8."""
        source = self._source
        while True:
            outcome = ffi.new("wb_csv_outcome *")
            try:
                return self._call(decimal, outcome)
            except (FileAccessError, OutOfMemoryError) as error:
                raise type(error)(f"cannot read {source.name}: {error}") from None
            except ReadError as error:
                if outcome.bad_encoding:
                    raise UnicodeError from None
                place = f"line {source.line_at(outcome.offset)}" if outcome.offset >= 0 else ""
                if outcome.column < 0:
                    raise source.error(f"{place}: {error}") from None
                # The type that was asked for may yet fit, in a spelling that refining knows.
                name = self._names[outcome.column]
                cause = f"{place}{', ' * bool(place)}column {quote(name)}: {error}"
                self._refusals[name] = str(error), source.error(cause)
                self._kinds[outcome.column] = lib.WB_CSV_TEXT

    def keep_symbols(self, parsed: _Parsed, decimal: str) -> _Parsed:
        """With "-" or "?" as a label in each column of symbols, such as "+" and "-"."""
        signs = sum(1 << bit for bit, word in enumerate(self.guessed_words) if len(word) == 1)
        columns = dict(parsed.columns)
        erased = [
            index
            for index, column in enumerate(columns.values())
            if parsed.reports[index].null_words & signs and _holds_symbols(column)
        ]
        if not erased:
            return parsed
        words = self.guessed_words
        self.guessed_words = ()
        kinds, self._kinds = self._kinds, [lib.WB_CSV_TEXT] * len(columns)
        verbatim = self.parse(decimal).columns
        self.guessed_words, self._kinds = words, kinds
        for index in erased:
            name, report = self._names[index], parsed.reports[index]
            report.null_words &= ~signs
            gaps = [word for bit, word in enumerate(words) if report.null_words >> bit & 1]
            columns[name] = verbatim[name]
            if gaps:
                columns[name] = verbatim[name].where(~verbatim[name].is_in(gaps))
        return parsed._replace(columns=columns)

    @property
    def needs_refining(self) -> bool:
        """Whether some column was not plainly of the type asked for, and has been read as text."""
        return bool(self._refusals or self._marked)

    def misfit(self, name: str, row: int, text: str) -> ReadError:
        """The error for a value that is not of the type asked for, with its line if known."""
        cause, error = self._refusals.get(name, ("", None))
        if error and cause.startswith(f'"{text[:20]}'):
            return error
        kind, row = self._options.type_of(name), self._dialect.rows_before + row
        return self._source.error(
            f"row {row + 1:,}, column {quote(name)}: {quote(text)} is not {kind}"
        )


def _explain(
    parsed: _Parsed, dialect: Dialect, refined: Columns, words: tuple[str, ...], findings: Findings
) -> None:
    for name, report in zip(parsed.columns, parsed.reports, strict=True):
        for bit, word in enumerate(words):
            if report.null_words >> bit & 1:
                findings.null_words.setdefault(word, []).append(name)
        if report.obstacle_count and refined[name].type == "text":
            example = quote(value_at(refined[name]._operand, report.obstacle_row)[:40])
            row = dialect.rows_before + report.obstacle_row
            findings.obstacles[name] = Obstacles(report.obstacle_count, example, row)
        if report.clues & lib.WB_SPELT_ROUNDED:
            findings.add("In @, the longest integers were rounded to floats; see types=.", name)


def _spread_null_words(
    columns: Columns, words: set[str], options: ReadOptions, findings: Findings
) -> None:
    """A word that refining found among values is missing in the text columns too."""
    for name, column in columns.items():
        for word in sorted(words) if column.type == "text" and not options.type_of(name) else ():
            is_label = not any(map(str.isalnum, word)) and _holds_symbols(column)
            if not is_label and (is_word := columns[name] == word).max():
                columns[name] = columns[name].where(~is_word)
                findings.null_words[word].append(name)


def _warn_of_labels(columns: Columns, findings: Findings) -> None:
    for word, names in findings.null_words.items():
        texts = [name for name in names if columns[name].type == "text"]
        if texts and word.casefold() in _LABEL_WORDS:
            findings.warnings.append(
                f"{quote(word)} in {listing(texts)} could be a label; it was read as missing, "
                "as it is in other columns, so pass null_values= to settle it"
            )


def _drop_spacers(columns: Columns, bare_rows: int, notes: list[str]) -> Columns:
    """Rows of bare delimiters only part the table, if some column is filled on all the others."""
    if not bare_rows or not any(
        bare_rows == column.missing < len(column) for column in columns.values()
    ):
        return columns
    notes.append(f"Skipped {counted(bare_rows, 'row')} of nothing but delimiters.")
    filled = functools.reduce(operator.or_, (~column.is_missing() for column in columns.values()))
    return take_all(columns, filled._true_rows())


def remark_on_total(columns: Columns, notes: list[str]) -> None:
    """A row of totals is kept, since it may be wanted, but it would distort any statistic."""
    first = next(iter(columns.values()))
    if first.type == "text" and len(first) > 2:
        label = value_at(first._operand, len(first) - 1) or ""
        if label.strip(" :").casefold() in (
            "total",
            "totals",
            "grand total",
            "sum",
            "summe",
            "gesamt",
        ):
            notes.append(
                f"The last row, {quote(label)}, looks like totals; skip_footer= leaves it out."
            )


class Rows(NamedTuple):
    """Some rows of a file, and what there is to say about them."""

    columns: Columns
    notes: list[str]
    findings: Findings


def _given_mark(options: ReadOptions) -> str | None:
    return options.decimal or OTHER_MARK.get(options.thousands or "")


def read_rows(source: Source, dialect: Dialect, options: ReadOptions) -> Rows:
    """Those where the dialect says. Raises UnicodeError if they are not UTF-8."""
    layout, notes = dialect.layout, []
    given = _given_mark(options)
    evidence = weigh(layout.body, len(layout.names))
    decimal = given or evidence.decimal
    parser = _Parser(source, dialect, options)
    parsed = parser.keep_symbols(parser.parse(decimal or "."), decimal or ".")
    refiner = Refiner(parsed.columns, options, parser.misfit)
    if decimal is None and refiner.decimal == "," and dialect.delimiter != ",":
        # The first rows did not show it, and it changes what 1.234 means in the other columns.
        decimal = ","
        parsed = parser.keep_symbols(parser.parse(decimal), decimal)
        refiner = Refiner(parsed.columns, options, parser.misfit)

    findings = Findings(warnings=list(layout.warnings))
    if decimal == "," and not given and options.types != "text":
        notes.append("The decimal mark is a comma; see decimal=.")
    if (
        not (decimal or refiner.decimal)
        and evidence.unclear
        and dialect.delimiter == ";"
        and not (options.types or options.marks)
    ):
        findings.warnings.append(ambiguous_mark(quote(evidence.unclear), "."))
    columns = refiner.apply(decimal, dialect.delimiter, findings)
    for name, column in parsed.columns.items():
        if column.type == "float" and column.missing < len(column):
            findings.marks[name] = [decimal or "."]
    findings.sure_decimals.update(filter(None, [decimal or refiner.decimal]))
    options.spelling = findings.spelling
    users = findings.null_words.items()
    rarer_words = {w for w, names in users if not all(columns[n]._operand.is_blank for n in names)}
    _explain(parsed, dialect, columns, parser.guessed_words, findings)
    _spread_null_words(columns, rarer_words, options, findings)
    if options.null_values is None:
        _warn_of_labels(columns, findings)

    if parsed.outcome.short_rows and options.pad_rows is None:
        rows = counted(parsed.outcome.short_rows, "row")
        notes.append(f"{rows} had too few fields, and the rest are missing; see pad_rows=.")
    return Rows(_drop_spacers(columns, parsed.outcome.bare_rows, notes), notes, findings)


def read_columns(
    source: Source, dialect: Dialect, options: ReadOptions, names: Collection[str]
) -> Columns:
    """Those of `read_rows`. The others' fields are passed over, unless they could bear on these."""
    layout = dialect.layout
    wanted = [name for name in layout.names if name in names]
    decimal = _given_mark(options) or weigh(layout.body, len(layout.names)).decimal
    is_settled = options.null_values is not None and (decimal or dialect.delimiter == ",")
    if is_settled and 0 < len(wanted) < len(layout.names) and all(map(options.type_of, wanted)):
        parser = _Parser(source, dialect, options, set(layout.names) - set(wanted))
        parsed = parser.parse(decimal or ".")
        if not (parser.needs_refining or parsed.outcome.bare_rows):
            return parsed.columns
    return read_rows(source, dialect, options).columns


def read_csv(source: Source, options: ReadOptions) -> Contents:
    """The columns of delimited UTF-8 text. Raises UnicodeError if it is not UTF-8."""
    options.refuse("delimited text", "sheet")
    dialect = sniff(source, options)
    layout, (columns, notes, findings) = dialect.layout, read_rows(source, dialect, options)
    vacant = [name for name in layout.unnamed if 0 < len(columns[name]) == columns[name].missing]
    columns = {n: c for n, c in columns.items() if n not in vacant or len(vacant) == len(columns)}
    remark_on_total(columns, notes)
    return columns, dialect.notes + notes + layout.naming_notes(columns) + findings.publish()
