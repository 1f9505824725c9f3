"""The explorer whose selection a studio trains on, and in which it opens rows."""

from dataclasses import replace

from workbench.exploring import Steps
from workbench.frames import Column, Frame, take
from workbench.widgets._explorer import Explorer


class Source:
    """Rows that were opened from the diagnostics are for looking at, and are not trained on.

    `loading` is the code that made the table, if the studio opened that itself.
    """

    def __init__(self, explorer: Explorer, *, is_own: bool, loading: str = "") -> None:
        self.explorer, self.is_own, self.loading = explorer, is_own, loading
        self.target: str | None = explorer.target
        self.selection = explorer._history.current
        self._is_picked = False
        # By the label of each pick that was made from here, the selection that it interrupted.
        self._before: dict[str, Steps] = {}

    @property
    def table(self) -> Frame:
        """All the rows, with the explorer's edits."""
        return self.selection.table.frame

    def follow(self) -> bool:
        """Catch up with the explorer, which copies no rows. Gives whether it has been edited."""
        edits, now = self.selection.steps.edits, self.explorer._history.current
        before = None if now.steps.pick is None else self._before.get(now.steps.pick.label)
        self._is_picked = before is not None
        if before is None:
            self.selection = now
        elif before.edits == now.steps.edits:
            self.selection = now.then(before)
        else:
            self.selection = now.then(replace(now.steps.unpicked(), pick=before.pick))
        return now.steps.edits != edits

    def open(self, positions: Column, rows: Frame, label: str) -> None:
        """Show a diagnostic's rows, whose first column counts within the rows at `positions`."""
        self._before[label] = self.selection.steps
        self.explorer.pick(take([positions], rows[rows.columns[0]])[0], label=label)

    def summary(self) -> str:
        """What the next run would train on."""
        aside = ", as selected before the last rows were opened" * self._is_picked
        return f"Trains on {self.selection.description}{aside}"

    def close(self) -> None:
        """Close the explorer, unless it is someone else's."""
        if self.is_own:
            self.explorer.close()
