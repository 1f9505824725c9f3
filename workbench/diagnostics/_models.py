"""One way to ask a model about a Frame, whoever made the model."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame, as_column, sequence
from workbench.nn import Module
from workbench.tensors import Tensor
from workbench.training._inference import predict
from workbench.workflow._model import TableModel


def as_columns(outputs: Any) -> list[Column]:
    """The columns of a matrix of numbers, or a vector as one."""
    matrix = np.asarray(outputs, dtype=np.float64)
    return [as_column(column, copy=True) for column in matrix.reshape(len(matrix), -1).T]


class Model(ABC):
    """A fitted classifier or regressor of one target."""

    features: list[str]
    labels: Column | None
    """The classes, in the order of the outputs; None for a regression."""
    has_probabilities: bool

    @abstractmethod
    def outputs(self, frame: Frame) -> list[Column]:
        """The value; or for each class its probability, or else a rating that rises with it."""

    @abstractmethod
    def predictions(self, frame: Frame) -> Column:
        """The label or the value. A model may have a threshold of its own."""

    @abstractmethod
    def contributions(self, frame: Frame) -> pd.DataFrame:
        """What a tree model's `contributions` gives."""

    def sources(self) -> list[str] | None:
        """The feature behind each of their columns, if that is known."""
        return self.features


def require_trees(estimator: Any) -> Any:
    if not hasattr(estimator, "contributions"):
        raise InvalidTypeError(
            f"contributions need one of the tree models in wb.models, not "
            f"{type(estimator).__name__}; importance() and partial_dependence() suit any model"
        )
    return estimator


class Trained(Model):
    """The model of a run of `wb.train`."""

    def __init__(self, model: TableModel) -> None:
        self._model = model
        self.features = model.features
        self.labels = getattr(model._target, "labels", None)
        self.has_probabilities = model._has_probabilities

    def outputs(self, frame: Frame) -> list[Column]:
        """See `Model`."""
        return as_columns(self._model._outputs(frame).numpy())

    def predictions(self, frame: Frame) -> Column:
        """See `Model`."""
        return self._model._predictions(frame)

    def contributions(self, frame: Frame) -> pd.DataFrame:
        """The estimator knows its classes by number, so they get their labels back."""
        model = self._model
        table: pd.DataFrame = require_trees(model.estimator).contributions(model._prepare(frame))
        if table.columns.nlevels == 2 and self.labels is not None and model._learned is not None:
            labels = self.labels.to_list()
            named = dict(enumerate(labels[position] for position in model._learned))
            table = table.rename(columns=named, level=0)
        return table

    def sources(self) -> list[str] | None:
        """See `Model`."""
        return None if self._model.encoder is None else list(self._model.encoder.sources_)


class Network(Model):
    """A `wb.nn.Module`, whose outputs are one value, or logits for classes numbered from 0."""

    def __init__(self, module: Module, frame: Frame, actual: Column, task: str | None) -> None:
        self._module = module
        self.features = frame.columns
        width = self._forward(frame.head(1)).shape[1]
        if task is None:
            is_binary = actual._type.is_numeric and bool(actual.is_in([0, 1]).min())
            task = "classification" if width > 1 or is_binary else "regression"
        if task == "regression" and width > 1:
            raise InvalidValueError("the model has several targets; diagnose one at a time")
        self.has_probabilities = task == "classification"
        self.labels = sequence(0, max(2, width)) if self.has_probabilities else None

    def _forward(self, frame: Frame) -> Tensor:
        rows = frame.select(self.features).to_tensor()
        return predict(self._module, rows).reshape(len(frame), -1).astype("float64")

    def outputs(self, frame: Frame) -> list[Column]:
        """See `Model`."""
        outputs = self._forward(frame)
        if self.labels is None:
            return as_columns(outputs.numpy())
        if outputs.shape[1] > 1:
            return as_columns(outputs.softmax().numpy())
        later = 1 / (1 + math.e ** -as_columns(outputs.numpy())[0])
        return [1 - later, later]

    def predictions(self, frame: Frame) -> Column:
        """See `Model`."""
        outputs = self.outputs(frame)
        if self.labels is None:
            return outputs[0]
        shares = Frame(dict(enumerate(outputs))).to_tensor(dtype="float64")
        return Column(shares.argmax(axis=-1).numpy())

    def contributions(self, frame: Frame) -> pd.DataFrame:
        """A network has none."""
        return pd.DataFrame(require_trees(self._module).contributions(frame))
