"""Showing how much a score owes to the way that the rows were split."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd

from workbench._arguments import random_seed
from workbench._wording import listing, percent
from workbench.errors import InvalidValueError, StateError
from workbench.evaluation import Interval, score_name, score_text
from workbench.split import Split, by_group, by_time, random
from workbench.split._splits import ByGroup, ByTime, Division
from workbench.training import Evaluation
from workbench.workflow._estimators import make_estimator
from workbench.workflow._fits import Fit
from workbench.workflow._problem import Names, Problem
from workbench.workflow._screening import screen
from workbench.workflow._structure import (
    SHARE,
    find_groups,
    find_periods,
    find_times,
    in_whole_periods,
    part_of_time,
)
from workbench.workflow._study import Line, Study

_TREES = 200
_MOST_GROUPINGS = 2

# A gap smaller than this would change nobody's decision, however surely it is there.
_LEAST_GAP = 0.01


class _Outcome(NamedTuple):
    split: Split
    division: Division
    result: Evaluation


def kind_of(split: Split) -> str:
    """One of "random", "group" and "time"."""
    return {ByGroup: "group", ByTime: "time"}.get(type(split), "random")


def _of_kind(name: str, split: Split, kind: type[Split]) -> Split:
    if not isinstance(split, kind):
        raise InvalidValueError(f"{name} must be columns or a split of that kind, not {split!r}")
    return split


def held_out_by(split: Split) -> str:
    """The rows that a split holds out, in words."""
    if isinstance(split, ByGroup):
        part = None if split.per else part_of_time(split.columns[-1])
        return f"whole {part}s, by {listing(split.columns)}" if part else split._groups()
    if isinstance(split, ByTime):
        latest = f"from {split._moment()}" if split.since else f"the latest {percent(split.share)}"
        return f"{latest} by {listing(split.columns)}"
    return "random rows"


def spot_splits(
    problem: Problem, time: Split | None = None, groups: Split | None = None
) -> tuple[list[Split], list[str]]:
    """The splits by group and by time that a table suggests, and notes on others that it might.

    Columns that are not features count too: they tie rows together all the same.
    """
    table = problem.table.drop(problem.name)._take(problem.rows)
    times = [time] if isinstance(time, ByTime) else find_times(table)
    if groups is not None:
        groupings, others = [groups], []
    else:
        clocks = dict.fromkeys(name for each in times for name in each.columns)
        actual = problem.actual(problem.rows)
        found = find_groups(table.drop(clocks), actual, problem.is_classification)
        periods = [p for each in times[:1] if (p := find_periods(table, each))]
        groupings, others = [*periods, *found[:_MOST_GROUPINGS]], found[_MOST_GROUPINGS:]
    notes = [
        f"The {argument} could also be given by {listing(names)}; {argument}= tries that."
        for argument, unused in (("time", times[1:]), ("groups", others))
        if (names := [name for each in unused for name in each.columns])
    ]
    latest = [time or in_whole_periods(table, each) for each in times[:1]]
    return [*groupings, *latest], notes


class SplitAdvice(Study):
    """The result of `wb.advise_split`: one model's scores under each split, and which to use.

    Examples
    --------
    >>> advice = wb.advise_split(wb.datasets.penguins(), "body_mass_g", groups="species")
    >>> advice.scores.index.tolist()
    ['random', 'group', 'time']
    >>> advice.split
    wb.split.by_group("species", 0.25)
    """

    _line_name = "split"

    def __init__(
        self, problem: Problem, estimator: Any, time: Split | None, groups: Split | None, seed: int
    ) -> None:
        super().__init__("Split advice", problem, seed)
        self._problem, self._estimator = problem, estimator
        self._outcomes: list[_Outcome] = []
        self._plan: list[tuple[Split, Problem, Division]] = []
        spotted, notes = spot_splits(problem, time, groups)
        self._notes += notes
        for split in (random(SHARE), *spotted):
            try:
                placed = problem.under(split)
                self._plan.append((split, placed, placed.hold_out(split, seed)))
            except InvalidValueError as error:
                if split in (time, groups) or kind_of(split) == "random":
                    raise
                self._notes.append(f"Not compared: {error}.")
            else:
                self._notes += [
                    f"Under the {kind_of(split)} split: {note}"
                    for note in placed.notes[len(problem.notes) :]
                ]
        self._planned = len(self._plan)

    def _work(self) -> None:
        self._findings, notes = screen(self._problem, self._plan[0][2])
        self._notes += notes
        for split, problem, division in self._plan:
            try:
                fit = Fit(self._estimator, split, division, self._seed, with_intervals=True)
                result = self._score(problem, [(split, fit)]).evaluation
            except InvalidValueError as error:
                if not self._outcomes:
                    raise
                self._notes.append(f"With {held_out_by(split)} held out, {error}.")
                result = Evaluation()
            self._outcomes.append(_Outcome(split, division, result))

    def _done(self) -> int:
        return len(self._outcomes)

    def _figures(self, outcome: _Outcome) -> tuple[float, Interval]:
        span = outcome.result.intervals.get(self._metric, (math.nan, math.nan))
        return outcome.result.metrics.get(self._metric, math.nan), Interval(*span)

    def _stricter(self) -> list[_Outcome]:
        """The splits that score below the random one by more than chance explains, lowest first."""
        if not (outcomes := self._outcomes[:]):
            return []
        lenient, (low, _) = self._figures(outcomes[0])

        def falls_short(outcome: _Outcome) -> bool:
            score, (_, high) = self._figures(outcome)
            return lenient - score > max(math.hypot(lenient - low, high - score), _LEAST_GAP)

        return sorted(filter(falls_short, outcomes[1:]), key=lambda o: self._figures(o)[0])

    @property
    def split(self) -> Split:
        """The split to pass to `wb.train`: the strictest that scores clearly below a random one."""
        stricter = self.wait()._stricter()
        if self._done() < self._planned:
            raise StateError(
                "it was stopped before every split was scored; see scores for those that were"
            )
        return stricter[0].split if stricter else random()

    @property
    def scores(self) -> pd.DataFrame:
        """A row per split, labelled "random", "group" or "time".

        ``low`` and ``high`` are the 95% interval of the AUC or R2, ``baseline`` is that score for
        doing nothing, and ``gap`` is how far it falls below the random split's.
        """
        outcomes, rows = self._settled()._outcomes[:], []
        for outcome in outcomes:
            score, span = self._figures(outcome)
            rows.append(
                {
                    "split": outcome.split,
                    "held_out_rows": len(outcome.division.held_out),
                    **outcome.result.metrics,
                    **span._asdict(),
                    "baseline": outcome.result.baseline.get(self._metric, math.nan),
                    "gap": self._figures(outcomes[0])[0] - score,
                }
            )
        return pd.DataFrame(rows, pd.Index([kind_of(o.split) for o in outcomes], name="kind"))

    def _baseline(self) -> float:
        return self._outcomes[0].result.baseline[self._metric] if self._outcomes else math.nan

    def _lines(self) -> list[Line]:
        outcomes, stricter, lines = self._outcomes[:], self._stricter(), []
        chosen = stricter[0].split if stricter else self._plan[0][0]
        for index, (split, _, _) in enumerate(self._plan):
            line = Line(kind_of(split).capitalize(), held_out_by(split))
            if index >= len(outcomes):
                lines.append(line._replace(tone="running" if index == len(outcomes) else "waiting"))
                continue
            score, span = self._figures(outcomes[index])
            gap = score - self._figures(outcomes[0])[0]
            remark = f"{gap:+.3f}".replace("-", "−") if index and not math.isnan(gap) else ""
            is_chosen = split == chosen and len(outcomes) == self._planned
            tone = "chosen" if is_chosen else "plain"
            lines.append(line._replace(score=score, interval=span, tone=tone, remark=remark))
        return lines

    def _verdict(self) -> str:
        if len(self._outcomes) < self._planned:
            return ""
        if stricter := self._stricter():
            return self._warning(stricter[0])
        if self._planned == 1:
            return (
                "No time or groups were spotted, so a random split is fair if the rows are "
                "independent. If they are not, name the columns with time= or groups=."
            )
        if all(math.isnan(self._figures(outcome)[0]) for outcome in self._outcomes[1:]):
            return (
                f"Only the random split has a defined {score_name(self._metric)}, so it could not "
                "be checked. That happens where each time or group holds few rows, or one class."
            )
        if leaks := [finding for finding in self._findings if finding.kind == "leak"]:
            return (
                f"The splits agree, but the leak through {listing(leaks[0].columns)} would hide "
                "any gap. Exclude it, and ask again."
            )
        return "No split scores clearly below the random one, so a random split will do."

    def _warning(self, strictest: _Outcome) -> str:
        lenient, strict = (score_text(self._figures(o)[0]) for o in (self._outcomes[0], strictest))
        split = strictest.split
        use = "the future" if isinstance(split, ByTime) else "groups that it has not seen"
        return (
            f"A random split flatters this model: {score_name(self._metric)} {lenient}, against "
            f"{strict} with {held_out_by(split)} held out. If it is to predict {use}, train with "
            f"split={split!r}."
        )


def advise_split(
    table: Any,
    target: str,
    *,
    model: Any = None,
    features: Names = None,
    exclude: Names = None,
    time: str | Iterable[str] | Split | None = None,
    groups: str | Iterable[str] | Split | None = None,
    task: str | None = None,
    seed: int = 0,
    background: bool = False,
) -> SplitAdvice:
    """Spot a table's time and groups, and score one model under a random, grouped and time split.

    Each split holds out a quarter of the rows. Time and groups are sought in every column, whether
    or not it is a feature.

    Parameters
    ----------
    table, target, features, exclude, task, seed
        As for `wb.train`.
    model : str or estimator, optional
        By default 200 boosted trees with no early stopping, so that only the split differs.
    time, groups : str, list of str or wb.split.Split, optional
        The columns to split by, or a split of that kind, instead of those that are spotted.
    background : bool
        Return once the splits are chosen, and train on another thread.

    Examples
    --------
    >>> advice = wb.advise_split(wb.datasets.penguins(), "sex")
    >>> advice.scores["split"].tolist()
    [wb.split.random(0.25), wb.split.by_time("year", 0.25)]
    >>> advice.split
    wb.split.random(0.2)
    """
    seed = random_seed(seed)
    if time is not None:
        time = _of_kind("time", time, ByTime) if isinstance(time, Split) else by_time(time, SHARE)
    if isinstance(groups, Split):
        groups = _of_kind("groups", groups, ByGroup)
    elif groups is not None:
        groups = by_group(groups, SHARE)
    chosen = "boosting" if model is None else model
    problem = Problem.read(table, target, features, exclude, task, chosen)
    estimator = make_estimator(chosen, problem.is_classification, problem.shape, None, seed)
    if model is None:
        estimator = type(estimator)(_TREES, random_state=estimator.random_state)
    return SplitAdvice(problem, estimator, time, groups, seed)._launch(background=background)
