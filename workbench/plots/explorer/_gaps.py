"""The missing-value map: where along the selected rows each column has its gaps."""

from collections.abc import Sequence

from workbench._wording import counted, percent
from workbench.exploring import Condition, Selection
from workbench.plots._geometry import Scene
from workbench.stats import missing_together
from workbench.stats._clustering import clustered
from workbench.stats._crossfilter import count_gaps, count_rows

_STRIPS = 120
_MOST_COLUMNS = 60
_SHARED = 0.9


def _missing_rows(selection: Selection, names: Sequence[str]) -> dict[str, int]:
    frame, mask = selection.table.frame, selection.mask
    counts = {
        name: frame[name].missing if mask is None else count_rows(frame[name].is_missing() & mask)
        for name in names
        if frame[name].missing
    }
    return {name: rows for name, rows in counts.items() if rows}


def gaps_scene(selection: Selection, names: Sequence[str]) -> Scene:
    """A line of strips for each column with gaps. Those that share their gaps are neighbours."""
    missing = _missing_rows(selection, names)
    if not missing:
        return {"bounds": [], "lines": [], "note": "No value is missing on the selected rows."}
    most = sorted(missing, key=lambda name: -missing[name])[:_MOST_COLUMNS]
    together = missing_together(selection.part(most))
    drawn = clustered(together, most)
    with_previous = together.loc[drawn, drawn].to_numpy().diagonal(1)
    columns = [selection.table.frame[name] for name in drawn]
    bounds, gaps = count_gaps(columns, selection.positions(), min(_STRIPS, selection.rows))
    lines = [
        {
            "name": name,
            "text": f"{missing[name]:,} ({percent(missing[name] / selection.rows)})",
            "gaps": strips,
            "isOn": selection.steps.filters.get(name) == Condition(missing=True),
            "sharesGaps": at > 0 and bool(with_previous[at - 1] >= _SHARED),
        }
        for at, (name, strips) in enumerate(zip(drawn, gaps, strict=True))
    ]
    note = "Bars are each stretch's missing share, up to the line's greatest. Lines set close "
    note += "together share their gaps."
    if len(drawn) < len(missing):
        note += f" These are the {len(drawn)} with most gaps, of {len(missing):,}."
    if complete := len(names) - len(missing):
        note += f" {counted(complete, 'column')} {'has' if complete == 1 else 'have'} no gaps."
    return {"bounds": bounds, "lines": lines, "note": note}
