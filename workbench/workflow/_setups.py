"""Noting what decided a run or a cross-validation, for comparing it with others."""

from collections.abc import Sequence
from typing import Any

from workbench.frames import Frame, concat
from workbench.models._estimator import Estimator
from workbench.models._rows import Features
from workbench.split._splits import Division
from workbench.training import Setup, plain_settings
from workbench.workflow._code import Script
from workbench.workflow._problem import Problem

# Enough columns to tell one set of rows from another.
_TELLING_COLUMNS = 12


def _held_out_digests(problem: Problem, divisions: Sequence[Division]) -> tuple[str, str]:
    """By position, which survives new columns; and by content, which survives a filter."""
    rows = concat(Frame({"row": division.held_out}) for division in divisions)["row"]
    names = [problem.name, *problem.table.drop(problem.name).columns[:_TELLING_COLUMNS]]
    content = problem.table.select(names)._take(rows)
    positions = Frame({"row": rows, "target": content[problem.name]})
    return Features(positions).digest(), Features(content).digest()


def _settings(estimator: Any) -> dict[str, Any]:
    """Those of every step of a pipeline."""
    parameters = estimator.get_params()
    containers = {path.rpartition("__")[0] for path in parameters}
    return {
        path: type(value).__name__ if path in containers else value
        for path, value in parameters.items()
        if path.rpartition("__")[2] not in ("steps", "transformers")
    }


def setup_of(
    problem: Problem,
    model: str,
    estimator: Any,
    split: object,
    divisions: Sequence[Division],
    seed: int,
    **more: Any,
) -> Setup:
    """`split` prints as its code. `more` are settings beside the estimator's own."""
    if isinstance(estimator, Estimator):
        # So that model="boosting" and a BoostingClassifier are one model.
        model = model.removesuffix("Classifier").removesuffix("Regressor")
    if problem.text_model is not None:
        more["text_model"] = problem.text_model
    return Setup(
        model,
        problem.name,
        plain_settings(_settings(estimator) | more, Script().spell),
        seed,
        tuple(problem.features.columns),
        repr(split),
        len(problem.rows),
        held_out=_held_out_digests(problem, divisions),
    )
