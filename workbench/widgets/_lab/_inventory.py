"""The tables and runs that a kernel holds, as the side panel lists them."""

import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from IPython.core.getipython import get_ipython

from workbench._wording import counted
from workbench.errors import StateError
from workbench.evaluation import score_name
from workbench.frames import Frame
from workbench.plots import standing_scene, study_scene
from workbench.plots._scores import score_cell
from workbench.training import Monitor, Run
from workbench.widgets._view import LiveView
from workbench.workflow import Runs, Study

_FOREIGN_TABLES = {"pandas": "DataFrame", "polars": "DataFrame", "pyarrow": "Table"}

# Of the runs that have ended and have no name, such as those in a list, only the last are listed.
_MOST_UNNAMED = 20

Work = Run | Monitor | Study

_begun: "WeakValueDictionary[int, Work]" = WeakValueDictionary()
_noting = threading.Lock()


class _Found(NamedTuple):
    name: str | None
    subject: Any


def note(work: Work) -> None:
    """List `work` for as long as it exists, whether or not a variable holds it."""
    with _noting:
        _begun[id(work)] = work


def _variables(*kinds: type) -> Iterator[_Found]:
    """Only types are looked at, so that no code of a proxy or a lazy object is run."""
    shell: Any = get_ipython()
    # A cell may be adding to it on another thread.
    for name, value in shell.user_ns.copy().items():
        if issubclass(type(value), kinds) and isinstance(name, str) and not name.startswith("_"):
            yield _Found(name, value)


def _tables() -> dict[str, _Found]:
    kinds = [getattr(sys.modules.get(home), name, Frame) for home, name in _FOREIGN_TABLES.items()]
    return {f"table {found.name}": found for found in _variables(Frame, *kinds)}


def _is_live(work: Work) -> bool:
    return work.state == "running" if isinstance(work, Study) else work._record.is_live


def _runs() -> dict[str, _Found]:
    """A run's key does not depend on its name, which it gets only when its cell has assigned it."""
    with _noting:
        begun = list(_begun.values())
    named = {id(found.subject): found for found in _variables(Run, Monitor, Study, Runs)}
    past = [id(work) for work in begun if id(work) not in named and not _is_live(work)]
    left_out = set(past[:-_MOST_UNNAMED])
    found = {id(work): _Found(None, work) for work in begun if id(work) not in left_out} | named
    return {f"run {number}": found[number] for number in reversed(found)}


def find(key: str) -> Any:
    """The table or run that is listed under `key`."""
    if found := (_tables() | _runs()).get(key):
        return found.subject
    raise StateError("the kernel no longer has this; run the cell that made it again")


def _table_row(table: Any) -> dict[str, Any]:
    rows, columns = table.shape
    return {"status": f"{counted(rows, 'row')} × {counted(columns, 'column')}"}


def _run_row(subject: Work | Runs) -> dict[str, Any]:
    if isinstance(subject, Runs):
        return {"status": f"{counted(len(subject), 'run')} side by side"}
    scene = study_scene(subject) if isinstance(subject, Study) else standing_scene(subject)
    row = {part: scene[part] for part in ("title", "state", "status", "progress")}
    metrics = subject._record.evaluation.metrics if isinstance(subject, Run) else {}
    scores = " · ".join(f"{score_name(name)} {score_cell(metrics[name])}" for name in metrics)
    return row | {"scores": scores, "board": LiveView._model_showing(subject)}


def inventory() -> dict[str, list[dict[str, Any]]]:
    """Tables in the order of the namespace, and runs from the newest. Any thread may ask."""
    listed: dict[str, list[dict[str, Any]]] = {"tables": [], "runs": []}
    for part, found, draw in (("tables", _tables(), _table_row), ("runs", _runs(), _run_row)):
        for key, (name, subject) in found.items():
            # One that is half made, or a subclass that misbehaves, must not hide the others.
            with suppress(Exception):
                row = {"key": key, "name": name, "identity": str(id(subject))}
                listed[part].append(row | draw(subject))
    return listed
