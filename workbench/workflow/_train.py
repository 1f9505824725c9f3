"""From a raw table to a scored model."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sklearn.base import clone

from workbench._arguments import instance_of, random_seed
from workbench._files import PathLike
from workbench._wording import listing, quote
from workbench.callbacks import Callback, EarlyStopping, RunControls
from workbench.errors import InvalidTypeError
from workbench.evaluation import Classes
from workbench.frames import Column, take
from workbench.scanning import is_in_pieces
from workbench.split import Folds, Split, random
from workbench.split._splits import Division
from workbench.training import Brief, Evaluation, Intervention, Run, as_callbacks, replay_callbacks
from workbench.workflow._code import Script
from workbench.workflow._estimators import make_estimator, title_of
from workbench.workflow._fitting import Fitting
from workbench.workflow._problem import Names, Problem
from workbench.workflow._scanned import ScannedProblem
from workbench.workflow._scoring import evaluate
from workbench.workflow._screening import Screening, screen
from workbench.workflow._setups import setup_of
from workbench.workflow._tallies import tally


@dataclass(frozen=True)
class Call:
    """The arguments that decide a run, with the defaults left out."""

    path: str | None
    target: str
    options: dict[str, Any]
    preamble: str = ""
    """Code that comes before the call, and makes its table."""

    @classmethod
    def of(cls, table: Any, problem: Problem, **options: Any) -> "Call":
        """Note the arguments as they are now."""
        path = os.fspath(table) if isinstance(table, str | os.PathLike) else None
        others = [n for n in problem.columns if n != problem.name and n not in problem.features]
        chosen = (
            {"features": problem.features.columns}
            if problem.has_chosen_features
            else {"exclude": others or None}
        )
        options["text_model"] = problem.text_model
        given = {name: value for name, value in (chosen | options).items() if value is not None}
        return cls(path, problem.name, given)


class _Replayer(Callback):
    """Writes a run's code. That leaves out the user's own callbacks, and has what they did."""

    def __init__(self, call: Call, callbacks: Sequence[Callback]) -> None:
        self._call, self._callbacks = call, list(callbacks)
        self._last_step: int | None = None

    def on_train_end(self, run: RunControls) -> None:
        """A callback's `finish` is not among the interventions, so note where the run ended."""
        packages = {type(hook).__module__.partition(".")[0] for hook in self._callbacks}
        if packages - {"workbench"} and run.step < run.steps:
            self._last_step = run.step

    def code(self, interventions: Sequence[Intervention]) -> str:
        """Python that repeats the run."""
        if self._last_step is not None and all(each.kind != "stop" for each in interventions):
            interventions = [*interventions, Intervention(self._last_step, "stop")]
        # A subclass decides which weights are kept, so the code cannot do without it.
        own = [
            hook
            for hook in self._callbacks
            if isinstance(hook, EarlyStopping) and type(hook) is not EarlyStopping
        ]
        hooks = own + replay_callbacks(self._callbacks, interventions)
        options = self._call.options | ({"callbacks": hooks} if hooks else {})
        return Script().call(self._call.path, self._call.target, options, self._call.preamble)


def as_split(split: Split | None) -> Split:
    """The `split` argument."""
    if isinstance(split, Folds):
        raise InvalidTypeError(
            f"{split!r} holds rows out several times; pass it as folds= to wb.cross_validate"
        )
    return instance_of("split", random() if split is None else split, Split, "wb.split.random(0.2)")


def _unscored_classes(problem: Problem, held_out: Column) -> list[str]:
    if not isinstance(problem.target, Classes):
        return []
    labels = problem.target.labels
    absent = take([labels], (~labels.is_in(problem.actual(held_out)))._true_rows())[0].to_list()
    return [f"Not among the held-out rows, and so not scored: {listing(absent)}."] * bool(absent)


def prepare_run(
    problem: Problem,
    estimator: Any,
    split: Split,
    division: Division,
    screening: Screening,
    call: Call,
    callbacks: Sequence[Callback] = (),
    resume_from: PathLike | None = None,
) -> Run:
    """A run that has not started."""
    seed = call.options["seed"]
    fitting = Fitting(problem, estimator, split, division.kept, seed, callbacks)
    replayer = _Replayer(call, callbacks)
    notes = (
        *problem.notes,
        f"Split {split._describe(problem.is_classification)}: "
        f"{fitting.describe(division.held_out)}.",
        *_unscored_classes(problem, division.held_out),
        *fitting.explain(),
        *screening.notes,
    )

    def score() -> Evaluation:
        try:
            fitting.conclude()
        except KeyboardInterrupt:
            record.note("Growing the trees again was interrupted, so the first ones are kept.")
        loaded, (kept, _), _ = problem.in_memory(division)
        fitting.model._tallies = tally(loaded.inputs(kept, fitting.model.features))
        return evaluate(problem, fitting.model, division, split, seed)

    title, hooks = title_of(call.options["model"]), replay_callbacks(callbacks, [])
    setup = setup_of(problem, title, estimator, split, [division], seed, callbacks=hooks or "none")
    brief = Brief(
        f"{title} for {quote(problem.name)}",
        fitting.model,
        score,
        problem.target.task,
        notes,
        problem.unlabeled_rows,
        code=replayer.code,
        findings=tuple(screening.findings),
        setup=replace(setup, parts=fitting.parts | {"held out": len(division.held_out)}),
    )
    run = Run(fitting.learner, [*fitting.callbacks, replayer], brief, resume_from=resume_from)
    record = run._record
    return run


def train(
    table: Any,
    target: str,
    *,
    model: Any = "boosting",
    features: Names = None,
    exclude: Names = None,
    split: Split | None = None,
    task: str | None = None,
    text_model: PathLike | None = None,
    epochs: int | None = None,
    seed: int = 0,
    callbacks: Iterable[Callback] | None = None,
    resume_from: PathLike | None = None,
    background: bool = False,
) -> Run:
    """Prepare a table's columns, split its rows, train a model and score it.

    Rows that lack a target are left out and counted. Encoding, scaling and filling of gaps are
    learned from the training rows alone. Validation rows steer early stopping, and the final scores
    come from held-out rows that influenced nothing. The run's `notes` say what was decided, and its
    `findings` name any leak, and any rows that are on both sides of the split.

    Parameters
    ----------
    table
        A Frame, anything that `wb.Frame` takes, a `wb.scan` or a Dask DataFrame. Of the last two,
        only the target and the split's columns are loaded whole.
    target : str
        The column to predict.
    model : {"boosting", "mlp", "linear", "forest"} or estimator
        An estimator is copied, not fitted in place. A pipeline is given the raw columns as a pandas
        frame, or encoded ones if it cannot take those.
    features, exclude : list of str, optional
        The columns to use, by default all the others, and columns to leave out.
    split : wb.split.Split, optional
        By default ``wb.split.random(0.2)``. `wb.advise_split` tells whether that is honest.
    task : {"classification", "regression"}, optional
        By default an estimator's own. Otherwise text, booleans, categoricals, any two values and up
        to ten whole numbers are classes.
    text_model : str or path, optional
        An encoder to embed free text with: a folder, or a name on the Hugging Face Hub, which is
        downloaded. By default free text is read by its TF-IDF, with no model.
    epochs : int, optional
        The most rounds to train for: epochs, trees or iterations.
    seed : int
        Fixes the split, and each `random_state` that is None.
    callbacks : list of wb.callbacks.Callback, optional
        An `EarlyStopping` among them replaces the model's own.
    resume_from : path, optional
        A `Checkpoint` of the same call, to go on from.
    background : bool
        Return as soon as the columns are prepared, and train on another thread.

    Returns
    -------
    Run
        Its `model` predicts from raw tables, and its `code` repeats it on the table `frame`.

    Examples
    --------
    >>> penguins = wb.datasets.penguins()
    >>> run = wb.train(penguins, "species", exclude=["year"])
    >>> run.metrics["accuracy"] > 0.95, round(run.baseline["accuracy"], 2)
    (True, 0.43)
    >>> run.model.predict(penguins.head(2))
    array(['Adelie', 'Adelie'], dtype=object)
    """
    split, seed, hooks = as_split(split), random_seed(seed), as_callbacks(callbacks)
    arguments = table, target, features, exclude, task, model
    read = (
        ScannedProblem.open(*arguments, split) if is_in_pieces(table) else Problem.read(*arguments)
    )
    problem = read.under(split).read_by(text_model)
    estimator = make_estimator(model, problem.is_classification, problem.shape, epochs, seed)
    division = problem.hold_out(split, seed)
    given = model if isinstance(model, str) else clone(model)
    call = Call.of(table, problem, model=given, split=split, task=task, epochs=epochs, seed=seed)
    screening = screen(problem, division)
    run = prepare_run(problem, estimator, split, division, screening, call, hooks, resume_from)
    return run._launch(background=background, shown=True)
