"""What a run tells the world."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Event:
    """Something that happened in a run.

    Attributes
    ----------
    kind : str
        "start", "progress", "epoch", "pause", "resume", "learning_rate", "note" or "end".
    epoch, step : int
        How many had been completed.
    seconds : float
        Training time so far, without pauses.
    values : dict
        For "epoch", its row of the history; for "progress", the ``loss`` so far in the epoch and
        the ``learning_rate``; for "learning_rate", the new one.
    message : str
        For "note", its sentence; for "end", the final state.
    """

    kind: str
    epoch: int
    step: int
    seconds: float
    values: dict[str, float] = field(default_factory=dict)
    message: str = ""


class EventLog:
    """A run's events, for any number of readers on any thread. A reader never holds up training.

    A "progress" event is kept only until the next event of any kind, so the log stays short and a
    slow reader skips progress but nothing else.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._kept: list[Event] = []
        self._progress: Event | None = None

    def add(self, event: Event) -> None:
        """Append an event and wake the readers."""
        with self._changed:
            self._progress = event if event.kind == "progress" else None
            if self._progress is None:
                self._kept.append(event)
            self._changed.notify_all()

    def so_far(self) -> list[Event]:
        """The events until now."""
        with self._changed:
            return [*self._kept, *filter(None, [self._progress])]

    def next_after(self, seen: Event | None) -> Event:
        """The newest event, once there is one other than `seen`."""
        with self._changed:
            while (
                newest := self._progress or next(reversed(self._kept), None)
            ) is seen or not newest:
                self._changed.wait()
            return newest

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
