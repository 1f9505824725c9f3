"""The scenes of the explorer, each drawn from a selection.

`widgets/src/explorer/scenes.ts` declares the same shapes for the browser.
"""

from workbench.plots.explorer._charts import cards_scene, charts_scene, values_scene
from workbench.plots.explorer._comparison import comparison_scene
from workbench.plots.explorer._gaps import gaps_scene
from workbench.plots.explorer._relations import density_scene, matrix_scene, target_scene
from workbench.plots.explorer._rows import cells_scene, explorer_still
from workbench.plots.explorer._status import status_scene

__all__ = [
    "cards_scene",
    "cells_scene",
    "charts_scene",
    "comparison_scene",
    "density_scene",
    "explorer_still",
    "gaps_scene",
    "matrix_scene",
    "status_scene",
    "target_scene",
    "values_scene",
]
