"""The hooks."""

from typing import Any

from workbench.callbacks._controls import RunControls


class Callback:
    """Subclass this and define the hooks you need. They run on the training thread, in list order.

    An exception in a hook fails the run, once the other callbacks have had that hook too.
    `on_train_end` runs however the run ends.

    Attributes
    ----------
    every_steps : int or None
        Set it to have `on_progress` called at each multiple of that many steps, exactly. It is
        still called in between, as time passes.

    Examples
    --------
    >>> class Announce(wb.callbacks.Callback):
    ...     def on_epoch_end(self, run):
    ...         print(f"epoch {run.epoch} of {run.epochs}")
    >>> trainer = wb.Trainer(wb.nn.Linear(1, 2), epochs=2, callbacks=[Announce()])
    >>> run = trainer.fit([[0.0], [1.0]], [0, 1])
    epoch 1 of 2
    epoch 2 of 2
    """

    every_steps: int | None = None

    def check(self, run: RunControls) -> None:
        """Raise if this callback cannot serve the run. It is called before training starts.

        Examples
        --------
        >>> class NeedsValidation(wb.callbacks.Callback):
        ...     def check(self, run):
        ...         if "val_loss" not in run.metric_names:
        ...             raise ValueError("pass validation=")
        """

    def on_train_begin(self, run: RunControls) -> None:
        """Before the first step, also of a resumed run. Reset any state here."""

    def on_epoch_begin(self, run: RunControls) -> None:
        """Before each epoch. It is not called again for an epoch that a checkpoint had begun."""

    def on_progress(self, run: RunControls) -> None:
        """After each stretch of steps, about twenty times a second.

        Examples
        --------
        >>> class EveryTen(wb.callbacks.Callback):
        ...     every_steps = 10
        ...
        ...     def on_progress(self, run):
        ...         if run.step % 10 == 0:
        ...             print("step", run.step)
        ...
        ...     def on_halt(self, run):
        ...         print("halted at", run.step)
        ...
        ...     def on_train_end(self, run):
        ...         print("done")
        >>> trainer = wb.Trainer(wb.nn.Linear(1, 2), epochs=1, batch_size=1, callbacks=[EveryTen()])
        >>> run = trainer.fit([[0.0], [1.0]] * 12, [0, 1] * 12)
        step 10
        step 20
        halted at 24
        done
        """

    def on_epoch_end(self, run: RunControls) -> None:
        """After each epoch has been validated and added to the history."""

    def on_halt(self, run: RunControls) -> None:
        """After the last step of a run that has not failed, before best weights are restored."""

    def on_train_end(self, run: RunControls) -> None:
        """At the end, before the held-out rows are scored."""

    def state_dict(self) -> dict[str, Any]:
        """What checkpoints should keep for this callback: anything that `wb.save` takes.

        Examples
        --------
        >>> class Count(wb.callbacks.Callback):
        ...     def on_train_begin(self, run):
        ...         self.epochs = 0
        ...
        ...     def on_epoch_begin(self, run):
        ...         self.epochs += 1
        ...
        ...     def state_dict(self):
        ...         return {"epochs": self.epochs}
        ...
        ...     def load_state_dict(self, state):
        ...         self.epochs = state["epochs"]
        >>> X, y, count = [[0.0], [1.0]], [0, 1], Count()
        >>> callbacks = [Count(), wb.callbacks.Checkpoint("run.checkpoint")]
        >>> run = wb.Trainer(wb.nn.Linear(1, 2), epochs=2, callbacks=callbacks).fit(X, y)
        >>> longer = wb.Trainer(wb.nn.Linear(1, 2), epochs=3, callbacks=[count])
        >>> longer.fit(X, y, resume_from="run.checkpoint").epoch, count.epochs
        (3, 3)
        """
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Take back what `state_dict` gave. A resumed run calls it after `on_train_begin`."""

    def __post_init__(self) -> None:
        """Check the settings."""

    def _after_load(self) -> None:
        self.__post_init__()

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"
