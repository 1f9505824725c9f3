"""A random search for settings, scored in the end by rows that it never saw."""

import math
import numbers
import statistics
import threading
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from sklearn.base import clone

from workbench._arguments import one_of, random_seed, whole_number
from workbench._criterion import is_higher_better
from workbench._files import PathLike
from workbench._wording import counted
from workbench.errors import InvalidValueError, StateError
from workbench.evaluation import Interval, Scores, score_name, stated
from workbench.scanning._dask import checked_client
from workbench.split import Folds, Split
from workbench.split._folds import as_folds
from workbench.training import Run
from workbench.workflow._cross_validate import mean_score
from workbench.workflow._estimators import make_estimator, title_of
from workbench.workflow._fits import Fit, StoppedError
from workbench.workflow._model import TableModel
from workbench.workflow._problem import Names, Problem
from workbench.workflow._screening import Screening, screen
from workbench.workflow._spaces import Settings, draw_settings
from workbench.workflow._study import Line, Study
from workbench.workflow._train import Call, as_split, prepare_run

# A trial is only pruned once there are this many others to measure it by.
_FEWEST_RIVALS = 3

# From this size, three folds tell trials apart as well as five.
_MANY_ROWS = 20_000

_TONES = {"waiting": "waiting", "running": "running", "complete": "plain"}


@dataclass(eq=False)
class _Trial:
    settings: Settings
    state: str = "waiting"
    scores: list[float] = field(default_factory=list)
    error: Exception | None = None
    estimator: Any = None

    def mean(self, folds: int | None = None) -> float:
        return mean_score(self.scores[:folds])

    def describe(self) -> str:
        return ", ".join(
            f"{name}={float(f'{value:.4g}') if isinstance(value, float) else value!r}"
            for name, value in self.settings.items()
        )


class Tuning(Study):
    """The result of `wb.tune`. In a notebook it shows as a chart that fills in trial by trial.

    `stop` ends the search, after which the best settings so far are still trained and scored. A
    second `stop` cuts that training short too.

    Examples
    --------
    >>> penguins, space = wb.datasets.penguins(), {"C": [1e-6, 1.0]}
    >>> search = wb.tune(penguins, "sex", model="linear", space=space, trials=2)
    >>> search.best, len(search.trials), search.model is search.run.model
    ({'C': 1.0}, 2, True)
    >>> search.baseline["auc"] < search.intervals["auc"].low < search.metrics["auc"]
    True
    """

    _line_name = "trial"

    def __init__(
        self,
        problem: Problem,
        estimator: Any,
        call: Call,
        settings: list[Settings],
        folds: Any,
        metric: str,
        client: Any = None,
    ) -> None:
        model, seed = call.options["model"], call.options["seed"]
        super().__init__(f"Tuning: {title_of(model)}", problem, seed)
        self._problem, self._estimator, self._call = problem, estimator, call
        self._metric = one_of("metric", metric, problem.target.score_names)
        self._split: Split = call.options["split"]
        self._division = problem.hold_out(self._split, seed)
        self._folds = self._choose_folds(folds)
        searched = replace(problem, rows=self._division.kept).under(self._folds.rule).rows
        self._divisions = problem.fold(self._folds, searched, seed)
        self._trials = [_Trial(each) for each in settings]
        self._planned = len(settings)
        self._client = client
        self._run: Run | None = None
        self._notes.append(
            f"The search has {counted(len(searched), 'row')}, split "
            f"{self._folds._describe(problem.is_classification)}. It never sees the "
            f"{len(self._division.held_out):,} that are held out for the final scores."
        )

    def _choose_folds(self, folds: Any) -> Folds:
        """A count of folds, given or not, is of folds of the same kind as the final split."""
        if folds is not None and not isinstance(folds, numbers.Integral):
            return as_folds(folds)
        usual = 3 if len(self._division.kept) >= _MANY_ROWS else 5
        return as_folds(self._split, usual if folds is None else int(folds))

    def _work(self) -> None:
        screening = screen(self._problem, self._division)
        self._findings = screening.findings
        self._notes += screening.notes
        try:
            with self._on_workers(self._client, self._problem):
                for trial in self._trials:
                    self._attempt(trial)
        except (StoppedError, KeyboardInterrupt):
            # This stop has been obeyed, so that another can cut the final training short.
            self._is_cut_short, self._steering.ending = True, None
        if (best := self._best()) is None and not self._is_cut_short:
            raise next((trial.error for trial in self._trials if trial.error), None) or (
                InvalidValueError(
                    f"{score_name(self._metric)} is undefined in every fold; choose another metric"
                )
            )
        if best is not None and threading.main_thread().is_alive():
            self._train(best, screening)

    def _configured(self, trial: _Trial) -> Any:
        return clone(self._estimator).set_params(**clone(trial.settings, safe=False))

    def _attempt(self, trial: _Trial) -> None:
        if self._steering.ending:
            raise StoppedError
        trial.state = "running"
        try:
            trial.state = self._contest(trial)
        except (StoppedError, KeyboardInterrupt):
            trial.state = "stopped"
            raise
        except Exception as error:  # Some settings may not suit the table, while others do.
            trial.state, trial.error = "failed", error
            self._notes.append(f"Trial {self._trials.index(trial) + 1} failed: {error}")

    def _ahead(self, current: _Trial) -> Iterator[tuple[Hashable, Fit]]:
        """The next fit, and then those that may follow. A trial is sure to need its first fold."""

        def fit(trial: _Trial, fold: int) -> tuple[Hashable, Fit]:
            division = self._divisions[fold]
            return (trial, fold), Fit(
                trial.estimator, self._folds.rule, division, self._seed, False
            )

        current.estimator = self._configured(current)
        done, folds = len(current.scores), len(self._divisions)
        yield fit(current, done)
        start = self._trials.index(current) + 1
        later = [trial for trial in self._trials[start:] if self._is_prepared(trial)]
        yield from (fit(trial, 0) for trial in later)
        yield from (fit(current, fold) for fold in range(done + 1, folds))
        yield from (fit(trial, fold) for fold in range(1, folds) for trial in later)

    def _is_prepared(self, trial: _Trial) -> bool:
        """If its settings are refused, the trial fails when its turn comes."""
        with suppress(Exception):
            trial.estimator = (
                self._configured(trial) if trial.estimator is None else trial.estimator
            )
        return trial.estimator is not None

    def _contest(self, trial: _Trial) -> str:
        """Score it fold by fold, for as long as it keeps up with the median of earlier trials."""
        for done in range(1, len(self._divisions) + 1):
            result = self._score(self._problem, self._ahead(trial)).evaluation
            trial.scores.append(result.metrics[self._metric])
            others = (t for t in self._trials if t is not trial and len(t.scores) >= done)
            rivals = [merit for t in others if not math.isnan(merit := self._merit(t, done))]
            can_lose = done < len(self._divisions) and len(rivals) >= _FEWEST_RIVALS
            if can_lose and self._merit(trial, done) < statistics.median(rivals):
                return "pruned"
        return "complete"

    def _merit(self, trial: _Trial, folds: int | None = None) -> float:
        return trial.mean(folds) * (1 if is_higher_better(self._metric) else -1)

    def _best(self) -> _Trial | None:
        complete = (t for t in self._trials if t.state == "complete" and not math.isnan(t.mean()))
        return max(complete, key=self._merit, default=None)

    def _train(self, best: _Trial, screening: Screening) -> None:
        estimator = self._configured(best)
        call = replace(self._call, options=self._call.options | {"model": estimator})
        run = prepare_run(
            self._problem, estimator, self._split, self._division, screening, call, self._hooks()
        )
        self._run = run._launch(background=False)
        if run.state == "stopped":
            self._is_cut_short = True
            self._notes.append("The final training was cut short.")

    def _done(self) -> int:
        return sum(trial.state not in ("waiting", "running") for trial in self._trials)

    def _activity(self) -> str:
        is_over = self._done() == self._planned or self._is_cut_short
        return "Training the best settings" if is_over else super()._activity()

    @property
    def trials(self) -> pd.DataFrame:
        """A row per trial begun: its state, its folds scored, their mean score, and its settings.

        A pruned trial's mean is over fewer folds, so it does not compare with a complete one's.
        """
        begun = [trial for trial in self._settled()._trials if trial.state != "waiting"]
        rows = [
            {"state": t.state, "folds": len(t.scores), self._metric: t.mean(), **t.settings}
            for t in begun
        ]
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="trial"))

    @property
    def best(self) -> Settings:
        """The settings of the best trial so far."""
        if (best := self._settled()._best()) is None:
            raise StateError("no trial has been completed, so there are no best settings")
        return dict(best.settings)

    @property
    def run(self) -> Run:
        """The training of the best settings on all the rows of the search, as by `wb.train`."""
        if self._settled()._run is None:
            running = "the search is still going; wait() for it or stop() it"
            raise StateError("no trial was completed" if self._state != "running" else running)
        assert self._run is not None
        return self._run

    @property
    def model(self) -> TableModel:
        """The model of `run`."""
        model: TableModel = self.run.model
        return model

    @property
    def metrics(self) -> Scores:
        """Its scores on the rows that the search never saw."""
        return self.run.metrics

    @property
    def baseline(self) -> Scores:
        """The same scores for always predicting the training rows' class shares or mean."""
        return self.run.baseline

    @property
    def intervals(self) -> dict[str, Interval]:
        """A 95% interval for each of the `metrics`."""
        return {name: Interval(*span) for name, span in self.run.intervals.items()}

    def _baseline(self) -> float:
        """Trials differ by far less than they beat a baseline by, so it would crush the chart."""
        return math.nan

    def _lines(self) -> list[Line]:
        best, lines = self._best(), []
        for number, trial in enumerate(self._trials, start=1):
            state, folds = trial.state, len(trial.scores)
            remark = {
                "pruned": f"pruned at fold {folds}",
                "running": f"fold {min(folds + 1, len(self._divisions))} of {len(self._divisions)}",
                "failed": "failed",
                "stopped": "stopped",
            }.get(state, "best" * (trial is best))
            tone = "chosen" if trial is best else _TONES.get(state, "faded")
            lines.append(
                Line(f"Trial {number}", trial.describe(), trial.mean(), None, tone, remark)
            )
        rows = counted(len(self._division.held_out), "held-out row")
        final = Line("Final", f"the best settings, on {rows}", tone="waiting")
        if self._run is not None and self._run.metrics:
            span = Interval(*self._run.intervals[self._metric])
            final = final._replace(
                score=self._run.metrics[self._metric], interval=span, tone="chosen"
            )
        return [*lines, final]

    def _verdict(self) -> str:
        if (best := self._best()) is None:
            return ""
        verdict = f"Best{' so far' * (self._done() < self._planned)}: {best.describe()}."
        if (run := self._run) is None or not run.metrics:
            return verdict
        name = self._metric
        final = stated(name, run.metrics[name], run.intervals[name], run.baseline[name])
        return f"{verdict} On rows that the search never saw: {final}."


def tune(
    table: Any,
    target: str,
    *,
    model: Any = "boosting",
    space: Mapping[str, Any] | None = None,
    trials: int = 20,
    metric: str | None = None,
    features: Names = None,
    exclude: Names = None,
    split: Split | None = None,
    folds: Any = None,
    task: str | None = None,
    text_model: PathLike | None = None,
    epochs: int | None = None,
    seed: int = 0,
    background: bool = False,
    client: Any = None,
) -> Tuning:
    """Try random settings by cross-validation, then train the best and score it on unseen rows.

    The rows that `wb.train` would hold out are set aside first. A trial is pruned as soon as its
    mean over the folds so far is worse than the median of earlier trials' over the same folds.
    Ctrl-C ends the search, and the best settings so far are still trained.

    Parameters
    ----------
    table, target, model, features, exclude, split, task, text_model, epochs, seed
        As for `wb.train`.
    space : dict, optional
        For each of the estimator's parameters, a list of values or a distribution from
        ``scipy.stats``. Our own models have a default, whose first trial is the model as it is.
    trials : int
        How many settings to try, at most.
    metric : str, optional
        What to choose by: one of the run's `metrics`, by default "auc" or "r2".
    folds : int or folds, optional
        As for `wb.cross_validate`, but a number means folds of the same kind as `split`. By default
        five, or three from 20,000 rows.
    background : bool
        Return at once, and work on another thread.
    client : distributed.Client, optional
        Its workers do the fits, each on one thread. The results are the same.

    Examples
    --------
    >>> search = wb.tune(wb.datasets.penguins(), "sex", space={"max_leaves": [2, 8]}, folds=2)
    >>> len(search.trials), list(search.best), search.metrics["auc"] > 0.9
    (2, ['max_leaves'], True)
    """
    split, seed, trials = as_split(split), random_seed(seed), whole_number("trials", trials)
    problem = Problem.read(table, target, features, exclude, task, model).under(split)
    problem = problem.read_by(text_model)
    estimator = make_estimator(model, problem.is_classification, problem.shape, epochs, seed)
    settings = draw_settings(estimator, space, trials, seed)
    call = Call.of(table, problem, model=model, split=split, task=task, seed=seed)
    chosen = problem.target.main_score if metric is None else metric
    search = Tuning(problem, estimator, call, settings, folds, chosen, checked_client(client))
    return search._launch(background=background)
