"""What the views and the report draw: labels and geometry as plain data; reports; and figures.

Positions are percentages of a chart's box, from its top left. `widgets/src/scenes.ts` declares the
same shapes for the browser.
"""

from workbench.plots._columns import column_scene
from workbench.plots._figures import plot
from workbench.plots._findings import findings_scene
from workbench.plots._relations import correlation_scene, ranking_scene
from workbench.plots._report import report
from workbench.plots._training import run_scene

__all__ = [
    "column_scene",
    "correlation_scene",
    "findings_scene",
    "plot",
    "ranking_scene",
    "report",
    "run_scene",
]
