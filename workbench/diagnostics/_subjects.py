"""From what a person passes to `wb.diagnose`, to rows that have been scored."""

import math
import os
from typing import Any

from workbench._wording import counted, quote
from workbench.diagnostics._estimators import Fitted
from workbench.diagnostics._models import Model, Network, Trained, as_columns
from workbench.diagnostics._scored import Scored, require_finite
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame, as_frame, take
from workbench.frames._values import is_sequence
from workbench.nn import Module
from workbench.tensors import Tensor
from workbench.training import Run
from workbench.workflow._model import TableModel


def of_run(run: Run) -> Scored:
    """The rows that a run held out."""
    held = run._evaluation().held_out
    if held is None:
        raise InvalidValueError(
            "this run holds no rows, as it was loaded from a file or not made by wb.train; "
            "pass some as wb.diagnose(run, table, target)"
        )
    model = Trained(held.model)
    outputs = require_finite(as_columns(held.outputs.numpy()))
    predicted = outputs[0] if model.labels is None else model.predictions(held.table)
    description = counted(len(held.rows), "held-out row")
    return Scored(
        model, held.table, held.rows, held.name, held.actual, outputs, predicted, description
    )


def _read_target(frame: Frame, target: Any) -> tuple[str, Column, list[str]]:
    """Its name, its values, and the table's other columns."""
    if target is None:
        raise InvalidValueError("pass the target too: the name of its column, or its values")
    target = target.numpy() if isinstance(target, Tensor) else target
    if not is_sequence(target):
        return str(target), frame[target], frame.drop(target).columns
    is_table = isinstance(target, Frame) or len(getattr(target, "shape", ())) == 2
    given = as_frame(target, copy=True) if is_table else None
    if given is not None and len(given.columns) != 1:
        raise InvalidValueError(f"the target needs one value per row, not shape {given.shape}")
    actual = Column(target) if given is None else given[given.columns[0]]
    if len(actual) != len(frame):
        raise InvalidValueError(
            f"the table has {counted(len(frame), 'row')}, but the target has {len(actual):,}"
        )
    name = getattr(target, "name", None)
    return "target" if name is None else str(name), actual, frame.columns


def of_table(given: Any, table: Any, target: Any) -> Scored:
    """The rows of a table that have a target."""
    model: Model
    given, task = (given.model, given.task) if isinstance(given, Run) else (given, None)
    if isinstance(given, TableModel):
        frame = Frame(given._read(table) if isinstance(table, str | os.PathLike) else table)
        name, actual, _ = _read_target(frame, given._name if target is None else target)
        model = Trained(given)
    else:
        frame = Frame(table.numpy() if isinstance(table, Tensor) else table)
        name, actual, others = _read_target(frame, target)
        if isinstance(given, Module):
            model = Network(given, frame.select(others)._require_data("diagnose"), actual, task)
        else:
            model = Fitted(given, others)
    frame.select(model.features)._require_data("diagnose")
    if model.labels is None and not (actual._type.is_numeric or actual._operand.is_blank):
        raise InvalidTypeError(f"the model predicts numbers, but {quote(name)} is {actual.type}")
    is_known = abs(actual) < math.inf if actual.type == "float" else ~actual.is_missing()
    positions = is_known._true_rows()
    if len(positions) == 0:
        raise InvalidValueError(f"the target {quote(name)} is missing on every row")
    description = counted(len(positions), "row") + " with a target" * (len(positions) < len(frame))
    frame, (actual,) = frame._take(positions), take([actual], positions)
    outputs = require_finite(model.outputs(frame))
    predicted = outputs[0] if model.labels is None else model.predictions(frame)
    scored = Scored(model, frame, positions, name, actual, outputs, predicted, description)
    if model.labels is not None:
        scored.coded(actual)
    return scored
