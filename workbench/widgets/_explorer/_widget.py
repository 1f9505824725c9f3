"""The explorer as a widget: what it tells the browser, and what it tells its observers."""

from collections.abc import Callable
from typing import Any, ClassVar

import anywidget
import traitlets

from workbench import _display
from workbench import _native as native
from workbench._wording import counted, quote
from workbench.errors import StateError
from workbench.exploring import History, Remedy, Selection, Steps, Table, Texts
from workbench.frames import Frame, as_frame
from workbench.plots.explorer import explorer_still, status_scene
from workbench.profiling import Profile
from workbench.stats._words import is_free_text
from workbench.widgets._explorer._gestures import Gestures
from workbench.widgets._explorer._panels import Panels
from workbench.widgets._explorer._steering import Steering
from workbench.widgets._explorer._text_tab import TextTab
from workbench.widgets._jobs import Jobs
from workbench.widgets._model_names import takes_models
from workbench.widgets._view import Handlers, View, built

_OPENING_ROWS = 40
_OPENING_COLUMNS = 12


class Derived(traitlets.TraitType[Any, Any]):
    """A trait that can be observed and linked from, but is worked out only when it is read."""

    def __init__(self, derive: Callable[[Selection], Any]) -> None:
        super().__init__(read_only=True)
        self.derive = derive

    def get(self, obj: Any, cls: Any = None) -> Any:
        return self.derive(obj._history.current)


class Explorer(Steering, View):
    """A table to brush, sort and mend. Make one with `wb.explore`.

    The attributes are read-only traits: ``view.observe(handler, "selection")`` follows a brush.

    Attributes
    ----------
    selection : Frame
        The rows and columns shown, in the order shown.
    selected_rows : int
        How many rows that is.
    code : str
        Python that, given `wb` and the table as `frame`, leaves the selection in `frame`.
    target : str or None

    Examples
    --------
    >>> view = wb.explore(wb.datasets.penguins())
    >>> view.exclude("year")
    >>> view.sort("body_mass_g", descending=True)
    >>> view.set_target("species")
    >>> view.selection["body_mass_g"].to_list()[:2], view.profile.target
    ([6300, 6050], 'species')
    >>> view.pick([0, 1, 2])
    >>> view.selected_rows
    3
    >>> view.clear()
    >>> view.undo()
    >>> view.redo()
    >>> view.selected_rows
    344
    >>> view.reset()
    >>> view.compare(wb.datasets.penguins().head(100))
    >>> view.close()
    """

    _esm = built("explorer.js")

    selection = Derived(lambda selection: selection.frame)
    selected_rows = Derived(lambda selection: selection.rows)
    code = Derived(lambda selection: selection.code)
    target = Derived(lambda selection: selection.steps.target)

    # These are worked out only for those who observe them by name.
    _costly: ClassVar[tuple[str, ...]] = ("selection",)

    # The columns, which change only with an edit, and the rest, which changes with every step.
    _table: "traitlets.Dict[str, Any]" = traitlets.Dict().tag(sync=True)
    _status: "traitlets.Dict[str, Any]" = traitlets.Dict().tag(sync=True)
    # The first screen, so that the view can paint at once, and while the kernel is busy.
    _opening: "traitlets.Dict[str, Any]" = traitlets.Dict().tag(sync=True)
    _studio = anywidget.WidgetTrait().tag(sync=True)

    def __init__(self, table: Any, *, target: str | None = None, against: Any = None) -> None:
        selection = self._opened(table, Steps(target=None if target is None else str(target)))
        frame = selection.table.frame
        self._past: History | None = History(selection)
        self._announced: Selection | None = selection
        self._other = None if against is None else self._as_other(against)
        self._offers: dict[str, Remedy] = {}
        self._jobs, self._texts = Jobs(), Texts()
        self._size = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}"
        self._counts = dict.fromkeys(("revision", "edition", "picks", "others"), 0)
        names = frame.columns[:_OPENING_COLUMNS]
        with native.showing_progress("Opening"):
            opening = self._panels().screen(0, _OPENING_ROWS, names, names)
        super().__init__(_table=self._draw_table(), _status=self._draw_status(), _opening=opening)

    def _opened(self, table: Any, steps: Steps) -> Selection:
        return Selection(steps, Table(as_frame(table, copy=True)._require_columns("explore")))

    @staticmethod
    def _as_other(table: Any) -> Frame:
        return as_frame(table, copy=True)._require_data("compare")

    @property
    def _history(self) -> History:
        if self._past is None:
            raise StateError("this explorer is closed; open the table again with wb.explore")
        return self._past

    @property
    def profile(self) -> Profile:
        """The profile of all rows, with the edits: the figures behind the findings."""
        return self._history.current.table.profile(self.target)

    def compare(self, table: Any) -> None:
        """Give the Compare tab a second table, or with None take it away."""
        self._other = None if table is None else self._as_other(table)
        self._counts["others"] += 1
        self._announce()

    def _draw_table(self) -> dict[str, Any]:
        frame = self._history.current.table.frame
        return {
            "edition": self._counts["edition"],
            "rows": len(frame),
            "lastNumber": f"{self._history.current.table.last_number:,}",
            "names": frame.columns,
            "types": list(frame.types.values()),
            "texts": [name for name in frame if is_free_text(frame[name])],
            "takesModels": takes_models(),
            "notes": frame.notes,
        }

    def _draw_status(self) -> dict[str, Any]:
        history = self._history
        return {
            **status_scene(history.current),
            **self._counts,
            "canUndo": bool(history.earlier),
            "canRedo": bool(history.later),
            "hasOther": self._other is not None,
        }

    def _announce(self) -> None:
        after = self._history.current
        before, self._announced = self._announced or after, after
        self._counts["revision"] += 1
        self._counts["picks"] += after.steps.pick not in (None, before.steps.pick)
        with self.hold_sync():
            if not after.table.is_drawn_as(before.table):
                self._counts["edition"] += 1
                self._offers = {}
                self._table = self._draw_table()
            self._status = self._draw_status()
        self._tell_observers(before, after)

    def _tell_observers(self, before: Selection, after: Selection) -> None:
        for name in ("target", "selected_rows", "code", "selection"):
            is_wanted = self._trait_notifiers.get(name, {}).get("change")
            if name in self._costly and not (is_wanted and before.code != after.code):
                continue
            old, new = map(getattr(type(self), name).derive, (before, after))
            if old != new:
                change = traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change")
                self.notify_change(change)

    def _require_rows_in_memory(self) -> None:
        """Raises unless a studio can follow this view."""

    def _open_studio(self) -> None:
        """Show the training studio under the table."""
        if self._studio is None or self._studio.comm is None:
            self._studio = _display.render("studio", self)

    def _panels(self) -> Panels:
        return Panels(self._history.current, self._other, self._offers)

    def _handlers(self) -> Handlers:
        return {
            **Gestures(self).handlers(),
            **self._panels().handlers(self._jobs),
            **TextTab(self).handlers(),
            "job.poll": self._jobs.poll,
            "job.cancel": self._jobs.cancel,
            "train": self._open_studio,
            "resend": lambda: self.send_state(["_table", "_status", "_studio"]),
        }

    def _still(self) -> str:
        studio = self._studio._still() if self._studio is not None and self._studio.comm else ""
        return explorer_still(self._history.current) + studio

    def _release(self) -> None:
        self._jobs.close()
        if self._studio is not None:
            self._studio.close()
        self._past = self._announced = self._other = None
        self._offers, self._texts = {}, Texts()

    def __repr__(self) -> str:
        target = self._status["target"]
        return f"Explorer of {self._size}" + f", against {quote(target)}" * (target is not None)
