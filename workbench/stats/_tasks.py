"""Whether a target holds classes or quantities."""

import pandas as pd

from workbench.frames import Column
from workbench.stats._summary import Summary, top_values

_MOST_NUMBERED_CLASSES = 10
_FEWEST_ROWS_PER_CLASS = 2


def infer_task(target: Column, summary: Summary) -> str:
    """Classes are text, booleans, categoricals, any two values or a few recurring whole numbers."""
    is_categorical = isinstance(target._type.origin, pd.CategoricalDtype)
    if target.type in ("text", "bool") or is_categorical or summary.distinct <= 2:
        return "classification"
    few = summary.distinct <= min(_MOST_NUMBERED_CLASSES, summary.count / _FEWEST_ROWS_PER_CLASS)
    if few and target._type.is_numeric:
        values = top_values(target, summary.distinct)
        if all(float(value).is_integer() for value in values):
            return "classification"
    return "regression"
