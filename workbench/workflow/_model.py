"""The whole path from raw columns to a prediction."""

from typing import Any

from numpy.typing import NDArray

from workbench._wording import counted, quote
from workbench.errors import InvalidTypeError
from workbench.evaluation import Classes, Target
from workbench.frames import as_frame
from workbench.models import MLP
from workbench.preprocessing._table_encoder import TableEncoder
from workbench.tensors import Tensor


class TableModel:
    """What `wb.train` fits: the preparation of the columns, and the model behind it.

    It takes raw tables. Columns are found by name, others are ignored, and gaps and unseen
    categories are accepted.
    """

    def __init__(self, name: str, target: Target, encoder: TableEncoder, model: MLP) -> None:
        self._name = name
        self._target = target
        self._encoder = encoder
        self._model = model

    @property
    def features(self) -> list[str]:
        """The columns that a table needs to have."""
        return self._encoder.columns

    @property
    def classes_(self) -> NDArray[Any]:
        """The sorted labels of a classification."""
        if not isinstance(self._target, Classes):
            raise AttributeError("a regression has no classes_")
        return self._target.labels.to_numpy().copy()

    def predict(self, table: Any) -> NDArray[Any]:
        """Each row's likeliest label, or its value for a regression."""
        return self._target.decode(self._outputs(table))

    def predict_proba(self, table: Any) -> NDArray[Any]:
        """Each row's probability of each class, in the order of `classes_`."""
        if not isinstance(self._target, Classes):
            raise InvalidTypeError(
                f"{quote(self._name)} was fitted as a regression, which has no probabilities; "
                'use predict, or train with task="classification"'
            )
        return self._outputs(table).numpy()

    def _outputs(self, table: Any) -> Tensor:
        return self._model.predict(self._encoder.transform(as_frame(table)))

    def __repr__(self) -> str:
        columns = counted(len(self.features), "column")
        return f"Model of {quote(self._name)} from {columns}: {self._target.task} by an MLP"
