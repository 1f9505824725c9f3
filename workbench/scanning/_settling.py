"""What all the files of a scan have in common: types, spellings and words for a gap."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from workbench import _native as native
from workbench._warnings import warn
from workbench._wording import listing, quote, suggestion
from workbench.errors import ColumnNotFoundError, InvalidValueError, ReadError
from workbench.frames import as_column
from workbench.frames._column import about
from workbench.frames.formats import ReadOptions
from workbench.frames.formats._options import KINDS
from workbench.frames.formats._refining import Findings
from workbench.scanning import _marks
from workbench.scanning._inspecting import Inspection, findings_of, inspect_file, text_columns
from workbench.scanning._parts import File, Lines, Part
from workbench.scanning._paths import find_files
from workbench.scanning._runners import Runner
from workbench.scanning._types import Seen, Types, settle, types_seen


class Settled(NamedTuple):
    """Some files as one table."""

    parts: list[Part]
    types: Types
    notes: list[str]
    spelling: dict[str, str]


def _inspected(options: ReadOptions, file: File, number: int) -> Inspection:
    inspect = partial(_marks.within_a_file, lambda given: [inspect_file(given, file)])
    if not isinstance(options.types, Mapping) or options.types.keys().isdisjoint(file.keys):
        return inspect(options)
    # A column that a folder names may be in the file too.
    with suppress(ColumnNotFoundError):
        return inspect(options)
    own = {name: kind for name, kind in options.types.items() if name not in file.keys}
    return inspect(replace(options, types=own or None))


def _files(path: Any, options: ReadOptions) -> list[File]:
    """With their folders' values in the types asked for."""
    files = [File(*each) for each in find_files(path)]
    for file in files:
        for name, value in file.keys.items():
            if kind := options.type_of(name):
                with about(name):
                    (file.keys[name],) = as_column([value]).cast(kind).to_list()
    if options.header is False:
        # With no line of names, an empty partition is an empty file.
        return [file for file in files if file.stamped().stamp[0]] or files
    return files


def _inspect_all(files: Sequence[File], runner: Runner, options: ReadOptions) -> list[Inspection]:
    return list(runner.each(partial(_inspected, options), files))


def _respelt(found: Sequence[Inspection], runner: Runner, options: ReadOptions) -> list[Inspection]:
    """Only delimited text is looked at again, since other formats refuse a spelling."""
    texts = [each.file for each in found if each.delimiter]
    again = iter(_inspect_all(texts, runner, options))
    return [next(again) if each.delimiter else each for each in found]


def _proven_spelling(found: Sequence[Inspection]) -> dict[str, Any]:
    """The options on which some pieces guessed otherwise than the rest could show."""
    spelling, findings = {}, findings_of(found)
    if findings.guessed_date_orders and len(findings.date_orders) > 1:
        if len(findings.sure_date_orders) != 1:
            shown = "sure_date_orders" if findings.sure_date_orders else "date_orders"
            showing = {
                o: each.file for each in found for o in sorted(getattr(each.findings, shown))
            }
            orders = " and ".join(f"{quote(order)} in {file}" for order, file in showing.items())
            raise InvalidValueError(f"dates are {orders}; pass date_order=, or read them as text")
        spelling["date_order"] = min(findings.sure_date_orders)
    is_shown = "," in findings.sure_decimals and "." in findings.decimals
    if is_shown and all(each.delimiter != "," for each in found):
        spelling["decimal"] = ","
    return spelling


def _spelt_alike(
    found: Sequence[Inspection], runner: Runner, options: ReadOptions
) -> tuple[Sequence[Inspection], dict[str, Any]]:
    """With what some pieces prove applied to them all; and the options that took."""
    spelling, inspect = _proven_spelling(found), partial(_respelt, found, runner)
    if "decimal" in spelling:
        with suppress(ReadError):
            again = inspect(replace(options, **spelling))
            if text_columns(again) <= text_columns(found):
                return again, spelling
        # Some column does have a decimal point, so each is left to show its own mark.
        del spelling["decimal"]
    options = replace(options, **spelling)
    return _marks.across_files(inspect, options, inspect(options) if spelling else found), spelling


def _with_keys(each: Inspection, names: list[str] | None) -> Seen:
    keys = types_seen({name: as_column([value]) for name, value in each.file.keys.items()})
    seen = each.types | {name: kind for name, kind in keys.items() if name not in each.types}
    return seen if names is None else {name: seen[name] for name in names if name in seen}


def _settled_parts(
    each: Inspection, types: Types, words: list[str], labels: dict[str, set[str]], order: str | None
) -> Sequence[Part]:
    """Delimited text is told what the other pieces showed."""
    parts = [part for part in each.parts if isinstance(part, Lines)]
    if not parts or parts[0].options.types == "text":
        return each.parts
    options = _marks.decided(parts[0].options, each.findings)
    own = (name for name in parts[0].dialect.layout.names if name in types)
    wanted = {name: types[name].name for name in own if types[name].name in KINDS}
    gaps = words if options.null_values is None else options.null_values
    options = replace(options, types=wanted, null_values=gaps, date_order=order)
    return [replace(part, options=options, labels=labels) for part in parts]


def _null_words(
    found: Sequence[Inspection], findings: Findings, types: Types
) -> tuple[list[str], dict[str, set[str]]]:
    """The words for a gap, and the text columns in which some of them are values even so.

    A word is a gap if it stands among values, and not merely in a piece of some text column. One
    that stands only among other gaps says nothing about text.
    """
    own = [name for name, kind in types.items() if kind.name == "text"]
    texts = text_columns(found) | set(own)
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


def settle_files(
    path: Any, options: ReadOptions, names: list[str] | None, runner: Runner
) -> Settled:
    """Look at every file, until all their pieces are read alike."""
    files = _files(path, options)
    with native.showing_progress("Settling types"):
        found: Sequence[Inspection] = _inspect_all(files, runner, options)
        if oversized := {name: "text" for each in found for name in each.oversized}:
            assert not isinstance(options.types, str)
            options = replace(options, types={**(options.types or {}), **oversized})
            found = _inspect_all(files, runner, options)
        found, spelling = _spelt_alike(found, runner, options)
    findings = findings_of(found)
    types = _settle(found, names)
    if not types:
        raise InvalidValueError(f"{found[0].file} has no columns")
    words, labels = _null_words(found, findings, types)
    order = options.date_order or findings.spelling.get("date_order")
    parts = [part for each in found for part in _settled_parts(each, types, words, labels, order)]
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
    return Settled(parts, types, list(dict.fromkeys(notes)), findings.spelling)
