"""The network behind ``model="mlp"``, and settings for it that suit most tables."""

from itertools import pairwise

from workbench.callbacks import EarlyStopping
from workbench.nn import Linear, Module, ReLU, Sequential
from workbench.optim import AdamW
from workbench.schedules import Cosine, Warmup
from workbench.tensors import Tensor
from workbench.training import CLASSIFICATION, REGRESSION, Examples, NetworkLearner, Recipe, predict

_HIDDEN = (128, 64)
_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.05

# Batches grow with the table, so that an epoch has about this many steps.
_STEPS_PER_EPOCH = 64
_BATCH_SIZES = (16, 256)

# Small tables need more epochs to get enough steps.
_WANTED_STEPS = 4000
_EPOCHS = (60, 200)


def _clamp(value: int, bounds: tuple[int, int]) -> int:
    return max(bounds[0], min(value, bounds[1]))


class MLP:
    """Two hidden ReLU layers over standardised features. `classes` is None for regression."""

    def __init__(self, features: int, classes: int | None, seed: int) -> None:
        self._classes = classes
        self._seed = seed
        layers: list[Module] = []
        for index, sizes in enumerate(pairwise((features, *_HIDDEN, classes or 1))):
            layers += [Linear(*sizes, seed=(seed * (len(_HIDDEN) + 1) + index) % 2**64), ReLU()]
        self.network = Sequential(*layers[:-1])

    def learner(
        self, training: Examples, validation: Examples, epochs: int | None
    ) -> NetworkLearner:
        """AdamW with a short warm-up and a cosine decay."""
        rows = len(training.inputs)
        batch_size = _clamp(rows // _STEPS_PER_EPOCH, _BATCH_SIZES)
        recipe = Recipe(
            objective=CLASSIFICATION if self._classes else REGRESSION,
            optimizer=AdamW(_LEARNING_RATE, weight_decay=_WEIGHT_DECAY),
            schedule=Warmup(0.03, then=Cosine(floor=0.01)),
            epochs=epochs or _clamp(_WANTED_STEPS * batch_size // rows, _EPOCHS),
            batch_size=batch_size,
            shuffle=True,
            seed=self._seed,
        )
        return NetworkLearner(self.network, recipe, training, validation)

    @staticmethod
    def early_stopping(epochs: int) -> EarlyStopping:
        """Much of the gain comes as the rate falls, so patience grows with the schedule."""
        return EarlyStopping(patience=max(10, epochs // 4))

    def predict(self, features: Tensor) -> Tensor:
        """In float64: each class's probability, or the standardised value."""
        outputs = predict(self.network, features).astype("float64")
        return outputs.softmax() if self._classes else outputs.reshape(len(features))
