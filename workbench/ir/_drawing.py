"""A graph as an SVG picture, which flows from its inputs at the top to its result."""

import math
from collections.abc import Container, Mapping
from html import escape
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import fmean
from typing import NamedTuple

from workbench._wording import counted
from workbench.ir import ops
from workbench.ir._node import Node, walk

_MOST_NODES = 120
_LONGEST_LABEL = 28
_HEIGHT, _ROW_PITCH, _GAP, _MARGIN = 34, 54, 16, 8
_LETTER_WIDTH = 7.4

_INK = "var(--jp-ui-font-color1, #1f2328)"
_FAINT = "var(--jp-ui-font-color2, #656d76)"
_LINE = "var(--jp-border-color1, #b6bcc3)"
_PAPER = "var(--jp-layout-color0, #fff)"
_ACCENT = "var(--jp-brand-color1, #1976d2)"


class _Box(NamedTuple):
    centre: float
    top: float
    width: float


def _title(node: Node, labels: Mapping[Node, str]) -> str:
    if node.op is ops.constant:
        return f"{node.attributes['value']:g}"
    title = labels.get(node, "tensor" if node.op is ops.variable else node.op.name)
    return title if len(title) <= _LONGEST_LABEL else f"…{title[1 - _LONGEST_LABEL :]}"


# A node on a row. Below the node's own row, it is a lane that the node's edges pass down.
_Place = tuple[Node, int]


def _link(order: list[Node]) -> tuple[dict[Node, int], dict[_Place, list[_Place]]]:
    """Each node's row, just above its highest user, and where each place leads on the next row."""
    heights = {order[-1]: 0}
    for node in reversed(order):
        for source in node.inputs:
            heights[source] = max(heights.get(source, 0), heights[node] + 1)
    below: dict[_Place, list[_Place]] = {(node, heights[node]): [] for node in order}
    for node in order:
        for source in (source for source in node.inputs if (source, heights[source]) in below):
            path = [(source, row) for row in range(heights[source], heights[node], -1)]
            for upper, lower in pairwise([*path, (node, heights[node])]):
                if lower not in below.setdefault(upper, []):
                    below[upper].append(lower)
    return heights, below


def _lay_out(
    below: Mapping[_Place, list[_Place]], widths: Mapping[_Place, float]
) -> dict[_Place, _Box]:
    """From the bottom up, each place goes as nearly over its users as there is room."""
    top_row = max(row for _, row in below)
    boxes: dict[_Place, _Box] = {}
    for row, places in groupby(sorted(below, key=itemgetter(1)), key=itemgetter(1)):
        wishes = {p: fmean([boxes[lower].centre for lower in below[p]] or [0]) for p in places}
        placed, edge = {}, -math.inf
        for place in sorted(wishes, key=wishes.__getitem__):
            width = widths.get(place, 0)
            centre = max(wishes[place], edge + _GAP + width / 2)
            placed[place] = _Box(centre, (top_row - row) * _ROW_PITCH, width)
            edge = centre + width / 2
        drift = fmean(box.centre - wishes[place] for place, box in placed.items())
        boxes |= {place: box._replace(centre=box.centre - drift) for place, box in placed.items()}
    return boxes


def _edge(upper: _Box, lower: _Box) -> str:
    start, end, middle = (
        f"{upper.centre:.0f}",
        f"{lower.centre:.0f}",
        (upper.top + _HEIGHT + lower.top) / 2,
    )
    return (
        f'<path d="M{start} {upper.top}v{_HEIGHT}'
        f'C{start} {middle} {end} {middle} {end} {lower.top}" '
        f'fill="none" style="stroke:{_LINE}"/>'
    )


def _box(box: _Box, title: str, caption: str, *, marked: bool) -> str:
    x, y = f"{box.centre:.0f}", box.top
    return (
        f'<rect x="{box.centre - box.width / 2:.0f}" y="{y}" width="{box.width:.0f}" rx="5" '
        f'height="{_HEIGHT}" style="fill:{_PAPER};stroke:{_ACCENT if marked else _LINE}"/>'
        f'<text x="{x}" y="{y + 14}" font-size="12" font-weight="600" '
        f'style="fill:{_ACCENT if marked else _INK}">{escape(title)}</text>'
        f'<text x="{x}" y="{y + 27}" font-size="11" style="fill:{_FAINT}">{caption}</text>'
    )


def draw_graph(output: Node, labels: Mapping[Node, str], marked: Container[Node]) -> str:
    """A large graph is cut down to its last operations, and says so."""
    everything = walk([output])
    order = everything[-_MOST_NODES:]
    titles = {node: _title(node, labels) for node in order}
    heights, below = _link(order)
    letters = {(n, heights[n]): max(len(titles[n]), len(str(n.type))) for n in order}
    boxes = _lay_out(below, {place: _LETTER_WIDTH * count + 16 for place, count in letters.items()})
    parts = [_edge(boxes[upper], boxes[lower]) for upper in below for lower in below[upper]]
    parts += [_box(boxes[n, heights[n]], titles[n], str(n.type), marked=n in marked) for n in order]
    left = min(box.centre - box.width / 2 for box in boxes.values()) - _MARGIN
    right = max(box.centre + box.width / 2 for box in boxes.values())
    top, bottom = -_MARGIN, boxes[output, 0].top + _HEIGHT + _MARGIN
    if hidden := len(everything) - len(order):
        top, right = top - 20, max(right, left + 240)
        parts.append(
            f'<text x="{left + _MARGIN:.0f}" y="-12" font-size="12" text-anchor="start" '
            f'style="fill:{_FAINT}">{counted(hidden, "earlier node")} not shown</text>'
        )
    width, height = round(right + _MARGIN - left), round(bottom - top)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="A graph of '
        f'{counted(len(everything), "node")}" width="{width}" height="{height}" '
        f'viewBox="{left:.0f} {top} {width} {height}" text-anchor="middle" '
        f'font-family="system-ui, sans-serif">{"".join(parts)}</svg>'
    )
