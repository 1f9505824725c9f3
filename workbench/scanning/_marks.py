"""One decimal mark for each column. A piece with only 1,250 cannot know that another has 1,5."""

import statistics
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from workbench.frames.formats import ReadOptions
from workbench.frames.formats._number_marks import OTHER_MARK
from workbench.frames.formats._refining import Findings, usual_mark
from workbench.scanning._inspecting import Inspection, findings_of, text_columns

Inspect = Callable[[ReadOptions], Sequence[Inspection]]


def _disputed(found: Sequence[Inspection]) -> set[str]:
    """The columns whose pieces took both marks, or guessed one against what others showed."""
    findings = findings_of(found)
    shown = findings.sure_decimals if len(findings.sure_decimals) == 1 else set()
    return {
        name
        for name, marks in findings.marks.items()
        if len({*marks, *(shown if name in findings.guessed_marks else ())}) > 1
    } - text_columns(found)


def _likelier_mark(found: Sequence[Inspection]) -> str:
    shown = findings_of(found).sure_decimals
    return min(shown) if len(shown) == 1 else usual_mark(found[0].delimiter)


def _types(options: ReadOptions) -> Mapping[str, str]:
    return options.types if isinstance(options.types, Mapping) else {}


def _marked(options: ReadOptions, marks: Mapping[str, str]) -> ReadOptions:
    return replace(options, marks={**(options.marks or {}), **marks})


def _fitting_marks(
    inspect: Inspect, options: ReadOptions, names: Collection[str], likelier: str
) -> dict[str, str]:
    """For each of these columns, a mark that fits all of its values, if there is one."""
    others = {name: kind for name, kind in _types(options).items() if name not in names}
    untyped, marks = replace(options, types=others), dict[str, str]()
    for mark in (likelier, OTHER_MARK[likelier]):
        if left := set(names) - marks.keys():
            misfits = text_columns(inspect(_marked(untyped, dict.fromkeys(left, mark))))
            marks |= dict.fromkeys(left - misfits, mark)
    return marks


def within_a_file(inspect: Inspect, options: ReadOptions) -> Inspection:
    """As when it is read whole, a column that neither mark fits is text, or not of its type."""
    found, closed = inspect(options), set[str]()
    while names := _disputed(found) - closed:
        likelier = _likelier_mark(found)
        marks = _fitting_marks(inspect, options, names, likelier)
        types = dict.fromkeys(names - marks.keys(), "text") | dict(_types(options))
        options = replace(_marked(options, dict.fromkeys(names, likelier) | marks), types=types)
        found, closed = inspect(options), closed | names
    return found[0]


def across_files(
    inspect: Inspect, options: ReadOptions, found: Sequence[Inspection]
) -> Sequence[Inspection]:
    """Files that show different conventions each keep their own."""
    if len(findings_of(found).sure_decimals) > 1:
        return found
    closed = set[str]()
    while names := _disputed(found) - closed:
        options = _marked(options, _fitting_marks(inspect, options, names, _likelier_mark(found)))
        found, closed = inspect(options), closed | names
    return found


def decided(options: ReadOptions, findings: Findings) -> ReadOptions:
    """With every mark given, so that no column's reading depends on which others are read."""
    marks = {name: own[0] for name, own in findings.marks.items()}
    if not marks:
        return options
    commonest = statistics.mode(marks.values())
    others = {name: mark for name, mark in marks.items() if mark != commonest}
    return replace(options, decimal=commonest, marks=others)
