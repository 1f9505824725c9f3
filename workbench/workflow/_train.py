"""From a raw table to a scored model."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from workbench._arguments import instance_of, one_of, one_or_many, random_seed, whole_number
from workbench._wording import counted, listing, quote
from workbench.callbacks import Callback, EarlyStopping
from workbench.errors import InvalidValueError
from workbench.evaluation import Classes, Quantity, read_target
from workbench.frames import Column, Frame, as_frame, deal, take
from workbench.models import MLP
from workbench.preprocessing._table_encoder import TableEncoder
from workbench.preprocessing._target_means import Folds
from workbench.split import Split, random
from workbench.split._splits import TEST, TRAINING, VALIDATION
from workbench.training import Brief, Evaluation, Examples, Run, as_callbacks
from workbench.workflow._model import TableModel

_ENCODING_FOLDS = 5


class _Part(NamedTuple):
    """Some of the table's rows."""

    rows: Column
    features: Frame
    actual: Column


def _choose_features(frame: Frame, target: str, features: Any, exclude: Any) -> Frame:
    chosen = frame.drop(target) if features is None else frame.select(features)
    excluded = frame.select(dict.fromkeys([] if exclude is None else one_or_many(exclude)))
    chosen = chosen.select(name for name in chosen if name not in excluded)
    if target in chosen:
        raise InvalidValueError(f"the target {quote(target)} cannot also be one of the features")
    if not chosen.columns:
        raise InvalidValueError(f"there are no columns to predict {quote(target)} from")
    return chosen


def _labeled_rows(name: str, target: Column) -> Column:
    usable = abs(target) < math.inf if target.type == "float" else ~target.is_missing()
    rows = usable._true_rows()
    if len(rows) == 0:
        raise InvalidValueError(f"the target {quote(name)} is missing on every row")
    return rows


def _split_rows(
    frame: Frame, inputs: Frame, target: str, rows: Column, parts: Column
) -> list[_Part]:
    made = []
    for part in (TRAINING, VALIDATION, TEST):
        (positions,) = take([rows], (parts == part)._true_rows())
        if len(positions) < (2 if part == TRAINING else 1):
            raise InvalidValueError(
                f"{counted(len(rows), 'row')} with a target cannot be split into rows to train, "
                "validate and score on; the table needs more"
            )
        made.append(_Part(positions, inputs._take(positions), *take([frame[target]], positions)))
    return made


def _evaluate(model: TableModel, test: _Part, training: Column) -> Evaluation:
    target = model._target
    outputs = model._outputs(test.features)
    columns = {"actual": test.actual.to_numpy(), "predicted": target.decode(outputs)}
    predictions = pd.concat([pd.DataFrame(columns), target.details(outputs)], axis="columns")
    return Evaluation(
        *target.score(outputs, test.actual, training),
        counted(len(test.rows), "held-out row"),
        predictions.set_index(pd.Index(test.rows.to_numpy(), name="row")),
    )


def _task_note(name: str, classes: Classes | None, inferred: bool) -> str:
    task = f"a classification into {len(classes.labels):,} classes" if classes else "a regression"
    remedy = "; task= overrides that" if inferred else ""
    return f"Predicting {quote(name)} is {task}{remedy}."


def _absent_classes(classes: Classes, held_out: Column) -> list[str]:
    is_scored = classes.labels.is_in(held_out)
    absent = take([classes.labels], (~is_scored)._true_rows())[0].to_list()
    return [f"Too rare to be held out, and so not scored: {listing(absent)}."] * bool(absent)


def train(
    table: Any,
    target: str,
    *,
    model: str = "mlp",
    features: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    split: Split | None = None,
    task: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    callbacks: Iterable[Callback] | None = None,
    background: bool = False,
) -> Run:
    """Prepare a table's columns, split its rows, train a model and score it.

    Rows that lack a target are left out and counted. Encoding, scaling and filling of gaps are
    learned from the training rows alone. Validation rows steer early stopping, and the final scores
    come from held-out rows that influenced nothing. The run's `notes` say what was decided.

    Parameters
    ----------
    table
        A Frame, or anything that `wb.Frame` takes.
    target : str
        The column to predict.
    model : {"mlp"}
    features, exclude : list of str, optional
        The columns to use, by default all the others, and columns to leave out.
    split : wb.split.Split, optional
        By default ``wb.split.random(0.2)``.
    task : {"classification", "regression"}, optional
        By default text, booleans, any two values and up to ten whole numbers are classes.
    epochs : int, optional
        The most epochs to train for. By default from 60 to 200, more for smaller tables.
    seed : int
        Fixes the split, the starting weights and the order of the rows.
    callbacks : list of wb.callbacks.Callback, optional
        An `EarlyStopping` among them replaces the default one.
    background : bool
        Return as soon as the columns are prepared, and train on another thread.

    Returns
    -------
    Run
        Its `model` predicts from raw tables.

    Examples
    --------
    >>> penguins = wb.datasets.penguins()
    >>> run = wb.train(penguins, "species", exclude=["year"])
    >>> run.metrics["accuracy"] > 0.95, round(run.baseline["accuracy"], 2)
    (True, 0.43)
    >>> run.model.predict(penguins.head(2))
    array(['Adelie', 'Adelie'], dtype=object)
    """
    one_of("model", model, ["mlp"])
    split = instance_of(
        "split", random() if split is None else split, Split, "wb.split.random(0.2)"
    )
    seed = random_seed(seed)
    epochs = None if epochs is None else whole_number("epochs", epochs)
    hooks = as_callbacks(callbacks)
    frame = as_frame(table)._require_data("train on")
    name = str(target)
    rows = _labeled_rows(name, frame[name])
    inputs = _choose_features(frame, name, features, exclude)

    (actual,) = take([frame[name]], rows)
    classes = read_target(name, actual, task)
    parts = split._assign(frame, rows, actual if classes else None, seed)
    training, validation, test = _split_rows(frame, inputs, name, rows, parts)
    goal = classes or Quantity.fit(training.actual)

    encoder = TableEncoder()
    strata = training.actual if classes else None
    shares = [1 / _ENCODING_FOLDS] * _ENCODING_FOLDS
    folds = Folds(deal(len(training.rows), shares, seed=seed, strata=strata), _ENCODING_FOLDS)
    matrix = encoder.fit_transform(training.features, goal.outcomes(training.actual), folds)
    network = MLP(matrix.shape[1], len(classes.labels) if classes else None, seed)
    learner = network.learner(
        Examples(matrix, goal.encode(training.actual)),
        Examples(encoder.transform(validation.features), goal.encode(validation.actual)),
        epochs,
    )
    if not any(isinstance(hook, EarlyStopping) for hook in hooks):
        hooks.insert(0, network.early_stopping(learner.epochs))

    unlabeled = len(frame) - len(rows)
    notes = [
        _task_note(name, classes, inferred=task is None),
        *[f"{counted(unlabeled, 'row')} lacked a target, and took no part."] * bool(unlabeled),
        f"Split {split._describe(stratified=classes is not None)}: "
        f"{counted(len(training.rows), 'row')} to train on, {len(validation.rows):,} to validate "
        f"on, and {len(test.rows):,} held out for the final scores.",
        *(_absent_classes(classes, test.actual) if classes else []),
        *encoder.explain(),
        *["Losses and validation scores are in standard deviations of the target."] * (not classes),
    ]
    fitted = TableModel(name, goal, encoder, network)
    evaluate = partial(_evaluate, fitted, test, training.actual)
    brief = Brief(f"MLP for {quote(name)}", fitted, evaluate, goal.task, tuple(notes), unlabeled)
    return Run(learner, hooks, brief)._launch(background=background)
