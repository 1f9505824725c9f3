"""Each layer's weight and gradient norms, as a table with a small curve in each cell."""

import math
from collections.abc import Mapping, Sequence

from workbench._wording import figure
from workbench.plots._geometry import Scale, Scene, line
from workbench.training import Record

_MOST_LAYERS = 24
_MOST_POINTS = 40


def _trend(steps: Sequence[int], norms: Sequence[float]) -> str:
    """On a log scale of at least a doubling, so that a steady norm looks steady."""
    points = [(s, math.log2(n)) for s, n in zip(steps, norms, strict=True) if 0 < n < math.inf]
    if len(points) < 2:
        return ""
    low, high = min(y for _, y in points), max(y for _, y in points)
    room = max(0, 1 - (high - low)) / 2
    across, scale = Scale(steps[0], steps[-1]), Scale(low - room, high + room)
    return line([(round(across.across(x)), round(scale.down(y))) for x, y in points])


def _labels(layers: Sequence[str], kinds: Mapping[str, str]) -> list[str]:
    """A position says little, so a layer that is alone at one is named by its kind: "Linear 2"."""
    places = [layer.partition(".")[0] for layer in layers]
    return [
        f"{kinds[layer]} {place}"
        if place.isdigit() and places.count(place) == 1 and layer in kinds
        else layer
        for layer, place in zip(layers, places, strict=True)
    ]


def norms_table(record: Record) -> Scene | None:
    """None for a model that has no layers."""
    if not (samples := record.norms[:]):
        return None
    samples = [*samples[: -1 : 1 + len(samples) // _MOST_POINTS], samples[-1]]
    steps, latest = [step for step, _ in samples], samples[-1][1]
    layers = list(latest)
    labels = dict(zip(layers, _labels(layers, record.layer_kinds), strict=True))
    if len(layers) > _MOST_LAYERS:
        layers = layers[: _MOST_LAYERS // 2] + layers[-_MOST_LAYERS // 2 :]
    trends = [
        [_trend(steps, [norms[layer][side] for _, norms in samples]) for side in (0, 1)]
        for layer in layers
    ]
    some = f", {len(layers)} of {len(latest):,} layers" * (len(layers) < len(latest))
    return {
        "title": f"Norms{some}",
        "header": ["Layer", "Weights", "Gradient"],
        "rows": [
            [labels[layer], *(figure(norm, digits=3) for norm in latest[layer])] for layer in layers
        ],
        "trends": [["", *pair] for pair in trends],
    }
