"""The edits that answer a finding."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from workbench.exploring._edits import Edit, edit_of
from workbench.exploring._literals import shown
from workbench.profiling import Finding

_LEFT_OUT = ("constant", "identifier")
_REPEATED = ("duplicate_columns", "near_duplicates")


class Remedy(NamedTuple):
    """A button's label, and what it does."""

    label: str
    edits: list[Edit]


def _exclusion(names: list[str]) -> Iterator[Remedy]:
    if names:
        subject = names[0] if len(names) == 1 else f"{len(names):,} columns"
        yield Remedy(f"Exclude {subject}", [edit_of("exclude", names)])


def remedies(finding: Finding, target: str | None) -> Iterator[Remedy]:
    """What can be done about a finding, if anything. The target is never offered for exclusion."""
    kind, evidence = finding.kind, finding.evidence
    others = [name for name in finding.columns if name != target]
    # A finding that was folded from several has each one's evidence.
    cases = evidence.get("by_column") or dict.fromkeys(finding.columns, evidence)
    if kind == "leak":
        for name in others:
            yield from _exclusion([name])
    elif kind in _LEFT_OUT or (kind == "missing" and "share" in evidence):
        yield from _exclusion(others)
    elif kind in _REPEATED:
        yield from _exclusion(others if target in finding.columns else others[1:])
    elif kind == "sorted":
        yield from _exclusion([evidence["column"]])
    elif kind == "infinite":
        yield Remedy("Treat as missing", [edit_of("blank", finding.columns, [-math.inf, math.inf])])
    elif kind == "sentinel":
        # A sentinel is found among floats, and a whole one has to fit a column of integers too.
        values = {n: int(v) if (v := c["value"]).is_integer() else v for n, c in cases.items()}
        which = ", ".join(dict.fromkeys(map(shown, values.values())))
        edits = [edit_of("blank", [name], [value]) for name, value in values.items()]
        yield Remedy(f"Treat {which} as missing", edits)
    elif kind == "stored_as_text":
        edits = [
            edit_of("numbers" if "rows" in case else "cast", [name], case["type"])
            for name, case in cases.items()
        ]
        yield Remedy(f"Cast to {cases[finding.columns[0]]['type']}", edits)
    elif kind == "spelling":
        yield Remedy("Merge spellings", [edit_of("merge", finding.columns)])
    elif kind == "duplicate_rows":
        yield Remedy("Drop the copies", [edit_of("distinct", [])])
