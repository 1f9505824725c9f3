"""The diagnostics board: a model's mistakes, each a click away from its rows."""

import math
from collections.abc import Callable
from typing import Any, Literal

import traitlets

from workbench._arguments import instance_of, whole_number
from workbench._wording import quote
from workbench.diagnostics import Confusion, Diagnosis, Importance, Slices, diagnose
from workbench.errors import InvalidValueError, StateError
from workbench.frames import Frame
from workbench.plots import markup
from workbench.plots import studio as charts
from workbench.plots.studio._residuals import range_text
from workbench.training import Run
from workbench.widgets._explorer import Explorer
from workbench.widgets._studio.jobs import Job
from workbench.widgets._studio.page import Page
from workbench.widgets._studio.settings import typed_number
from workbench.widgets._view import Handlers, built

_SHUFFLES = 3

Bound = float | str | None


def _bounds(name: str, low: Bound, high: Bound) -> tuple[float | None, float | None]:
    """The ends of a range, which may have been typed. Either may be open."""
    first, last = (
        (typed_number(f"the {name}", end) if end.strip() else None) if isinstance(end, str) else end
        for end in (low, high)
    )
    if first is not None and last is not None and first >= last:
        raise InvalidValueError(f"no row can have {range_text(name, first, last)}")
    return first, last


def _inclusive(low: float | None, high: float | None) -> tuple[float | None, float | None]:
    return low, None if high is None else math.nextafter(high, -math.inf)


class DiagnosticsBoard(Page):
    """A model's curves, mistakes, weak slices and importances, as an ipywidget.

    A click on a confusion cell, a range of residuals or a slice opens those rows under the board,
    or in the explorer when the board is a studio's. `Diagnosis.view` makes one.

    Attributes
    ----------
    rows : Frame or None
        The rows last opened, after their position, target and prediction. It can be observed.

    Examples
    --------
    >>> board = wb.train(wb.datasets.penguins(), "sex", model="linear").diagnose().view()
    >>> board.observe(lambda change: print(len(change.new), "rows"), "rows")
    >>> board.close()
    """

    _esm = built("diagnostics.js")

    rows = traitlets.Instance(Frame, allow_none=True, read_only=True)

    def __init__(
        self, subject: Run | Diagnosis, *, _link: Callable[[Frame, str], None] | None = None
    ) -> None:
        given = diagnose(subject) if isinstance(subject, Run) else subject
        self._diagnosis = instance_of("subject", given, Diagnosis, "a run, or wb.diagnose(run)")
        self._scored = self._diagnosis._scored
        self._link = _link or self._show_below
        self._explorer: Explorer | None = None
        self._slices: Slices | None = None
        self._importance: list[Importance] = []
        self._has_been_seen = False
        if self._diagnosis.task == "classification":
            self._classes = self._scored.classes("")
            self._confusion = self._diagnosis.confusion()
            self._turn_to(charts.first_class(self._confusion))
        else:
            self._residuals = self._diagnosis.residuals()
            self._residuals_scene = charts.residuals_scene(self._residuals)
        super().__init__()

    def _turn_to(self, position: int) -> None:
        self._position = position
        self._curves = charts.class_curves(self._diagnosis, self._label(position))

    def _label(self, position: int) -> Any:
        return self._classes[whole_number("class", position, least=0, most=len(self._classes) - 1)]

    def _confusion_at(self, threshold: float | None, position: int) -> Confusion:
        label = None if threshold is None else self._label(position)
        return self._diagnosis.confusion(threshold=threshold, label=label)

    def _draw(self) -> dict[str, Any]:
        parts = self._importance[:]
        scene: dict[str, Any] = {
            "title": f"{quote(self._scored.name)} on {self._scored.description}",
            "slices": self._slices and charts.slices_scene(self._slices),
            "importance": parts and charts.importance_scene(parts),
            "hasAllImportance": len(parts) == len(self._scored.model.features),
            "jobs": self._jobs.scene(),
        }
        if self._diagnosis.task == "classification":
            scene |= charts.classes_scene(self._confusion, self._position, self._curves)
        else:
            scene |= {"confusion": None, "residuals": self._residuals_scene}
        self._drawn = scene
        return {
            "markup": markup("diagnostics.html", "board", scene, is_live=True),
            "explorer": self._explorer and self._explorer.model_id,
        }

    def _still(self) -> str:
        return markup("diagnostics.html", "board", self._drawn, is_live=False)

    def _actions(self) -> Handlers:
        actions: dict[str, Callable[..., Any]] = {
            "appear": self._appear,
            "work_out": self._work_out,
            "open_slice": self._open_slice,
        }
        if self._diagnosis.task == "regression":
            return actions | {"open_residuals": self._open_residuals}
        return actions | {
            "choose_class": self._choose_class,
            "set_threshold": self._set_threshold,
            "open_cell": self._open_cell,
        }

    def _appear(self) -> None:
        """The costly parts wait until someone is looking."""
        if not self._has_been_seen:
            self._has_been_seen = True
            self._work_out("slices")
            self._work_out("importance")

    def _work_out(self, job: Literal["slices", "importance"]) -> None:
        if job == "slices":
            self._jobs.start(
                job, "Searching", lambda _: self._diagnosis.slices(), self._keep_slices
            )
        else:
            self._jobs.start(job, "Shuffling columns", self._shuffle)

    def _keep_slices(self, slices: Slices) -> None:
        self._slices = slices

    def _shuffle(self, job: Job) -> None:
        """A column at a time, so that each bar shows once it is known, and outlasts a Cancel."""
        names = self._scored.model.features
        for name in names[len(self._importance) :]:
            part = self._diagnosis.importance([name], repeats=_SHUFFLES)
            with job.showing((len(self._importance) + 1) / len(names)):
                self._importance.append(part)

    def _choose_class(self, value: int) -> None:
        self._label(value)
        self._set_threshold(None)
        self._turn_to(value)

    def _set_threshold(self, value: float | None) -> None:
        self._confusion = self._confusion_at(value, self._position)

    def _open_cell(
        self, actual: int, predicted: int, threshold: float | None, position: int
    ) -> None:
        """The request has the rule of the clicked matrix, as the slider may have moved since."""
        labels = self._label(actual), self._label(predicted)
        rows = self._confusion_at(threshold, position).rows(*labels)
        rule = "" if threshold is None else f" at {threshold:g}"
        self._open(rows, f"{self._scored.event(labels[0])}, predicted {labels[1]}{rule}")

    def _open_residuals(
        self, low: Bound, high: Bound, predicted: tuple[Bound, Bound] = (None, None)
    ) -> None:
        ranges = {"residual": (low, high), "predicted": predicted}
        ends = {name: _bounds(name, *given) for name, given in ranges.items()}
        rows = self._residuals.rows(
            between=_inclusive(*ends["residual"]), predicted=_inclusive(*ends["predicted"])
        )
        texts = [range_text(name, *pair) for name, pair in ends.items() if pair != (None, None)]
        self._open(rows, " and ".join(texts) or self._scored.description)

    def _open_slice(self, number: int) -> None:
        if self._slices is None:
            raise StateError("the slices have not been worked out")
        self._open(self._slices.rows(number), f"held out, {self._slices.table['slice'][number]}")

    def _open(self, rows: Frame, label: str) -> None:
        if len(rows) == 0:
            raise InvalidValueError(f"none of the {self._scored.description} has {label}")
        self._link(rows, label)
        self.set_trait("rows", rows)

    def _show_below(self, rows: Frame, label: str) -> None:
        earlier, self._explorer = self._explorer, Explorer(rows)
        if earlier:
            earlier.close()

    def _release(self) -> None:
        super()._release()
        if self._explorer:
            self._explorer.close()

    def __repr__(self) -> str:
        return repr(self._diagnosis)
