"""Watching a simulation."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._arguments import real_number, whole_number
from workbench._display import render
from workbench._files import PathLike, replacing
from workbench._wording import counted
from workbench.errors import InvalidValueError
from workbench.kernels._fields import as_numbers

Extent = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True, eq=False, repr=False)
class Animation:
    """Points that move. `animate` makes one, and a notebook plays it.

    Attributes
    ----------
    extent : tuple
        The lowest and highest x that it shows, and the same of y.
    size : tuple of int
        Its width and height in pixels.
    rate : float
        Frames a second.

    Examples
    --------
    >>> film = wb.kernels.animate([[[0, 0]], [[2, 1]]], extent=((0, 2), (0, 1)))
    >>> film.extent, film.size, film.rate, isinstance(film, wb.kernels.Animation)
    (((0.0, 2.0), (0.0, 1.0)), (360, 180), 20.0, True)
    >>> film.save("film.gif")
    """

    extent: Extent
    size: tuple[int, int]
    rate: float
    _frames: list[NDArray[np.float64]] = field(kw_only=True)
    _groups: NDArray[np.int64] = field(kw_only=True)

    def save(self, path: PathLike) -> None:
        """Write it as a GIF."""
        with replacing(path) as file:
            file.write(render("animation gif", self))

    def __repr__(self) -> str:
        points = counted(len(self._groups), "point")
        return f"An animation of {points} in {counted(len(self._frames), 'frame')}"

    def _repr_html_(self) -> str:
        return str(render("animation", self))


def _points(frame: Any) -> NDArray[np.float64]:
    array = as_numbers(frame, "a frame")
    if array.ndim != 2 or array.shape[1] < 2:
        raise InvalidValueError(
            f"a frame needs a row of x and y for each point, not shape {array.shape}"
        )
    return array[:, :2].astype(np.float64)


def _extent(given: Any, frames: list[NDArray[np.float64]]) -> Extent:
    if given is None:
        points = np.concatenate(frames)
        finite = points[np.isfinite(points).all(axis=1)]
        low, high = (finite.min(axis=0), finite.max(axis=0)) if len(finite) else np.zeros((2, 2))
        margin = 0.05 * (high - low).max() or 1.0
        given = np.transpose([low - margin, high + margin])
    limits = as_numbers(given, "extent").astype(np.float64)
    if limits.shape != (2, 2) or not (np.isfinite(limits).all() and (np.diff(limits) > 0).all()):
        raise InvalidValueError(f"extent must be ((left, right), (bottom, top)), not {given}")
    (left, right), (bottom, top) = limits.tolist()
    return (left, right), (bottom, top)


def animate(
    frames: Iterable[Any],
    *,
    extent: Any = None,
    groups: Any = None,
    size: int = 360,
    rate: float = 20,
) -> Animation:
    """Draw points as they move. Of more than two coordinates, the first two are drawn.

    Parameters
    ----------
    frames : iterable of fields, tensors or arrays
        Each is copied as it comes, so a generator can yield one field again and again.
    extent : ((left, right), (bottom, top)), optional
        By default, all that the points cover.
    groups : sequence of int, optional
        Points of one group share one of five colours.
    size : int
        The pixels along the longer side.
    rate : float
        Frames a second, from 1 up to 51.

    Examples
    --------
    >>> wb.kernels.animate([[0, step], [1, -step]] for step in range(3))
    An animation of 2 points in 3 frames
    """
    pixels = whole_number("size", size, least=16, most=4096)
    speed = real_number("rate", rate, least=1, below=51)
    copies = [_points(frame) for frame in frames]
    if len({len(frame) for frame in copies}) != 1:
        raise InvalidValueError("an animation needs at least one frame, and as many points in each")
    kinds = np.zeros(len(copies[0]), int) if groups is None else as_numbers(groups, "groups")
    if kinds.shape != (len(copies[0]),) or kinds.dtype.kind == "f":
        raise InvalidValueError(f"groups needs a whole number for each of {len(copies[0])} points")
    limits = _extent(extent, copies)
    spans = [high - low for low, high in limits]
    width, height = (max(round(pixels * span / max(spans)), 16) for span in spans)
    return Animation(limits, (width, height), speed, _frames=copies, _groups=kinds.astype(np.int64))
