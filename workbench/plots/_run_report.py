"""What a run's report has beyond its board: findings, the split, diagnostics, settings and code."""

from contextlib import suppress

from workbench._wording import percent
from workbench.diagnostics import diagnose
from workbench.errors import StateError, WorkbenchError
from workbench.models._estimator import Estimator
from workbench.plots._findings import findings_scene
from workbench.plots._geometry import Scene
from workbench.plots.studio import diagnosis_scene
from workbench.training import Record, Run

# Importance predicts every held-out row again for each column, and a report should take seconds.
_MOST_SHUFFLED_CELLS = 1_500_000

_PURPOSES = {
    "training": "to train on",
    "validation": "to validate on",
    "held out": "held out for the scores",
}


def _split(record: Record) -> Scene | None:
    parts = record.setup.parts
    if not (total := sum(parts.values())):
        return None
    drawn = [
        {"name": name, "rows": rows, "share": percent(rows / total), "purpose": _PURPOSES[name]}
        for name, rows in parts.items()
    ]
    # A later note may begin alike, to say how dates were split into their parts.
    told = [note for note in record.notes if note.startswith("Split ")][:1]
    return {"parts": drawn, "told": told}


def _diagnostics(run: Run) -> Scene | str:
    """Or why there are none, if the run could have had them."""
    evaluation = run._record.evaluation
    if (held := evaluation.held_out) is None:
        is_loaded = evaluation.predictions is not None
        return "A saved run does not keep its held-out rows, which diagnostics need." * is_loaded
    cells = len(held.rows) * len(held.features.columns)
    is_quick = isinstance(held.model.estimator, Estimator) and cells <= _MOST_SHUFFLED_CELLS
    try:
        return diagnosis_scene(diagnose(run), with_importance=is_quick)
    except WorkbenchError as error:
        return f"There are none: {error}."


def run_details(run: Run) -> Scene:
    """See the module."""
    record, code = run._record, ""
    with suppress(StateError):
        code = run.code
    setup = record.setup
    settings = {"model": setup.model, "seed": setup.seed} | setup.settings
    return {
        "findings": findings_scene(record.findings),
        "isScreened": setup.target is not None,
        "split": _split(record),
        "diagnostics": _diagnostics(run),
        "columns": setup.columns,
        "settings": settings if setup.settings else {},
        "code": code,
    }
