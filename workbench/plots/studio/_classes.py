"""A classifier's confusion matrix, and its curves for one class."""

import math

import numpy as np
import pandas as pd

from workbench._wording import MISSING_MARK, counted, percent
from workbench.diagnostics import Calibration, Confusion, PrecisionRecall, Roc
from workbench.plots._geometry import Scene
from workbench.plots.studio._plane import Axis, Plane

# With more classes than this, the commonest mistakes stand for the matrix.
_MOST_CLASSES = 10
_MOST_MISTAKES = 12

_CURVE_POINTS = 120
_POINTS_PER_TIP = 6
_DIAGONAL = [(0, 0), (1, 1)]


def _share(value: float) -> str:
    return MISSING_MARK if math.isnan(value) else percent(value)


def _cell(confusion: Confusion, actual: int, predicted: int) -> Scene:
    table = confusion.table
    rows = int(table.to_numpy()[actual, predicted])
    share = rows / max(1, int(confusion.scores["rows"].iloc[actual]))
    return {
        "actual": actual,
        "predicted": predicted,
        "label": f"{table.index[actual]}, predicted {table.index[predicted]}",
        "rows": rows,
        "count": f"{rows:,}",
        "share": percent(share),
        "size": round(100 * share, 1),
    }


def confusion_scene(confusion: Confusion, position: int) -> Scene:
    """The cells, and the scores of the class at `position`."""
    names = [str(label) for label in confusion.table.index]
    own, places = confusion.scores.iloc[position], range(len(names))
    facts = {
        "Accuracy": percent(confusion.accuracy),
        "Precision": _share(own["precision"]),
        "Recall": _share(own["recall"]),
        "F1": _share(own["f1"]),
    }
    scene: Scene = {"classes": names, "facts": facts, "matrix": None, "mistakes": None}
    if len(names) <= _MOST_CLASSES:
        return scene | {"matrix": [[_cell(confusion, a, p) for p in places] for a in places]}
    wrong = confusion.table.to_numpy().copy()
    np.fill_diagonal(wrong, 0)
    order = np.argsort(-wrong, axis=None, kind="stable")[:_MOST_MISTAKES]
    cells = (divmod(int(at), len(names)) for at in order if wrong.flat[at])
    return scene | {"mistakes": [_cell(confusion, *cell) for cell in cells]}


def _thinned(table: pd.DataFrame, rising: str) -> pd.DataFrame:
    """Points that are evenly spaced in rows, and others that are so in the `rising` share."""
    even = np.linspace(0, 1, _CURVE_POINTS)
    steep = table[rising].to_numpy().searchsorted(even).clip(max=len(table) - 1)
    return table.iloc[np.union1d((even * (len(table) - 1)).round().astype(int), steep)]


def _draw_curve(plane: Plane, table: pd.DataFrame, x: str, y: str) -> None:
    points = list(zip(table[x], table[y], strict=True))
    plane.path("accent", points)
    step = _POINTS_PER_TIP if len(points) > _CURVE_POINTS / 2 else 1
    for (across, up), threshold in list(zip(points, table["threshold"], strict=True))[::step]:
        if math.isfinite(threshold):
            tip = f"At a threshold of {threshold:.3f}\n{x} {percent(across)}\n{y} {percent(up)}"
            plane.dot("hidden", (across, up), tip.replace("_", " "))


def roc_scene(roc: Roc, confusion: Confusion, position: int) -> Scene:
    """The curve, with a dot where the confusion matrix stands on it."""
    plane = Plane(Axis.of_shares("False positive rate"), Axis.of_shares("True positive rate"))
    plane.path("guide", _DIAGONAL)
    table = _thinned(roc.table, "true_positive_rate")
    _draw_curve(plane, table, "false_positive_rate", "true_positive_rate")
    others = np.delete(confusion.table.to_numpy(), position, axis=0)
    false, true = (
        others[:, position].sum() / others.sum(),
        confusion.scores["recall"].iloc[position],
    )
    tip = f"This matrix\nfalse positive rate {percent(false)}\ntrue positive rate {percent(true)}"
    plane.dot("chosen", (false, true), tip)
    return plane.scene(repr(roc)) | {"score": f"AUC {roc.auc:.3f}"}


def precision_recall_scene(curve: PrecisionRecall, confusion: Confusion, position: int) -> Scene:
    """The same, over the precision of guessing."""
    plane = Plane(Axis.of_shares("Recall"), Axis.of_shares("Precision"))
    plane.path("guide", [(end, curve.shares.iloc[0]) for end in (0, 1)])
    table = _thinned(curve.table, "recall")
    plane.path(
        "accent", [(end, table["precision"].iloc[0]) for end in (0, table["recall"].iloc[0])]
    )
    _draw_curve(plane, table, "recall", "precision")
    recall, precision = (confusion.scores[name].iloc[position] for name in ("recall", "precision"))
    if not math.isnan(precision):
        tip = f"This matrix\nrecall {percent(recall)}\nprecision {percent(precision)}"
        plane.dot("chosen", (recall, precision), tip)
    return plane.scene(repr(curve)) | {"score": f"average {curve.average_precision:.3f}"}


def calibration_scene(calibration: Calibration) -> Scene:
    """Each bin's observed share, with its interval."""
    plane = Plane(Axis.of_shares("Predicted probability"), Axis.of_shares("Share observed"))
    plane.path("guide", _DIAGONAL)
    table = calibration.table
    plane.path("accent", zip(table["predicted"], table["observed"], strict=True))
    for row in table.to_dict("records"):
        at, observed, low, high = (row[name] for name in ("predicted", "observed", "low", "high"))
        plane.path("interval", [(at, low), (at, high)])
        tip = (
            f"{counted(row['rows'], 'row')}\npredicted {percent(at)}\n"
            f"observed {percent(observed)} ({percent(low)} to {percent(high)})"
        )
        plane.dot("accent", (at, observed), tip)
    return plane.scene(repr(calibration)) | {"score": f"error {calibration.error:.3f}"}
