"""Looking, before training, for what would make a score too good to be true."""

from typing import NamedTuple

from workbench.frames import Column
from workbench.profiling import Finding, find_copies, find_leaks
from workbench.profiling._finding import ranked
from workbench.split._splits import Division
from workbench.workflow._problem import Problem


class Screening(NamedTuple):
    """What was found, and notes on what was not searched."""

    findings: list[Finding]
    notes: list[str]


def screen(problem: Problem, division: Division, searched: Column | None = None) -> Screening:
    """Leaks in the `searched` rows, by default the kept ones, and rows that are on both sides.

    People act on a leak, so it is sought without looking at the rows that will score the result.
    """
    notes = problem.sampling_notes(division)
    problem, division, _ = problem.in_memory(division)
    rows = division.kept if searched is None else searched
    features, target = problem.features, problem.table[problem.name]
    leaks = find_leaks(
        features._take(rows), problem.actual(rows), problem.name, problem.target.task
    )
    found = [finding for finding in leaks.findings if finding.kind == "leak"]
    unused = problem.table.drop([*features, problem.name])
    copies = find_copies(features, target, *division, unused)
    return Screening(ranked([*found, *copies]), [*notes, *leaks.notes])
