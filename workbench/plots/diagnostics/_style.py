"""What the panels have in common."""

import math
from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes

from workbench.plots._figures import _ACCENT, _GREY, _tidy

INK, MUTED, HAIRLINE = "#1f2328", "#62666b", "#eceef0"
ACCENT, GREY, WARM = _ACCENT, _GREY, "#d55e00"

# After Okabe and Ito, so that they stay apart for the colour-blind. Amber is kept for gaps.
CLASS_COLOURS = (ACCENT, WARM, "#009e73", "#cc79a7", "#56b4e9", "#7b46c7", INK, "#8c6d31")

GUIDE: dict[str, Any] = {"color": "#9a9ea3", "linewidth": 0.9, "linestyle": (0, (4, 3))}


def frame(axes: Axes, across: str = "", up: str = "", *, grid: str | None = "both") -> Axes:
    """Quiet axes with labels, and a faint grid along "x", "y" or "both"."""
    _tidy(axes).set_axisbelow(True)
    axes.set_xlabel(across, fontsize=9, color=MUTED)
    axes.set_ylabel(up, fontsize=9, color=MUTED)
    if grid:
        axes.grid(axis=grid, color=HAIRLINE, linewidth=0.8)  # type: ignore[arg-type]
    return axes


def list_down(axes: Axes, labels: list[str]) -> None:
    """Name the places 0, 1 and so on from the top."""
    axes.set_yticks(range(len(labels)), labels, fontsize=9)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def note(
    axes: Axes, text: str, at: tuple[float, float], shift: tuple[float, float], **style: Any
) -> None:
    """Small text, so many points from a place in the data."""
    style = {"fontsize": 8, "color": MUTED, "va": "center", **style}
    axes.annotate(text, at, shift, textcoords="offset points", annotation_clip=False, **style)


def as_percent(share: float, _: object = None) -> str:
    """A tick's label."""
    return f"{100 * share:.3g}%"


def aligned(values: Iterable[float], sign: str = "") -> list[str]:
    """With the decimals that the largest needs, so that trifles read as such."""
    numbers = list(values)
    decimals = max(0, 2 - math.floor(math.log10(max(map(abs, numbers)) or 1)))
    return [f"{number:{sign}z,.{decimals}f}".replace("-", "−") for number in numbers]
