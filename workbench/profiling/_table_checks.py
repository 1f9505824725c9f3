"""Findings about how rows and columns repeat each other."""

import functools
import math
import operator
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench._wording import counted, listing, percent
from workbench.frames import Column, Frame
from workbench.profiling._finding import Finding
from workbench.profiling._survey import MOST_PAIRED_COLUMNS, Survey
from workbench.stats import missing_together
from workbench.stats._summary import Summary

_NEARLY_THE_SAME = {"pearson": 0.995, "spearman": 0.999}
_SHARED_GAPS = 0.9
_FEWEST_PAIRED_ROWS = 20
_FIRST_KEYS = 3
_FEW_COPIES = 3


def _clusters(is_linked: pd.DataFrame) -> Iterator[list[str]]:
    """The sets of two or more columns that a chain of links joins."""
    links = is_linked.to_numpy()
    unvisited = dict.fromkeys(np.flatnonzero(links.sum(axis=1) > links.diagonal()).tolist())
    while unvisited:
        members = [next(iter(unvisited))]
        del unvisited[members[0]]
        for member in members:
            for other in np.flatnonzero(links[member]).tolist():
                if other in unvisited:
                    del unvisited[other]
                    members.append(other)
        yield [is_linked.index[member] for member in sorted(members)]


def shared_gaps(table: Survey) -> Iterator[Finding]:
    """Columns that go missing on the same rows."""
    rows = len(table.frame)
    # Columns that are nearly all gaps overlap whatever happens.
    names = [n for n, s in table.summaries.items() if max(3, rows / 200) <= s.missing <= 0.8 * rows]
    names = table.limited(names, MOST_PAIRED_COLUMNS, "The search for shared gaps")
    if len(names) < 2:
        return
    for cluster in _clusters(missing_together(table.frame.select(names)) >= _SHARED_GAPS):
        masks = (table.frame[name].is_missing() for name in cluster)
        both = functools.reduce(operator.and_, masks).sum()
        yield Finding(
            "missing",
            cluster,
            f"{listing(cluster)} share their gaps: they are missing together on "
            f"{counted(both, 'row')} ({percent(both / rows)}).",
            "Look for one cause, such as a step that never happened for those rows.",
            0.35,
            {"rows": both},
        )


def _count_repeats(frame: Frame, names: list[str]) -> int:
    """Most rows differ within a few columns, so the others are read only for those that do not."""
    keys = frame.select(names[:_FIRST_KEYS])
    # A join never matches a missing key, whereas a copy of a row has the same gaps.
    if not any(keys[name].missing for name in keys):
        frame = frame.join(keys.duplicates().distinct(), on=keys.columns, how="semi")
    return int(frame.is_duplicate().sum())


def agreement(summary: Summary, rows: int) -> float:
    """The most often that two rows can agree in a column."""
    commonest = max(summary.top_count, summary.missing)
    if commonest > _FEW_COPIES:
        # Generous on purpose: gaps and defaults tend to fall on the same rows in several columns.
        return commonest / rows
    return (rows - summary.distinct - bool(summary.missing)) * commonest / rows**2


def duplicate_rows(table: Survey) -> Iterator[Finding]:
    """Whole rows that repeat, far more often than columns with so few values would make them."""
    rows = len(table.frame)
    summaries = table.summaries
    if any(summary.distinct + bool(summary.missing) == rows for summary in summaries.values()):
        return
    by_chance = rows**2 / 2 * math.prod(agreement(s, rows) for s in summaries.values())
    names = sorted(
        summaries, key=lambda name: (summaries[name].missing > 0, -summaries[name].distinct)
    )
    if by_chance < rows / 10 and (repeats := _count_repeats(table.frame, names)) > 10 * by_chance:
        yield Finding(
            "duplicate_rows",
            [],
            f"{counted(repeats, 'row')} ({percent(repeats / rows)}) "
            f"{'is an exact copy' if repeats == 1 else 'are exact copies'} of an earlier row.",
            "Drop them with distinct() unless they are separate events; a copy on each side of "
            "a split inflates scores.",
            0.5 + min(0.25, 5 * repeats / rows),
            {"rows": repeats},
        )


def _are_equal(first: Column, second: Column) -> bool:
    return not ((first != second).max() or (first.is_missing() != second.is_missing()).max())


def _are_relabelled(first: Column, second: Column, distinct: int) -> bool:
    return len(Frame({"a": first, "b": second}).distinct()) == distinct + bool(first.missing)


def _copies(table: Survey) -> Iterator[tuple[list[str], bool]]:
    """Sets of columns that are equal, or that are the same categories under other labels."""
    lookalikes = defaultdict(list)
    for name, summary in table.summaries.items():
        kind = table.frame[name]._type
        if summary.distinct > 1:
            figures = "" if kind.name == "text" else repr((summary.mean, summary.std, summary.skew))
            key = (
                kind.is_numeric or kind,
                summary.missing,
                summary.distinct,
                summary.top_count,
                figures,
            )
            lookalikes[key].append(name)
    for names in lookalikes.values():
        names = table.limited(
            names, 50, "Among columns with the same figures, the search for copies"
        )
        while len(names) > 1:
            first, distinct = table.frame[names[0]], table.summaries[names[0]].distinct
            equal = [name for name in names[1:] if _are_equal(first, table.frame[name])]
            others = [name for name in names[1:] if name not in equal]
            is_category = first.type == "text" and len(first) >= max(
                _FEWEST_PAIRED_ROWS, 4 * distinct
            )
            renamed = [
                n
                for n in others
                if is_category and _are_relabelled(first, table.frame[n], distinct)
            ]
            yield from (([names[0], *found], found is equal) for found in (equal, renamed) if found)
            names = [name for name in others if name not in renamed]


def duplicate_columns(table: Survey) -> Iterator[Finding]:
    """Columns that say the same thing: exactly, under other labels, or very nearly."""
    action = "Keep one of them."
    told = {table.target}
    for names, is_exact in _copies(table):
        told.update(names[1:])
        what = (
            "are equal on every row"
            if is_exact
            else "are the same categories under different labels"
        )
        kind = "duplicate_columns" if is_exact else "near_duplicates"
        evidence = {"rows": len(table.frame), "distinct": table.summaries[names[0]].distinct}
        severity = 0.5 if is_exact else 0.3
        yield Finding(kind, names, f"{listing(names)} {what}.", action, severity, evidence)
    for method, least in _NEARLY_THE_SAME.items():
        matrix = abs(table.correlations[method])
        # With heavy gaps, two columns may share so few rows that any line fits them.
        fewest = max(_FEWEST_PAIRED_ROWS, 0.6 * len(table.frame))
        kept = [
            name
            for name in matrix.index
            if name not in told and table.summaries[name].count >= fewest
        ]
        if method == "pearson":
            # One wild row shared by two columns would make their correlation by itself.
            kept = [name for name in kept if not table.summaries[name].isolated]
        for names in _clusters(matrix.loc[kept, kept] >= least):
            told.update(names[1:])
            weakest = float(matrix.loc[names, names].to_numpy().min())
            message = (
                f"{listing(names)} are nearly the same, with a {method.capitalize()} correlation "
                f"of at least {math.floor(weakest * 1000) / 1000:g} in size."
            )
            yield Finding("near_duplicates", names, message, action, 0.3, {method: weakest})
