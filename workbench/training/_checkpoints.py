"""What a checkpoint holds, and whether it fits the run that is to resume from it.

Randomness needs no entry of its own: a learner derives it from its seed and its step.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench._files import PathLike
from workbench._wording import counted, quote
from workbench.callbacks import Callback
from workbench.callbacks._checkpoint import read_checkpoint
from workbench.errors import InvalidValueError, LoadError, WorkbenchError
from workbench.storing import write_archive
from workbench.training._interventions import Intervention
from workbench.training._learner import State

if TYPE_CHECKING:
    from workbench.training._loop import Loop


def by_name(callbacks: Sequence[Callback]) -> dict[str, Callback]:
    """Under names that do not depend on the order, but for those of one class."""
    seen: Counter[str] = Counter()
    named = {}
    for callback in callbacks:
        seen[kind := type(callback).__name__] += 1
        named[f"{kind} {seen[kind]}"] = callback
    return named


def capture(loop: "Loop") -> State:
    """The state of a run between two steps."""
    record = loop.record
    states = {name: callback.state_dict() for name, callback in by_name(loop.callbacks).items()}
    values = np.array([list(row.values()) for row in record.rows], float)
    return {
        "fingerprint": loop.fingerprint,
        "learner": loop.learner.state(),
        "best": loop.best.state(),
        "callbacks": {name: state for name, state in states.items() if state},
        "epochs": {"first": loop.first_plan, "now": record.rounds},
        "step": record.step,
        "in_epoch": loop.in_epoch,
        "seconds": record.seconds,
        "progress": record.progress,
        "history": {"columns": record.columns, "values": values, "unmeasured": loop.unmeasured},
        "interventions": [list(entry) for entry in record.interventions],
        "notes": record.notes[loop.first_notes :],
    }


def save(loop: "Loop", paths: Sequence[PathLike]) -> None:
    """Replace each of the files."""
    state = capture(loop)
    for path in paths:
        write_archive(path, state, kind="checkpoint")


def _require_same(path: PathLike, saved: dict[str, Any], ours: dict[str, Any]) -> None:
    def spell(fingerprint: dict[str, Any], name: str) -> str:
        return str(fingerprint[name]) if name in fingerprint else "absent"

    for name in saved | ours:
        if spell(saved, name) != spell(ours, name):
            raise InvalidValueError(
                f"cannot resume from {quote(str(path))}: the {name} was {spell(saved, name)}, and "
                f"is now {spell(ours, name)}; resume with the same model, data and settings"
            )


def _plan(path: PathLike, loop: "Loop", state: State) -> int:
    """Epochs that were added on the way still count, unless another number is now asked for."""
    record = loop.record
    epochs: int = (
        state["epochs"]["now"] if state["epochs"]["first"] == record.rounds else record.rounds
    )
    if (reached := math.ceil(state["step"] / record.steps_per_round)) > epochs:
        raise InvalidValueError(
            f"cannot resume from {quote(str(path))}: it has reached {record.round_name} "
            f"{reached:,}, and this run plans {counted(epochs, record.round_name)}; ask for more"
        )
    return epochs


def _rows(history: State, columns: Sequence[str]) -> list[dict[str, float]]:
    """A metric that was not measured then is NaN."""
    saved = (dict(zip(history["columns"], row, strict=True)) for row in history["values"].tolist())
    return [
        {name: row.get(name, math.nan) for name in columns} | {"epoch": int(row["epoch"])}
        for row in saved
    ]


def _unmeasured(history: State, columns: Sequence[str]) -> dict[str, int]:
    new = [name for name in columns if name not in history["columns"]]
    return {**history["unmeasured"], **dict.fromkeys(new, len(history["values"]))}


def _apply(loop: "Loop", state: State, epochs: int) -> None:
    record, learner = loop.record, loop.learner
    record.rows = _rows(state["history"], record.columns)
    loop.unmeasured = _unmeasured(state["history"], record.columns)
    record.step, record.seconds = state["step"], state["seconds"]
    record.progress = state["progress"]
    record.interventions = [Intervention(*entry) for entry in state["interventions"]]
    record.notes += state["notes"]
    loop.in_epoch, loop.callback_states = state["in_epoch"], state["callbacks"]
    learner.load_state(state["learner"])
    learner.recall(record.rows, loop.unmeasured)
    learner.plan(epochs)
    record.rounds = epochs
    loop.best.load_state(state["best"])
    loop.steering.skip_to(record.step, record.interventions)


def resume(loop: "Loop", path: PathLike) -> None:
    """Bring a run that has not started to where the checkpoint's was. A misfit changes nothing."""
    state = read_checkpoint(path)
    try:
        _require_same(path, state["fingerprint"], loop.fingerprint)
        _apply(loop, state, _plan(path, loop, state))
    except WorkbenchError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise LoadError(
            f"cannot resume from {quote(str(path))}: it does not hold a run like this ({error!r})"
        ) from error
