"""Each column's chart, with the selection drawn over the whole."""

from collections.abc import Sequence

from workbench._wording import counted, quote
from workbench.errors import InvalidTypeError
from workbench.exploring import Condition, Selection
from workbench.frames import Frame
from workbench.plots._columns import chart_scene, facts_of
from workbench.plots._geometry import Scene
from workbench.profiling._profile import profile_column
from workbench.stats._histogram import Histogram

_MOST_VALUES = 30


def _brush(selection: Selection, name: str) -> Scene | None:
    """The bars that a column's own filter reaches, and whether it is a range."""
    if (condition := selection.steps.filters.get(name)) is None:
        return None
    return {"bars": selection.reach(name), "isRange": bool(condition.bounds)}


def charts_scene(selection: Selection, names: Sequence[str]) -> list[Scene]:
    """The named columns' charts."""
    table, target = selection.table, selection.steps.target
    outcome = None if target is None else table.outcome(target)
    counts = selection.histograms(names, outcome)
    scenes = []
    for name, binned, found in zip(names, table.binned(names), counts, strict=True):
        whole, selected = (found, None) if selection.mask is None else (binned.whole, found.bins)
        profile = profile_column(binned.values, binned.summary, whole)
        scene = chart_scene(name, profile, target, outcome, selected)
        scenes.append(scene | {"brush": _brush(selection, name)})
    return scenes


def cards_scene(selection: Selection, names: Sequence[str]) -> list[Scene]:
    """The charts, with the figures of the selected rows."""
    scenes = charts_scene(selection, names)
    for scene in scenes if selection.mask is not None else []:
        figures = selection.figures(scene["name"])
        scene["selectedFacts"] = (
            facts_of(profile_column(*figures, Histogram([]))) if figures else []
        )
    return scenes


def values_scene(selection: Selection, name: str, search: str) -> Scene:
    """A text column's commonest values that contain `search` in any case, among all rows."""
    column = selection.table.frame[name]
    if column.type != "text":
        raise InvalidTypeError(f"only text can be searched, and {quote(name)} is {column.type}")
    counts = Frame({"value": column}).drop_missing().value_counts("value")
    found = counts.filter(counts["value"].text.lower().text.contains(search.lower()))
    first = found.head(_MOST_VALUES)
    kept = selection.steps.filters.get(name, Condition()).mask(first["value"])
    items = zip(first["value"], first["count"], kept, strict=True)
    return {
        "items": [{"value": v, "rows": f"{rows:,}", "isOn": is_on} for v, rows, is_on in items],
        "note": f"The commonest {len(first)} of {counted(len(found), 'value')}."
        if len(found) > len(first)
        else "No value contains that." * (len(found) == 0),
    }
