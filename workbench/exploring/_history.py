"""Undo and redo."""

from collections import deque

from workbench.exploring._selection import Selection
from workbench.exploring._steps import Steps

_MOST_STEPS = 200


class History:
    """The current selection, and the steps of those before and after it.

    Each method says whether anything changed. One that raises has changed nothing.
    """

    def __init__(self, selection: Selection) -> None:
        self.current = selection
        self.earlier: deque[Steps] = deque(maxlen=_MOST_STEPS)
        self.later: list[Steps] = []
        self._gesture: str | None = None

    def do(self, steps: Steps, gesture: str | None = None) -> bool:
        """Go on to `steps`. Changes in a row from one `gesture`, such as a drag, undo as one."""
        before = self.current.steps
        if steps == before:
            return False
        self.current = self.current.then(steps)
        if gesture is None or gesture != self._gesture:
            self.earlier.append(before)
        self.later.clear()
        self._gesture = gesture
        return True

    def undo(self) -> bool:
        """Go back one step."""
        return self._move(self.earlier, self.later)

    def redo(self) -> bool:
        """Go forward again."""
        return self._move(self.later, self.earlier)

    def _move(self, source: deque[Steps] | list[Steps], sink: deque[Steps] | list[Steps]) -> bool:
        if not source:
            return False
        before = self.current.steps
        self.current = self.current.then(source[-1])
        source.pop()
        sink.append(before)
        self._gesture = None
        return True
