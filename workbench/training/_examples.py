"""Turning what people pass as X and y into checked, contiguous tensors."""

import math
from typing import Any, NamedTuple

import pandas as pd

from workbench._arguments import proper_share
from workbench._wording import counted, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Feature, as_column, as_frame, as_tensor, deal, pack
from workbench.ir import FLOAT64, DType, ops
from workbench.tensors import Tensor, compute, tensor


class Examples(NamedTuple):
    """Inputs and targets, and perhaps a float64 weight for each row, matched by position."""

    inputs: Tensor
    targets: Tensor
    weights: Tensor | None = None

    def take(self, rows: Tensor) -> "Examples":
        """Some of the rows."""
        return Examples(*(compute(ops.take, part, rows) for part in self if part is not None))


def _check_column(label: str, column: Column) -> Column:
    if not column._type.is_numeric:
        raise InvalidTypeError(
            f"{label} is {column.type}, not numbers; wb.train encodes it for you"
        )
    if column.missing:
        gaps = counted(column.missing, "missing value")
        raise InvalidValueError(f"{label} has {gaps}; wb.train deals with them for you")
    return column


def is_table(data: Any) -> bool:
    """Whether it has named columns, unlike an array or a list of rows."""
    is_array = hasattr(data, "__array__") or isinstance(data, list | tuple | range)
    return hasattr(data, "columns") or not is_array


def _as_rows(name: str, data: Any, dtype: DType) -> Tensor:
    if isinstance(data, Column | pd.Series):
        return as_tensor(_check_column(name, as_column(data)))
    if not is_table(data):
        return tensor(data)
    frame = as_frame(data)
    features = [Feature(_check_column(f"column {quote(n)} of {name}", frame[n])) for n in frame]
    return pack(features, len(frame), dtype)


def _require_finite(name: str, values: Tensor) -> None:
    # The plain sum settles nearly every case with no temporary, but it can overflow by itself.
    if not math.isfinite(values.sum().item()) and not values.isfinite().all():
        raise InvalidValueError(
            f"{name} holds NaN or infinite values; wb.train deals with them for you"
        )


def as_weights(name: str, values: Any, count: int) -> Tensor:
    """`count` float64 weights, of which none is negative and some are positive."""
    weights = _as_rows(name, values, FLOAT64).astype(FLOAT64)
    if weights.shape != (count,):
        raise InvalidValueError(
            f"{name} needs {counted(count, 'weight')}, not shape {weights.shape}"
        )
    if not (weights.min() >= 0 and 0 < float(weights.sum()) < math.inf):
        raise InvalidValueError(f"{name} must be finite, not negative and not all zero")
    return weights


def as_examples(
    X: Any, y: Any, dtype: DType, *, weights: Any = None, copy: bool, prefix: str = ""
) -> Examples:
    """Inputs in `dtype`, and targets as they are. With `copy`, later edits cannot reach them."""
    inputs, targets = _as_rows(f"{prefix}X", X, dtype), _as_rows(f"{prefix}y", y, dtype)
    if inputs.ndim < 2 and inputs.size > 0:
        raise InvalidValueError(
            f"{prefix}X needs a row of inputs per example, not shape {inputs.shape}"
        )
    if inputs.size == 0:
        raise InvalidValueError(f"{prefix}X is empty: it has shape {inputs.shape}")
    if targets.shape[:1] != inputs.shape[:1]:
        raise InvalidValueError(
            f"{prefix}X has {counted(len(inputs), 'row')}, but {prefix}y has shape {targets.shape}"
        )
    if copy or inputs.dtype != dtype or not inputs._storage.layout.is_contiguous:
        inputs = inputs.astype(dtype)
    _require_finite(f"{prefix}X", inputs)
    _require_finite(f"{prefix}y", targets)
    if weights is not None:
        weights = as_weights(f"{prefix}sample_weight", weights, len(inputs))
    return Examples(inputs, targets.copy(), weights)


def hold_out(examples: Examples, share: float, *, stratify: bool, seed: int) -> list[Examples]:
    """The rows to train on and the rows to validate on."""
    count = len(examples.inputs)
    proper_share("validation", share)
    is_flat = examples.targets.size == count
    strata = as_column(examples.targets.reshape(-1).numpy()) if stratify and is_flat else None
    parts = deal(count, [1 - share, share], seed=seed, strata=strata, seed_first_part=True)
    rows = [(parts == part)._true_rows() for part in (0, 1)]
    if len(rows[1]) == 0:
        raise InvalidValueError(f"validation={share} of {counted(count, 'row')} holds none out")
    return [examples.take(as_tensor(positions)) for positions in rows]
