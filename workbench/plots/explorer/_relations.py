"""How the columns relate on the selected rows: to each other, in pairs, and to the target."""

from collections.abc import Sequence
from itertools import chain

import pandas as pd

from workbench._wording import counted
from workbench.exploring import Selection
from workbench.frames import Column, Frame
from workbench.plots._geometry import Scene
from workbench.plots._relations import constancy, heatmap_scene, no_heatmap, omission, scores_scene
from workbench.plots.explorer._charts import charts_scene
from workbench.scanning import Scan
from workbench.stats import association, correlation, mutual_info
from workbench.stats._clustering import strongest_pair
from workbench.stats._crossfilter import Binned, count_pairs

# The work grows with the square of these. All but Pearson's also ranks each pair's rows.
_MOST_PAIRED = {"pearson": 500, "spearman": 100, "kendall": 40, "association": 100}
_MOST_CURVES = 30

MERGING_METHODS = ("pearson", "spearman")


def _varies(column: Column) -> bool:
    return bool(column.min() != column.max())


def _matrix(selection: Selection, method: str, names: Sequence[str]) -> pd.DataFrame | None:
    """Of those columns that vary."""
    part = selection.every_row(names) if method in MERGING_METHODS else selection.part(names)
    if isinstance(part, Scan):
        matrix = correlation(part, method=method)
        varying = [name for name in matrix if pd.notna(matrix.at[name, name])]
        return matrix.loc[varying, varying]
    part = part.select([name for name in names if _varies(part[name])])
    if part.shape[1] < 2:
        return None
    return association(part) if method == "association" else correlation(part, method=method)


def matrix_scene(selection: Selection, method: str, names: Sequence[str]) -> Scene:
    """A clustered heat map, and the pair to open first."""
    frame, target = selection.table.frame, selection.steps.target
    is_mixed = method == "association"
    what, call = ("columns", method) if is_mixed else ("numeric columns", "correlation")
    eligible = [name for name in names if is_mixed or frame[name]._type.is_numeric]
    tried = sorted(eligible, key=lambda name: name != target)[: _MOST_PAIRED[method]]
    chosen = [name for name in eligible if name in tried]
    matrix = _matrix(selection, method, chosen) if len(chosen) > 1 else None
    if matrix is None or len(matrix) < 2:
        return no_heatmap(f"A heat map needs two {what} that vary on the selected rows.")
    constant = [name for name in chosen if name not in matrix]
    notes = [
        *constancy(constant),
        *omission(len(matrix), len(eligible) - len(constant), what, call),
    ]
    if len(tried) < len(eligible):
        notes.append(f"They are the closest tied of the first {len(tried)}; search to see others.")
    scene = heatmap_scene(matrix, target, notes)
    drawn: list[str] = scene["names"]
    return scene | {"pair": strongest_pair(matrix.loc[drawn, drawn])}


def _axis(name: str, binned: Binned) -> Scene:
    bins, ends = binned.whole
    return {
        "name": name,
        "labels": [item.label[:80] or '""' for item in bins],
        "kinds": [item.kind for item in bins],
        "ends": ends,
    }


def density_scene(selection: Selection, x: str, y: str) -> Scene:
    """The rows in each pair of two columns' bars: all of them, and those selected."""
    across, down = selection.table.binned([x, y])
    whole = count_pairs(across, down, None)
    selected = None if selection.mask is None else count_pairs(across, down, selection.mask)
    most = max(chain.from_iterable(selected or whole), default=0)
    return {
        "x": _axis(x, across),
        "y": _axis(y, down),
        "rows": whole,
        "selected": selected,
        "note": f"The deepest cell has {counted(most, 'selected row' if selected else 'row')}; "
        "shades are logarithmic. Drag across cells to filter both columns.",
    }


def target_scene(selection: Selection, names: Sequence[str]) -> Scene:
    """The columns ranked against the target, and the charts of the first."""
    target = selection.steps.target
    if target is None:
        note = "Choose a target to rank the other columns by what they say about it."
        return {"items": [], "charts": [], "note": note}
    part = selection.every_row([target, *(name for name in names if name != target)])
    is_blank = isinstance(part, Frame) and part[target]._operand.is_blank
    scene = scores_scene(None if is_blank else mutual_info(part, target))
    first = [item["name"] for item in scene["items"][:_MOST_CURVES]]
    return scene | {"charts": charts_scene(selection, first)}
