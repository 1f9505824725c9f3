"""The MLP estimators, and settings for them that suit most tables."""

import copy
import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench._arguments import instance_of, one_of, one_or_many, real_number, whole_number
from workbench._wording import listing
from workbench.errors import InvalidValueError
from workbench.frames import Column, factorize
from workbench.ir import FLOAT32, FLOAT64, DType
from workbench.models._design import moments_of
from workbench.models._estimator import as_vector
from workbench.models._mlp.inputs import Inputs, fit_inputs
from workbench.models._mlp.network import ACTIVATIONS, build_network
from workbench.models._rounds import RoundsEstimator
from workbench.models._rows import Features, Rows, named_columns
from workbench.models._scanned import ScannedFeatures, feed_of
from workbench.models._targets import Classifier, Regressor
from workbench.nn import Sequential
from workbench.nn._module import in_mode
from workbench.optim import AdamW
from workbench.schedules import Constant, Cosine, Schedule, Warmup
from workbench.storing import storable
from workbench.tensors import Tensor, fuse, no_grad, zeros
from workbench.training import CLASSIFICATION, REGRESSION, Examples, NetworkLearner, Recipe, predict

# Batches grow with the table, so that an epoch has about this many steps.
_STEPS_PER_EPOCH = 64
_BATCH_SIZES = (16, 256)

# So few rows make one batch. Float64 then costs nothing, and a weight equals a repeated row.
_TINY_TABLE = 32

# Small tables need more epochs to get enough steps.
_WANTED_STEPS = 4000
_EPOCHS = (60, 200)

# A scan gets as many epochs as show the network this many rows in all.
_SCANNED_ROWS = 100_000_000
_SCANNED_EPOCHS = (3, 60)

# Up to this many rows, calling the network is quicker than tracing it first.
_FEW_TO_TRACE = 4096


def _clamp(value: int, bounds: tuple[int, int]) -> int:
    return max(bounds[0], min(value, bounds[1]))


@dataclass(eq=False, repr=False)
class _MLP(RoundsEstimator):
    hidden: Any = (128, 64)
    _: KW_ONLY
    activation: str = "relu"
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float = 3e-3
    schedule: Schedule | None = None
    weight_decay: float = 0.05
    dropout: float = 0.0
    embedding_dim: int = 8
    categorical: Any = None
    early_stopping: bool = False
    validation_fraction: float = 0.125
    patience: int = 25
    warm_start: bool = False
    random_state: Any = 0

    _takes_scans = True

    @property
    def embeddings_(self) -> dict[str, NDArray[Any]]:
        """For each column of categories, a row for missing and unseen ones, then one for each."""
        self._require_fit()
        _, sizes = self._preparation.layout
        if not sizes:
            return {}
        layer = self.network_[0]
        tables = np.split(layer.table.weight.detach().numpy().copy(), layer.starts.tolist()[1:])
        return dict(zip(sizes, tables, strict=True))

    @property
    def _dtype(self) -> DType:
        dtype: DType = self.network_[-1].weight.dtype
        return dtype

    def _output_count(self) -> int:
        raise NotImplementedError

    def _architecture(self, names: list[str]) -> dict[str, Any]:
        """The parameters that are built into the network."""
        return {
            "hidden": [whole_number("a size in hidden", size) for size in one_or_many(self.hidden)],
            "activation": one_of("activation", self.activation, ACTIVATIONS),
            "categorical": sorted(named_columns("categorical", self.categorical, names)),
            "embedding_dim": whole_number("embedding_dim", self.embedding_dim),
            "dropout": real_number("dropout", self.dropout, below=1),
        }

    def _begin(self, rows: Rows) -> None:
        """Learn how to prepare the rows, and make an untrained network."""
        built = self._built = self._architecture(rows.features.names)
        categorical = set(built["categorical"])
        # Clipping guards a classifier against wild values, but would stop a line extrapolating.
        known = rows if rows.features.sample is rows.features else Rows(rows.features.sample)
        self._preparation: Inputs = fit_inputs(
            known, categorical, clip=isinstance(self, Classifier)
        )
        numbers, sizes = self._preparation.layout
        self.network_: Sequential = build_network(
            numbers,
            list(sizes.values()),
            [*built["hidden"], self._output_count()],
            activation=built["activation"],
            embedding_dim=built["embedding_dim"],
            dropout=built["dropout"],
            seed=self._seed(),
            dtype=FLOAT64 if len(rows) <= _TINY_TABLE else FLOAT32,
        )

    def _examples(self, rows: Rows) -> Examples:
        assert rows.targets is not None
        return Examples(self._preparation(rows.features, self._dtype), rows.targets, rows.weights)

    def _recipe(self, rows: int) -> Recipe:
        batch_size = (
            _TINY_TABLE if rows <= _TINY_TABLE else _clamp(rows // _STEPS_PER_EPOCH, _BATCH_SIZES)
        )
        if self.batch_size is not None:
            batch_size = whole_number("batch_size", self.batch_size)
        epochs = _clamp(_WANTED_STEPS * batch_size // rows, _EPOCHS)
        schedule = Warmup(0.03, then=Cosine(floor=0.01)) if self.schedule is None else self.schedule
        return Recipe(
            objective=CLASSIFICATION if isinstance(self, Classifier) else REGRESSION,
            optimizer=AdamW(self.learning_rate, weight_decay=self.weight_decay),
            schedule=instance_of("schedule", schedule, Schedule, "wb.schedules.Cosine()"),
            epochs=epochs if self.epochs is None else whole_number("epochs", self.epochs),
            batch_size=batch_size,
            shuffle=True,
            seed=self._seed(),
        )

    def _take_up(self, rows: Rows, *, goes_on: bool) -> None:
        """A network that goes on is copied, so that a refused fit leaves the old one."""
        if not goes_on:
            self._begin(rows)
            return
        wanted = self._architecture(rows.features.names)
        for name, built in getattr(self, "_built", {}).items():
            if wanted[name] != built:
                raise InvalidValueError(
                    f"the network was built with {name}={built}, and cannot go on with "
                    f"{wanted[name]}; set it back, or fit with warm_start=False"
                )
        self.network_ = copy.deepcopy(self.network_)
        self._preparation = self._preparation.extended(rows.features)

    def _learner(self, training: Rows, validation: Rows | None) -> NetworkLearner:
        training = training.with_weight()
        recipe = self._recipe(len(training))
        self._take_up(training, goes_on=self._is_warm())
        self._momentum: tuple[int, dict[str, Tensor]] | None = None
        held_out = None if validation is None else self._examples(validation)
        if not isinstance(training.features, ScannedFeatures):
            return NetworkLearner(self.network_, recipe, self._examples(training), held_out)
        if self.epochs is None:
            recipe = replace(recipe, epochs=_clamp(_SCANNED_ROWS // len(training), _SCANNED_EPOCHS))
        numbers, sizes = self._preparation.layout
        # A copy, since the pieces are read on other threads, or on workers, while this one trains.
        read = copy.deepcopy(self)._examples
        feed = feed_of(training, read, numbers + len(sizes), recipe)
        return NetworkLearner(self.network_, recipe, feed, held_out)

    def _train_once(self, X: Any, y: Any, weights: Any) -> Self:
        was_fitted = self.__sklearn_is_fitted__()
        with self._restoring_on_failure():
            rows = self._weigh(self._read_training(X, y, weights)).with_weight()
            recipe = replace(self._recipe(len(rows)), schedule=Constant(), epochs=1)
            self._take_up(rows, goes_on=was_fitted)
            learner = NetworkLearner(self.network_, recipe, self._examples(rows), None)
            if earlier := getattr(self, "_momentum", None):
                # Adam's moments carry over, and so does the count of steps that corrects them.
                epoch = math.ceil(earlier[0] / learner.steps_per_epoch)
                learner.load_state(learner.state() | {"epoch": epoch, "optimizer": earlier[1]})
            end = learner.step + learner.steps_per_epoch
            while learner.step < end:
                learner.advance(math.inf, end)
            steps = learner.steps_per_epoch + (earlier[0] if earlier else 0)
            self._momentum = steps, learner.snapshot()["optimizer"]
        return self

    def _outputs(self, features: Features) -> Tensor:
        inputs = self._preparation(features, self._dtype)
        if len(inputs) > _FEW_TO_TRACE:
            return predict(self.network_, inputs).astype(FLOAT64)
        with no_grad(), in_mode(self.network_, training=False), fuse():
            return self.network_(inputs).astype(FLOAT64)

    def _after_load(self) -> None:
        if not self.__sklearn_is_fitted__():
            return
        numbers, sizes = self._preparation.layout
        with no_grad():
            outputs = self.network_(zeros((1, numbers + len(sizes)), dtype=self._dtype))
        lengths = {name: len(table) for name, table in self.embeddings_.items()}
        if outputs.shape != (1, self._output_count()) or lengths != sizes:
            raise InvalidValueError("its network does not match its columns and targets")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


@storable("models.MLPRegressor")
@dataclass(eq=False, repr=False)
class MLPRegressor(Regressor, _MLP):
    """A network of dense layers, trained by AdamW on squared error, on any table.

    Numbers and the target are standardised, gaps are filled and flagged, dates are expanded, and
    each category gets a learned vector. The same rows and seed give the same bits.

    Parameters
    ----------
    hidden : sequence of int
        The width of each hidden layer.
    activation : {"relu", "tanh", "sigmoid", "gelu", "silu"}
        What follows each hidden layer.
    epochs : int, optional
        By default from 60 to 200, or for a scan from 3 to 60: more for a smaller table.
    batch_size : int, optional
        By default from 16 to 256: more for a larger table.
    learning_rate : float
    schedule : wb.schedules.Schedule, optional
        By default a short warm-up, and then a cosine decay.
    weight_decay : float
    dropout : float
        The share of each hidden layer's outputs that a training step zeroes.
    embedding_dim : int
        The length of a category's vector.
    categorical : list of str or int, optional
        Columns of numbers to take as categories, as text and pandas categoricals always are.
    early_stopping : bool
        Keep the epoch with the least validation loss, and stop `patience` epochs after it. Unless
        `fit` is given validation rows, a `validation_fraction` of the rows is held out for that.
    validation_fraction : float
    patience : int
    warm_start : bool
        Whether `fit` trains the network that it has for `epochs` more.
    random_state : int, RandomState or None
        Fixes the starting weights, the order of the rows and the dropout.

    Attributes
    ----------
    network_ : wb.nn.Sequential
    embeddings_ : dict
    history_ : pandas.DataFrame
        The losses after each epoch of the last `fit`, for the standardised target.

    Examples
    --------
    >>> penguins = wb.datasets.penguins().drop_missing("body_mass_g")
    >>> X, y = penguins.drop("body_mass_g"), penguins["body_mass_g"]
    >>> model = wb.models.MLPRegressor(epochs=20).fit(X, y)
    >>> round(model.score(X, y), 1), model.embeddings_["species"].shape
    (0.9, (4, 8))
    """

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train for one epoch on these rows, at a constant rate.

        The first rows that it sees settle the scaling and the categories.

        Examples
        --------
        >>> model = wb.models.MLPRegressor().partial_fit([[0.0], [1.0]], [0.0, 2.0])
        >>> model.partial_fit([[2.0]], [4.0]).predict([[1.5]]).shape
        (1,)
        """
        return self._train_once(X, y, sample_weight)

    def _output_count(self) -> int:
        return math.prod(self._center.shape)

    def _begin(self, rows: Rows) -> None:
        assert rows.targets is not None
        table = Features(rows.targets.reshape(len(rows), -1).numpy())
        mean, variance, _ = moments_of(table, rows.weights)
        shape = rows.targets.shape[1:]
        self._center = mean.reshape(shape)
        self._scale = (variance + (variance == 0)).sqrt().reshape(shape)
        super()._begin(rows)

    def _examples(self, rows: Rows) -> Examples:
        examples = super()._examples(rows)
        if (found := examples.targets.size // len(rows)) != self._output_count():
            raise InvalidValueError(
                f"y has {found} columns, but the model predicts {self._output_count()}"
            )
        return examples._replace(targets=(examples.targets - self._center) / self._scale)

    def _values(self, features: Features) -> Tensor:
        outputs = self._outputs(features).reshape(len(features), *self._center.shape)
        return outputs * self._scale + self._center

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


@storable("models.MLPClassifier")
@dataclass(eq=False, repr=False)
class MLPClassifier(Classifier, _MLP):
    """A network of dense layers, trained by AdamW on log loss, on any table.

    It also clips values that lie far out. It has the parameters and attributes of `MLPRegressor`,
    and these.

    Parameters
    ----------
    class_weight : dict or "balanced", optional
        A factor on the weight of each label's rows. "balanced" makes all classes weigh the same.

    Attributes
    ----------
    classes_ : array
        The labels, sorted.

    Examples
    --------
    >>> penguins = wb.datasets.penguins()
    >>> X, y = penguins.drop("species"), penguins["species"]
    >>> wb.models.MLPClassifier(epochs=10).fit(X, y).predict(X.head(2))
    array(['Adelie', 'Adelie'], dtype=object)
    """

    _: KW_ONLY
    class_weight: Any = None

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Train for one epoch on these rows, at a constant rate.

        The first rows that it sees settle the scaling and the categories. They settle the labels
        too, unless `classes` lists them all.

        Examples
        --------
        >>> model = wb.models.MLPClassifier().partial_fit([[0.0], [1.0]], [0, 1], classes=[0, 1, 2])
        >>> model.partial_fit([[2.0]], [2]).classes_
        array([0, 1, 2])
        """
        if classes is None:
            return self._train_once(X, y, sample_weight)
        labels = factorize(as_vector("classes", classes))[0]
        if self.__sklearn_is_fitted__() and labels.to_list() != self._labels.to_list():
            raise InvalidValueError(
                f"classes holds {listing(labels)}, but it was {listing(self._labels)} before"
            )
        self._declared = labels
        try:
            return self._train_once(X, y, sample_weight)
        finally:
            del self._declared

    def _learn_classes(self, column: Column) -> None:
        super()._learn_classes(getattr(self, "_declared", column))

    def _output_count(self) -> int:
        return len(self.classes_)

    def _probabilities(self, features: Features) -> Tensor:
        return self._outputs(features).softmax()
