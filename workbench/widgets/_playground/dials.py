"""The models that the playground offers, and the settings of each."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from workbench import models, schedules
from workbench._arguments import one_of, one_or_many
from workbench._wording import quote, suggestion
from workbench.errors import InvalidTypeError
from workbench.models._mlp.network import ACTIVATIONS
from workbench.widgets._studio.settings import SEED, SETTINGS


class Dial(NamedTuple):
    """A parameter of an estimator: where it starts, and the values that the view lists."""

    start: Any
    values: tuple[Any, ...]


class Offer(NamedTuple):
    """A model whose first rounds are the same however many follow."""

    title: str
    make: Callable[..., Any]
    dials: dict[str, Dial]


_RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
_LAYERS = ((1,), (2,), (4,), (8,), (32,), (4, 4), (8, 8), (32, 32), (128, 128), (32, 32, 32))
_LEAF_ROWS = (1, 5, 20, 50)

MODELS = {
    "linear": Offer(
        "Linear model",
        models.LogisticRegression,
        {"C": Dial(1.0, (0.001, 0.01, 0.1, 1.0, 10.0, 1000.0))},
    ),
    "mlp": Offer(
        "MLP",
        partial(models.MLPClassifier, schedule=schedules.Constant()),
        {
            "hidden": Dial((8, 8), _LAYERS),
            "activation": Dial("relu", tuple(ACTIVATIONS)),
            "learning_rate": Dial(0.003, (0.0001, 0.0003, *_RATES)),
            "weight_decay": Dial(0.0, (0.0, 0.01, 0.1, 1.0)),
        },
    ),
    "boosting": Offer(
        "Boosting",
        models.BoostingClassifier,
        {
            "max_leaves": Dial(4, (2, 4, 8, 31, 127)),
            "min_samples_leaf": Dial(5, _LEAF_ROWS),
            "learning_rate": Dial(0.1, _RATES[2:]),
        },
    ),
    "forest": Offer(
        "Forest",
        models.ForestClassifier,
        {
            "max_depth": Dial(None, (1, 2, 4, 8, None)),
            "min_samples_leaf": Dial(1, _LEAF_ROWS),
        },
    ),
}


def caption(name: str) -> tuple[str, str]:
    """A setting's label and hint, which are the studio's where that has it too."""
    if name == "activation":
        return "Activation", "The bend after each hidden layer"
    setting = SEED if name == "seed" else SETTINGS[name]
    return setting.label, setting.hint


def written(value: Any) -> str:
    """A setting as its list shows it."""
    if value is None:
        return "no limit"
    parts = [f"{part:g}" if isinstance(part, float) else str(part) for part in one_or_many(value)]
    return ", ".join(parts) or "none"


def settings_of(model: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """All of a model's settings. It is for the estimator to judge their values."""
    dials = MODELS[one_of("model", model, MODELS)].dials
    for name in given:
        if name not in dials:
            raise InvalidTypeError(
                f"the model {quote(model)} has no setting {quote(name)}; {suggestion(name, dials)}"
            )
    settings = {name: dial.start for name, dial in dials.items()} | dict(given)
    if "hidden" in settings:
        settings["hidden"] = tuple(one_or_many(settings["hidden"]))
    return settings
