"""What is known of a run. The board draws it, and `wb.save` keeps it."""

import time
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from workbench.storing import storable
from workbench.training._events import Event, EventLog
from workbench.training._interventions import Intervention
from workbench.training._learner import Evaluation
from workbench.training._setup import Setup

Row = dict[str, float]


@storable("training.Record", omit=["sparse"])
@dataclass(eq=False)
class Record:
    """One thread writes to it, and any may read."""

    title: str
    round_name: str
    columns: list[str]
    """Those of the history. The first counts the rounds."""
    rounds: int
    """How many are planned, or zero if that is not known."""
    steps_per_round: int = 1
    notes: list[str] = field(default_factory=list)
    findings: tuple[Any, ...] = ()
    state: str = "running"
    step: int = 0
    seconds: float = 0.0
    rows: list[Row] = field(default_factory=list)
    sparse: dict[str, list[Row]] = field(default_factory=dict)
    """For a column that not every row has, those that do."""
    progress: Row = field(default_factory=dict)
    best_round: int | None = None
    judged_by: str = ""
    """The metric that decides the best round."""
    interventions: list[Intervention] = field(default_factory=list)
    evaluation: Evaluation = field(default_factory=Evaluation)
    failure: str | None = None
    interrupted: bool = False
    """Whether it was Ctrl-C that ended it."""
    log: EventLog = field(default_factory=EventLog)
    setup: Setup = field(default_factory=Setup)
    norms: list[tuple[int, dict[str, tuple[float, float]]]] = field(default_factory=list)
    """At some steps, the length of each layer's weights and of their gradient."""
    layer_kinds: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.start_clock()

    @property
    def is_live(self) -> bool:
        """Whether it has yet to end."""
        return self.state in ("running", "paused")

    def rows_with(self, name: str) -> list[Row]:
        """The rows that have a value in that column."""
        return self.sparse.get(name, self.rows)

    def history(self) -> pd.DataFrame:
        """The rows as a table."""
        table = pd.DataFrame(self.rows[:], columns=self.columns[:], dtype=float)
        return table.astype({self.columns[0]: int})

    def start_clock(self) -> None:
        """Count on from `seconds`, leaving out the time since it was last read."""
        self._began = time.monotonic() - self.seconds

    def emit(self, kind: str, values: Row | None = None, message: str = "") -> None:
        """Read the clock, and tell the readers of the log."""
        self.seconds = time.monotonic() - self._began
        rounds = len(self.rows)
        self.log.add(Event(kind, rounds, self.step, self.seconds, dict(values or {}), message))

    def note(self, sentence: str) -> None:
        """Add to the notes."""
        self.notes.append(sentence)
        self.emit("note", message=sentence)

    def close(self, state: str, error: BaseException | None = None) -> None:
        """End as `state`, or as failed if there is an error."""
        self.failure = None if error is None else f"{type(error).__name__}: {error}"
        self.state = state if error is None else "failed"
        self.emit("end", message=self.state)
