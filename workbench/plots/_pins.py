"""A run's interventions, as numbered pins on its chart with a line of words for each."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from workbench._wording import counted, figure
from workbench.plots._geometry import Scale
from workbench.training import Intervention, Record

# Interventions nearer than this share of the axis, in percent, share a pin.
_PIN_WIDTH = 4

_MOST_NAMED = 3


class Pin(NamedTuple):
    """Where on the axis a run was steered, and how."""

    at: float
    text: str


def _describe(entry: Intervention, round_name: str) -> str:
    match entry:
        case _, "set_learning_rate", float(rate):
            return f"rate set to {figure(rate, digits=3)}"
        case _, "add_epochs", int(count):
            return f"{counted(count, round_name)} added"
        case _, "rewind", int(best):
            return f"rewound to {round_name} {best:,}"
    return "paused"


def _sentence(record: Record, entries: Sequence[Intervention]) -> str:
    deeds = [_describe(entry, record.round_name) for entry in entries[:_MOST_NAMED]]
    if len(entries) > _MOST_NAMED:
        deeds.append(f"and {len(entries) - _MOST_NAMED:,} more")
    reached = math.ceil(entries[0].step / record.steps_per_round)
    place = f"{record.round_name.capitalize()} {reached:,}" if reached else "Start"
    return f"{place}: {', '.join(deeds)}."


def pins_of(record: Record, rounds: Scale) -> list[Pin]:
    """In the order of their numbers. A stop needs none, since the curves end there."""
    groups: list[tuple[float, list[Intervention]]] = []
    for entry in record.interventions[:]:
        if entry.kind not in ("resume", "stop"):
            at = rounds.across(entry.step / record.steps_per_round)
            if not groups or at - groups[-1][0] >= _PIN_WIDTH:
                groups.append((at, []))
            groups[-1][1].append(entry)
    return [Pin(at, _sentence(record, entries)) for at, entries in groups]
