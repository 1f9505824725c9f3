"""Findings about single columns. Those that would repeat for many columns are given once."""

import re
from collections.abc import Iterator

from workbench._wording import counted, figure, listing, percent, quote
from workbench.frames import Column, Frame
from workbench.frames._spellings import Interpreter
from workbench.profiling._finding import Finding
from workbench.profiling._survey import Survey
from workbench.stats._summary import Summary
from workbench.stats._words import is_free_text

_HEAVY_GAPS = 0.3
_STRONG_SKEW = 3
_FEWEST_IDENTIFIED_ROWS = 20
_MOSTLY = 0.95
_LONGEST_NAME = 40

_SENTINEL = re.compile(r"-?(9{2,}|9{2,}\.9+)|-1|-?2147483648|2147483647|-?3276[78]|65535")
_NAMES_A_KEY = re.compile(r"(?i:(^|[^a-z])(id|key|no|number|index|row)$)|[a-z]I[dD]$")
NUMBER_PATTERN = r"^\s*[-+]?((0|[1-9]\d*)(\.\d+)?|\.\d+)([eE][-+]?\d+)?\s*$"
SPACES_PATTERN = r"[\s\x{A0}]+"


def _subject(names: list[str], one: str, many: str) -> str:
    return f"{listing(names)} {one if len(names) == 1 else many}"


def _leave_out(names: list[str]) -> str:
    return f"Leave {'it' if len(names) == 1 else 'them'} out"


def constants(table: Survey) -> Iterator[Finding]:
    """Columns with one value. In a single row, every column has."""
    names = [
        name for name, summary in table.summaries.items() if summary.distinct == 1 < summary.count
    ]
    if names:
        message = f"{_subject(names, 'has', 'each have')} only one value."
        severity = 0.9 if table.target in names else 0.4
        gaps = {name: rows for name in names if (rows := table.summaries[name].missing)}
        action = _leave_out(names) + (
            ", unless being missing means something." if gaps else "; no rows differ there."
        )
        evidence = {"rows": table.rows, "missing": gaps}
        yield Finding("constant", names, message, action, severity, evidence)


def _hidden_type(text: Column) -> str | None:
    """The type that every value of a text column reads as, if there is one."""
    readings = (reading.values for reading in Interpreter(text._operand).infer())
    return next((values.type.name for values in readings if not values.is_blank), None)


def is_identifier(name: str, column: Column, summary: Summary) -> bool:
    """Whether nearly every value is different, in the way that keys are."""
    least = (0.99 - summary.distinct_error) * summary.count
    if summary.count < _FEWEST_IDENTIFIED_ROWS or summary.distinct < least:
        return False
    if column.type not in ("int", "float"):
        # Measurements and times are all different too, and are reported as stored as text.
        is_label = column.type == "text" and not is_free_text(column)
        return is_label and _hidden_type(column) in (None, "int")
    fewest = (1 - summary.distinct_error) * summary.distinct
    is_dense = fewest - 1 <= summary.max - summary.min < 1.5 * summary.distinct
    looks_like_one = is_dense or _NAMES_A_KEY.search(name) is not None
    return looks_like_one and (column.type == "int" or (column % 1).max() == 0)


def identifiers(table: Survey) -> Iterator[Finding]:
    """Text, or a run of whole numbers, that differs on nearly every row."""
    for name, summary in table.summaries.items():
        if name != table.target and is_identifier(name, table.frame[name], summary):
            yield Finding(
                "identifier",
                [name],
                f"{quote(name)} looks like an identifier: {'about ' * bool(summary.distinct_error)}"
                f"{summary.distinct:,} different values in {counted(summary.count, 'row')}.",
                "Keep it for joining, but leave it out of models, which could only memorise it.",
                0.55,
                {"distinct": summary.distinct, "rows": summary.count},
            )


def heavy_gaps(table: Survey) -> Iterator[Finding]:
    """Columns that are mostly or wholly missing, and infinities."""
    rows = table.rows
    shares = {
        name: summary.missing / rows for name, summary in table.summaries.items() if summary.missing
    }
    if empty := [name for name, share in shares.items() if share == 1]:
        yield Finding(
            "missing",
            empty,
            f"{_subject(empty, 'is', 'are')} missing on every row.",
            f"{_leave_out(empty)}.",
            0.6,
            {"share": dict.fromkeys(empty, 1.0)},
        )
    if heavy := {name: share for name, share in shares.items() if _HEAVY_GAPS <= share < 1}:
        extent = " to ".join(dict.fromkeys(percent(end(heavy.values())) for end in (min, max)))
        yield Finding(
            "missing",
            list(heavy),
            f"{_subject(list(heavy), 'is', 'are')} missing on {extent} of the rows.",
            "Find out why before filling the gaps; being missing may itself mean something.",
            0.3 + 0.3 * max(heavy.values()),
            {"share": heavy},
        )
    if infinite := {name: s.infinite for name, s in table.summaries.items() if s.infinite}:
        count = counted(sum(infinite.values()), "infinite value")
        message = f"{_subject(list(infinite), 'has', 'have')} {count}."
        action = "Look for a division by zero, or treat them as missing."
        yield Finding("infinite", list(infinite), message, action, 0.6, {"rows": infinite})


def _sentinel(table: Survey, name: str, summary: Summary) -> Finding | None:
    """A telltale value at one end, repeated, and far from the rest or the only negative."""
    for value in (summary.min, summary.max):
        if summary.distinct < (3 if abs(value) >= 99 else 4) or not _SENTINEL.fullmatch(
            f"{value:.12g}"
        ):
            continue
        rows, low, high = table.apart_from(name, value)
        gap = max(low - value, value - high)
        is_only_negative = (
            value < 0 <= low and summary.distinct > 10 and rows > 0.01 * summary.count
        )
        is_continuation = value == -1 and gap == 1 and rows < 3 * summary.zeros
        if (gap > high - low and (rows > 1 or abs(value) > 99)) or (
            is_only_negative and not is_continuation
        ):
            return Finding(
                "sentinel",
                [name],
                f"{quote(name)} is {value:.12g} on {counted(rows, 'row')}, and otherwise from "
                f"{figure(low)} to {figure(high)}.",
                f"If {value:.12g} stands for unknown, treat it as missing.",
                0.8,
                {"value": value, "rows": rows},
            )
    return None


def shapes(table: Survey) -> Iterator[Finding]:
    """Sentinels, else isolated outliers, else long tails: each column's most specific cause."""
    skewed = {}
    for name, summary in table.summaries.items():
        column = table.frame[name]
        if column.type not in ("int", "float"):
            continue
        if sentinel := _sentinel(table, name, summary):
            yield sentinel
        elif 0 < summary.isolated <= max(2, 0.02 * summary.count) and summary.count >= 8:
            furthest = max(summary.min, summary.max, key=lambda value: abs(value - summary.median))
            yield Finding(
                "outliers",
                [name],
                f"{quote(name)} has {counted(summary.isolated, 'value')} far from the rest, out to "
                f"{figure(furthest)}; its middle half is from {figure(summary.q25)} to "
                f"{figure(summary.q75)}.",
                "Check them for a wrong unit or a slip, and clip or drop those that are.",
                0.5,
                {"rows": summary.isolated, "furthest": furthest},
            )
        elif abs(summary.skew) > _STRONG_SKEW and summary.distinct > 20:
            skewed[name] = summary.skew
    if skewed:
        worst = figure(max(skewed.values(), key=abs), digits=2)
        subject = _subject(list(skewed), "has a long tail", "have long tails")
        message = f"{subject}, with skew {'of' if len(skewed) == 1 else 'up to'} {worst}."
        action = "Prefer the median to the mean, and consider a logarithm or ranks."
        yield Finding("skew", list(skewed), message, action, 0.2, {"skew": skewed})


def stored_as_text(name: str, column: Column, summary: Summary) -> Finding | None:
    """Whether a text column holds numbers, dates or booleans."""
    if kind := _hidden_type(column):
        noun = {"bool": "booleans", "datetime": "dates"}.get(kind, "numbers")
        message = f"{quote(name)} holds {noun} stored as text."
        return Finding(
            "stored_as_text", [name], message, f'Cast it to "{kind}".', 0.65, {"type": kind}
        )
    if summary.max_length > 40 and summary.mean_length > 20:
        return None
    fits = column.text.contains(NUMBER_PATTERN, regex=True)
    if not _MOSTLY * summary.count <= (rows := fits.sum()) < summary.count:
        return None
    example = Frame({"text": column}).filter(~fits)["text"].min()
    return Finding(
        "stored_as_text",
        [name],
        f"{quote(name)} is text, but only {summary.count - rows:,} of its {summary.count:,} values "
        f"are not numbers, such as {quote(example[:40])}.",
        'Mend or blank those values, and cast it to "float".',
        0.65,
        {"type": "float", "rows": summary.count - rows},
    )


def _spelling_variants(name: str, column: Column, summary: Summary) -> Finding | None:
    values = Frame({"value": column}).drop_missing().distinct()
    folded = values["value"].text.replace(SPACES_PATTERN, " ", regex=True).text.strip().text.lower()
    values = values.assign(folded=folded)
    repeats = values.duplicates("folded")
    if len(repeats) == 0:
        return None
    example = values.filter(folded == repeats["folded"].min())["value"].to_list()
    return Finding(
        "spelling",
        [name],
        f"{quote(name)} has values that differ only by case or spaces, such as "
        f"{listing(text[:40] for text in example[:3])}; without that, its {summary.distinct:,} "
        f"would be {summary.distinct - len(repeats):,}.",
        "If they mean the same, strip them and put them in one case.",
        0.6,
        {"distinct": summary.distinct, "merged": summary.distinct - len(repeats)},
    )


def _holds_labels(name: str, column: Column, summary: Summary) -> bool:
    """Names of several words are free text too, but are still worth spelling in one way."""
    if is_free_text(column):
        return summary.mean_length <= _LONGEST_NAME
    return not is_identifier(name, column, summary)


def texts(table: Survey) -> Iterator[Finding]:
    """Text that is really something else, and categories spelt in several ways."""
    for name, summary in table.summaries.items():
        column = table.frame[name]
        if column.type != "text" or summary.count == 0:
            continue
        finding = stored_as_text(name, column, summary)
        if finding is None and _holds_labels(name, column, summary):
            finding = _spelling_variants(name, column, summary)
        if finding:
            yield finding
