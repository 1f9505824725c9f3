"""The whole path from raw columns to a prediction."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like

from workbench._files import PathLike
from workbench._wording import counted, quote
from workbench.errors import InvalidTypeError, InvalidValueError, StateError
from workbench.evaluation import Classes, Target
from workbench.frames import Column, DataType, Frame, as_column, as_frame, read, take
from workbench.models._targets import probability_frame
from workbench.preprocessing import TableEncoder
from workbench.preprocessing._fitted_columns import conform
from workbench.profiling import Comparison
from workbench.scanning import is_in_pieces
from workbench.scanning._mapping import map_rows
from workbench.storing import storable
from workbench.tensors import Tensor, tensor
from workbench.workflow._tallies import likeness


def _for_pandas(column: Column) -> Any:
    """scikit-learn knows NaN as a gap, but not the NA of pandas' nullable types."""
    return column.cast("float") if column._type.is_numeric and column.missing else column


def _conformed(types: dict[str, DataType], frame: Frame) -> Frame:
    return Frame(conform(frame, types))


def _from_records(table: Any) -> Any:
    """One row of values by name, or a list of such rows, as columns. Tables are left alone."""
    if isinstance(table, pd.Series):
        table = table.to_dict()
    if isinstance(table, Mapping) and table and not any(map(is_list_like, table.values())):
        table = [table]
    if not (isinstance(table, list) and table and all(isinstance(row, Mapping) for row in table)):
        return table
    return pd.DataFrame([dict(row) for row in table], dtype=object)


@storable("workflow.TableModel")
@dataclass(eq=False, repr=False)
class TableModel:
    """What `wb.train` fits: the preparation of the columns, and the estimator behind it.

    It takes raw tables, a dict of one row's values, or a list of such dicts. Columns are found by
    name, others are ignored, and gaps and unseen categories are accepted. `wb.save` keeps it all.

    Attributes
    ----------
    encoder : TableEncoder or None
        None where a pipeline takes the raw columns.
    estimator
        The fitted estimator. A classifier's labels are numbered from 0, in sorted order.

    Examples
    --------
    >>> model = wb.train(wb.datasets.penguins(), "species", features=["bill_length_mm"]).model
    >>> model
    Model of "species" from 1 column: classification by BoostingClassifier
    >>> model.predict({"bill_length_mm": [35.0]})
    array(['Adelie'], dtype=object)
    >>> model.features, model.classes_.tolist()
    (['bill_length_mm'], ['Adelie', 'Chinstrap', 'Gentoo'])
    >>> model.predict_proba({"bill_length_mm": [35.0]}).round(1)
    array([[1., 0., 0.]])
    """

    _name: str
    _target: Target
    _types: dict[str, DataType]
    encoder: TableEncoder | None
    estimator: Any
    _learned: Column | None = None
    """The positions, among the target's labels, of those that the estimator was shown."""
    _is_fitted: bool = False
    _tallies: dict[str, Frame] | None = None
    """Those of the features, on the rows that were not held out."""
    _spelling: dict[str, str] | None = None
    """How the training file spelt numbers and dates."""

    @property
    def features(self) -> list[str]:
        """The columns that a table needs to have."""
        return list(self._types if self.encoder is None else self.encoder.columns_)

    @property
    def classes_(self) -> NDArray[Any]:
        """The sorted labels of a classification."""
        if not isinstance(self._target, Classes):
            raise AttributeError("a regression has no classes_")
        return self._target.labels.to_numpy().copy()

    def predict(self, table: Any) -> Any:
        """An array of each row's label, as the training table had it, or of its value.

        A scan gives a scan with the column ``predicted``, which can be written to a file, and a
        Dask DataFrame gives another.
        """
        if is_in_pieces(table):
            return map_rows(table, self.features, self._prediction_frame)
        return self._predictions(self._read(table)).to_numpy().copy()

    def predict_proba(self, table: Any) -> Any:
        """An array of each row's probability of each class, in the order of `classes_`.

        A table in pieces gives another, with a column ``P(label)`` for each class.
        """
        if not isinstance(self._target, Classes):
            raise InvalidTypeError(
                f"{quote(self._name)} was fitted as a regression, which has no probabilities; "
                'use predict, or train with task="classification"'
            )
        if not self._has_probabilities:
            raise InvalidTypeError(
                f"{type(self.estimator).__name__} gives no probabilities; use predict, or wrap it "
                "in scikit-learn's CalibratedClassifierCV"
            )
        if is_in_pieces(table):
            return map_rows(table, self.features, self._probability_frame)
        return self._outputs(self._read(table)).numpy()

    def _prediction_frame(self, frame: Frame) -> Frame:
        return Frame({"predicted": self._predictions(frame)})

    def _probability_frame(self, frame: Frame) -> Frame:
        return probability_frame(self.classes_, self._outputs(frame).numpy())

    def drift(self, table: Any) -> Comparison:
        """How a table's features differ from those that the model was trained on.

        It is `wb.compare` of the training rows with `table`, but needs only the model, which keeps
        a count of each feature's values. Past 500 different numbers, quantiles are right to 0.1% of
        the rows. Free text, and text with more than 10,000 different values, is left out.

        Examples
        --------
        >>> penguins = wb.datasets.penguins()
        >>> model = wb.train(penguins, "species", features=["body_mass_g"]).model
        >>> heavier = penguins.assign(body_mass_g=penguins["body_mass_g"] + 1000)
        >>> model.drift(penguins).findings, model.drift(heavier).findings[0].columns
        ([], ['body_mass_g'])
        """
        if self._tallies == {}:
            raise StateError(
                "a model keeps no record of free text or of names, and this one has no other "
                "columns; compare the tables themselves with wb.compare"
            )
        if not self._tallies:
            raise StateError(
                "this model has no record of its training columns; train it again, "
                "or compare the tables themselves with wb.compare"
            )
        types = {name: self._types[name] for name in self._tallies}
        conformed = partial(_conformed, types)
        rows = (
            map_rows(table, [*types], conformed)
            if is_in_pieces(table)
            else conformed(self._read(table))
        )
        return Comparison(likeness(self._tallies), rows)

    @property
    def _has_probabilities(self) -> bool:
        return isinstance(self._target, Classes) and hasattr(self.estimator, "predict_proba")

    def _read(self, table: Any) -> Frame:
        if isinstance(table, str | os.PathLike):
            return self._read_file(table)
        return as_frame(_from_records(table))

    def _read_file(self, path: PathLike, **given: Any) -> Frame:
        """A few rows may not show what the many of training did.

        Such as that 03/02/2020 is in February, 7,355 is under eight, or 10458 is a code like 00731.
        The options of `wb.read` that are `given` come before those of training.
        """
        options: dict[str, Any] = dict(self._spelling or {}) | given
        frame = None
        if options != given:
            # The options are refused by formats that have types of their own.
            with suppress(InvalidValueError):
                frame = read(path, **options)
        if frame is None or self._misread(frame, as_text=True):
            options, frame = given, read(path, **given)
        if codes := self._misread(frame, as_text=False):
            types = dict.fromkeys(codes, "text") | given.get("types", {})
            return read(path, **options | {"types": types})
        return frame

    def _misread(self, frame: Frame, *, as_text: bool) -> list[str]:
        """The features that are text and were not in training, or else the other way round."""
        return [
            name
            for name in self.features
            if name in frame
            and (frame[name].type == "text") == as_text
            and (self._types[name].name == "text") != as_text
        ]

    def _prepare(self, frame: Frame) -> Any:
        """What the estimator is given."""
        if self.encoder is not None:
            return self.encoder.transform(frame)
        columns = conform(frame, self._types)
        return Frame({name: _for_pandas(column) for name, column in columns.items()}).to_pandas()

    def _ask(self, method: str, frame: Frame) -> NDArray[Any]:
        if not self._is_fitted:
            raise StateError("the run has not fitted its model; wait() for it, or train again")
        return np.asarray(getattr(self.estimator, method)(self._prepare(frame)))

    def _predictions(self, frame: Frame) -> Column:
        """The estimator decides, since it may have a threshold of its own."""
        if not isinstance(self._target, Classes) or len(frame) == 0:
            return self._target.decode(self._outputs(frame))
        assert self._learned is not None
        choices = as_column(self._ask("predict", frame).reshape(len(frame))).cast("int")
        return take([self._target.labels], *take([self._learned], choices))[0]

    def _choices(self, frame: Frame) -> Tensor:
        """The `_predictions` of a classification, as positions among its labels."""
        return self._target.encode(self._predictions(frame))

    def _outputs(self, frame: Frame) -> Tensor:
        """In float64: each class's probability, or the value."""
        is_classes = isinstance(self._target, Classes)
        shape = (len(frame), len(self.classes_)) if is_classes else (len(frame),)
        outputs = np.zeros(shape)
        if len(frame) == 0:
            conform(frame, {name: self._types[name] for name in self.features})
        elif self._learned is None:
            outputs[:] = self._ask("predict", frame).reshape(shape)
        else:
            outputs[:, self._learned.to_numpy()] = self._shares(frame, len(self._learned))
        return tensor(outputs)

    def _shares(self, frame: Frame, classes: int) -> NDArray[Any]:
        """Probabilities, or else figures that at least rank the rows as the estimator does."""
        if self._has_probabilities:
            return self._ask("predict_proba", frame)
        if hasattr(self.estimator, "decision_function"):
            margins = self._ask("decision_function", frame)
            both = np.column_stack([np.zeros_like(margins), margins])
            return tensor(both if margins.ndim == 1 else margins, dtype="float64").softmax().numpy()
        return np.eye(classes).take(self._ask("predict", frame).astype(int), axis=0)

    def __repr__(self) -> str:
        columns = counted(len(self.features), "column")
        kind = type(self.estimator).__name__
        return f"Model of {quote(self._name)} from {columns}: {self._target.task} by {kind}"
