"""Where a model is right, where it is wrong, and what it leans on."""

from workbench.diagnostics._confusion import Confusion
from workbench.diagnostics._contributions import Contributions
from workbench.diagnostics._curves import Calibration, PrecisionRecall, Roc
from workbench.diagnostics._dependence import PartialDependence
from workbench.diagnostics._diagnosis import Diagnosis, diagnose
from workbench.diagnostics._importance import Importance
from workbench.diagnostics._residuals import Residuals
from workbench.diagnostics._result import Diagnostic
from workbench.diagnostics._slices import Slices

__all__ = [
    "Calibration",
    "Confusion",
    "Contributions",
    "Diagnosis",
    "Diagnostic",
    "Importance",
    "PartialDependence",
    "PrecisionRecall",
    "Residuals",
    "Roc",
    "Slices",
    "diagnose",
]
