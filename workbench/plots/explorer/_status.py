"""What the footer says: how many rows show, and a chip for each step."""

from collections.abc import Iterator

from workbench._wording import counted
from workbench.exploring import Selection
from workbench.plots._geometry import Scene

_MOST_NAMED = 2
_CHIP_WIDTH = 300


def _chip(kind: str, key: str | int, subject: str, words: str) -> Scene:
    return {"kind": kind, "key": key, "subject": subject, "words": words[:_CHIP_WIDTH]}


def _chips(selection: Selection) -> Iterator[Scene]:
    steps = selection.steps
    for index, edit in enumerate(steps.edits):
        is_few = len(edit.columns) <= _MOST_NAMED
        subject = ", ".join(edit.columns) if is_few else counted(len(edit.columns), "column")
        yield _chip("edit", index, subject, edit.words())
    if steps.pick:
        yield _chip("pick", "", "", steps.pick.label)
    for name, condition in steps.filters.items():
        is_time = selection.table.frame[name]._type.is_temporal
        yield _chip("filter", name, name, condition.words(is_time=is_time))
    if steps.sort:
        direction = "descending" if steps.sort.descending else "ascending"
        yield _chip("sort", "", steps.sort.column, direction)


def status_scene(selection: Selection) -> Scene:
    """All that is known of a selection without looking at its rows."""
    sort = selection.steps.sort
    return {
        "rows": selection.rows,
        "count": selection.description,
        "provenance": selection.provenance,
        "isFiltered": selection.mask is not None,
        "chips": list(_chips(selection)),
        "sort": sort._asdict() if sort else None,
        "target": selection.steps.target,
    }
