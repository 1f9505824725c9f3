"""A chart with two axes, as `templates/plane.html` draws it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from workbench._wording import percent
from workbench.plots._geometry import Point, Scale, Scene, line, shortened


class Axis(NamedTuple):
    """A titled scale, and how its ticks are written."""

    title: str
    scale: Scale
    written: Callable[[float], str] = shortened
    most_ticks: int = 5
    least_step: float = 0

    @classmethod
    def of_shares(cls, title: str) -> "Axis":
        """From 0% to 100%."""
        return cls(title, Scale(0, 1), percent)

    def scene(self) -> Scene:
        """Its ticks, by their distance from the left or the bottom."""
        values = self.scale.ticks(self.most_ticks, least_step=self.least_step)
        ticks = [{"at": self.scale.across(value), "text": self.written(value)} for value in values]
        return {"title": self.title, "ticks": ticks}


class Plane:
    """Marks are added in the axes' own units. Their tone names a style."""

    def __init__(self, x: Axis, y: Axis) -> None:
        self._x, self._y = x, y
        self._paths: list[Scene] = []
        self._dots: list[Scene] = []

    def _place(self, point: Point) -> Point:
        return self._x.scale.across(point[0]), self._y.scale.down(point[1])

    def path(self, tone: str, points: Iterable[Point]) -> None:
        """Add a line, or the outline of a band."""
        self._paths.append({"tone": tone, "d": line([self._place(point) for point in points])})

    def dot(self, tone: str, point: Point, tip: str) -> None:
        """Add a point, which tells of itself when it is pointed at."""
        x, y = self._place(point)
        self._dots.append({"tone": tone, "x": x, "y": y, "tip": tip})

    def scene(self, description: str) -> Scene:
        """`description` stands for the chart where it cannot be seen."""
        axes = {"x": self._x.scene(), "y": self._y.scene()}
        return axes | {"paths": self._paths, "dots": self._dots, "description": description}
