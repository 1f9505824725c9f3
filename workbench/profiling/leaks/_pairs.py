"""Pairs of columns that give a target away, though neither does alone."""

import itertools
import math
import operator
from collections.abc import Callable, Iterator
from functools import partial

from workbench._wording import counted, percent, quote
from workbench.frames import Column
from workbench.frames._combining import group
from workbench.profiling._finding import Finding
from workbench.profiling.leaks._fits import Fit, Lineup, fit_lineups, fit_plane
from workbench.profiling.leaks._goal import FEWEST_ROWS, ClassGoal, Goal
from workbench.profiling.leaks._screen import Lead
from workbench.profiling.leaks._singles import best_fits
from workbench.profiling.leaks._suspects import ROWS_PER_CATEGORY, Suspect, as_floats
from workbench.stats import correlation

# A leaking pair leaves at most this much of what its better column leaves alone.
_LEFT_OF_ALONE = 1 / 5
# It is no surprise if a second column mends the few mistakes of a strong one. So the better column
# must make some, and many unless they are a good share of the variation in classes.
FEWEST_MISTAKES, _MANY_MISTAKES, _GOOD_SHARE = 7, 30, 0.25
# Nor is it, if a free-form fit mends the last of a quantity's.
_LEAST_LEFT_TO_COMBINE = 0.1

# How far short of the standard a pair may fall on a sample, and still be measured on every row.
_LENIENCE = 3
# Trees are slow, and the screen's cells see whatever they could.
_WORTH_TREES = 0.7

_ARITHMETIC = {
    "difference": operator.sub,
    "ratio": operator.truediv,
    "sum": operator.add,
    "product": operator.mul,
}

_Way = Callable[[Suspect, Suspect, Goal], Fit | None]


def _fit(lineup: Lineup, goal: Goal) -> Fit:
    return fit_lineups([lineup], goal.outcomes)[0]


def _combined(how: str, a: Suspect, b: Suspect, goal: Goal) -> Fit:
    return _fit(Lineup(numbers=_ARITHMETIC[how](as_floats(a.column), as_floats(b.column))), goal)


def _agreement(a: Suspect, b: Suspect, goal: Goal) -> Fit:
    return _fit(Lineup(a.column == b.column), goal)


def _weighted_sum(a: Suspect, b: Suspect, goal: Goal) -> Fit | None:
    """With the least-squares weights for the outcome that a plane fits best."""
    x, y = as_floats(a.column), as_floats(b.column)
    matrix = correlation(dict(enumerate([x, y, *goal.outcomes]))).fillna(0).to_numpy()
    between, spreads = matrix[0, 1], (x.std(), y.std())
    if not all(spread and spread < math.inf for spread in spreads):
        return None
    with_x, with_y = max(
        matrix[2:, :2].tolist(), key=lambda r: r[0] ** 2 + r[1] ** 2 - 2 * between * r[0] * r[1]
    )
    weights = (with_x - between * with_y) / spreads[0], (with_y - between * with_x) / spreads[1]
    return _fit(Lineup(numbers=x * float(weights[0]) + y * float(weights[1])), goal)


def _cells(a: Suspect, b: Suspect, goal: Goal) -> Fit | None:
    cells = group([a.column._operand, b.column._operand])
    is_learnable = len(a.column) >= ROWS_PER_CATEGORY * cells.size
    return _fit(Lineup(Column._of(cells.groups)), goal) if is_learnable else None


def _within_first(a: Suspect, b: Suspect, goal: Goal) -> Fit:
    return _fit(Lineup(a.column, b.column), goal)


def _within_second(a: Suspect, b: Suspect, goal: Goal) -> Fit:
    return _within_first(b, a, goal)


def _trees(a: Suspect, b: Suspect, goal: Goal) -> Fit:
    return fit_plane(a.column, b.column, goal.outcomes)


def _is_panel(a: Suspect, b: Suspect) -> bool:
    """Whether the two lay the rows out in a grid, as country and year do, with one in each cell."""
    rows, sides = len(a.column), (a.summary.distinct, b.summary.distinct)
    if math.prod(sides) > 4 * rows or max(sides) > rows / 2:
        return False
    return group([a.column._operand, b.column._operand]).size >= 0.99 * rows


def _ways(lead: Lead, goal: Goal) -> Iterator[tuple[str, _Way]]:
    """The ways to read a pair that suit its types, plainest first."""
    a, b, left = lead
    kinds = {a.column.type, b.column.type}
    if kinds == {"text"}:
        yield "agreement", _agreement
    elif kinds == {"datetime"}:
        yield "difference", partial(_combined, "difference")
    elif kinds == {"datetime", "duration"}:
        yield from ((how, partial(_combined, how)) for how in ("sum", "difference"))
    elif kinds.isdisjoint({"text", "datetime"}):
        yield from ((how, partial(_combined, how)) for how in _ARITHMETIC)
        yield "weighted sum", _weighted_sum
    # A series is foretold by its neighbours in time, which is a matter for the split.
    if ("datetime" in kinds and not isinstance(goal, ClassGoal)) or _is_panel(a, b):
        return
    if a.is_category and b.is_category:
        yield "combination", _cells
    if a.is_category and not b.is_text:
        yield "combination", _within_first
    if b.is_category and not a.is_text:
        yield "combination", _within_second
    if "text" not in kinds and left <= _WORTH_TREES:
        yield "combination", _trees


class _Pair:
    """Two columns on the rows that have both, and how the better of them does alone there."""

    def __init__(self, a: Suspect, b: Suspect, goal: Goal) -> None:
        if a.column.missing or b.column.missing:
            rows = (~(a.column.is_missing() | b.column.is_missing()))._true_rows()
            a, b, goal = a.on(rows), b.on(rows), goal.on(rows)
        self.parts = a, b, goal
        self.rows = len(goal.column)
        self._best = min(filter(None, best_fits([a, b], goal)), key=goal.left, default=None)
        self.alone = goal.left(self._best) if self._best else 1.0

    def has_room(self, how: str) -> bool:
        """Whether the better column leaves enough for the other to give away."""
        goal = self.parts[2]
        if self._best and isinstance(goal, ClassGoal):
            needed = FEWEST_MISTAKES if self.alone >= _GOOD_SHARE else _MANY_MISTAKES
            return goal.in_rows(self._best)[0] >= needed
        return how != "combination" or self.alone >= _LEAST_LEFT_TO_COMBINE

    def most_left(self) -> float:
        """The most that the pair may leave, to be a leak."""
        return min(self.parts[2].limit, _LEFT_OF_ALONE * self.alone)


def _finding(pair: _Pair, how: str, fit: Fit, total_rows: int, by_gaps: bool) -> Finding:
    a, b, goal = pair.parts
    strength, alone = 1 - goal.left(fit), max(0.0, 1 - pair.alone)
    where = f"on the {counted(fit.rows, 'row')} that have both, " * (fit.rows < 0.9 * total_rows)
    where += "going by which rows are missing, " * by_gaps
    return Finding(
        "leak",
        [a.name, b.name],
        f"{quote(a.name)} and {quote(b.name)} together give {quote(goal.name)} away: {where}their "
        f"{how} explains {percent(strength)} of the variation, and the better of them alone "
        f"{percent(alone)}.",
        "Leave out whichever is not known before the outcome is.",
        0.95,
        {"how": how, "strength": strength, "alone": alone, "rows": fit.rows},
    )


def _try_ways(
    lead: Lead, goal: Goal, sample: Column, tries: int, *, by_gaps: bool
) -> Finding | None:
    """Each way is tried on the sample, and those that come close on every row."""
    a, b, _ = lead
    whole = None
    sampled = _Pair(a.on(sample), b.on(sample), goal.on(sample))
    if sampled.rows < FEWEST_ROWS:
        return None
    for how, way in _ways(lead, goal):
        if by_gaps and how != "combination":
            continue
        fit = way(*sampled.parts)
        if not fit or goal.left(fit) > _LENIENCE * sampled.most_left():
            continue
        whole = whole or _Pair(a, b, goal)
        if not whole.has_room(how):
            return None
        fit = way(*whole.parts)
        if fit and goal.left_at_most(fit) <= whole.most_left() and goal.is_given_away(fit, tries):
            return _finding(whole, how, fit, len(goal.column), by_gaps)
    return None


def pair_leak(lead: Lead, goal: Goal, sample: Column, tries: int) -> Finding | None:
    """By the values of the two columns, or else by the gaps of either or both."""
    finding = _try_ways(lead, goal, sample, tries, by_gaps=False)
    if finding or lead.left > _WORTH_TREES:
        return finding
    forms = [[s.gaps(), s] if s.column.missing else [s] for s in (lead.first, lead.second)]
    # The last is the pair of values, which has been tried.
    for a, b in list(itertools.product(*forms))[:-1]:
        if finding := _try_ways(Lead(a, b, lead.left), goal, sample, tries, by_gaps=True):
            return finding
    return None
