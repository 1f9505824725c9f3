"""The Python that repeats the run of a Trainer or an estimator."""

from collections.abc import Mapping, Sequence
from typing import Any

from workbench.callbacks import Callback
from workbench.errors import StateError
from workbench.training._interventions import Intervention
from workbench.training._source import replay_callbacks, source


def _arguments(settings: Mapping[str, Any], given: list[str]) -> str:
    """A line for each. What cannot be written out is referred to by name, and added to `given`."""
    lines = []
    for name, value in settings.items():
        try:
            lines.append(f"    {name}={source(value)},\n")
        except StateError:
            given.append(name)
            lines.append(f"    {name}={name},\n")
    return "".join(lines)


def _options(data: Mapping[str, str | None], given: list[str]) -> str:
    given += [name for name, text in data.items() if text is None]
    return "".join(f", {name}={text or name}" for name, text in data.items())


def _heading(given: list[str], callbacks: Sequence[Callback]) -> str:
    foreign = [type(c) for c in callbacks if not type(c).__module__.startswith("workbench.")]
    left_out = ", ".join(ascii(kind.__name__)[1:-1] for kind in foreign)
    return (
        f"# Given {', '.join(given[:-1])} and {given[-1]}.\n"
        + f"# Your own callbacks are left out: {left_out}.\n" * bool(foreign)
    )


def trainer_code(
    settings: Mapping[str, Any],
    data: Mapping[str, str | None],
    callbacks: Sequence[Callback],
    interventions: Sequence[Intervention],
) -> str:
    """`data` has the source of each option of `fit`, or None for one that is referred to."""
    given = ["wb", "model at its starting weights", "X", "y"]
    every = {**settings, "callbacks": replay_callbacks(callbacks, interventions) or None}
    lines = _arguments({name: value for name, value in every.items() if value is not None}, given)
    options = _options(data, given)
    return (
        _heading(given, callbacks)
        + f"trainer = wb.Trainer(\n    model,\n{lines})\n"
        + f"run = trainer.fit(X, y{options})\n"
    )


def estimator_code(
    name: str,
    parameters: Mapping[str, Any],
    data: Mapping[str, str | None],
    callbacks: Sequence[Callback],
    interventions: Sequence[Intervention],
) -> str:
    """The same for the model of that name. Here `data` includes ``y``, if there is one."""
    given = ["wb", "X"]
    options = _options(data, given)
    lines = _arguments(parameters, given)
    replayed = replay_callbacks(callbacks, interventions)
    options += f", callbacks={source(replayed)}" * bool(replayed)
    return (
        _heading(given, callbacks)
        + f"model = wb.models.{name}(\n{lines})\n"
        + f"run = model.start(X{options}).wait()\n"
    )
