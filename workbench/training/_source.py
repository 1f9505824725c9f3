"""Settings written as the Python that makes them, for `run.code`."""

import dataclasses
import math
import numbers
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from workbench.callbacks import Callback, EarlyStopping, Replay, StopOnNaN
from workbench.errors import StateError
from workbench.training._interventions import Intervention


def replay_callbacks(
    callbacks: Iterable[Callback], interventions: Sequence[Intervention]
) -> list[Callback]:
    """The callbacks that repeat a run: those of ours that decide weights, and its record."""
    kept = [callback for callback in callbacks if type(callback) in (EarlyStopping, StopOnNaN)]
    replay = Replay(interventions)
    return [*kept, replay] if replay.interventions else kept


def _call_source(settings: Any, spell: Callable[[Any], str]) -> str:
    arguments = []
    for field in dataclasses.fields(settings):
        value = getattr(settings, field.name)
        if field.init and value != field.default:
            is_named = field.kw_only is True or field.default is not dataclasses.MISSING
            arguments.append(f"{field.name}=" * is_named + spell(value))
    package = type(settings).__module__.split(".")[1]
    return f"wb.{package}.{type(settings).__name__}({', '.join(arguments)})"


def source(value: Any, parts: Callable[[Any], str] | None = None) -> str:
    """An expression for plain data or one of our settings, given the package as ``wb``.

    `parts` writes what is inside the value, for a caller that knows more kinds of thing.

    >>> source([wb.schedules.Warmup(4, then=wb.schedules.Cosine(floor=0.1)), ("a",)])
    "[wb.schedules.Warmup(4, then=wb.schedules.Cosine(floor=0.1)), ('a',)]"
    """
    spell = parts or source
    match value:
        case None | bool():
            return repr(value)
        case str() | os.PathLike():
            return repr(str(value))
        case numbers.Integral():
            return repr(int(value))
        case numbers.Real():
            return repr(float(value)) if math.isfinite(value) else f"float('{float(value)}')"
        case list():
            return f"[{', '.join(map(spell, value))}]"
        case tuple():
            return f"({', '.join(map(spell, value))}{',' * (len(value) == 1)})"
        case dict():
            pairs = (f"{spell(key)}: {spell(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
    if dataclasses.is_dataclass(value) and type(value).__module__.startswith("workbench."):
        return _call_source(value, spell)
    raise StateError(f"a {type(value).__name__} cannot be written as code")
