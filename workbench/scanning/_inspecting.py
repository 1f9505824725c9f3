"""The first look at a file: its parts, its types, and how it spells them."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from workbench.frames import DataType
from workbench.frames._arrow import levels_of
from workbench.frames._combining import common_type
from workbench.frames._types import TEXT
from workbench.frames.formats import ReadOptions, read_contents
from workbench.frames.formats._columnar import oversized_columns, parquet_outline
from workbench.frames.formats._csv import NULL_WORDS, Rows, cut_rows, read_rows, remark_on_total
from workbench.frames.formats._dialect import sniff
from workbench.frames.formats._encodings import to_utf8
from workbench.frames.formats._formats import decoding, is_delimited, is_parquet, open_unpacked
from workbench.frames.formats._refining import Findings
from workbench.frames.formats._source import Source
from workbench.scanning._parts import File, Lines, Part, RowGroups, WholeFile, piece_rows
from workbench.scanning._types import Seen, family, types_seen

PIECE_BYTES = 1 << 24


@dataclass
class Inspection:
    """What one file holds."""

    file: File
    parts: Sequence[Part]
    types: Seen
    notes: list[str]
    findings: Findings = field(default_factory=Findings)
    unnamed: Sequence[str] = ()
    labels: set[tuple[str, str]] = field(default_factory=set)
    """Each text column that keeps a word which means missing beside it, with that word."""
    oversized: Sequence[str] = ()
    """Integer columns that only text can hold, though their `types` do not show it."""

    @property
    def delimiter(self) -> str | None:
        """None unless it is delimited text."""
        return next((p.dialect.delimiter for p in self.parts if isinstance(p, Lines)), None)


def findings_of(found: Sequence[Inspection]) -> Findings:
    """Of all the files."""
    findings = Findings()
    for each in found:
        findings.absorb(each.findings)
    return findings


def text_columns(found: Sequence[Inspection]) -> set[str]:
    """Those that have text in some file."""
    return {name for each in found for name, seen in each.types.items() if seen == (TEXT, True)}


def _within_a_file(name: str, pieces: Sequence[Seen]) -> tuple[DataType, bool]:
    """As when it is read whole, a column that is anything else anywhere is text."""
    kinds = [seen[name][0] for seen in pieces if seen[name][1]]
    if not kinds:
        return pieces[0][name]
    return common_type(kinds) if len(set(map(family, kinds))) == 1 else TEXT, True


def _seen_in(rows: Rows, options: ReadOptions) -> Seen:
    """A column of nothing but "-" may be text, or the gaps among another piece's numbers."""
    seen = types_seen(rows.columns)
    for name, column in rows.columns.items():
        is_open = options.null_values is None and not options.type_of(name)
        if is_open and column.type == "text" and len(levels_of(column._handle)) <= len(NULL_WORDS):
            words = set(levels_of(column._handle).to_pylist())
            if words <= set(NULL_WORDS):
                seen[name] = TEXT, False
                rows.findings.absorb(Findings(null_words={word: [name] for word in sorted(words)}))
    return seen


def _kept_words(rows: Rows) -> set[tuple[str, str]]:
    """Such as "-" among "+", or a quoted "NA"."""
    columns = rows.columns
    valued = {n for n, c in columns.items() if c.type != "text" and c.missing < len(c)}
    words = [word for word, users in rows.findings.null_words.items() if valued & set(users)]
    texts = [name for name, column in columns.items() if column.type == "text"]
    return {(name, word) for name in texts for word in words if (columns[name] == word).max()}


def _inspect_text(file: File, source: Source, options: ReadOptions, encoding: str) -> Inspection:
    text = to_utf8(source, encoding)
    options.refuse("delimited text", "sheet")
    dialect = sniff(text, options)
    cuts = cut_rows(text, dialect, PIECE_BYTES)
    findings, notes = Findings(warnings=list(dialect.layout.warnings)), list(dialect.notes)
    seen: list[Seen] = []
    lengths: list[int] = []
    labels: set[tuple[str, str]] = set()
    for stretch in dialect.between(cuts):
        rows = read_rows(text, replace(stretch, rows_before=sum(lengths)), replace(options))
        seen.append(_seen_in(rows, options))
        lengths.append(len(next(iter(rows.columns.values()))))
        labels |= _kept_words(rows)
        findings.absorb(rows.findings)
        notes += rows.notes
    remark_on_total(rows.columns, notes)
    notes += dialect.layout.naming_notes(rows.columns)
    whole = Lines(file, options, sum(lengths), encoding, dialect, cuts)
    # Only a file that is read where it lies can be entered in the middle.
    parts = [replace(whole, rows=rows, cuts=cuts[at : at + 2]) for at, rows in enumerate(lengths)]
    types = {name: _within_a_file(name, seen) for name in seen[0]}
    chosen = parts if text.is_in_place else [whole]
    return Inspection(file, chosen, types, notes, findings, dialect.layout.unnamed, labels)


def _inspect_parquet(file: File, source: Source, options: ReadOptions) -> Inspection:
    (columns, notes), lengths, blank = parquet_outline(source, options)
    types = {name: (kind, name not in blank) for name, (kind, _) in types_seen(columns).items()}
    parts, start, rows = [], 0, 0
    for stop, length in enumerate(lengths, start=1):
        rows += length
        if stop == len(lengths) or (source.is_in_place and 2 * rows >= piece_rows(len(types))):
            parts.append(RowGroups(file, options, rows, range(start, stop)))
            start, rows = stop, 0
    oversized = [n for n in oversized_columns(source) if n in types and not options.type_of(n)]
    return Inspection(file, parts, types, notes, oversized=oversized)


def inspect_file(options: ReadOptions, file: File) -> Inspection:
    """Reads all of delimited text, and of Parquet the footer and any unsigned 64-bit column."""
    file = file.stamped()
    with ExitStack() as resources:
        source = open_unpacked(file.path, resources)
        if is_parquet(source):
            return _inspect_parquet(file, source, options)
        if is_delimited(source, options):
            found, notes, doubts = decoding(
                source, options, lambda encoding: _inspect_text(file, source, options, encoding)
            )
            found.notes[:0] = notes
            found.findings.warnings += doubts
            return found
    columns, notes = read_contents(file.path, replace(options))
    rows = len(next(iter(columns.values()), ()))
    return Inspection(file, [WholeFile(file, options, rows)], types_seen(columns), notes)
