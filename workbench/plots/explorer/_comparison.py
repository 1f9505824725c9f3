"""The selected rows beside the unselected ones, or beside a second table."""

import math
from collections.abc import Sequence

from workbench._wording import counted, listing
from workbench.exploring import Selection, follow
from workbench.frames import Frame
from workbench.plots._findings import findings_scene, overlay_scene
from workbench.plots._geometry import Scene
from workbench.profiling import Comparison

_MOST_COMPARED = 300
_MOST_CARDS = 48


def _nothing(note: str) -> Scene:
    return {"keys": [], "cards": [], "findings": None, "note": note}


def _ranked(comparison: Comparison, selection: Selection) -> list[str]:
    """Those that differ most come first, but the filtered ones last: of course they differ."""

    def difference(name: str) -> tuple[bool, float]:
        drift = comparison._measured[name].drift
        size = (0 if math.isnan(drift.psi) else drift.psi) + abs(drift.missing_a - drift.missing_b)
        return name in selection.masks, -size

    return sorted(comparison._measured, key=difference)


def comparison_scene(selection: Selection, other: Frame | None, names: Sequence[str]) -> Scene:
    """Against `other`, taken through the same steps; or if that is None, the rows left out."""
    compared, notes = names[:_MOST_COMPARED], []
    whole = selection.table.frame
    if other is not None:
        first, skipped = follow(selection.steps, other)
        first = first.drop([name for name in first if name in whole and name not in compared])
        key = f"Other table, {counted(len(first), 'row')}"
        if selection.steps.edits or selection.steps.filters:
            but = f", except those on {listing(skipped)}" if skipped else ""
            notes.append(f"The other table went through the same edits and filters{but}.")
    elif selection.mask is None:
        return _nothing("Brush a histogram to compare the selected rows with the others.")
    else:
        first = whole.select(compared).filter(~selection.mask.fill_missing(False))
        key = f"Unselected, {counted(len(first), 'row')}"
    if not (selection.rows and len(first) and compared):
        return _nothing("One side has no rows or no columns, so there is nothing to compare.")
    comparison = Comparison(first, selection.part(compared))
    drawn = _ranked(comparison, selection)[:_MOST_CARDS]
    notes.append("Bars are shares of each side's own rows. The columns that differ most are first.")
    if len(compared) > _MOST_CARDS:
        among = f"the first {len(compared)}" if len(compared) < len(names) else len(compared)
        notes.append(f"These are {len(drawn)} of {among}; search to see others.")
    sides = ("unselected", "selected") if other is None else ("other table", "this table")
    findings = None if other is None else findings_scene(comparison.findings)
    if findings and findings["count"]:
        notes.append("In the findings, the other table is the first and this one the second.")
    return {
        "keys": [key, f"{sides[1].capitalize()}, {counted(selection.rows, 'row')}"],
        "cards": [overlay_scene(comparison, name, sides=sides) for name in drawn],
        "findings": findings,
        "note": " ".join(notes),
    }
