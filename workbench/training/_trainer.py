"""Training a network on arrays."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal
from weakref import WeakValueDictionary

from workbench._arguments import instance_of, one_of, random_seed, real_number, whole_number
from workbench._files import PathLike
from workbench.callbacks import Callback
from workbench.errors import GradientError, InvalidTypeError, InvalidValueError, StateError
from workbench.frames import as_frame
from workbench.ir import DType, Node
from workbench.nn import Module
from workbench.nn._module import leave_training
from workbench.optim import AdamW, Optimizer
from workbench.scanning import as_scan, is_in_pieces
from workbench.schedules import Constant, Schedule
from workbench.tensors import as_operand
from workbench.training._examples import Examples, as_examples, hold_out, is_table
from workbench.training._feed import Columns, Feed
from workbench.training._learner import Brief, digest
from workbench.training._network import NetworkLearner
from workbench.training._objectives import Loss, Objective, as_objective, with_metrics
from workbench.training._rate_search import RateSearch, Sweep, search_rates
from workbench.training._recipe import Recipe
from workbench.training._run import Run, as_callbacks
from workbench.training._setup import Setup, plain_settings
from workbench.training._source import replay_callbacks, source
from workbench.training._trainer_code import trainer_code

Validation = tuple[Any, Any] | tuple[Any, Any, Any] | float | None

# The run that last trained each parameter.
_owners: "WeakValueDictionary[Node, Run]" = WeakValueDictionary()


def _checked_class_weight(value: Any, objective: Objective) -> Any:
    if value is not None and objective.task == "regression":
        raise InvalidValueError("class_weight is for classification; pass sample_weight to fit")
    if value is None or isinstance(value, str):
        return value and one_of("class_weight", value, ["balanced"])
    if isinstance(value, Mapping):
        raise InvalidTypeError("class_weight must be a list, with the weight of label 0 first")
    return [real_number("a class weight", weight) for weight in as_operand(value).ravel().tolist()]


class Trainer:
    """Trains a network in place.

    The step (forward, backward and update) is traced and then runs in C. A model that cannot be
    traced runs in Python instead, with a warning that says why. The same weights, data and seed
    give the same bits, whatever the number of threads. The model is left in evaluation mode.

    Parameters
    ----------
    model : wb.nn.Module
    loss : str or function
        "cross_entropy", "binary_cross_entropy", "squared_error", "absolute_error" or "huber". A
        function takes the batch's outputs and targets as tensors, and ``weights`` if there are any,
        and gives their mean loss.
    optimizer : wb.optim.Optimizer, optional
        By default `wb.optim.AdamW`. Gradient clipping is among an optimizer's settings.
    schedule : wb.schedules.Schedule, optional
        By default the rate is constant.
    metrics : list of str, optional
        What to measure on the validation rows besides the loss, from the functions in `wb.metrics`.
        By default AUC, accuracy and log loss, or RMSE, MAE and R2.
    callbacks : list of wb.callbacks.Callback, optional
    epochs, batch_size : int
        Every row is used once in each epoch, so the last batch may be short.
    accumulate : int
        How many batches make one step. It gives the gradient of one large batch in less memory.
    class_weight : list of float, or "balanced", optional
        The weight of each class in the loss. "balanced" makes all classes count equally.
    shuffle : bool
        Whether each epoch takes the rows in a new random order.
    seed : int

    Examples
    --------
    >>> X = [[x, y] for x in range(-5, 5) for y in range(-5, 5)]
    >>> y = [int(a > b) for a, b in X]
    >>> nn = wb.nn
    >>> model = nn.Sequential(nn.Linear(2, 8, seed=0), nn.ReLU(), nn.Linear(8, 2, seed=1))
    >>> trainer = wb.Trainer(model, optimizer=wb.optim.AdamW(0.05), epochs=40, batch_size=16)
    >>> trainer.fit(X, y, validation=0.2).metrics["auc"]
    1.0
    >>> trainer.model is model
    True
    >>> trainer.start(X, y).wait().state
    'finished'
    """

    def __init__(
        self,
        model: Module,
        *,
        loss: str | Loss = "cross_entropy",
        optimizer: Optimizer | None = None,
        schedule: Schedule | None = None,
        metrics: Iterable[str] | None = None,
        callbacks: Iterable[Callback] | None = None,
        epochs: int = 10,
        batch_size: int = 64,
        accumulate: int = 1,
        class_weight: Sequence[float] | Literal["balanced"] | None = None,
        shuffle: bool = True,
        seed: int = 0,
    ) -> None:
        self._model = instance_of("model", model, Module, "wb.nn.Sequential(...)")
        self._callbacks = as_callbacks(callbacks)
        objective = as_objective(loss)
        if metrics is not None:
            objective = with_metrics(objective, metrics)
        self._recipe = Recipe(
            objective,
            instance_of("optimizer", optimizer or AdamW(), Optimizer, "wb.optim.AdamW()"),
            instance_of("schedule", schedule or Constant(), Schedule, "wb.schedules.Cosine()"),
            whole_number("epochs", epochs),
            whole_number("batch_size", batch_size),
            bool(shuffle),
            random_seed(seed),
            whole_number("accumulate", accumulate),
            _checked_class_weight(class_weight, objective),
        )
        # What `run.code` passes again.
        self._settings = {
            "loss": loss,
            "optimizer": optimizer,
            "schedule": schedule,
            "metrics": None if metrics is None else list(objective.score_names),
            "epochs": epochs,
            "batch_size": batch_size,
            "accumulate": accumulate,
            "class_weight": self._recipe.class_weight,
            "shuffle": bool(shuffle),
            "seed": seed,
        }

    @property
    def model(self) -> Module:
        """The network that is trained."""
        return self._model

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        sample_weight: Any = None,
        validation: Validation = None,
        resume_from: PathLike | None = None,
    ) -> Run:
        """Train to the end. Ctrl-C stops the run early, and still returns it.

        Parameters
        ----------
        X : array, tensor or table of numbers
            A `wb.scan` or a Dask DataFrame is streamed. Then `y` and `sample_weight` are the names
            of columns, and all the others are the inputs.
        y : array, tensor or column
            Labels from 0 for cross-entropy, or values for the errors. Rows match by position.
        sample_weight : array, tensor or column, optional
            The weight of each row. A step descends the weighted mean of its rows' losses.
        validation : (X, y), (X, y, sample_weight) or float, optional
            Rows to score after each epoch, or the share of `X` to hold out for that.
        resume_from : path, optional
            The path of a `wb.callbacks.Checkpoint`, whose run this one continues. The network's
            shapes, the data, the batch size and the seed must be the same; the epochs, schedule and
            callbacks may differ.
        """
        return self._prepare(X, y, validation, resume_from, sample_weight, copy=False)._launch(
            background=False, shown=True
        )

    def start(
        self,
        X: Any,
        y: Any,
        *,
        sample_weight: Any = None,
        validation: Validation = None,
        resume_from: PathLike | None = None,
    ) -> Run:
        """As `fit`, but train on a background thread, on a copy of the data, and return at once."""
        return self._prepare(X, y, validation, resume_from, sample_weight, copy=True)._launch(
            background=True
        )

    def find_learning_rate(
        self, X: Any, y: Any, *, low: float = 1e-6, high: float = 10.0, steps: int = 100
    ) -> RateSearch:
        """Try a higher rate at each step until the loss runs away. The model is left as it was.

        It uses this trainer's loss, optimizer and batches, but not its schedule or callbacks.

        Examples
        --------
        >>> X = [[x / 50] for x in range(-50, 50)]
        >>> trainer = wb.Trainer(wb.nn.Linear(1, 1, seed=0), loss="squared_error")
        >>> search = trainer.find_learning_rate(X, [3 * x for (x,) in X])
        >>> 0.01 < search.suggestion <= 1
        True
        """
        if not 0 < real_number("low", low) < real_number("high", high):
            raise InvalidValueError(f"low must be above 0 and below high ({high}), not {low}")
        sweep = Sweep(low, high, whole_number("steps", steps, least=10))
        training = as_examples(X, y, self._input_dtype(), copy=False)
        self._free_parameters()
        return search_rates(self._model, self._recipe, training, sweep)

    def _input_dtype(self) -> DType:
        parameters = self._model.named_parameters()
        if not parameters:
            raise GradientError("the model has no parameters to train")
        return next(iter(parameters.values())).dtype

    def _free_parameters(self) -> list[Node]:
        """The model's, once no other run is training them."""
        nodes = [parameter._node for parameter in self._model.parameters()]
        for owner in filter(None, map(_owners.get, nodes)):
            if not owner._steering.ending:
                raise StateError("another run is still training this model; stop() it first")
            owner._settle()
        return nodes

    def _setup(self, rows: int, held_out: Examples | None) -> Setup:
        settings: dict[str, Any] = self._settings | {
            "network": " ".join(repr(self._model).split()),
            "parameters": sum(parameter.size for parameter in self._model.parameters()),
            "callbacks": replay_callbacks(self._callbacks, []) or "none",
        }
        parts = {"training": rows}
        parts |= {"validation": len(held_out.inputs)} if held_out else {}
        return Setup(
            type(self._model).__name__,
            seed=settings.pop("seed"),
            settings=plain_settings(settings),
            rows=sum(parts.values()),
            parts=parts,
            held_out=(digest(held_out.inputs, held_out.targets),) if held_out else (),
        )

    def _divide(
        self, X: Any, y: Any, weights: Any, validation: Any, dtype: DType, *, copy: bool
    ) -> tuple[Examples | Feed, Examples | None]:
        """The rows to train on, and those to validate on."""
        share = float(validation) if isinstance(validation, numbers.Real) else None
        is_given = isinstance(validation, tuple | list) and len(validation) in (2, 3)
        if not (is_given or share is not None or validation is None):
            raise InvalidTypeError("validation must be a pair (X, y), or a share such as 0.2")
        training: Examples | Feed
        if is_in_pieces(X):
            scan = as_scan(X)
            columns = Columns.of(scan, y, weights, dtype)
            training = Feed(scan, columns, len(columns.inputs), share, self._recipe)
            if not is_given:
                return training, training.held_out
        else:
            training = as_examples(X, y, dtype, weights=weights, copy=copy)
            if share is not None:
                stratify = self._recipe.objective.task == "classification"
                kept, held_out = hold_out(
                    training, share, stratify=stratify, seed=self._recipe.seed
                )
                return kept, held_out
        if not is_given:
            return training, None
        inputs, targets, weighing = (*validation, None)[:3]
        if is_table(X) and is_table(inputs):
            names = columns.inputs if isinstance(training, Feed) else as_frame(X).columns
            inputs = as_frame(inputs).select(names)
        return training, as_examples(
            inputs, targets, dtype, weights=weighing, copy=copy, prefix="the validation "
        )

    def _prepare(
        self,
        X: Any,
        y: Any,
        validation: Any,
        resume_from: PathLike | None = None,
        weights: Any = None,
        *,
        copy: bool,
    ) -> Run:
        dtype = self._input_dtype()
        nodes = self._free_parameters()
        if self._settings["metrics"] and validation is None:
            raise InvalidValueError("metrics are measured on validation rows; pass validation= too")
        training, held_out = self._divide(X, y, weights, validation, dtype, copy=copy)
        learner = NetworkLearner(self._model, self._recipe, training, held_out)
        title = type(self._model).__name__
        share = source(validation) if isinstance(validation, numbers.Real) else None
        data = {} if validation is None else {"validation": share}
        data |= {} if weights is None else {"sample_weight": None}
        code = partial(trainer_code, self._settings, data, self._callbacks)
        task, notes = self._recipe.objective.task, learner.stepper.notes
        notes += training.notes if isinstance(training, Feed) else ()
        setup = self._setup(learner.stepper.rows, held_out)
        brief = Brief(title, self._model, learner.evaluate, task, notes, code=code, setup=setup)
        run = Run(learner, self._callbacks, brief, resume_from)
        leave_training(self._model)
        _owners.update(dict.fromkeys(nodes, run))
        return run
