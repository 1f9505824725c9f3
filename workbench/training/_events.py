"""What a run tells the world."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from workbench.storing import storable


@storable("training.Event")
@dataclass(frozen=True)
class Event:
    """Something that happened in a run.

    Attributes
    ----------
    kind : str
        "start", "progress", "epoch", "pause", "resume", "learning_rate", "add_epochs", "rewind",
        "note" or "end".
    epoch, step : int
        How many had been completed.
    seconds : float
        Training time so far, without pauses.
    values : dict
        For "epoch", its row of the history; for "progress", the ``loss`` so far in the epoch and
        the ``learning_rate``; for "learning_rate", the new one; for "add_epochs", the ``epochs``
        now planned; for "rewind", the ``epoch`` whose weights are back.
    message : str
        For "note", its sentence; for "end", the final state.

    Examples
    --------
    >>> run = wb.Trainer(wb.nn.Linear(1, 2), epochs=2).fit([[0.0], [1.0]], [0, 1])
    >>> [(event.kind, event.epoch) for event in run.events() if event.kind != "progress"]
    [('start', 0), ('epoch', 1), ('epoch', 2), ('end', 2)]
    """

    kind: str
    epoch: int
    step: int
    seconds: float
    values: dict[str, float] = field(default_factory=dict)
    message: str = ""


@storable("training.EventLog")
class EventLog:
    """A run's events, for any number of readers on any thread. A reader never holds up training.

    A "progress" event is kept only until the next event of any kind, so the log stays short and a
    slow reader skips progress but nothing else.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._kept: list[Event] = []
        self._progress: Event | None = None

    def _to_state(self) -> dict[str, list[Event]]:
        return {"events": self.so_far()}

    @classmethod
    def _from_state(cls, state: dict[str, list[Event]]) -> "EventLog":
        log = cls()
        for event in state["events"]:
            log.add(event)
        return log

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_state, (self._to_state(),)

    def add(self, event: Event) -> None:
        """Append an event and wake the readers."""
        with self._changed:
            self._progress = event if event.kind == "progress" else None
            if self._progress is None:
                self._kept.append(event)
            self._changed.notify_all()

    @property
    def first(self) -> Event | None:
        """The "start", once there is one."""
        return self._kept[0] if self._kept else None

    def so_far(self) -> list[Event]:
        """The events until now."""
        with self._changed:
            return [*self._kept, *filter(None, [self._progress])]

    def next_after(self, seen: Event | None, timeout: float | None = None) -> Event | None:
        """The newest event, once there is one other than `seen` or the time is up."""

        def newest() -> Event | None:
            return self._progress or next(reversed(self._kept), None)

        with self._changed:
            self._changed.wait_for(lambda: newest() is not seen, timeout)
            return newest()

    def follow(self) -> Iterator[Event]:
        """Every event from the start, waiting for new ones until "end"."""
        position = 0
        event = None
        while event is None or event.kind != "end":
            with self._changed:
                while position == len(self._kept) and (
                    not self._progress or self._progress is event
                ):
                    self._changed.wait()
                event = self._kept[position] if position < len(self._kept) else self._progress
            assert event is not None
            position += event.kind != "progress"
            yield event
