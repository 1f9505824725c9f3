"""The search for leaks: single columns first, then pairs of the others."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workbench._wording import counted, quote
from workbench.frames import Column, Frame, take
from workbench.profiling._finding import Finding, ranked
from workbench.profiling.leaks._goal import (
    FEWEST_IN_CLASS,
    FEWEST_ROWS,
    ClassGoal,
    Goal,
    QuantityGoal,
    common_classes,
    is_beyond_chance,
)
from workbench.profiling.leaks._pairs import FEWEST_MISTAKES, pair_leak
from workbench.profiling.leaks._screen import screen
from workbench.profiling.leaks._singles import single_leaks
from workbench.profiling.leaks._suspects import Suspect
from workbench.stats._summary import Summary, summarize
from workbench.stats._tasks import infer_task

_SAMPLED_ROWS = 4096
_MOST_PAIRED_COLUMNS = 1000
# The screen's best pairs are followed up until this many have come to nothing.
_MOST_DEAD_ENDS = 24
_MOST_PAIRS_FOUND = 20
# About how many ways a pair is read, each of which is a try for chance.
_WAYS = 5


class Leaks(NamedTuple):
    """What was found, gravest first, and sentences on what was not searched."""

    findings: list[Finding]
    notes: list[str]


def _goal(name: str, target: Column, summary: Summary, task: str, notes: list[str]) -> Goal | None:
    if task != "classification" and target.type != "text":
        return QuantityGoal.of(name, target, summary)
    kept = common_classes(target)
    if len(kept) == 0:
        notes.append(
            f"Leaks were not searched for: no class of {quote(name)} has {FEWEST_IN_CLASS} rows."
        )
        return None
    if summary.distinct > len(kept) + 1:
        notes.append(
            f"The search for leaks takes the {summary.distinct - len(kept):,} rarest classes of "
            f"{quote(name)} as one."
        )
    return ClassGoal.of(name, target, kept)


def _pair_leaks(
    suspects: Sequence[Suspect], goal: Goal, sample: Column, minority: float, notes: list[str]
) -> list[Finding]:
    if len(suspects) > _MOST_PAIRED_COLUMNS:
        notes.append(
            f"The search for pairs that leak covers only the first {_MOST_PAIRED_COLUMNS:,} of "
            f"{len(suspects):,} eligible columns."
        )
        suspects = suspects[:_MOST_PAIRED_COLUMNS]
    tries = _WAYS * math.comb(len(suspects), 2)
    if not tries:
        return []
    rows = len(goal.column)
    is_too_easy = (
        isinstance(goal, ClassGoal) and minority * (1 - minority / rows) < FEWEST_MISTAKES + 1
    )
    if is_too_easy or not is_beyond_chance(rows, minority, tries):
        notes.append(
            "Pairs of columns were not searched for leaks: with so few rows, or so rare a class, "
            "some would fit by chance."
        )
        return []
    found: list[Finding] = []
    leads = screen(suspects, goal, sample, _MOST_DEAD_ENDS + _MOST_PAIRS_FOUND)
    for followed, lead in enumerate(leads):
        if len(found) == _MOST_PAIRS_FOUND:
            notes.append(
                f"The search for pairs that leak stopped at {len(found)}; there may be more."
            )
            break
        if followed - len(found) == _MOST_DEAD_ENDS:
            break
        if finding := pair_leak(lead, goal, sample, tries):
            found.append(finding)
    return found


def find_leaks(
    features: Frame,
    target: Column,
    name: str,
    task: str | None = None,
    *,
    summaries: Mapping[str, Summary] | None = None,
) -> Leaks:
    """The columns, gaps and pairs of columns that give the target `name` away.

    Rows without a target are ignored. `summaries` saves describing the features again.
    """
    if target.missing:
        rows = (~target.is_missing())._true_rows()
        features, target, summaries = features._take(rows), take([target], rows)[0], None
    (summary,) = summarize([target])
    minority = min(summary.count / 2, summary.count - summary.top_count)
    if not features.columns or summary.distinct < 2:
        return Leaks([], [])
    if not is_beyond_chance(summary.count, minority, len(features.columns)):
        reason = (
            f"that needs {FEWEST_ROWS} rows with a target"
            if summary.count < FEWEST_ROWS
            else f"{quote(name)} differs from its commonest value on only "
            f"{counted(summary.count - summary.top_count, 'row')}, which chance could fit"
        )
        return Leaks([], [f"Leaks were not searched for: {reason}."])
    notes: list[str] = []
    goal = _goal(name, target, summary, task or infer_task(target, summary), notes)
    if goal is None:
        return Leaks([], notes)

    columns = features._columns
    known = summaries or dict(zip(columns, summarize(list(columns.values())), strict=True))
    suspects = [Suspect.of(n, column, known[n]) for n, column in columns.items() if known[n].count]
    sample = goal.sample(_SAMPLED_ROWS)
    alone = {suspect.name: finding for suspect, finding in single_leaks(suspects, goal, sample)}
    varying = [s for s in suspects if s.summary.distinct > 1 or s.column.missing]
    others = [suspect for suspect in varying if suspect.name not in alone]
    findings = [*alone.values(), *_pair_leaks(others, goal, sample, minority, notes)]
    return Leaks(ranked(findings), notes)
