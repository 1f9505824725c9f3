"""What the encoders of categories share."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.frames import Column, Feature, Frame
from workbench.preprocessing._fitted_columns import conform
from workbench.preprocessing._transformer import Transformer, as_matrix
from workbench.scanning import is_in_pieces
from workbench.scanning._mapping import map_rows


class Encoder(Transformer):
    """A subclass ends its fit with `_end_fit`, and defines `_features`."""

    _categories: dict[str, Column]

    def _features(self, name: str, column: Column) -> list[Feature]:
        raise NotImplementedError

    def _end_fit(self, X: Any, categories: dict[str, Column]) -> None:
        self._categories = categories
        self._note_inputs(X, categories)

    @property
    def categories_(self) -> list[NDArray[Any]]:
        """The categories of each input column, in order."""
        self._require_fit()
        return [values.to_numpy() for values in self._categories.values()]

    def transform(self, X: Any) -> Any:
        """Encode new rows as an array. Columns are found by name, or by position in an array.

        A scan gives a scan, and a Dask DataFrame another.
        """
        if is_in_pieces(X):
            self._require_fit()
            return map_rows(X, self._inputs, copy.copy(self)._as_frame)
        return self._encode(self._find(X))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from some rows, and encode them.

        Examples
        --------
        >>> wb.preprocessing.OrdinalEncoder().fit_transform({"size": ["S", "L"]}).ravel()
        array([1., 0.])
        """
        return self.fit(X, y).transform(X)

    def _as_frame(self, frame: Frame) -> Frame:
        return Frame(dict(zip(self.get_feature_names_out(), self._encode(frame).T, strict=True)))

    def _encode(self, frame: Frame) -> NDArray[np.float64]:
        columns = conform(frame, {name: values._type for name, values in self._categories.items()})
        features = [feature for pair in columns.items() for feature in self._features(*pair)]
        return as_matrix(features, len(frame))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags
