"""What the studio finds out about a target before anything is trained."""

from dataclasses import dataclass, field

from workbench._wording import counted, listing
from workbench.evaluation import Classes
from workbench.frames import Frame
from workbench.profiling import Finding
from workbench.split import Split, random
from workbench.workflow._advise import spot_splits
from workbench.workflow._problem import Problem
from workbench.workflow._screening import screen


@dataclass(frozen=True)
class Goal:
    """The kind of thing that is predicted."""

    task: str
    rows: int
    """Those that have a target."""
    description: str

    @classmethod
    def of(cls, problem: Problem) -> "Goal":
        """Say what a problem's target holds."""
        text = "A quantity."
        if isinstance(problem.target, Classes):
            labels = problem.target.labels
            text = f"{counted(len(labels), 'class')}: {listing(labels, most=4)}."
        if problem.unlabeled_rows:
            text += f" It is missing on {counted(problem.unlabeled_rows, 'row')}, left out."
        return cls(problem.target.task, len(problem.rows), text)


@dataclass(frozen=True)
class Survey:
    """It covers the whole table, so that no tick changes while someone is brushing."""

    leaks: dict[str, Finding] = field(default_factory=dict)
    """For each suspect column, gravest first, the gravest finding against it."""
    splits: list[Split] = field(default_factory=list)
    """By the times and groups that were spotted."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, problem: Problem) -> "Survey":
        """Look for leaks as `wb.train` does by default, and for structure as the advisor does."""
        findings, notes = screen(problem, problem.hold_out(random(), 0))
        suspects: dict[str, Finding] = {}
        for finding in findings:
            for name in finding.columns if finding.kind == "leak" else []:
                suspects.setdefault(name, finding)
        return cls(suspects, spot_splits(problem)[0], notes)


def read_problem(table: Frame, target: str, task: str | None, exclude: list[str]) -> Problem:
    """The problem of predicting `target` from all columns but those excluded."""
    return Problem.read(table, target, None, exclude, task, "boosting")
