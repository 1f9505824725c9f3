"""Each column's chart, with the selection drawn over the whole."""

from collections.abc import Sequence

from workbench._wording import counted, quote
from workbench.errors import InvalidTypeError
from workbench.exploring import Condition, Selection
from workbench.frames import Frame
from workbench.plots._columns import chart_scene, facts_of
from workbench.plots._geometry import Scene
from workbench.profiling._profile import profile_column
from workbench.stats._crossfilter import Binned, count_selected
from workbench.stats._histogram import Histogram
from workbench.stats._summary import summarize

_MOST_VALUES = 30


def _brush(selection: Selection, name: str, binned: Binned) -> Scene | None:
    """The bars that a column's own filter reaches, and whether it is a range."""
    if name not in selection.masks:
        return None
    (own,) = count_selected([binned], selection.masks[name])
    return {
        "bars": [bar for bar, item in enumerate(own.bins) if item.rows],
        "isRange": bool(selection.steps.filters[name].bounds),
    }


def charts_scene(selection: Selection, names: Sequence[str]) -> list[Scene]:
    """The named columns' charts, all counted in one pass."""
    table, mask, target = selection.table, selection.mask, selection.steps.target
    columns = table.binned(names)
    outcome = None if target is None else table.outcome(target)
    is_plain = mask is None and outcome is None
    counts = [c.whole for c in columns] if is_plain else count_selected(columns, mask, outcome)
    scenes = []
    for name, binned, found in zip(names, columns, counts, strict=True):
        whole, selected = (found, None) if mask is None else (binned.whole, found.bins)
        profile = profile_column(binned.column, binned.summary, whole)
        scene = chart_scene(name, profile, target, outcome, selected)
        scenes.append(scene | {"brush": _brush(selection, name, binned)})
    return scenes


def cards_scene(selection: Selection, names: Sequence[str]) -> list[Scene]:
    """The charts, with the figures of the selected rows."""
    scenes = charts_scene(selection, names)
    for scene in scenes if selection.mask is not None else []:
        column = selection.part([scene["name"]])[scene["name"]]
        (summary,) = summarize([column])
        scene["selectedFacts"] = facts_of(profile_column(column, summary, Histogram([])))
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
