"""The rows that a model was scored on."""

from dataclasses import dataclass
from typing import Any

from workbench.evaluation._targets import Target
from workbench.frames import Column, Frame
from workbench.tensors import Tensor


@dataclass(frozen=True)
class HeldOut:
    """Rows that influenced nothing, and what a model makes of them."""

    name: str
    """The target's."""
    target: Target
    model: Any
    """A `TableModel`."""
    rows: Column
    """Positions in the table that was trained on."""
    table: Frame
    """These rows, with all of that table's columns."""
    features: Frame
    actual: Column
    outputs: Tensor
    """In float64: each class's probability, or the value in the target's units."""
