"""Figures of learning rates."""

import math
from typing import TYPE_CHECKING

from workbench._wording import figure as spell
from workbench.errors import StateError
from workbench.plots._figures import _ACCENT, _GREY, _VIOLET, _new_figure, _text, _tidy
from workbench.plots._geometry import Scale
from workbench.schedules import Schedule
from workbench.training import RateSearch, source

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_POINTS = 4000

# A schedule that answers to a metric is drawn over this many epochs, in which nothing improves.
_SUPPOSED_EPOCHS = 20


def _title(schedule: Schedule) -> str:
    """Without the defaults, which would crowd out what was chosen."""
    try:
        return source(schedule).replace("wb.schedules.", "")
    except StateError:
        return repr(schedule)


def factors(schedule: Schedule, steps: int) -> list[tuple[int, float]]:
    """Enough of the steps to draw, each with its factor."""
    names, epoch, points = schedule.metric_names, 0, []
    for step in (*range(0, steps - 1, 1 + steps // _MOST_POINTS), steps - 1):
        while names and epoch < step * _SUPPOSED_EPOCHS // steps:
            epoch += 1
            schedule = schedule.after_epoch({"epoch": epoch} | dict.fromkeys(names, 1.0))
        points.append((step, schedule(step, steps)))
    return points


def loss_limits(search: RateSearch) -> Scale | None:
    """The losses worth showing, which leaves out where they run away. None if none is finite."""
    if not (finite := [loss for loss in search.history["smoothed"] if math.isfinite(loss)]):
        return None
    start = max(finite[: finite.index(min(finite)) + 1])
    return Scale.around([search.history["loss"].min(), start, 1.5 * start - 0.5 * min(finite)])


def schedule_figure(schedule: Schedule, steps: int = 1000, rate: float | None = None) -> "Figure":
    """The factor at each step, or the rate if the optimizer's is given."""
    figure = _new_figure(_title(schedule), 7, 3.2)
    axes = _tidy(figure.subplots())
    names, points = schedule.metric_names, factors(schedule, steps)
    places = [step for step, _ in points]
    values = [factor * (1 if rate is None else rate) for _, factor in points]
    axes.plot([*places, steps], [*values, values[-1]], color=_ACCENT, drawstyle="steps-post")
    supposing = f", if {names[0]} never improves in {_SUPPOSED_EPOCHS} epochs" if names else ""
    axes.set(xlim=(0, steps), ylim=(0, 1.05 * max(values) or 1))
    axes.set_xlabel(_text(f"step{supposing}", 90))
    axes.set_ylabel("factor on the rate" if rate is None else "learning rate")
    return figure


def search_figure(search: RateSearch) -> "Figure":
    """The loss against the rate, cut off where it runs away."""
    figure = _new_figure("Loss as the learning rate rises", 7, 3.6)
    axes = _tidy(figure.subplots())
    rates, losses, smoothed = (search.history[name].tolist() for name in search.history)
    axes.plot(rates, losses, color=_GREY, linewidth=1, label="each batch")
    axes.plot(rates, smoothed, color=_ACCENT, linewidth=2, label="smoothed")
    axes.set(xscale="log", xlabel="learning rate", ylabel="loss")
    if shown := loss_limits(search):
        axes.set_ylim(*shown)
    if search.suggestion is not None:
        label = f"suggested: {spell(search.suggestion, digits=2)}"
        axes.axvline(search.suggestion, color=_VIOLET, linestyle="--", linewidth=1, label=label)
    axes.legend(frameon=False, fontsize=8, loc="lower left")
    return figure
