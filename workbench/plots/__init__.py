"""What the views and the report draw: labels and geometry as plain data, and the report itself.

Positions are percentages of a chart's box, from its top left. `widgets/src/scenes.ts` declares the
same shapes for the browser.
"""

from workbench.plots._columns import column_scene
from workbench.plots._relations import correlation_scene, ranking_scene
from workbench.plots._report import report
from workbench.plots._training import run_scene

__all__ = ["column_scene", "correlation_scene", "ranking_scene", "report", "run_scene"]
