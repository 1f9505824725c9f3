"""One thing that someone should know about a table."""

import dataclasses
import datetime
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from workbench._wording import listing
from workbench.storing import storable

JSON_VERSION = 1

_FOLDED_KINDS = ("free_text", "identifier", "outliers", "sentinel", "spelling", "stored_as_text")
_MOST_ALIKE = 5


@storable("profiling.Finding")
@dataclass(frozen=True)
class Finding:
    """One thing that someone should know about a table.

    Attributes
    ----------
    kind : str
        Such as "leak", "identifier", "constant", "missing" or "drift"; the manual lists them all.
    columns : list of str
        Those that it concerns.
    message : str
        What was found, with its evidence.
    action : str
        What to do about it.
    severity : float
        From 0 to 1. Findings are listed in its order.
    evidence : dict
        The figures in the message.

    Examples
    --------
    >>> finding = wb.profile({"x": [1, 2, 3], "shop": [7, 7, 7]}).findings[0]
    >>> finding.kind, finding.columns, finding.message
    ('constant', ['shop'], '"shop" has only one value.')
    """

    kind: str
    columns: list[str]
    message: str
    action: str
    severity: float
    evidence: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"{self.kind}: {self.message}"


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """The gravest first."""
    return sorted(findings, key=lambda finding: -finding.severity)


def folded(findings: Iterable[Finding]) -> Iterator[Finding]:
    """A fault that many columns have, each on its own, is told once, by its first case."""
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.kind, finding.action].append(finding)
    for (kind, _), group in groups.items():
        if kind not in _FOLDED_KINDS or len(group) <= _MOST_ALIKE:
            yield from group
            continue
        evidence = {finding.columns[0]: finding.evidence for finding in group}
        names = list(evidence)
        yield dataclasses.replace(
            group[0],
            columns=names,
            message=f"{group[0].message} Likewise {listing(names[1:])}.",
            evidence={"by_column": evidence},
        )


def _plain(value: Any) -> Any:
    """What strict JSON can hold: NaN becomes null, and infinities and times become text."""
    if isinstance(value, Finding):
        return _plain(dataclasses.asdict(value))
    if isinstance(value, pd.DataFrame):
        return _plain(value.to_dict("index"))
    if isinstance(value, dict | pd.Series):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return str(value) if isinstance(value, datetime.date | datetime.timedelta) else value


def as_json(kind: str, **contents: Any) -> str:
    """A versioned JSON document."""
    document = {"format": f"workbench.{kind}", "version": JSON_VERSION, **_plain(contents)}
    return json.dumps(document, allow_nan=False, indent=1, default=str)
