"""What the views and the report draw: labels and geometry as plain data; reports; and figures.

Positions are percentages of a chart's box, from its top left. `widgets/src/scenes.ts` declares the
same shapes for the browser.
"""

from workbench.plots._columns import column_scene
from workbench.plots._curves import Curves, curves_of
from workbench.plots._figures import plot
from workbench.plots._findings import findings_scene
from workbench.plots._markup import markup, still_page
from workbench.plots._relations import correlation_scene, ranking_scene
from workbench.plots._report import report, study_parts, study_report
from workbench.plots._runs import Arrangement, runs_scene
from workbench.plots._studies import study_scene, study_text
from workbench.plots._study_figure import study_figure
from workbench.plots._training import run_scene, standing_scene

__all__ = [
    "Arrangement",
    "Curves",
    "column_scene",
    "correlation_scene",
    "curves_of",
    "findings_scene",
    "markup",
    "plot",
    "ranking_scene",
    "report",
    "run_scene",
    "runs_scene",
    "standing_scene",
    "still_page",
    "study_figure",
    "study_parts",
    "study_report",
    "study_scene",
    "study_text",
]
