"""The diagnostics board's parts put together, for the live board and for a report."""

from typing import Any

from workbench._wording import quote
from workbench.diagnostics import Confusion, Diagnosis
from workbench.errors import WorkbenchError
from workbench.plots._geometry import Scene
from workbench.plots.studio._classes import (
    calibration_scene,
    confusion_scene,
    precision_recall_scene,
    roc_scene,
)
from workbench.plots.studio._columns import importance_scene, slices_scene
from workbench.plots.studio._residuals import residuals_scene

_REPORT_SHUFFLES = 2


def first_class(confusion: Confusion) -> int:
    """The later of two, or else the one with the most rows that the model misses."""
    scores = confusion.scores
    return 1 if len(scores) == 2 else int((scores["rows"] * (1 - scores["recall"])).argmax())


def class_curves(diagnosis: Diagnosis, label: Any) -> dict[str, Any]:
    """Work out a class's curves. One that cannot be drawn is replaced by the reason."""
    curves: dict[str, Any] = {}
    for name in ("roc", "precision_recall", "calibration"):
        try:
            curves[name] = getattr(diagnosis, name)(label=label)
        except WorkbenchError as error:
            curves[name] = f"{str(error)[:1].upper()}{str(error)[1:]}."
    return curves


def classes_scene(confusion: Confusion, position: int, curves: dict[str, Any]) -> Scene:
    """The matrix, beside the `class_curves` of the class at `position`."""

    def drawn(name: str, draw: Any, *marks: Any) -> Any:
        return curves[name] if isinstance(curves[name], str) else draw(curves[name], *marks)

    now = confusion, position
    return {
        "confusion": confusion_scene(*now),
        "rule": {"threshold": confusion.threshold, "position": position},
        "hasThreshold": confusion._scored.model.has_probabilities,
        "curves": {
            "ROC": drawn("roc", roc_scene, *now),
            "Precision and recall": drawn("precision_recall", precision_recall_scene, *now),
            "Calibration": drawn("calibration", calibration_scene),
        },
    }


def diagnosis_scene(diagnosis: Diagnosis, *, with_importance: bool) -> Scene:
    """The whole board, worked out at once."""
    scored = diagnosis._scored
    parts = [diagnosis.importance(repeats=_REPORT_SHUFFLES)] if with_importance else []
    scene: Scene = {
        "title": f"{quote(scored.name)} on {scored.description}",
        "slices": slices_scene(diagnosis.slices()),
        "importance": parts and importance_scene(parts),
        "hasAllImportance": with_importance,
        "jobs": {"errors": {}, "active": {}},
    }
    if diagnosis.task == "regression":
        return scene | {"confusion": None, "residuals": residuals_scene(diagnosis.residuals())}
    position = first_class(confusion := diagnosis.confusion())
    curves = class_curves(diagnosis, scored.classes("")[position])
    return scene | classes_scene(confusion, position, curves)
