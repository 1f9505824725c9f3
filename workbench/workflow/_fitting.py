"""Fitting a model to some of a problem's rows, with everything learned from those rows alone."""

from collections.abc import Iterator, Sequence
from typing import Any

from sklearn.base import clone

from workbench._warnings import warn
from workbench._wording import counted, listing, quote
from workbench.callbacks import Callback, EarlyStopping
from workbench.errors import InvalidValueError
from workbench.evaluation import Classes
from workbench.frames import Column, Frame, as_tensor, concat, factorize, locate, take
from workbench.models._rounds import RoundsEstimator
from workbench.models._scanned import ScannedFeatures
from workbench.models._trees.model import TreeModel
from workbench.preprocessing._target_means import Folds
from workbench.profiling._column_checks import stored_as_text
from workbench.split import Split, random
from workbench.split._splits import Division
from workbench.stats._summary import summarize
from workbench.training import Learner
from workbench.workflow import _regrowing
from workbench.workflow._estimators import (
    encoder_for,
    follow_encoded_columns,
    prepares_itself,
    renumber_classes,
    title_of,
)
from workbench.workflow._model import TableModel
from workbench.workflow._one_go import OneGo
from workbench.workflow._out_of_fold import OutOfFold
from workbench.workflow._problem import Problem

_FEW_LABELS = 20
_VALIDATION_SHARE = 0.125


class Fitting:
    """A model, and the learner that fits it to the `kept` rows once a run drives it.

    A model that stops early sets some of those rows aside to validate on, chosen by the same `rule`
    as the held-out rows. Otherwise it would stop where a lenient split flatters it most.
    """

    def __init__(
        self,
        problem: Problem,
        estimator: Any,
        rule: Split,
        kept: Column,
        seed: int,
        callbacks: Sequence[Callback] = (),
    ) -> None:
        self._problem, self._rule, self._seed = problem, rule, seed
        self.notes: list[str] = []
        self.callbacks = list(callbacks)
        self._kept = kept
        self.training, self.validation = kept, None
        self._regrowing: _regrowing.Regrowing | None = None
        estimator = clone(estimator)
        has_rounds = isinstance(estimator, RoundsEstimator)
        has_own_stopping = any(isinstance(hook, EarlyStopping) for hook in callbacks)
        if has_own_stopping and not has_rounds:
            raise InvalidValueError(
                f"{title_of(estimator)} is fitted in one go, so it cannot stop early; "
                "leave EarlyStopping out"
            )
        if has_rounds and (has_own_stopping or getattr(estimator, "early_stopping", False)):
            self.training, self.validation = self._set_aside(rule, kept)
            if "early_stopping" in estimator.get_params():
                estimator.early_stopping = self.validation is not None and not has_own_stopping
        self._streams = getattr(estimator, "_takes_scans", False)
        if not self._streams:
            self.training = self._fitting_in_memory(estimator)
        types = {name: problem.features[name]._type for name in problem.features}
        self.model = TableModel(problem.name, problem.target, types, None, estimator)
        self.model._spelling = dict(problem.table._spelling)
        if isinstance(problem.target, Classes):
            self._learn_classes(problem.target)
        self.learner = self._in_rounds() if has_rounds else self._in_one_go()

    def _fitting_in_memory(self, estimator: Any) -> Column:
        rows = self._problem.resident(self.training)
        if len(rows) < len(self.training):
            self.notes.append(
                f"{title_of(estimator)} needs its rows in memory, so it learns from a random "
                f"{len(rows):,} of {len(self.training):,}. Boosting, forests and MLPs use them all."
            )
            warn(self.notes[-1])
        return rows

    def _set_aside(self, rule: Split, kept: Column) -> tuple[Column, Column | None]:
        share = min(_VALIDATION_SHARE, self._problem.resident_share(kept))
        for split in (rule._resized(share), random(share)):
            training, validation = self._known_classes(
                self._problem.divide(split, kept, self._seed)
            )
            if len(training) >= 2 and len(validation) > 0:
                if type(split) is not type(rule):
                    self.notes.append(
                        f"There are too few {rule._unit}s to set some aside for validation, so "
                        "early stopping watches random rows of those to train on."
                    )
                watched = self._problem.resident(validation)
                if unused := len(validation) - len(watched):
                    self.notes.append(
                        f"{counted(unused, 'row')} set aside for validation did not fit in memory, "
                        "and took no part."
                    )
                return training, watched
        self.notes.append("There are too few rows to validate on, so nothing stops training early.")
        return kept, None

    def _known_classes(self, division: Division) -> Division:
        """No validation rows at all, if the training rows would be left with one class."""
        if not self._problem.is_classification:
            return division
        known, _ = factorize(self._problem.actual(division.kept))
        is_usable = self._problem.actual(division.held_out).is_in(known) & (len(known) > 1)
        return Division(division.kept, *take([division.held_out], is_usable._true_rows()))

    def _learn_classes(self, target: Classes) -> None:
        labels, _ = factorize(self._problem.actual(self.training))
        if len(labels) < 2:
            raise InvalidValueError(
                f"the rows to train on have only one class of {quote(self._problem.name)}, "
                f"{listing(labels)}; split the table another way"
            )
        self.model._learned = locate(labels, target.labels)
        renumber_classes(self.model.estimator, target.labels.to_list(), labels.to_list())
        if unseen := take([target.labels], (~target.labels.is_in(labels))._true_rows())[
            0
        ].to_list():
            self.notes.append(
                f"Not among the rows to train on, so never predicted: {listing(unseen)}."
            )

    def _targets(self, rows: Column) -> Any:
        values = self._problem.target.encode(self._problem.actual(rows)).numpy()
        if self.model._learned is None:
            return values
        return as_tensor(locate(Column(values), self.model._learned)).numpy()

    def _encode(self) -> Any:
        """Fit the encoder, and give the training rows as it encodes them."""
        kind = "multiclass" if self._problem.is_classification else "continuous"
        encoder = encoder_for(self.model.estimator)
        encoder.set_params(target_type=kind, random_state=self._seed % 2**32)
        encoder.set_params(text_model=self._problem.text_model)
        rows = self._problem.resident(self.training)
        features = self._problem.inputs(rows)
        blocks = self._rule._blocks(self._problem.keys(self._rule, rows), self._seed)
        if blocks is not None and (count := blocks.max() + 1) > 1:
            # Or a category that stands for a group would look as telling as it never is again.
            encoder.set_params(cv=Folds(blocks, count))
        encoded = encoder.fit_transform(features, self._targets(rows))
        self.model.encoder = encoder.set_params(cv=encoder_for(self.model.estimator).cv)
        follow_encoded_columns(self.model.estimator, encoder)
        if isinstance(self.model.estimator, TreeModel):
            self.notes += self.model.estimator._pooling_notes(encoded)
        if not self._streams:
            return encoded
        self._out_of_fold = OutOfFold.of(encoder, rows, encoded)
        prepared = self._problem.prepared(self.training, encoder.transform, encoded)
        return self._out_of_fold.restored(self.training, prepared)

    def _in_rounds(self) -> Learner:
        encoded, validation = self._encode(), None
        if self.validation is not None:
            features = self._problem.inputs(self.validation)
            validation = self.model._prepare(features), self._targets(self.validation)
        estimator: RoundsEstimator = self.model.estimator
        learner, own_callbacks = estimator._prepare(
            encoded, self._targets(self.training), validation=validation
        )
        self.callbacks[:0] = own_callbacks
        self.notes += encoded.notes(estimator) if isinstance(encoded, ScannedFeatures) else ()
        self.model._is_fitted = True
        if _regrowing.is_worth_regrowing(estimator, len(self._kept)):
            self._regrowing = _regrowing.Regrowing(estimator, len(self._kept) / len(self.training))
            self.callbacks.append(self._regrowing)
        return learner

    def conclude(self) -> TableModel:
        """The final model, once the run has ended."""
        if self._regrowing and (successor := self._regrowing.successor()) is not None:
            rows = concat([{"row": self.training}, {"row": self.validation}]).sort("row")["row"]
            prepare, problem = self.model._prepare, self._problem
            restored, resident = self._out_of_fold.restored, problem.resident(rows)
            sample = restored(resident, prepare(problem.inputs(resident)))
            inputs = restored(rows, problem.prepared(rows, prepare, sample))
            self.model.estimator = successor.fit(inputs, self._targets(rows))
        return self.model

    def _in_one_go(self) -> Learner:
        if prepares_itself(self.model.estimator):
            if self._problem.text_model is not None:
                raise InvalidValueError(
                    "a pipeline prepares its own columns, so leave text_model out, "
                    "and put a wb.preprocessing.TextEmbedder in the pipeline"
                )
            return OneGo(self._fit_pipeline)
        encoded = self._encode()
        return OneGo(lambda: self._fit(encoded))

    def _fit(self, inputs: Any) -> None:
        self.model.estimator.fit(inputs, self._targets(self.training))
        self.model._is_fitted = True

    def _fit_pipeline(self) -> None:
        """Only trying tells whether a pipeline deals with text and gaps."""
        features = self._problem.inputs(self.training)
        try:
            self._fit(self.model._prepare(features))
        except (TypeError, ValueError) as refusal:
            if all(features[n]._type.is_numeric and not features[n].missing for n in features):
                raise
            self.model.estimator = clone(self.model.estimator)
            try:
                self._fit(self._encode())
            except (TypeError, ValueError, KeyError) as second:
                refusal.add_note(f"With the columns encoded first, it failed too: {second}")
                raise refusal from None

    @property
    def parts(self) -> dict[str, int]:
        """How many of the kept rows are for training, and for validation."""
        parts = {"training": self.training, "validation": self.validation}
        return {name: len(rows) for name, rows in parts.items() if rows is not None}

    def describe(self, held_out: Column) -> str:
        """Where the rows went."""
        validation = (
            f"{len(self.validation):,} to validate on, " if self.validation is not None else ""
        )
        return (
            f"{counted(len(self.training), 'row')} to train on, {validation}"
            f"and {len(held_out):,} held out for the final scores"
        )

    def _disguised(self) -> Iterator[str]:
        """Numbers or dates that are stored as text lose their order, and most of their use."""
        assert self.model.encoder is not None
        problem, treatments = self._problem, self.model.encoder.treatments_
        types = problem.features.types
        read = ("date", "text")
        names = [name for name in types if types[name] == "text" and treatments[name] not in read]
        texts = problem.inputs(problem.resident(self.training), names) if names else Frame({})
        for name, column in texts._columns.items():
            (summary,) = summarize([column])
            if summary.distinct > _FEW_LABELS and (found := stored_as_text(name, column, summary)):
                yield f"{found.message} It is taken as labels, in no order. {found.action}"

    def explain(self) -> list[str]:
        """Sentences on what was decided about the rows and the columns."""
        if self.model.encoder is not None:
            regrowing = [_regrowing.NOTE] * bool(self._regrowing)
            return [*self.notes, *regrowing, *self.model.encoder.explain(), *self._disguised()]
        pipeline = "The pipeline gets the raw columns, or encoded ones if it cannot take those."
        return [*self.notes, pipeline]
