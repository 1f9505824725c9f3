"""The charts of the studio and of the diagnostics board.

Templates draw them, for the live view and for its static form alike.
"""

from workbench.plots.studio._columns import importance_scene, slices_scene
from workbench.plots.studio._diagnosis import (
    class_curves,
    classes_scene,
    diagnosis_scene,
    first_class,
)
from workbench.plots.studio._rates import schedule_scene, search_scene
from workbench.plots.studio._residuals import residuals_scene

__all__ = [
    "class_curves",
    "classes_scene",
    "diagnosis_scene",
    "first_class",
    "importance_scene",
    "residuals_scene",
    "schedule_scene",
    "search_scene",
    "slices_scene",
]
