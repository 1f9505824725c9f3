"""What a run and a cross-validation have in common: some fits, each with a history and scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from workbench.evaluation import Scores
from workbench.frames import Column
from workbench.storing import storable
from workbench.training import Record, Run, Setup, replay_callbacks, source
from workbench.workflow._cross_validate import CrossValidation

Row = dict[str, float]

_MOST_POINTS = 200


class Spread(NamedTuple):
    """A mean, and the sample standard deviation around it, which is NaN for one value."""

    mean: float
    std: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        """Over the values that are defined."""
        defined = [float(value) for value in values if not math.isnan(value)]
        if len(defined) < 2:
            return cls(defined[0] if defined else math.nan, math.nan)
        column = Column(defined)
        return cls(column.mean(), column.std())


def _history(record: Record) -> list[Row]:
    """The rows with the time that each was reached. A resumed run lacks its earlier times."""
    times = {event.epoch: event.seconds for event in record.log.so_far() if event.kind == "epoch"}
    return [row | {"seconds": times.get(int(row["epoch"]), math.nan)} for row in record.rows[:]]


def _steered(record: Record) -> Setup:
    """The setup, with whatever changed the run's course as one more setting."""
    if not (replay := replay_callbacks([], record.interventions[:])):
        return record.setup
    steering = source(list(replay[0].interventions))  # type: ignore[attr-defined]
    return replace(record.setup, settings=record.setup.settings | {"steering": steering})


@storable("workflow.Outcome")
@dataclass(frozen=True)
class Outcome:
    """A run or a cross-validation as of one moment. Making one never waits for it."""

    setup: Setup
    state: str
    round_name: str
    seconds: float
    histories: list[list[Row]]
    scores: list[Scores]
    """Of each fit that has been scored."""
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()
    """The messages of its findings."""
    is_folds: bool = False

    @classmethod
    def of(cls, subject: Run | CrossValidation) -> "Outcome":
        """See the class."""
        doubts = tuple(finding.message for finding in subject.findings)
        if isinstance(subject, CrossValidation):
            state, scores = subject.state, [result.metrics for result in subject._results[:]]
            records = subject._records[: len(scores)]
            name = records[0].round_name if records else "round"
            histories = [_history(record) for record in records]
            facts = subject._setup, state, name, subject._elapsed(), histories, scores
            return cls(*facts, doubts=doubts, is_folds=True)
        record = subject._record
        state, evaluation = record.state, record.evaluation
        return cls(
            replace(_steered(record), model=record.setup.model or record.title),
            state,
            record.round_name,
            record.seconds,
            [_history(record)],
            [evaluation.metrics] * bool(evaluation.metrics),
            {name: (low, high) for name, (low, high) in evaluation.intervals.items()},
            doubts,
        )

    @classmethod
    def pooled(cls, outcomes: Sequence["Outcome"]) -> "Outcome":
        """Several runs as the fits of one. Its time is their mean."""
        if len(outcomes) == 1:
            return outcomes[0]
        return replace(
            outcomes[0],
            setup=outcomes[0].setup.unseeded(),
            seconds=Spread.of([outcome.seconds for outcome in outcomes]).mean,
            histories=[history for outcome in outcomes for history in outcome.histories],
            scores=[scores for outcome in outcomes for scores in outcome.scores],
            intervals={},
            doubts=tuple(dict.fromkeys(text for outcome in outcomes for text in outcome.doubts)),
        )

    @property
    def is_live(self) -> bool:
        """Whether it had yet to end."""
        return self.state in ("running", "paused")

    @property
    def rounds(self) -> int:
        """How many a fit took, on average."""
        return round(Spread.of([len(history) for history in self.histories] or [0]).mean)

    @property
    def metrics(self) -> dict[str, Spread]:
        """Each score, over the fits."""
        names = self.scores[0] if self.scores else ()
        return {name: Spread.of([fit.get(name, math.nan) for fit in self.scores]) for name in names}

    @property
    def curve_names(self) -> list[str]:
        """What the histories measure."""
        first = next((history[0] for history in self.histories if history), {})
        return [name for name in first if name not in ("epoch", "seconds")]

    def curve(self, name: str, axis: str) -> list[tuple[float, Spread]]:
        """A metric along "epoch" or "seconds", over the rounds that every fit reached.

        Past the shortest fit, a mean would jump each time that another one ended.
        """
        reached = min(map(len, self.histories), default=0)
        stride = 1 << (reached // _MOST_POINTS).bit_length()
        places = [*range(0, reached - 1, stride), reached - 1] * bool(reached)

        def at(place: int, column: str) -> Spread:
            return Spread.of([history[place].get(column, math.nan) for history in self.histories])

        points = [(at(place, axis).mean, at(place, name)) for place in places]
        return [(x, y) for x, y in points if math.isfinite(x + y.mean)]
