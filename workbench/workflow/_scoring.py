"""Scoring a fitted model on the rows that were held out from it."""

import math

import numpy as np
import pandas as pd

from workbench._wording import counted
from workbench.evaluation import Classes, HeldOut, Interval, Scores, intervals
from workbench.frames import Column
from workbench.models._estimator import Estimator
from workbench.split import Split
from workbench.split._splits import Division
from workbench.tensors import Tensor, tensor
from workbench.training import Evaluation
from workbench.workflow._model import TableModel
from workbench.workflow._problem import Problem


def _measure(
    held: HeldOut, actual: Column, outputs: Tensor, clusters: Column | None, seed: int | None
) -> tuple[Scores, dict[str, Interval]]:
    scores = held.target.score(outputs, actual)
    if isinstance(held.target, Classes) and not held.model._has_probabilities:
        scores["log_loss"] = math.nan
    if seed is None:
        return scores, {}
    return scores, intervals(scores, outputs, held.target.encode(actual), clusters, seed)


def evaluate(
    problem: Problem, model: TableModel, division: Division, rule: Split, seed: int | None
) -> Evaluation:
    """The scores, beside a baseline learned from the kept rows. Intervals need a `seed`."""
    if not model._is_fitted:
        return Evaluation()
    rows, target = division.held_out, problem.target
    loaded = problem.in_memory(division)
    table = loaded.problem.table._take(loaded.division.held_out)
    features, actual = table.select(problem.features), table[problem.name]
    outputs = model._outputs(features)
    held = HeldOut(problem.name, target, model, loaded.positions, table, features, actual, outputs)
    if len(table) < len(rows):
        actual, outputs = problem.actual(rows), problem.outputs(rows, model._outputs)
    clusters = None if seed is None else rule._clusters(problem.keys(rule, rows))
    metrics, spans = _measure(held, actual, outputs, clusters, seed)

    predicted = target.decode(outputs)
    if isinstance(target, Classes) and not isinstance(model.estimator, Estimator):
        # Another library's choice need not be the likeliest class, and accuracy is about choices.
        choices = tensor(np.eye(len(target.labels))[problem.outputs(rows, model._choices).numpy()])
        predicted = target.decode(choices)
        scores, bounds = _measure(held, actual, choices, clusters, seed)
        metrics["accuracy"] = scores["accuracy"]
        spans |= {name: bounds[name] for name in bounds if name == "accuracy"}

    predictions = pd.DataFrame({"actual": actual.to_numpy(), "predicted": predicted.to_numpy()})
    if model._has_probabilities:
        predictions = pd.concat([predictions, target.details(outputs)], axis="columns")
    return Evaluation(
        metrics,
        target.baseline(problem.actual(division.kept), actual),
        counted(len(rows), "held-out row"),
        predictions.set_index(pd.Index(rows.to_numpy(), name="row")),
        intervals=dict(spans),
        held_out=held,
    )
