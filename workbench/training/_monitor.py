"""The live board for anyone's loop."""

import numbers
import threading
from types import TracebackType
from typing import Any, Self

import pandas as pd

from workbench import _display
from workbench._arguments import instance_of, whole_number
from workbench._files import PathLike, write_text
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError, StateError
from workbench.training._interrupts import on_main_thread
from workbench.training._record import Record


def _as_number(name: str, value: Any) -> float:
    number = value
    if not isinstance(value, numbers.Real):
        try:
            number = value.item()
        except (AttributeError, RuntimeError, TypeError, ValueError):
            number = None
    if not isinstance(number, numbers.Real):
        found = f"of shape {tuple(value.shape)}" if hasattr(value, "shape") else quote(value)
        raise InvalidTypeError(f"{name} must be a single number, not {found}")
    return float(number)


class Monitor(_display.Viewed):
    """Streams the figures of a loop of your own to the training board.

    Entering it with ``with`` shows the board in a notebook, and leaving ends it. A metric shares a
    panel with its ``train_``, ``val_``, ``test_``, ``mean_`` and ``best_`` forms, and
    ``learning_rate`` has the strip below.

    The board's Stop sets `stopped`. If a busy cell keeps that from happening, or its loop has
    never looked at it, Stop interrupts the kernel.

    Parameters
    ----------
    title : str
    steps : int, optional
        The last step, for the progress bar and the time left.
    step_name : str
        What the board calls a step, such as "epoch" or "trial".

    Examples
    --------
    >>> with wb.Monitor("Halving", steps=3) as monitor:
    ...     for step in (1, 2, 3):
    ...         monitor.log(step=step, loss=0.5**step)
    ...     monitor.log(step=3, val_loss=0.2)
    >>> monitor.history
       step   loss  val_loss
    0     1  0.500       NaN
    1     2  0.250       NaN
    2     3  0.125       0.2
    >>> monitor.state
    'finished'
    >>> monitor.to_html("halving.html")
    """

    def __init__(
        self, title: str = "Training", *, steps: int | None = None, step_name: str = "step"
    ) -> None:
        self._record = Record(
            instance_of("title", title, str, '"ResNet"'),
            instance_of("step_name", step_name, str, '"epoch"'),
            ["step"],
            0 if steps is None else whole_number("steps", steps),
        )
        self._lock = threading.RLock()
        self._is_closed = False
        self._is_heeded = False
        self._holds_kernel = False
        self._record.emit("start")
        _display.announce(self)

    @property
    def state(self) -> str:
        """One of "running", "finished", "stopped" and "failed"."""
        return self._record.state

    @property
    def stopped(self) -> bool:
        """Whether Stop has been pressed. A loop should look at it, and leave.

        Examples
        --------
        >>> with wb.Monitor() as monitor:
        ...     for step in range(3):
        ...         monitor.log(step=step, loss=0.5**step)
        ...         if monitor.stopped:
        ...             break
        """
        self._is_heeded = True
        return self.state == "stopped"

    @property
    def history(self) -> pd.DataFrame:
        """A row for each step that was logged, with NaN for the metrics that it lacked."""
        with self._lock:
            return self._record.history()

    def log(self, /, step: int | None = None, **metrics: Any) -> None:
        """Record numbers, or any library's one-element tensors. It never waits for the board.

        `step` may repeat, to add to its row, but not go back. By default it is the next one.
        """
        values = {name: _as_number(name, value) for name, value in metrics.items()}
        record = self._record
        with self._lock:
            if self._is_closed:
                raise StateError("this monitor is closed; make a new wb.Monitor for another loop")
            step = record.step + 1 if step is None else whole_number("step", step, least=0)
            if step < record.step:
                raise InvalidValueError(
                    f"step {step:,} comes after step {record.step:,}; count all metrics by the "
                    "same steps, or make a new wb.Monitor for another loop"
                )
            self._add(step, values)
            self._holds_kernel = on_main_thread()
            if record.is_live:
                record.emit("progress")

    def _add(self, step: int, values: dict[str, float]) -> None:
        record = self._record
        if not record.rows or step > record.step:
            record.rows.append({"step": step})
        row, record.step = record.rows[-1], step
        for name, value in values.items():
            is_new, row[name] = name not in row, value
            if is_new:
                record.sparse.setdefault(name, []).append(row)
            if name not in record.columns:
                record.columns.append(name)

    def note(self, sentence: str) -> None:
        """Add a sentence to the notes below the chart.

        Examples
        --------
        >>> with wb.Monitor() as monitor:
        ...     monitor.note("The first epoch only warms up.")
        """
        with self._lock:
            self._record.note(instance_of("a note", sentence, str, '"Unfroze the encoder."'))

    def stop(self) -> None:
        """Do what the board's Stop does. What the loop logs before it notices is still kept.

        Examples
        --------
        >>> monitor = wb.Monitor()
        >>> monitor.stop()
        >>> monitor.stopped
        True
        """
        self._end("stopped")

    def _stop_from_board(self) -> bool:
        """Gives whether the kernel must also be interrupted, as its loop will not notice."""
        self.stop()
        return self._holds_kernel and not self._is_heeded and not on_main_thread()

    def close(self) -> None:
        """Mark the loop as finished.

        Examples
        --------
        >>> monitor = wb.Monitor()
        >>> monitor.close()
        >>> monitor.state
        'finished'
        """
        self._end("finished")
        self._is_closed = True

    def _end(self, state: str, error: BaseException | None = None) -> None:
        with self._lock:
            if self._record.is_live:
                self._record.close(state, error)

    def to_html(self, path: PathLike) -> None:
        """Write the curves and notes as one HTML file that needs no network or scripts."""
        write_text(path, _display.render("report", run=self))

    def __enter__(self) -> Self:
        self._holds_kernel = on_main_thread()
        _display.show(self)
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if error is not None:
            self._end("stopped", error if isinstance(error, Exception) else None)
        self.close()

    def __repr__(self) -> str:
        record = self._record
        if record.is_live:
            return f"Monitor: {record.title}, in progress"
        return f"Monitor: {record.title}, {record.state} at {record.round_name} {record.step:,}"
