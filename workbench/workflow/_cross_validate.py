"""Scoring one way of modelling on several folds."""

import math
import statistics
from collections.abc import Iterable
from itertools import islice
from typing import Any

import pandas as pd

from workbench._arguments import random_seed
from workbench._files import PathLike
from workbench._wording import counted
from workbench.errors import StateError
from workbench.evaluation import Interval, Scores, mean_interval, score_name, stated
from workbench.frames import Frame, concat
from workbench.scanning._dask import checked_client
from workbench.split import Folds
from workbench.split._folds import as_folds
from workbench.training import Evaluation, Record
from workbench.workflow._estimators import make_estimator, title_of
from workbench.workflow._fits import Fit
from workbench.workflow._problem import Names, Problem
from workbench.workflow._screening import screen
from workbench.workflow._setups import setup_of
from workbench.workflow._study import Line, Study

# With more folds than this, each is too small for an interval of its own to say anything.
_MOST_INTERVALS = 50


def mean_score(scores: Iterable[float]) -> float:
    """Over the folds in which it is defined."""
    return statistics.fmean([score for score in scores if not math.isnan(score)] or [math.nan])


class CrossValidation(Study):
    """The result of `wb.cross_validate`. While it runs, its figures cover the folds so far.

    In a notebook it shows as a chart that fills in fold by fold.

    Examples
    --------
    >>> result = wb.cross_validate(wb.datasets.penguins(), "sex", model="linear", folds=3)
    >>> result.wait().state, len(result.scores), len(result.predictions), result.findings
    ('finished', 3, 333, [])
    >>> round(result.metrics["auc"], 2), result.baseline["auc"]
    (0.97, 0.5)
    >>> result.intervals["auc"].low > 0.8
    True
    >>> result.notes[0]
    'Predicting "sex" is a classification into 2 classes; task= overrides that.'
    >>> figure = result.plot()
    >>> result.to_html("folds.html")
    """

    _line_name = "fold"

    def __init__(
        self,
        problem: Problem,
        model: str,
        estimator: Any,
        folds: Folds,
        seed: int,
        client: Any = None,
    ) -> None:
        super().__init__(f"Cross-validation: {model}", problem, seed)
        self._problem, self._estimator, self._rule = problem, estimator, folds.rule
        self._divisions = problem.fold(folds, problem.rows, seed)
        self._planned = len(self._divisions)
        if all(len(division.held_out) == 1 for division in self._divisions):
            # One row has no AUC and no R2.
            self._metric = "accuracy" if problem.is_classification else "mae"
        self._client = client
        self._results: list[Evaluation] = []
        self._records: list[Record] = []
        self._setup = setup_of(problem, model, estimator, folds, self._divisions, seed)
        self._notes.append(f"Split {folds._describe(problem.is_classification)}.")

    def _work(self) -> None:
        self._findings, notes = screen(self._problem, self._divisions[0], self._problem.rows)
        self._notes += notes
        is_detailed = self._planned <= _MOST_INTERVALS
        fits = [
            Fit(self._estimator, self._rule, d, self._seed, is_detailed) for d in self._divisions
        ]
        with self._on_workers(self._client, self._problem):
            for done in range(self._planned):
                scored = self._score(self._problem, islice(enumerate(fits), done, None))
                self._records.append(scored.record)
                self._results.append(scored.evaluation)
        for name in self._problem.target.score_names:
            lacking = sum(math.isnan(result.metrics[name]) for result in self._results)
            if 0 < lacking < self._planned:
                self._notes.append(
                    f"{score_name(name)} is undefined in {counted(lacking, 'fold')}, "
                    "and its mean is over the others."
                )

    def _done(self) -> int:
        return len(self._results)

    def _means(self, side: str) -> Scores:
        folds = [getattr(result, side) for result in self._results[:]]
        return {name: mean_score(fold[name] for fold in folds) for name in (folds and folds[0])}

    def _interval(self, name: str) -> Interval:
        pairs = list(zip(self._results[:], self._divisions, strict=False))
        scores = [r.metrics[name] for r, _ in pairs if not math.isnan(r.metrics[name])]
        overlap = sum(len(d.held_out) for _, d in pairs) / sum(len(d.kept) for _, d in pairs)
        scored = concat(Frame({"row": d.held_out}) for _, d in pairs).distinct()["row"]
        actual = self._problem.target.encode(self._problem.actual(scored))
        return mean_interval(name, scores, overlap, actual)

    @property
    def scores(self) -> pd.DataFrame:
        """A row per fold: how many rows it trained on and held out, and its scores."""
        rows = [
            {"training_rows": len(kept), "held_out_rows": len(held_out), **result.metrics}
            for result, (kept, held_out) in zip(
                self._settled()._results[:], self._divisions, strict=False
            )
        ]
        columns = ["training_rows", "held_out_rows", *self._problem.target.score_names]
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="fold"), columns)

    @property
    def metrics(self) -> Scores:
        """Each score's mean over the folds."""
        return self._settled()._means("metrics")

    @property
    def baseline(self) -> Scores:
        """The same for always predicting the training rows' class shares or mean."""
        return self._settled()._means("baseline")

    @property
    def intervals(self) -> dict[str, Interval]:
        """A 95% interval for each mean, which allows for the folds sharing training rows."""
        return {name: self._interval(name) for name in self.metrics}

    @property
    def predictions(self) -> pd.DataFrame:
        """Each held-out row's fold, actual value and prediction, by row position."""
        if not (results := self._settled()._results[:]):
            raise StateError("no fold has been scored, so there are no predictions")
        parts = [
            result.predictions.assign(fold=fold)
            for fold, result in enumerate(results, start=1)
            if result.predictions is not None
        ]
        return pd.concat(parts).sort_index(kind="stable")

    def _baseline(self) -> float:
        return self._means("baseline").get(self._metric, math.nan)

    def _lines(self) -> list[Line]:
        results, lines = self._results[:], []
        for index, division in enumerate(self._divisions):
            line = Line(f"Fold {index + 1}", counted(len(division.held_out), "held-out row"))
            if index < len(results):
                score, spans = results[index].metrics[self._metric], results[index].intervals
                lines.append(line._replace(score=score, interval=spans.get(self._metric)))
            else:
                lines.append(line._replace(tone="running" if index == len(results) else "waiting"))
        mean = Line("Mean", f"of {counted(len(results), 'fold')}", tone="waiting")
        if results:
            score = mean_score(result.metrics[self._metric] for result in results)
            mean = mean._replace(score=score, interval=self._interval(self._metric), tone="chosen")
        return [*lines, mean]

    def _verdict(self) -> str:
        metrics, baseline = self._means("metrics"), self._means("baseline")
        defined = [name for name in metrics if not math.isnan(metrics[name])]
        return "\n".join(
            stated(name, metrics[name], self._interval(name), baseline[name]) for name in defined
        )


def cross_validate(
    table: Any,
    target: str,
    *,
    model: Any = "boosting",
    features: Names = None,
    exclude: Names = None,
    folds: Any = 5,
    task: str | None = None,
    text_model: PathLike | None = None,
    epochs: int | None = None,
    seed: int = 0,
    background: bool = False,
    client: Any = None,
) -> CrossValidation:
    """Train and score as `wb.train` does, once for each fold.

    Each fold prepares its columns and stops early by its own training rows. Ctrl-C keeps the folds
    so far.

    Parameters
    ----------
    table, target, model, features, exclude, task, text_model, epochs, seed
        As for `wb.train`.
    folds : int, wb.split.Folds, wb.split.Split or scikit-learn splitter
        A number means that many stratified folds, and a split means five folds of its kind.
    background : bool
        Return at once, and work on another thread.
    client : distributed.Client, optional
        Its workers do the fits, each on one thread. The results are the same.

    Examples
    --------
    >>> result = wb.cross_validate(wb.datasets.penguins(), "species", folds=3)
    >>> result.scores["held_out_rows"].tolist(), result.metrics["accuracy"] > 0.95
    ([115, 114, 115], True)
    """
    plan, seed = as_folds(folds), random_seed(seed)
    problem = Problem.read(table, target, features, exclude, task, model).under(plan.rule)
    problem = problem.read_by(text_model)
    estimator = make_estimator(model, problem.is_classification, problem.shape, epochs, seed)
    study = CrossValidation(problem, title_of(model), estimator, plan, seed, checked_client(client))
    return study._launch(background=background)
