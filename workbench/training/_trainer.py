"""Training a network on arrays."""

import numbers
from collections.abc import Iterable
from typing import Any
from weakref import WeakValueDictionary

from workbench._arguments import instance_of, random_seed, whole_number
from workbench._wording import quote
from workbench.callbacks import Callback
from workbench.errors import GradientError, InvalidTypeError, InvalidValueError, StateError
from workbench.frames import as_frame
from workbench.ir import DType, Node
from workbench.nn import Module
from workbench.optim import AdamW
from workbench.schedules import Constant, Schedule
from workbench.training._examples import as_examples, hold_out
from workbench.training._learner import Brief
from workbench.training._loop import Loop
from workbench.training._network import NetworkLearner, Recipe
from workbench.training._objectives import Loss, as_objective
from workbench.training._run import Run, as_callbacks

# The run that last trained each parameter.
_owners: "WeakValueDictionary[Node, Loop]" = WeakValueDictionary()


class Trainer:
    """Trains a network in place.

    The step (forward, backward and update) is traced once and then runs in C. The same weights,
    data and seed give the same bits, whatever the number of threads.

    Parameters
    ----------
    model : wb.nn.Module
    loss : {"cross_entropy", "squared_error"} or function
        A function takes the batch's outputs and targets as tensors, and gives their mean loss.
    optimizer : wb.optim.AdamW, optional
    schedule : wb.schedules.Schedule, optional
        By default the rate is constant.
    callbacks : list of wb.callbacks.Callback, optional
    epochs, batch_size : int
        Every row is used once in each epoch, so the last batch may be short.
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
    """

    def __init__(
        self,
        model: Module,
        *,
        loss: str | Loss = "cross_entropy",
        optimizer: AdamW | None = None,
        schedule: Schedule | None = None,
        callbacks: Iterable[Callback] | None = None,
        epochs: int = 10,
        batch_size: int = 64,
        shuffle: bool = True,
        seed: int = 0,
    ) -> None:
        self._model = instance_of("model", model, Module, "wb.nn.Sequential(...)")
        self._callbacks = as_callbacks(callbacks)
        self._recipe = Recipe(
            as_objective(loss),
            instance_of("optimizer", optimizer or AdamW(), AdamW, "wb.optim.AdamW()"),
            instance_of("schedule", schedule or Constant(), Schedule, "wb.schedules.Cosine()"),
            whole_number("epochs", epochs),
            whole_number("batch_size", batch_size),
            bool(shuffle),
            random_seed(seed),
        )

    @property
    def model(self) -> Module:
        """The network that is trained."""
        return self._model

    def fit(self, X: Any, y: Any, *, validation: tuple[Any, Any] | float | None = None) -> Run:
        """Train to the end. Ctrl-C stops the run early, and still returns it.

        Parameters
        ----------
        X : array, tensor or table of numbers
        y : array, tensor or column
            Labels from 0 for cross-entropy, or values for squared error. Rows match by position.
        validation : (X, y) or float, optional
            Rows to score after each epoch, or the share of `X` to hold out for that.
        """
        return self._prepare(X, y, validation, copy=False)._launch(background=False)

    def start(self, X: Any, y: Any, *, validation: tuple[Any, Any] | float | None = None) -> Run:
        """As `fit`, but train on a background thread, on a copy of the data, and return at once."""
        return self._prepare(X, y, validation, copy=True)._launch(background=True)

    def _input_dtype(self) -> DType:
        parameters = self._model.named_parameters()
        if not parameters:
            raise GradientError("the model has no parameters to train")
        for name, parameter in parameters.items():
            if not (parameter._storage.writable and parameter._storage.layout.is_contiguous):
                raise InvalidValueError(
                    f"parameter {quote(name)} is a read-only or strided view; make it from a copy"
                )
        return next(iter(parameters.values())).dtype

    def _prepare(self, X: Any, y: Any, validation: Any, *, copy: bool) -> Run:
        dtype = self._input_dtype()
        nodes = [parameter._node for parameter in self._model.parameters()]
        for loop in filter(None, map(_owners.get, nodes)):
            if not loop.steering.ending:
                raise StateError("another run is still training this model; stop() it first")
            loop.ended.wait()
        training = as_examples(X, y, dtype, copy=copy)
        held_out = None
        if isinstance(validation, numbers.Real):
            stratify = self._recipe.objective.task == "classification"
            training, held_out = hold_out(
                training, float(validation), stratify=stratify, seed=self._recipe.seed
            )
        elif isinstance(validation, tuple | list) and len(validation) == 2:
            inputs, targets = validation
            if hasattr(X, "columns") and hasattr(inputs, "columns"):
                inputs = as_frame(inputs).select(as_frame(X).columns)
            held_out = as_examples(inputs, targets, dtype, copy=copy, prefix="the validation ")
        elif validation is not None:
            raise InvalidTypeError("validation must be a pair (X, y), or a share such as 0.2")
        learner = NetworkLearner(self._model, self._recipe, training, held_out)
        title = type(self._model).__name__
        brief = Brief(title, self._model, learner.evaluate, self._recipe.objective.task)
        run = Run(learner, self._callbacks, brief)
        _owners.update(dict.fromkeys(nodes, run._loop))
        return run
