"""The dashboard that gives a table to a saved model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Literal

from workbench._wording import listing, quote
from workbench.errors import InvalidValueError, StateError, WorkbenchError
from workbench.evaluation import Classes
from workbench.frames import Frame
from workbench.plots import report
from workbench.widgets._dashboard.folder import MODEL_SUFFIXES, TABLE_SUFFIXES
from workbench.widgets._dashboard.journey import Journey
from workbench.widgets._dashboard.options import plainly
from workbench.widgets._dashboard.reading import File
from workbench.widgets._dashboard.scores import Scores
from workbench.widgets._studio.downloads import file_stem
from workbench.widgets._transfers import Download, Upload, csv_download
from workbench.widgets._view import Handlers
from workbench.workflow import TableModel
from workbench.workflow._applying import load_model


def _load(file: File) -> TableModel:
    try:
        return load_model(file.path)
    except WorkbenchError as error:
        raise InvalidValueError(
            f"{quote(file.name)} is not a model that can be used here. Choose the file ending in "
            f".wb that was downloaded after training. The reason: {file.explain(error)}"
        ) from None


class ScoringDashboard(Journey):
    """Load a model, choose and check a table, and take away its predictions.

    Visitors may choose from the files in `folder`. A `file` is a model to load at once.
    """

    _template = "dashboard_scoring.html"
    _steps: ClassVar[dict[str, str]] = {
        "model": "Choose a model",
        "data": "Choose data",
        "check": "Check it",
        "predictions": "Predictions",
    }

    def __init__(self, folder: Path, file: Path | None = None) -> None:
        self._model: TableModel | None = None
        self._model_file = ""
        self._scores: Scores | None = None
        super().__init__(folder)
        if file:
            self._shown(lambda: self._load(File(file.name, file)))()

    def _lacking(self) -> list[str]:
        if self._model is None or self._frame is None:
            return []
        return [name for name in self._model.features if name not in self._frame]

    def _can_reach(self, step: str) -> bool:
        return {
            "model": True,
            "data": self._model is not None,
            "check": self._reading is not None,
            "predictions": self._frame is not None and not self._lacking(),
        }[step]

    def _reader(self) -> Callable[..., Frame]:
        if self._model is None:
            raise StateError("choose a model first")
        return self._model._read_file

    def _arrive(self, step: str) -> None:
        model, frame, scores = self._model, self._frame, self._scores
        if step != "predictions" or (scores and scores.model is model and scores.frame is frame):
            return
        assert model is not None
        assert frame is not None
        self._scores = None
        self._jobs.start(
            "score",
            "Predicting",
            lambda _: Scores.of(model, frame),
            lambda scores: setattr(self, "_scores", scores),
        )

    def _model_scene(self, model: TableModel) -> dict[str, Any]:
        target = model._target
        kind = (
            listing(target.labels, conjunction="or") if isinstance(target, Classes) else "a number"
        )
        return {
            "name": self._model_file,
            "target": model._name,
            "kind": kind,
            "features": listing(model.features, most=30),
        }

    def _step_scene(self) -> dict[str, Any]:
        if self._step == "model":
            return self._picker_scene(MODEL_SUFFIXES)
        assert self._model is not None
        if self._step == "data":
            return self._picker_scene(TABLE_SUFFIXES) | {"model": self._model_scene(self._model)}
        if self._step == "check":
            scene = self._check_scene() | {"isReady": self._can_reach("predictions")}
            if lacking := self._lacking():
                scene["problem"] = f"The model needs {listing(lacking)}, which this file lacks."
            return scene
        problem = self._jobs.scene()["errors"].get("score")
        return {
            "scores": self._scores and self._scores.scene,
            "problem": problem and plainly(problem),
        }

    def _handlers(self) -> Handlers:
        return {**super()._handlers(), "download": self._download}

    def _actions(self) -> Handlers:
        own: Handlers = {"upload_model": self._upload_model, "choose_model": self._choose_model}
        return {**super()._actions(), **own}

    def _upload_model(self, file: Upload) -> None:
        self._load(self._keep(file))

    def _choose_model(self, name: str) -> None:
        self._load(File(name, self._folder.file(name, MODEL_SUFFIXES)))

    def _load(self, file: File) -> None:
        def adopt(model: TableModel) -> None:
            """Each model has its own way of reading a file, so a table has to be chosen again."""
            self._jobs.cancel("read", "score")
            self._reading = self._wanted = self._scores = None
            self._model, self._model_file, self._step = model, file.name, "data"

        self._jobs.start("load", "Loading the model", lambda _: _load(file), adopt)

    def _download(self, what: Literal["predictions", "drift"]) -> Download:
        if (scores := self._scores) is None or self._reading is None:
            raise StateError("there are no predictions yet")
        stem = file_stem(Path(self._reading.name).stem)
        if what == "predictions":
            return csv_download(f"{stem}-predictions.csv", scores.table)
        if scores.drift is None:
            raise StateError("this model has no record of its training columns")
        return Download(f"{stem}-drift.html", "text/html", report(comparison=scores.drift).encode())

    def __repr__(self) -> str:
        return "Scoring dashboard"
