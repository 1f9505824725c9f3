"""A model's predictions for a new table, and whether that table is like the one it learned from."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from workbench._wording import counted, figure, percent, quote
from workbench.errors import WorkbenchError
from workbench.evaluation import Classes
from workbench.frames import Column, Frame
from workbench.plots._findings import overlay_scene
from workbench.profiling import Comparison, Finding
from workbench.widgets._dashboard.reading import excerpt
from workbench.workflow import TableModel
from workbench.workflow._applying import prediction_table

_MOST_CLASSES = 8
_MOST_CARDS = 24


def _spell(value: Any) -> str:
    return figure(value) if isinstance(value, float) else str(value)


def _class_counts(predicted: Column) -> list[dict[str, Any]]:
    counts = Frame({"label": predicted}).value_counts("label").head(_MOST_CLASSES)
    most = counts["count"].max()
    return [
        {
            "name": _spell(label),
            "size": round(100 * count / most, 1),
            "text": f"{count:,} ({percent(count / len(predicted))})",
        }
        for label, count in zip(counts["label"], counts["count"], strict=True)
    ]


def _track_record(model: TableModel, frame: Frame, predicted: Column) -> str:
    """If the table has the real answers, in a form that can be compared."""
    with suppress(WorkbenchError):
        actual = frame[model._name]
        if known := len(actual) - actual.missing:
            opening = f"The file has the real answer for {counted(known, 'row')}. The model is"
            if isinstance(model._target, Classes):
                return f"{opening} right on {percent((predicted == actual).sum() / known)} of them."
            return (
                f"{opening} off by {figure(abs(predicted - actual).mean(), digits=3)} on average."
            )
    return ""


def _change(comparison: Comparison, finding: Finding) -> str:
    """The finding, without the names of statistics."""
    if "psi" not in finding.evidence:
        return finding.message
    (name,) = finding.columns
    before, after = map(_spell, comparison._measured[name].medians)
    if before == after:
        return f"{quote(name)} has a different mix of values."
    return f"{quote(name)} has shifted: a typical value was {before}, and is now {after}."


def _drift_scene(model: TableModel, comparison: Comparison) -> dict[str, Any]:
    changed = {name for finding in comparison.findings for name in finding.columns}
    names, sides = comparison._by_drift(), ("training rows", "new rows")
    return {
        "changed": len(changed),
        "compared": counted(len(names), "column"),
        "changes": [_change(comparison, each) for each in comparison.findings[:_MOST_CARDS]],
        "cards": [
            overlay_scene(comparison, name, sides=sides) | {"hasChanged": name in changed}
            for name in names[:_MOST_CARDS]
        ],
        "uncompared": [name for name in model.features if name not in names],
    }


@dataclass(frozen=True)
class Scores:
    """What came of giving `frame` to `model`."""

    model: TableModel
    frame: Frame
    table: Frame
    """The predictions, and after them all of the frame's columns."""
    drift: Comparison | None
    scene: dict[str, Any]

    @classmethod
    def of(cls, model: TableModel, frame: Frame) -> "Scores":
        """Predict every row, and measure the drift if the model can."""
        table = prediction_table(model, frame, frame.columns)
        predicted = table[table.columns[0]]
        drift = model.drift(frame) if model._tallies else None
        is_classes = isinstance(model._target, Classes)
        figures = {} if is_classes else {"Lowest": "min", "Typical": "median", "Highest": "max"}
        shown = excerpt(table, rounded=table.shape[1] - frame.shape[1])
        scene = {
            "target": model._name,
            "rows": counted(len(frame), "row"),
            "classes": _class_counts(predicted) if is_classes else [],
            "figures": {label: figure(getattr(predicted, how)()) for label, how in figures.items()},
            "record": _track_record(model, frame, predicted),
            "table": shown,
            "hasChances": model._has_probabilities,
            "drift": drift and _drift_scene(model, drift),
        }
        return cls(model, frame, table, drift, scene)
