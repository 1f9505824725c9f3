"""Models that learn in rounds, and so train through a Run as a network does."""

import numbers
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self
from weakref import WeakValueDictionary

from workbench._arguments import proper_share, whole_number
from workbench._files import PathLike
from workbench.callbacks import Callback, EarlyStopping
from workbench.errors import InvalidTypeError, InvalidValueError, StateError
from workbench.models._estimator import Estimator
from workbench.models._rows import Rows
from workbench.models._scanned import ScannedFeatures, in_memory, named_in
from workbench.scanning import is_in_pieces
from workbench.scanning._sampling import resident_rows
from workbench.training import (
    Brief,
    Evaluation,
    Learner,
    Run,
    Setup,
    as_callbacks,
    plain_settings,
    source,
)
from workbench.training._trainer_code import estimator_code

Validation = tuple[Any, ...] | float | None

# The run that last trained each estimator, by its id. A run keeps its estimator alive.
_runs: "WeakValueDictionary[int, Run]" = WeakValueDictionary()


class _Setup(NamedTuple):
    learner: Learner
    callbacks: list[Callback]
    brief: Brief


class RoundsEstimator(Estimator):
    """A subclass defines `_learner`.

    The parameters `early_stopping`, `validation_fraction` and `patience` work where it has them.
    """

    _takes_scans = False

    def _learner(self, training: Rows, validation: Rows | None) -> Learner:
        """What trains this estimator in place. The estimator can predict between any two steps."""
        raise NotImplementedError

    def _scan_notes(self) -> list[str]:
        """What it has given up in order to learn from a scan."""
        return []

    def _review(self, learner: Learner, rounds: int) -> None:
        """A chance to warn of how a `fit` of this many rounds has turned out."""

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        validation: Validation = None,
        callbacks: Iterable[Callback] | None = None,
        resume_from: PathLike | None = None,
    ) -> Self:
        """Learn from the rows of `X`, and leave a row per round in `history_`.

        Ctrl-C keeps the rounds so far. If the arguments are refused, an earlier fit is kept.

        Parameters
        ----------
        X : table
            Boosting, forests and MLPs also take a `wb.scan` or a Dask DataFrame. Then `y` and
            `sample_weight` are the names of columns, and all the others are the inputs.
        y : sequence
            Each row's label or value, matched by position.
        sample_weight : sequence, optional
            How much each row counts.
        validation : (X, y), (X, y, sample_weight) or float, optional
            Rows to score after each round, or the share of `X` to hold out for that.
        callbacks : list of wb.callbacks.Callback, optional
            An `EarlyStopping` among them replaces the estimator's own.
        resume_from : path, optional
            A checkpoint of the same fit, to go on from.
        """
        run = self._run(X, y, sample_weight, validation, callbacks, resume_from, copy=False)
        learner = run._live_loop().learner
        self.history_ = run._launch(background=False).history
        if run._record.interrupted:
            # Or a search would go on to its next model, and score this unfinished one.
            raise KeyboardInterrupt
        self._review(learner, len(self.history_))
        return self

    def start(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        validation: Validation = None,
        callbacks: Iterable[Callback] | None = None,
        resume_from: PathLike | None = None,
    ) -> Run:
        """As `fit`, but on a background thread and a copy of the data. Gives the run at once."""
        run = self._run(X, y, sample_weight, validation, callbacks, resume_from, copy=True)
        return run._launch(background=True)

    def _prepare(
        self, X: Any, y: Any = None, sample_weight: Any = None, *, validation: Validation = None
    ) -> tuple[Learner, list[Callback]]:
        """Begin a fit for someone else's run to drive: its learner, and its own callbacks."""
        with self._refitting():
            learner, callbacks, _ = self._set_up(X, y, sample_weight, validation, copy=False)
        return learner, callbacks

    def _run(
        self,
        X: Any,
        y: Any,
        weights: Any,
        validation: Validation,
        callbacks: Iterable[Callback] | None,
        resume_from: PathLike | None,
        *,
        copy: bool,
    ) -> Run:
        given = as_callbacks(callbacks)
        if earlier := _runs.get(id(self)):
            earlier._settle()
            if earlier.state in ("running", "paused"):
                raise StateError("another run is still training this model; stop() it first")
        with self._refitting():
            learner, own, brief = self._set_up(X, y, weights, validation, copy=copy)
            if any(isinstance(callback, EarlyStopping) for callback in given):
                own = []
            data = {"y": y, "sample_weight": weights, "validation": validation}
            brief = replace(brief, code=self._code(data, given))
            run = _runs[id(self)] = Run(learner, own + given, brief, resume_from=resume_from)
            self.__dict__.pop("history_", None)
        return run

    def _code(self, data: dict[str, Any], callbacks: list[Callback]) -> Any:
        """What writes `run.code`, unless the run depends on an earlier fit or on a subclass."""
        if self._is_warm() or not type(self).__module__.startswith("workbench."):
            return None
        options = {
            name: source(value) if isinstance(value, numbers.Real) else None
            for name, value in data.items()
            if value is not None
        }
        parameters = self.get_params(deep=False)
        return partial(estimator_code, type(self).__name__, parameters, options, callbacks)

    def _set_up(
        self, X: Any, y: Any, weights: Any, validation: Validation, *, copy: bool
    ) -> _Setup:
        if is_in_pieces(X) and self._takes_scans:
            if self._is_warm():
                raise InvalidValueError("a warm start needs a table in memory; sample the scan")
            X, y, weights = named_in(X, y, weights)
        training, held_out = self._read_training(X, y, weights, copy=copy), None
        callbacks: list[Callback] = []
        if getattr(self, "early_stopping", False):
            callbacks.append(EarlyStopping(patience=whole_number("patience", self.patience)))
            if validation is None:
                validation = proper_share("validation_fraction", self.validation_fraction)
        if isinstance(validation, numbers.Real):
            share = proper_share("validation", validation)
            if isinstance(training.features, ScannedFeatures):
                share = min(share, resident_rows(len(training.features.names)) / len(training))
            training, held_out = training.with_weight().hold_out(share, self._seed())
            held_out = in_memory(held_out, self._seed())
        elif isinstance(validation, tuple | list) and len(validation) in (2, 3):
            held_out = self._read_rows(*validation, copy=copy)
        elif validation is not None:
            raise InvalidTypeError("validation must be a pair (X, y), or a share such as 0.2")
        # Class weights steer the validation loss as they do training, but not the final scores.
        learner = self._learner(self._weigh(training), held_out and self._weigh(held_out))
        evaluate = partial(self._evaluate, training, held_out) if held_out else Evaluation
        setup = self._noted(training, held_out)
        features = training.features
        notes = features.notes(self) if isinstance(features, ScannedFeatures) else ()
        brief = Brief(type(self).__name__, self, evaluate, self._task, notes, setup=setup)
        return _Setup(learner, callbacks, brief)

    def _noted(self, training: Rows, held_out: Rows | None) -> Setup:
        settings = self.get_params(deep=False)
        seed = settings.pop("random_state", None)
        parts = {"training": len(training)} | ({"validation": len(held_out)} if held_out else {})
        return Setup(
            type(self).__name__,
            settings=plain_settings(settings),
            seed=int(seed) if isinstance(seed, numbers.Integral) else None,
            columns=tuple(training.features.names),
            rows=sum(parts.values()),
            parts=parts,
            held_out=(held_out.digest(),) if held_out else (),
        )
