"""Using a saved model on a new table, as the command line and the dashboard do."""

from collections.abc import Sequence
from pathlib import Path

from workbench._wording import quote, unique_names
from workbench.errors import InvalidTypeError
from workbench.frames import Frame
from workbench.storing import load
from workbench.training import Run
from workbench.workflow._model import TableModel


def load_model(path: Path) -> TableModel:
    """The model in a file, which may hold its whole run."""
    saved = load(path)
    model = saved.model if isinstance(saved, Run) else saved
    if not isinstance(model, TableModel):
        raise InvalidTypeError(
            f"{quote(str(path))} holds a {type(model).__name__}, not a model from wb.train or "
            "workbench train; use wb.load for it"
        )
    return model


def prediction_table(model: TableModel, frame: Frame, keep: Sequence[str]) -> Frame:
    """Each row's prediction, the probability of each class if there are any, and its `keep`."""
    columns = [("predicted", model._predictions(frame))]
    if model._has_probabilities:
        columns += model._probability_frame(frame)._columns.items()
    columns += [(name, frame[name]) for name in keep]
    names = unique_names([name for name, _ in columns])
    return Frame({name: column for name, (_, column) in zip(names, columns, strict=True)})
