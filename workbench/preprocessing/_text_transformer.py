"""What the transformers of text share: reading their columns."""

import os
from typing import Any

import pandas as pd

from workbench.errors import InvalidTypeError
from workbench.frames import Column, Frame, as_column
from workbench.preprocessing._fitted_columns import conform
from workbench.preprocessing._transformer import Transformer, training_frame
from workbench.scanning._types import types_of


def _lone_column(X: Any) -> Column | None:
    """`X`, if it is no table but just a sequence of texts, as scikit-learn's vectorisers take."""
    if isinstance(X, str) and not os.path.exists(X):  # noqa: PTH110 (a text can be too long for Path)
        raise InvalidTypeError("X is a string that names no file; put a single text in a list")
    is_list = isinstance(X, list | tuple) and not (X and pd.api.types.is_list_like(X[0]))
    if is_list or isinstance(X, Column) or len(getattr(X, "shape", ())) == 1:
        column = as_column(X)
        return column if column.type == "text" or column._operand.is_blank else None
    return None


class TextTransformer(Transformer):
    """Columns of other types are read as their text."""

    def _training_texts(self, X: Any) -> dict[str, Column]:
        """Also notes the inputs, which `fitting` takes back if the rest of the fit fails."""
        lone = _lone_column(X)
        frame = training_frame(X if lone is None else {"0": lone})
        frame = frame.cast({name: "text" for name in frame if frame[name]._operand.is_blank})
        self._types = types_of(frame)
        self._note_inputs(X if lone is None else [], frame)
        return {name: frame[name].cast("text") for name in frame}

    def _texts(self, X: Any) -> dict[str, Column]:
        self._require_fit()
        if (lone := _lone_column(X)) is not None:
            self._require_width(1)
            X = Frame({self._inputs[0]: lone})
        columns = conform(self._find(X), self._types)
        return {name: column.cast("text") for name, column in columns.items()}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
