"""The first pass over pairs of columns: all of them, roughly, on a few rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from workbench._native import lib
from workbench.frames import Column, Frame, concat, factorize, handles, locate, sequence, take
from workbench.frames._kernels import run
from workbench.profiling.leaks._goal import ClassGoal, Goal
from workbench.profiling.leaks._suspects import Suspect, as_floats
from workbench.stats._summary import top_values

# The rows times the pairs that the screen may cost, and the range of the rows.
_BUDGET = 25_000_000
_FEWEST_ROWS, _MOST_ROWS = 256, 2048
_ROWS_PER_CELL = 12


class Lead(NamedTuple):
    """A pair, and the share of its better column's error that it seems to leave."""

    first: Suspect
    second: Suspect
    left: float


def _levels(suspect: Suspect, bins: int) -> Column:
    """Text by its commonest values and numbers by quantile, with a level for the other rows."""
    column = suspect.column
    if suspect.is_text or suspect.summary.distinct <= bins:
        common = top_values(column, lib.WB_MAX_SCREENED_LEVELS - 1)
        return locate(column, common).fill_missing(len(common))
    present = max(1, len(column) - column.missing)
    return ((column.rank(ties="min") - 1) * bins // present).fill_missing(bins)


def _numbers(suspects: Sequence[Suspect]) -> list[Column]:
    """Text is numbered in common, so that the difference of two columns shows where they agree."""
    texts = [Frame({"text": suspect.column}) for suspect in suspects if suspect.is_text]
    words = factorize(concat(texts)["text"])[0] if texts else Column([])
    return [as_floats(locate(s.column, words) if s.is_text else s.column) for s in suspects]


def screen(suspects: Sequence[Suspect], goal: Goal, sample: Column, most: int) -> list[Lead]:
    """The `most` promising pairs, best first."""
    pairs = math.comb(len(suspects), 2)
    count = min(len(sample), _MOST_ROWS, max(_FEWEST_ROWS, _BUDGET // pairs))
    (rows,) = take([sample], sequence(0, count))
    sampled, goal = [suspect.on(rows) for suspect in suspects], goal.on(rows)
    levels = [_levels(suspect, max(3, math.isqrt(count // _ROWS_PER_CELL))) for suspect in sampled]
    numbers = _numbers(sampled)
    if isinstance(goal, ClassGoal):
        outcome_of, outcomes, amounts = goal.column, goal.classes, sequence(1, count, step=0) * 1.0
    else:
        outcome_of, outcomes, amounts = sequence(0, count, step=0), 1, goal.outcomes[0]
    left = run(
        lib.wb_pairs_screen,
        handles(levels),
        handles(numbers),
        len(suspects),
        outcome_of._handle,
        outcomes,
        amounts._handle,
    )
    best = Frame({"pair": sequence(0, pairs), "left": Column._of(left)}).sort("left").head(most)
    leads = []
    for pair, share in zip(best["pair"], best["left"], strict=True):
        later = (1 + math.isqrt(1 + 8 * pair)) // 2
        leads.append(Lead(suspects[pair - math.comb(later, 2)], suspects[later], share))
    return leads
