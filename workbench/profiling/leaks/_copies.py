"""Rows that are on both sides of a split."""

import math

from workbench._wording import counted, percent, quote
from workbench.frames import Column, Frame, concat, sequence, take
from workbench.frames._combining import group
from workbench.profiling._column_checks import is_identifier
from workbench.profiling._finding import Finding
from workbench.profiling._table_checks import agreement
from workbench.stats._summary import summarize
from workbench.stats._words import first_copies, is_free_text

# Copies share their target. Separate events that merely look alike often do not.
_SAME_TARGET = 0.9

# A copy may differ in a little bookkeeping, such as where and when it was entered.
_MOST_DIFFERENCES = 2

_LONG_TEXT = 30
_FEWEST_TEXTS = 3
_LEAST_SHARE = 0.02


def _first_twins(columns: list[Column], training: int) -> Column:
    """For each row after the first `training`, the first of those with its values, if any."""
    found = group([column._operand for column in columns])
    (firsts,) = take([Column._of(found.firsts)], Column._of(found.groups))
    later = Frame({"first": firsts}).slice(training)["first"]
    return later.where(later < training)


def _count_distinct_events(unused: Frame, rows: Column, twins: Column) -> int:
    """How many of the `rows` are told from their `twins` by the columns that are not features."""
    columns = list(unused._columns.values())
    differences = rows * 0
    for name, column, summary in zip(unused, columns, summarize(columns), strict=True):
        if not is_identifier(name, column, summary):
            (own,), (other,) = take([column], rows), take([column], twins)
            differences += (own != other).fill_missing(False).cast("int")
    return int((differences > _MOST_DIFFERENCES).sum())


def find_copies(
    features: Frame,
    target: Column,
    training_rows: Column,
    held_out_rows: Column,
    unused: Frame | None = None,
) -> list[Finding]:
    """Held-out rows that repeat a training row, far more often than chance would make them.

    Keys are not compared, as a row that is entered twice often gets a new one. Rows that differ in
    several of the table's `unused` columns are separate events that look alike.
    """
    training, held_out = len(training_rows), len(held_out_rows)
    if not (training and held_out):
        return []
    rows = concat([{"row": training_rows}, {"row": held_out_rows}])["row"]
    *columns, target = take([*features._columns.values(), target], rows)
    both = Frame._wrap(dict(zip(features, columns, strict=True)))
    found = _whole_copies(both, target, rows, held_out_rows, unused)
    return found or [
        finding for name in both for finding in _copied_texts(name, both[name], target, training)
    ]


def _copied_texts(name: str, column: Column, target: Column, training: int) -> list[Finding]:
    """A long text hardly recurs by chance, whatever the other columns hold."""
    if not is_free_text(column):
        return []
    rows = Frame({"first": first_copies(column), "own": target, "size": column.text.length()})
    held_out = rows.slice(training)
    copies = held_out.filter((held_out["first"] < training) & (held_out["size"] >= _LONG_TEXT))
    share = len(copies) / len(held_out)
    if len(copies) < _FEWEST_TEXTS or share < _LEAST_SHARE:
        return []
    if (copies["own"] == take([target], copies["first"])[0]).mean() < _SAME_TARGET:
        return []
    return [
        Finding(
            "duplicate_rows",
            [name],
            f"{len(copies):,} held-out rows ({percent(share)}) repeat the text in {quote(name)} of "
            "a training row, so the scores reward memorising.",
            "Keep one row for each text, or split with wb.split.by_group on that column.",
            0.5 + min(0.45, 10 * share),
            {"rows": len(copies), "share": share},
        )
    ]


def _whole_copies(
    features: Frame, target: Column, rows: Column, held_out_rows: Column, unused: Frame | None
) -> list[Finding]:
    """`features` and `target` are those of `rows`, of which the held-out ones come last."""
    held_out, columns = len(held_out_rows), list(features._columns.values())
    training = len(rows) - held_out
    *summaries, of_target = summarize([*columns, target])
    compared = [
        (column, summary)
        for name, column, summary in zip(features, columns, summaries, strict=True)
        if not is_identifier(name, column, summary)
    ]
    if not compared:
        return []
    chance = math.prod(agreement(s, len(rows)) for s in (of_target, *(s for _, s in compared)))
    by_chance = training * held_out * chance
    if not 0 < by_chance < held_out / 10:
        return []
    inputs = [column for column, _ in compared]
    twins = _first_twins([*inputs, target], training)
    copies = held_out - twins.missing
    (of_twin,) = take([target], _first_twins(inputs, training))
    (own,) = take([target], sequence(training, held_out))
    if copies <= 10 * by_chance or ((own == of_twin).mean() or 0) < _SAME_TARGET:
        return []
    if unused is not None and len(unused._columns) > _MOST_DIFFERENCES:
        pairs = Frame({"row": held_out_rows, "twin": take([rows], twins)[0]}).drop_missing("twin")
        events = _count_distinct_events(unused, pairs["row"], pairs["twin"])
        copies -= events
        # Among many that look alike, a few agree in nearly everything else too.
        if copies <= max(10 * by_chance, events / 10):
            return []
    return [
        Finding(
            "duplicate_rows",
            [],
            f"{counted(copies, 'held-out row')} ({percent(copies / held_out)}) "
            f"{'is a copy of a training row' if copies == 1 else 'are copies of training rows'}, "
            "so the scores reward memorising.",
            "Drop the copies with distinct() before training, or split by the group that they "
            "share.",
            0.5 + min(0.45, 10 * copies / held_out),
            {"rows": copies, "share": copies / held_out},
        )
    ]
