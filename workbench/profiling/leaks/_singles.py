"""Single columns that give a target away: by their gaps, by their values, or as made from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from workbench import metrics
from workbench._wording import counted, percent, quote
from workbench.frames import Column, Frame, factorize, sequence
from workbench.profiling._column_checks import is_identifier
from workbench.profiling._finding import Finding
from workbench.profiling.leaks._fits import Fit, Lineup, fit_lineups
from workbench.profiling.leaks._goal import ClassGoal, Goal, is_beyond_chance
from workbench.profiling.leaks._suspects import FEW_VALUES, ROWS_PER_CATEGORY, Suspect
from workbench.stats import correlation

# A column is measured on every row unless a sample leaves more than this unexplained.
_PROMISING = 0.5
_FEWEST_SAMPLED = 200

_SEPARATED = 0.99
# Rank correlations of a clock, with the rows' positions or with a quantity.
_SAME_ORDER, _WINDING = 0.9999, 0.98

# What is made from the target leaves no more than this of its own variation.
_LEFT_OF_DERIVED = 0.03
# In a small table, a trait is often peculiar to one class, as feathers are to birds.
_LEAST_VARIATION_OF_TRAIT = 30

# Gaps also leak if they settle the class of the rows on one side, and that explains this much.
_PURE = 0.98
_EXPLAINED_BY_ONE_SIDE = 0.4

_ACTION = "Leave it out unless it is really known before the outcome is."


def _leak(suspect: Suspect, message: str, how: str, strength: float, rows: int) -> Finding:
    evidence = {"how": how, "strength": strength, "rows": rows}
    return Finding("leak", [suspect.name], message, _ACTION, 1.0, evidence)


def best_fits(suspects: Sequence[Suspect], goal: Goal) -> list[Fit | None]:
    """For each suspect, the fit of its best lineup, if it has any."""
    lineups = [suspect.lineups() for suspect in suspects]
    fits = iter(fit_lineups([lineup for own in lineups for lineup in own], goal.outcomes))
    return [min(islice(fits, len(own)), key=goal.left, default=None) for own in lineups]


def _by_target(goal: Goal) -> Lineup:
    return Lineup(goal.column) if isinstance(goal, ClassGoal) else Lineup(numbers=goal.column)


def _may_follow(columns: Sequence[Column], goal: Goal) -> list[bool]:
    """Whether each column of a sample could be made from the target, going by its codes."""
    if not columns:
        return []
    codes = [factorize(column)[1].fill_missing(-1) for column in columns]
    (fit,) = fit_lineups([_by_target(goal)], codes)
    return [
        bool(variation < FEW_VALUES or error <= _PROMISING * variation)
        for error, variation in zip(fit.errors, fit.variations, strict=True)
    ]


def _follows(column: Column, goal: Goal, tries: int, least_variation: float = 0) -> float | None:
    """How much of a column of few values the target explains, if that is nearly all."""
    reverse = replace(ClassGoal.of("", column, factorize(column)[0]), limit=_LEFT_OF_DERIVED)
    (fit,) = fit_lineups([_by_target(goal)], reverse.outcomes)
    is_derived = reverse.is_given_away(fit, tries) and reverse.in_rows(fit)[1] >= least_variation
    return 1 - reverse.left(fit) if is_derived else None


def _settled_side(gaps: Column, goal: Goal, tries: int) -> tuple[str, int] | None:
    """The side, "missing" or "present", whose rows are nearly all of one class; and its rows."""
    if not isinstance(goal, ClassGoal):
        return None
    cells = Frame({"gap": gaps, "class": goal.column}).value_counts(["gap", "class"]).to_pandas()
    for is_gap, label, both in cells.itertuples(index=False):
        side = int(cells["count"][cells["gap"] == is_gap].sum())
        members = int(cells["count"][cells["class"] == label].sum())
        rows = len(gaps)
        spread = side * (rows - side) * members * (rows - members)
        explained = (int(both) * rows - side * members) ** 2 / spread
        if (
            both >= _PURE * side
            and both * rows > side * members
            and explained >= _EXPLAINED_BY_ONE_SIDE
            and is_beyond_chance(rows, explained * min(members, rows - members), tries)
        ):
            return "missing" if is_gap else "present", side
    return None


def _by_gaps(suspect: Suspect, goal: Goal, tries: int) -> Finding | None:
    gaps = suspect.column.is_missing()
    (fit,) = fit_lineups([Lineup(gaps)], goal.outcomes)
    strength = 1 - goal.left(fit)
    if goal.is_given_away(fit, tries):
        why = f"whether it is missing explains {percent(strength)} of the variation"
    elif followed := _follows(gaps, goal, tries):
        why = f"the target explains {percent(followed)} of whether it is missing"
    elif side := _settled_side(gaps, goal, tries):
        why = f"all or nearly all of the {side[1]:,} rows where it is {side[0]} are of one class"
    else:
        return None
    message = f"The gaps in {quote(suspect.name)} give {quote(goal.name)} away: {why}."
    return _leak(suspect, message, "gaps", strength, fit.rows)


def _separation(suspect: Suspect, goal: Goal) -> tuple[float, float] | None:
    """The AUC of a number for two classes, whichever way round it works, and its lower bound."""
    if suspect.is_text or not (isinstance(goal, ClassGoal) and goal.classes == 2):
        return None
    pair = Frame({"x": suspect.column.rank(), "y": goal.column}).drop_missing()
    fewer = min(pair["y"].sum() or 0, len(pair) - (pair["y"].sum() or 0))
    if fewer < FEW_VALUES:
        return None
    area = metrics.auc(pair["y"], pair["x"])
    area = max(area, 1 - area)
    # The greatest variance that an AUC can have, whatever the distributions.
    return area, area - 2 * math.sqrt(area * (1 - area) / fewer)


def _by_values(suspect: Suspect, goal: Goal, fit: Fit, tries: int) -> Finding | None:
    strength = 1 - goal.left(fit)
    separation = _separation(suspect, goal) if strength >= _PROMISING / 2 else None
    if separation and separation[1] >= _SEPARATED:
        why = f"it has an AUC of {separation[0]:.4f}"
    elif goal.is_given_away(fit, tries):
        why = f"it explains {percent(strength)} of the variation"
    else:
        return None
    where = "on its own"
    if suspect.summary.missing > len(suspect.column) / 10:
        where = f"on the {counted(fit.rows, 'row')} that have it,"
    message = f"{quote(suspect.name)} gives {quote(goal.name)} away: {where} {why}."
    finding = _leak(suspect, message, "values", strength, fit.rows)
    if suspect.is_category and suspect.summary.distinct > FEW_VALUES and suspect.is_text:
        return replace(finding, action=f"{_ACTION} If it names subjects, split by group on it.")
    return finding


def _as_derived(suspect: Suspect, goal: Goal, tries: int) -> Finding | None:
    rows = (~suspect.column.is_missing())._true_rows()
    least = _LEAST_VARIATION_OF_TRAIT if isinstance(goal, ClassGoal) else 0
    if not (followed := _follows(suspect.on(rows).column, goal.on(rows), tries, least)):
        return None
    message = (
        f"{quote(suspect.name)} gives part of {quote(goal.name)} away: it seems to be made from "
        f"it, as the target explains {percent(followed)} of its variation."
    )
    return _leak(suspect, message, "derived", followed, len(rows))


def _rises_with(suspect: Suspect, ranks: Column) -> float:
    """The size of a column's rank correlation with some ranks."""
    matrix = correlation({"column": suspect.column.rank(), "other": ranks})
    return float(abs(matrix.to_numpy()[0, 1]))


def _is_trend(suspect: Suspect, goal: Goal) -> bool:
    """A quantity that moves smoothly in time is not leaked by the time, unless it is one too."""
    is_series = suspect.column.type == "datetime" and not isinstance(goal, ClassGoal)
    return is_series and _rises_with(suspect, goal.outcomes[0]) < _SAME_ORDER


def _marks_position(suspect: Suspect, goal: Goal) -> bool:
    """Whether it is a key, a sorted time, or a sorted number along which a series winds."""
    column = suspect.column
    if is_identifier(suspect.name, column, suspect.summary):
        return True
    if suspect.is_text or _rises_with(suspect, sequence(0, len(column))) < _SAME_ORDER:
        return False
    return column.type == "datetime" or (
        not isinstance(goal, ClassGoal) and _rises_with(suspect, goal.outcomes[0]) < _WINDING
    )


def _as_sorted(suspect: Suspect, goal: Goal, strength: float) -> Finding | None:
    """If the position of a row tells as much as a key does, the order of the rows is the cause."""
    if not _marks_position(suspect, goal):
        return None
    (fit,) = fit_lineups([Lineup(numbers=sequence(0, len(goal.column)))], goal.outcomes)
    if goal.left(fit) > max(goal.limit, 2 * (1 - strength)):
        return None
    return Finding(
        "sorted",
        [goal.name],
        f"{quote(goal.name)} follows the order of the rows, so {quote(suspect.name)} would "
        "predict it.",
        "Split by time if the order is that of time; otherwise shuffle, and leave the key out.",
        0.5,
        {"strength": strength, "column": suspect.name},
    )


def _is_settled_by(sampled: Suspect, fit: Fit | None, goal: Goal) -> bool:
    """Whether a sample is enough to clear a column's values."""
    labels = sampled.summary.distinct if sampled.is_category else 0
    enough = max(_FEWEST_SAMPLED, ROWS_PER_CATEGORY * labels)
    return fit is None or (fit.rows >= enough and goal.left(fit) > _PROMISING)


def single_leaks(
    suspects: Sequence[Suspect], goal: Goal, sample: Column
) -> Iterator[tuple[Suspect, Finding]]:
    """At most one finding for each column. A sample clears most, and the rest get every row."""
    tries = len(suspects)
    varied = [suspect for suspect in suspects if suspect.summary.distinct > 1]
    sampled, sampled_goal = [suspect.on(sample) for suspect in varied], goal.on(sample)
    screened = zip(varied, sampled, best_fits(sampled, sampled_goal), strict=True)
    unsettled = [whole for whole, part, fit in screened if not _is_settled_by(part, fit, goal)]
    fits = dict(zip((s.name for s in unsettled), best_fits(unsettled, goal), strict=True))
    few = [s for s in sampled if s.summary.distinct <= FEW_VALUES]
    may_follow = _may_follow([s.column for s in few], sampled_goal)
    derivable = {s.name for s, may in zip(few, may_follow, strict=True) if may}

    for suspect in suspects:
        finding = _by_gaps(suspect, goal, tries) if suspect.summary.missing else None
        fit = fits.get(suspect.name)
        if not finding and fit and (finding := _by_values(suspect, goal, fit, tries)):
            in_order = _as_sorted(suspect, goal, finding.evidence["strength"])
            finding = in_order or (None if _is_trend(suspect, goal) else finding)
        if not finding and suspect.name in derivable:
            finding = _as_derived(suspect, goal, tries)
        if finding:
            yield suspect, finding
