"""Turning what people pass to a metric into columns and tensors, matched by position."""

from collections.abc import Sized
from typing import Any

import numpy as np
import pandas as pd

from workbench._wording import counted
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame, as_column, as_frame, as_tensor
from workbench.tensors import Tensor, tensor


def as_labels(name: str, values: Any) -> Column:
    """One label of any type for each row."""
    if isinstance(values, Frame) or np.ndim(values if hasattr(values, "ndim") else 0) == 2:
        frame = as_frame(values.numpy() if isinstance(values, Tensor) else values)
        if len(frame.columns) != 1:
            raise InvalidValueError(f"{name} needs one label per row, not shape {frame.shape}")
        values = frame[frame.columns[0]]
    column = as_column(values.numpy() if isinstance(values, Tensor) else values)
    if column.missing:
        gaps = counted(column.missing, "missing value")
        raise InvalidValueError(f"{name} has {gaps}; leave those rows out first")
    return column


def as_numbers(name: str, values: Any) -> Tensor:
    """A matrix with a row for each of theirs. Missing values become NaN."""
    if isinstance(values, Column | pd.Series):
        column = as_column(values)
        if not column._type.is_numeric:
            raise InvalidTypeError(f"{name} must be numbers, not {column.type}")
        numbers = as_tensor(column)
    elif isinstance(values, Frame) or hasattr(values, "columns"):
        numbers = as_frame(values).to_tensor(dtype="float64")
    else:
        numbers = tensor(values).detach()
    if numbers.ndim not in (1, 2) or 0 in numbers.shape[1:]:
        raise InvalidValueError(
            f"{name} needs a number or a row per row, not shape {numbers.shape}"
        )
    return numbers.reshape(len(numbers), 1) if numbers.ndim == 1 else numbers


def matched_weights(weights: Any, actual: Sized, name: str, other: Sized) -> Tensor | None:
    """The weights, once everything is seen to have the same rows."""
    given = None if weights is None else as_numbers("weights", weights)
    for label, part in ((name, other), ("weights", given)):
        if part is not None and len(part) != len(actual):
            raise InvalidValueError(
                f"actual has {counted(len(actual), 'row')}, but {label} has {len(part):,}"
            )
    return given
