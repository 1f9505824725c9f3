"""The fits of a study: one at a time on its thread, or several at once on Dask's workers."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from workbench import _native as native
from workbench.callbacks import Callback, RunControls
from workbench.scanning._dask import (
    awaited,
    capacity,
    connected,
    is_cancelled,
    is_closed,
    on_worker,
)
from workbench.split import Split
from workbench.split._splits import Division
from workbench.training import Brief, Evaluation, Record, Run
from workbench.workflow._fitting import Fitting
from workbench.workflow._problem import Problem
from workbench.workflow._scoring import evaluate


class StoppedError(Exception):
    """Unwinds a study that was asked to stop."""


class Fit(NamedTuple):
    """An estimator to fit to the kept rows, and to score on the others."""

    estimator: Any
    rule: Split
    division: Division
    seed: int
    with_intervals: bool


class Scored(NamedTuple):
    """What came of a fit."""

    evaluation: Evaluation
    record: Record
    notes: list[str]


def fit_and_score(problem: Problem, fit: Fit, hooks: Sequence[Callback]) -> Scored:
    """Raises `StoppedError` if a hook stops it."""
    fitting = Fitting(problem, fit.estimator, fit.rule, fit.division.kept, fit.seed, hooks)
    run = Run(fitting.learner, fitting.callbacks, Brief("", fitting.model, Evaluation))
    if run._launch(background=False).state == "stopped":
        raise StoppedError
    seed = fit.seed if fit.with_intervals else None
    found = evaluate(problem, fitting.conclude(), fit.division, fit.rule, seed)
    return Scored(replace(found, held_out=None), run._record, fitting.notes)


class _StopIfCancelled(Callback):
    def on_progress(self, run: RunControls) -> None:
        if is_cancelled():
            run.stop()


def _first(held: list[Problem]) -> Problem:
    return held[0]


def _fit_on_worker(problem: Problem, held: Callable[[], Fit]) -> Scored:
    return on_worker(fit_and_score, problem, held(), [_StopIfCancelled()])


class RemoteFits:
    """Keeps the workers busy with the fits that a study expects to need, until it is closed."""

    def __init__(self, client: Any, problem: Problem) -> None:
        self._client = client
        self._futures: dict[Hashable, Any] = {}
        # Unlike scattered data, the result of a task can be made again when its worker dies.
        self._problem = self._submit(_first, [problem])

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return connected(self._client).submit(function, *arguments, pure=False)

    def score(self, wanted: Iterable[tuple[Hashable, Fit]], look_up: Callable[[], None]) -> Scored:
        """The first of the `wanted`. Any that were begun, and are no longer wanted, are dropped."""
        fits = dict(wanted)
        self._drop([key for key in self._futures if key not in fits])
        first, room = next(iter(fits)), capacity(self._client) + 1

        def keep_busy(done: int, total: int) -> None:
            look_up()
            free = room - sum(not future.done() for future in self._futures.values())
            for key in fits:
                if key not in self._futures and (free > 0 or key == first):
                    # Dask would take a tuple apart.
                    held = lambda fit=fits[key]: fit  # noqa: E731
                    self._futures[key] = self._submit(_fit_on_worker, self._problem, held)
                    free -= 1

        keep_busy(0, 1)
        with native.watching(keep_busy):
            scored: Scored = awaited(self._futures[first], 0, 1)
        return scored

    def _drop(self, keys: Sequence[Hashable]) -> None:
        if futures := [self._futures.pop(key) for key in keys]:
            connected(self._client).cancel(futures)

    def close(self) -> None:
        """Leave no task behind."""
        if not is_closed(self._client):
            self._drop(list(self._futures))
            self._problem.cancel()
