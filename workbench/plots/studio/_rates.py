"""A schedule's preview, and the result of a search for a learning rate."""

import math

from workbench._wording import figure
from workbench.plots._geometry import Scale, Scene
from workbench.plots._rates import factors, loss_limits
from workbench.plots.studio._plane import Axis, Plane
from workbench.schedules import Schedule
from workbench.training import RateSearch

_STEPS = 200


def schedule_scene(schedule: Schedule, rate: float) -> Scene:
    """The rate over the length of a run."""
    points = [(step / _STEPS, rate * factor) for step, factor in factors(schedule, _STEPS)]
    supposing = ", if validation never improves" * bool(schedule.metric_names)
    rates = Axis("Learning rate", Scale(0, 1.05 * rate), most_ticks=3)
    plane = Plane(Axis.of_shares(f"Share of the run{supposing}"), rates)
    plane.path("accent", points)
    first, last = (figure(points[end][1], digits=2) for end in (0, -1))
    return plane.scene(f"The learning rate goes from {first} to {last}, and peaks at {rate:g}")


def search_scene(search: RateSearch) -> Scene:
    """The smoothed loss against the rate, cut off where it runs away."""
    rates, smoothed = (search.history[name].tolist() for name in ("learning_rate", "smoothed"))
    losses = loss_limits(search) or Scale(0, 1)
    powers = Scale.around(map(math.log10, rates), margin=0)
    plane = Plane(
        Axis("Learning rate", powers, lambda power: f"{10**power:g}", least_step=1),
        Axis("Loss", losses, most_ticks=4),
    )
    points = []
    for rate, loss in zip(rates, smoothed, strict=True):
        points.append((math.log10(rate), loss if math.isfinite(loss) else losses.high))
        if not loss <= losses.high:
            break
    if search.suggestion is not None:
        plane.path("mark", [(math.log10(search.suggestion), end) for end in losses])
    plane.path("accent", points)
    return plane.scene(repr(search))
