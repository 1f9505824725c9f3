"""A study's chart as a matplotlib figure."""

import math
import textwrap
from typing import TYPE_CHECKING

from workbench.evaluation import score_name, score_text
from workbench.plots._figures import _ACCENT, _GREY, _new_figure, _text, _tidy
from workbench.plots._studies import extent, visible_lines
from workbench.workflow import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_INK = "#555a60"


def study_figure(study: Study) -> "Figure":
    """A dot for each score and a bar for its interval, with the verdict underneath."""
    lines, baseline = visible_lines(study), study._baseline()
    verdict = [part for line in study._verdict().splitlines() for part in textwrap.wrap(line, 140)]
    figure = _new_figure(study._title, 10, 1.3 + 0.32 * len(lines) + 0.16 * len(verdict))
    axes = _tidy(figure.subplots())
    for place, line in enumerate(lines):
        colour = {"chosen": _ACCENT, "plain": _INK}.get(line.tone, _GREY)
        if line.interval:
            axes.hlines(place, *line.interval, color=colour, alpha=0.4, linewidth=4)
        axes.plot(line.score, place, "o", color=colour, markersize=6)
        text = f"{score_text(line.score)}  {line.remark}"
        axes.text(1.02, place, text, transform=axes.get_yaxis_transform(), va="center", fontsize=8)
    scale = extent(lines, baseline)
    axes.set(xlim=scale, ylim=(max(1, len(lines)) - 0.5, -0.5), xlabel=score_name(study._metric))
    labels = [_text(f"{line.label}: {line.detail}", 100) for line in lines]
    axes.set_yticks(range(len(lines)), labels)
    if math.isfinite(baseline) and scale.low < baseline < scale.high:
        axes.axvline(baseline, color=_INK, linestyle="--", linewidth=0.8)
        axes.text(baseline, -0.5, "baseline", ha="center", va="bottom", fontsize=8, color=_INK)
    summary = "\n".join(_text(part, 200) for part in verdict)
    figure.supxlabel(summary, x=0.01, ha="left", fontsize=9)
    return figure
