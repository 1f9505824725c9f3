"""Scales, ticks and paths."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from workbench._wording import figure

Scene: TypeAlias = dict[str, Any]
Point: TypeAlias = tuple[float, float]


LARGEST = 1e290
"""Sizes beyond this, or below its inverse, would overflow when they are laid out."""


class Scale(NamedTuple):
    """A range of values laid over 0 to 100."""

    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float], *, margin: float = 0.08) -> "Scale":
        """The range of the finite values, with some room on each side."""
        finite = [value for value in values if abs(value) <= LARGEST] or [0.0, 1.0]
        low, high = min(finite), max(finite)
        room = max((high - low) * margin, abs(high) * 1e-6) if high > low else abs(high) / 10 or 1
        room = max(room, 1 / LARGEST)
        return cls(low - room, high + room)

    def across(self, value: float, *, beyond: float = 0) -> float:
        """Distance from the left or the bottom, going no more than `beyond` outside the box."""
        distance = 100 * (value - self.low) / (self.high - self.low)
        return round(min(100 + beyond, max(-beyond, distance)), 2)

    def down(self, value: float, *, beyond: float = 0) -> float:
        """Distance from the top."""
        return round(100 - self.across(value, beyond=beyond), 2)

    def ticks(self, most: int, *, least_step: float = 0) -> list[float]:
        """Round values within the range."""
        rough = max((self.high - self.low) / most, least_step, 1e-300)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        return [index * step for index in range(first, last + 1)]


def line(points: Sequence[Point]) -> str:
    """An SVG path through the points."""
    return "".join(f"{'L' if index else 'M'}{x:g} {y:g}" for index, (x, y) in enumerate(points))


def shortened(value: float, *, digits: int = 6) -> str:
    """Short enough for a margin.

    >>> shortened(2013), shortened(200_000), shortened(-67_629_969, digits=3)
    ('2013', '200k', '-67.6M')
    """
    rounded = float(f"{value:.{digits}g}")
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(rounded) < 1e15:
            return f"{rounded / size:.{max(3, digits)}g}{suffix}"
    return figure(value, digits=digits)
