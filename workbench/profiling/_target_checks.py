"""Findings about the target: rare classes, and single columns that give it away."""

from collections.abc import Iterator

import pandas as pd

from workbench._wording import counted, percent, quote
from workbench.frames import Column, Frame, factorize
from workbench.profiling._column_checks import is_identifier
from workbench.profiling._finding import Finding
from workbench.profiling._survey import Survey
from workbench.stats import association
from workbench.stats._describe import Summary
from workbench.stats._mutual_info import by_bins
from workbench.stats._tasks import infer_task

_FEWEST_ROWS = 30
_FEWEST_IN_CLASS = 5

# A strong honest predictor, such as petal length for iris species, stays below these.
_GIVEN_AWAY = 0.97
_GIVEN_AWAY_OF_TWO = 0.9
_SEPARATED = 0.99
_PERFECT = 0.999

# A class is rare with less than this much of an even share.
_RARE = 0.2


def imbalance(table: Survey, counts: Frame) -> Iterator[Finding]:
    """`counts` has each class and its rows, commonest first."""
    value, rows = (counts.tail(1)[name].to_list()[0] for name in counts)
    total = counts["count"].sum()
    if 1 < len(counts) <= total / 2 and rows / total < _RARE / len(counts):
        yield Finding(
            "imbalance",
            [str(table.target)],
            f"{quote(table.target)} is {quote(value)} on only {counted(rows, 'row')} "
            f"({percent(rows / total)}).",
            "Judge a model by AUC or by each class's recall; accuracy will flatter it.",
            0.6,
            {"class": value, "share": rows / total},
        )


def _separation(column: Column, target: Column) -> float:
    """The AUC of a number for a target of two classes, whichever way round it works."""
    pair = Frame({"x": column, "y": factorize(target)[1]}).drop_missing()
    positives = pair["y"].sum()
    negatives = len(pair) - positives
    if min(positives, negatives) < _FEWEST_IN_CLASS:
        return 0.5
    # The Mann-Whitney statistic.
    area = (
        ((pair["x"].rank() * pair["y"]).sum() - positives * (positives + 1) / 2)
        / positives
        / negatives
    )
    return float(max(area, 1 - area))


def _evidence(
    column: Column, target: Column, classes: int, score: float, entropy: float
) -> tuple[str, float] | None:
    """Why the column gives the target away, if it does. `classes` is 0 for a quantity."""
    is_complete = column.missing - target.missing < 0.1 * (len(target) - target.missing)
    if not classes:
        strength = float(association({"x": column, "y": target}).iloc[0].iloc[1])
        is_leak = strength >= _PERFECT and is_complete
        return (f"their association is {strength:.4f}", strength) if is_leak else None
    is_ordered = column.type != "text" and is_complete
    if classes == 2 and is_ordered and (area := _separation(column, target)) >= _SEPARATED:
        return f"on its own it has an AUC of {area:.4f}", area
    chance = by_bins([column], target, corrected=False)[0] - score
    share = float(score / (entropy - chance)) if chance < 0.8 * entropy else 0
    return (
        (f"it removes {percent(min(1, round(share, 6)))} of the uncertainty", share)
        if share >= (_GIVEN_AWAY_OF_TWO if classes == 2 else _GIVEN_AWAY)
        else None
    )


def _counts_rows(name: str, column: Column, summary: Summary) -> bool:
    is_number = column.type in ("int", "float") and is_identifier(name, column, summary)
    return is_number and pd.Index(column.to_numpy()).is_monotonic_increasing


def about_target(table: Survey, ranking: "pd.Series[float]") -> Iterator[Finding]:
    """Only the columns that rank high are examined for leaks."""
    name = str(table.target)
    target, summary = table.frame[name], table.summaries[name]
    classes = summary.distinct if infer_task(target, summary) == "classification" else 0
    if classes:
        yield from imbalance(table, Frame({"class": target}).drop_missing().value_counts("class"))
    if (
        summary.count < _FEWEST_ROWS
        or summary.distinct < 2
        or summary.count - summary.top_count < _FEWEST_IN_CLASS
    ):
        return
    entropy = by_bins([target], target, corrected=False)[0]
    for other, score in ranking[ranking > entropy / 4].items():
        column = table.frame[str(other)]
        if not (found := _evidence(column, target, classes, score, entropy)):
            continue
        if _counts_rows(str(other), column, table.summaries[str(other)]):
            yield Finding(
                "sorted",
                [name],
                f"The rows are in order of {quote(name)}, so {quote(other)} would predict it.",
                "Shuffle the rows before splitting them by position.",
                0.5,
                {"strength": found[1]},
            )
        else:
            yield Finding(
                "leak",
                [str(other)],
                f"{quote(other)} gives {quote(name)} away: {found[0]}.",
                "Leave it out unless it is really known before the outcome is.",
                1.0,
                {"strength": found[1]},
            )
