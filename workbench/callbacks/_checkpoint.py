"""Keeping a run on disk, so that it can be resumed."""

import math
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from workbench._arguments import one_of, whole_number
from workbench._criterion import Criterion, require_metric
from workbench._files import PathLike, explaining, prepare_to_write, resolve
from workbench._wording import quote
from workbench.callbacks._callback import Callback
from workbench.callbacks._controls import RunControls
from workbench.errors import InvalidValueError, MissingFileError, StateError
from workbench.storing import read_archive, storable

_SUFFIX = ".checkpoint"


def read_checkpoint(path: PathLike) -> Any:
    """The content of a checkpoint, or of the one last written in a folder."""
    with explaining("read", path):
        if (folder := resolve(path)).is_dir():
            files = list(folder.glob(f"*{_SUFFIX}"))
            if not files:
                raise MissingFileError(f"the folder {quote(str(path))} holds no checkpoint")
            path = max(files, key=lambda file: (file.stat().st_mtime_ns, file.name))
    return read_archive(path, kind="checkpoint")


@storable("callbacks.Checkpoint")
@dataclass(eq=False)
class Checkpoint(Callback):
    """Save all that ``resume_from=path`` needs to go on as if the run had never been broken.

    A file is replaced in one step, so a killed process leaves the previous checkpoint. Nothing is
    saved while the training loss is NaN or infinite.

    Parameters
    ----------
    path : path
        A file, or a folder that exists. With ``keep="all"`` it is always a folder.
    keep : {"last", "best", "all"}
        "last" and "all" also save when the run finishes, is stopped or is interrupted.
    every : int, optional
        Save after every so many epochs. By default after each, unless `every_steps` is given.
    every_steps : int, optional
        Save after every so many steps, in the middle of an epoch too.
    monitor : str, optional
        The metric that ``keep="best"`` goes by. By default it follows the run's best epoch.
    mode : {"auto", "min", "max"}
        As for `EarlyStopping`.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "run.checkpoint"
    >>> data, saving = ([[0.0], [1.0]], [0, 1]), wb.callbacks.Checkpoint(path)
    >>> run = wb.Trainer(wb.nn.Linear(1, 2), epochs=2, callbacks=[saving]).fit(*data)
    >>> wb.Trainer(wb.nn.Linear(1, 2), epochs=3).fit(*data, resume_from=path).history.epoch.tolist()
    [1, 2, 3]
    >>> list(saving.weights())
    ['weight', 'bias']
    """

    path: PathLike
    _: KW_ONLY
    keep: str = "last"
    every: int | None = None
    every_steps: int | None = None
    monitor: str | None = None
    mode: str = "auto"

    def __post_init__(self) -> None:
        resolve(self.path)
        one_of("keep", self.keep, ("last", "best", "all"))
        for name, interval in {"every": self.every, "every_steps": self.every_steps}.items():
            if interval is not None:
                whole_number(name, interval)
                if self.keep == "best":
                    raise InvalidValueError(f'keep="best" saves each improvement; leave out {name}')
        if self._criterion() and self.keep != "best":
            raise InvalidValueError(f'monitor is for keep="best", not keep={quote(self.keep)}')

    def _criterion(self) -> Criterion | None:
        return None if self.monitor is None else Criterion(self.monitor, self.mode)

    def weights(self) -> dict[str, Any]:
        """The network's weights in the checkpoint last written, for `load_state_dict`."""
        match read_checkpoint(self.path):
            case {"learner": {"model": dict(weights)}}:
                return weights
        raise StateError(f"{quote(str(self.path))} is not a network's checkpoint; resume from it")

    def check(self, run: RunControls) -> None:
        """The run must measure the metric, and the file must be writable."""
        if self.monitor is not None:
            require_metric(self.monitor, run.metric_names)
        # Resolved now, so that a later change of the working folder does not move it.
        run._memory(self)["path"] = resolve(self.path)
        prepare_to_write(self._file(run))

    def on_train_begin(self, run: RunControls) -> None:
        """Catch up with the history of a resumed run."""
        run._memory(self)["saved"] = run.step, len(run.interventions)
        if criterion := self._criterion():
            run._memory(self)["best"] = criterion.over(run._rows())

    def on_progress(self, run: RunControls) -> None:
        """Save by step."""
        if self.every_steps and run.step % self.every_steps == 0:
            self._save(run)

    def on_epoch_end(self, run: RunControls) -> None:
        """Save by epoch."""
        if criterion := self._criterion():
            best = run._memory(self)["best"] = criterion.after(
                run._memory(self)["best"], run.latest
            )
            is_due = best.epoch == run.epoch
        elif self.keep == "best":
            is_due = run.best_epoch == run.epoch
        else:
            is_due = run.epoch % self.every == 0 if self.every else not self.every_steps
        if is_due:
            self._save(run)

    def on_halt(self, run: RunControls) -> None:
        """Save what has happened since the last time."""
        is_saved = run._memory(self)["saved"] == (run.step, len(run.interventions))
        if self.keep != "best" and run.step and not is_saved:
            self._save(run)

    def _file(self, run: RunControls) -> Path:
        path: Path = run._memory(self)["path"]
        if self.keep == "all":
            return path / f"step-{run.step:09}{_SUFFIX}"
        return path / f"{self.keep}{_SUFFIX}" if path.is_dir() else path

    def _save(self, run: RunControls) -> None:
        if math.isfinite(run.progress.get("loss", 0)):
            run.save_checkpoint(self._file(run))
            run._memory(self)["saved"] = run.step, len(run.interventions)
