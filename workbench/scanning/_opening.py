"""Making a scan of files, of a Dask DataFrame or of a table in memory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from workbench import _native as native
from workbench._arguments import one_or_many
from workbench._warnings import warn
from workbench._wording import listing, quote, suggestion
from workbench.errors import ColumnNotFoundError, InvalidValueError
from workbench.frames import as_column, as_frame
from workbench.frames._types import TEXT
from workbench.frames.formats import ReadOptions
from workbench.frames.formats._options import KINDS
from workbench.frames.formats._refining import Findings
from workbench.scanning._dask import Workers, checked_client, is_dask_frame, some_columns
from workbench.scanning._inspecting import Inspection, inspect_file
from workbench.scanning._parts import File, Lines, Part
from workbench.scanning._paths import find_files
from workbench.scanning._runners import Runner, Threads
from workbench.scanning._scan import Scan
from workbench.scanning._types import Seen, Types, settle, types_of, types_seen


def _inspected(options: ReadOptions, file: File, number: int) -> Inspection:
    return inspect_file(options, file)


def _inspect_all(
    files: Sequence[File], options: ReadOptions, runner: Runner
) -> tuple[list[Inspection], Findings]:
    found, findings = list(runner.each(partial(_inspected, options), files)), Findings()
    for each in found:
        findings.absorb(each.findings)
    return found, findings


def _proven_spelling(found: Sequence[Inspection], findings: Findings) -> dict[str, Any]:
    """The options on which some pieces guessed otherwise than the rest could show."""
    spelling = {}
    if findings.guessed_date_orders and len(findings.date_orders) > 1:
        if len(findings.sure_date_orders) != 1:
            shown = "sure_date_orders" if findings.sure_date_orders else "date_orders"
            showing = {
                o: each.file for each in found for o in sorted(getattr(each.findings, shown))
            }
            orders = " and ".join(f"{quote(order)} in {file}" for order, file in showing.items())
            raise InvalidValueError(f"dates are {orders}; pass date_order=, or read them as text")
        spelling["date_order"] = min(findings.sure_date_orders)
    parts = [part for each in found for part in each.parts if isinstance(part, Lines)]
    if len(findings.decimals) > 1 and all(part.dialect.delimiter != "," for part in parts):
        spelling["decimal"] = ","
    return spelling


def _texts(found: Sequence[Inspection]) -> set[str]:
    return {name for each in found for name, seen in each.types.items() if seen == (TEXT, True)}


def _with_keys(each: Inspection, names: list[str] | None) -> Seen:
    keys = types_seen({name: as_column([value]) for name, value in each.file.keys.items()})
    seen = each.types | {name: kind for name, kind in keys.items() if name not in each.types}
    return seen if names is None else {name: seen[name] for name in names if name in seen}


def _settled_part(
    part: Part, types: Types, words: list[str], labels: dict[str, set[str]], order: str | None
) -> Part:
    """Delimited text is told what the other pieces showed."""
    if not isinstance(part, Lines) or part.options.types == "text":
        return part
    own = (name for name in part.dialect.layout.names if name in types)
    wanted = {name: types[name].name for name in own if types[name].name in KINDS}
    given = part.options.null_values
    options = replace(part.options, types=wanted, null_values=words if given is None else given)
    return replace(part, options=replace(options, date_order=order), labels=labels)


def _null_words(
    found: Sequence[Inspection], findings: Findings, types: Types
) -> tuple[list[str], dict[str, set[str]]]:
    """The words for a gap, and the text columns in which some of them are values even so.

    A word is a gap if it stands among values, and not merely in a piece of some text column. One
    that stands only among other gaps says nothing about text.
    """
    own = [name for name, kind in types.items() if kind.name == "text"]
    texts = _texts(found) | set(own)
    users = {word: set(names) - texts for word, names in findings.null_words.items()}
    words, filled = [word for word in users if users[word]], _filled(found)
    kept = {pair for each in found for pair in each.labels}
    kept |= {(name, word) for name in own for word in words if not users[word] & filled}
    labels = {name: {word for word in words if (name, word) in kept} for name in own}
    return words, {name: values for name, values in labels.items() if values}


def _filled(found: Sequence[Inspection]) -> set[str]:
    return {name for each in found for name, (_, has_values) in each.types.items() if has_values}


def _settle(found: Sequence[Inspection], names: list[str] | None) -> Types:
    types = settle({str(each.file): _with_keys(each, names) for each in found})
    for name in names or ():
        if name not in types:
            known = _with_keys(found[0], None)
            raise ColumnNotFoundError(f"no column {quote(name)}; {suggestion(name, known)}")
    filled = _filled(found)
    vacant = set(found[0].unnamed) - filled if filled and names is None else ()
    return {name: kind for name, kind in types.items() if name not in vacant}


def scan(
    path: Any,
    *,
    columns: str | Sequence[str] | None = None,
    client: Any = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    null_values: str | Sequence[str] | None = None,
    types: str | Mapping[str, str] | None = None,
    date_order: str | None = None,
    skip_footer: int | None = None,
    pad_rows: bool | None = None,
) -> Scan:
    """A table that is read in pieces, for data larger than memory.

    Types are settled across all the files, which for delimited text takes one pass over them.

    Parameters
    ----------
    path : path, pattern or list of them
        Files, folders, or patterns such as ``"data/**/*.parquet"``. Names that start with a dot or
        an underscore are passed over, and a folder called ``year=2024`` adds a column. It can also
        be a Dask DataFrame, or a scan.
    columns : list of str
        The columns to keep. The files need not agree on the others.
    client : distributed.Client, optional
        Its workers do the reading, and have to see the files at the same paths.
    delimiter, encoding, header, skip_rows, decimal, thousands, null_values, types, date_order, \
skip_footer, pad_rows
        As for `wb.read`, and for every file.

    Examples
    --------
    >>> wb.Frame({"x": [1, 2]}).write("part-1.csv")
    >>> wb.Frame({"x": [2.5]}).write("part-2.csv")
    >>> table = wb.scan("part-*.csv")
    >>> table, table.types
    (Scan of 3 rows and 1 column: "x", {'x': 'float'})
    """
    options = ReadOptions(
        *(delimiter, encoding, header, skip_rows, decimal, thousands, null_values, types),
        *(None, date_order, skip_footer, pad_rows),
    )
    names = None if columns is None else [str(name) for name in one_or_many(columns)]
    if names == []:
        raise InvalidValueError("a scan needs at least one column")
    workers = None if client is None else Workers(checked_client(client))
    if is_in_pieces(path):
        options.allow_only("a scan or a Dask DataFrame")
        whole = path if isinstance(path, Scan) else _of_partitions(path, workers or Workers())
        whole = whole._run_by(workers) if workers else whole
        return whole.select(names) if names else whole
    return _of_files(
        [File(*each) for each in find_files(path)], options, names, workers or Threads()
    )


def _of_files(
    files: Sequence[File], options: ReadOptions, names: list[str] | None, runner: Runner
) -> Scan:
    with native.showing_progress("Settling types"):
        found, findings = _inspect_all(files, options, runner)
        if oversized := {name: "text" for each in found for name in each.oversized}:
            assert not isinstance(options.types, str)
            options = replace(options, types={**(options.types or {}), **oversized})
            found, findings = _inspect_all(files, options, runner)
        if spelling := _proven_spelling(found, findings):
            again = _inspect_all(files, replace(options, **spelling), runner)
            if "decimal" in spelling and _texts(again[0]) > _texts(found):
                # Some column does have a decimal point, so each is left to show its own mark.
                del spelling["decimal"]
                again = _inspect_all(files, replace(options, **spelling), runner)
            found, findings = again
    types = _settle(found, names)
    if not types:
        raise InvalidValueError(f"{found[0].file} has no columns")
    words, labels = _null_words(found, findings, types)
    order = options.date_order or findings.spelling.get("date_order")
    parts = [_settled_part(p, types, words, labels, order) for each in found for p in each.parts]
    notes = [note for each in found for note in each.notes]
    notes += [f"Read with {option}={quote(value)}." for option, value in spelling.items()]
    if oversized:
        notes.append(f"The integers in {listing(oversized)} are too large, and are kept as text.")
    if words:
        but = f" but {listing(labels)}" * bool(labels)
        notes.append(f"In every column{but}, {listing(words)} means missing; see null_values=.")
    notes += Findings(findings.remarks, obstacles=findings.obstacles).publish()
    for message in findings.warnings[:3]:
        warn(message)
    lengths = [part.rows for part in parts] or [0]
    whole = Scan(_always(parts), types, runner, rows=sum(lengths), notes=dict.fromkeys(notes))
    whole._lengths, whole._is_steady = lengths, True
    return whole


def _always(parts: Sequence[Any]) -> Callable[[list[str]], Sequence[Any]]:
    return lambda names: parts


def _seen_in(partition: Any, number: int) -> Seen:
    return types_seen(as_frame(partition)._columns)


def _of_partitions(table: Any, runner: Runner) -> Scan:
    """Dask knows the dtypes, so only columns of Python objects have to be looked at."""
    frame = as_frame(table._meta)._require_columns("scan")

    def parts(names: list[str]) -> list[Any]:
        return list(some_columns(table, names).to_delayed())

    types = types_of(frame)
    dtypes = dict(zip(frame, table.dtypes, strict=True))
    if unknown := [name for name in frame if str(dtypes[name]) in ("object", "category")]:
        seen = runner.each(_seen_in, parts(unknown))
        types |= settle({f"partition {number}": each for number, each in enumerate(seen)})
    return Scan(parts, types, runner, notes=frame.notes)


def is_in_pieces(table: Any) -> bool:
    """Whether it is a scan or a Dask DataFrame."""
    return isinstance(table, Scan) or is_dask_frame(table)


def as_scan(table: Any) -> Scan:
    """Any table as a scan."""
    if is_in_pieces(table):
        return table if isinstance(table, Scan) else _of_partitions(table, Workers())
    frame = as_frame(table)._require_columns("scan")
    types = types_of(frame)
    return Scan(_always([frame]), types, Threads(), rows=len(frame), notes=frame.notes)
