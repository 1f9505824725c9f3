"""What the `model` argument stands for, and the form in which each estimator wants its columns."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from workbench import models
from workbench._arguments import one_of, whole_number
from workbench._wording import listing, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.models._estimator import Estimator
from workbench.models._rows import named_columns
from workbench.preprocessing import TableEncoder
from workbench.workflow._regrowing import FEW_ROWS

_ENOUGH_TO_SAMPLE = 6


class _Preset(NamedTuple):
    title: str
    classifier: type[Estimator]
    regressor: type[Estimator]
    settings: Callable[[int, int], dict[str, Any]] = lambda rows, columns: {}


def _boosting_settings(rows: int, columns: int) -> dict[str, Any]:
    """Few validation rows give a ragged curve, which smaller and more varied steps smooth out."""
    settings = {"n_estimators": 1000, "early_stopping": True, "patience": 20}
    if rows >= FEW_ROWS:
        return settings
    share = 0.7 if columns >= _ENOUGH_TO_SAMPLE else None
    return settings | {"learning_rate": 0.05, "patience": 50, "max_features": share}


_PRESETS = {
    "boosting": _Preset(
        "Boosting", models.BoostingClassifier, models.BoostingRegressor, _boosting_settings
    ),
    "mlp": _Preset(
        "MLP", models.MLPClassifier, models.MLPRegressor, lambda *_: {"early_stopping": True}
    ),
    "linear": _Preset("Linear model", models.LogisticRegression, models.Ridge),
    "forest": _Preset("Forest", models.ForestClassifier, models.ForestRegressor),
}

_ROUND_COUNTS = ("epochs", "n_estimators", "max_iter")


def task_of(model: Any, task: str | None) -> str | None:
    """Check `model`, and give the task, if either it or the caller settles that."""
    if isinstance(model, str):
        one_of("model", model, _PRESETS)
        return task
    if isinstance(model, type):
        raise InvalidTypeError(f"model must be an instance, so write {model.__name__}()")
    if not all(hasattr(model, method) for method in ("fit", "predict", "__sklearn_tags__")):
        raise InvalidTypeError(
            f"model must be {listing(_PRESETS, conjunction='or')}, or a scikit-learn estimator "
            f"that predicts, not {type(model).__name__}"
        )
    own = "classification" if is_classifier(model) else "regression" * is_regressor(model)
    if not own and get_tags(model).estimator_type:
        raise InvalidTypeError(f"{title_of(model)} is neither a classifier nor a regressor")
    if own and task not in (None, own):
        raise InvalidValueError(f"task is {quote(task)}, but {title_of(model)} is for {own}")
    return own or task


def title_of(model: Any) -> str:
    """What to call it."""
    if isinstance(model, str):
        return _PRESETS[model].title
    return (
        title_of(model[-1]) + " pipeline" if isinstance(model, Pipeline) else type(model).__name__
    )


def _named(parameters: dict[str, Any], name: str) -> list[str]:
    """The parameters of that name, at any depth."""
    return [path for path in parameters if path.rpartition("__")[2] == name]


def make_estimator(
    model: Any, is_classification: bool, shape: tuple[int, int], epochs: int | None, seed: int
) -> Any:
    """A new estimator, in which whatever was left to chance follows `seed`."""
    if isinstance(model, str):
        preset = _PRESETS[model]
        kind = preset.classifier if is_classification else preset.regressor
        estimator = kind(**preset.settings(*shape))
    else:
        estimator = clone(model)
    parameters = estimator.get_params()
    unseeded = [path for path in _named(parameters, "random_state") if parameters[path] is None]
    estimator.set_params(**dict.fromkeys(unseeded, seed % 2**32))
    if epochs is None:
        return estimator
    if (count := next((name for name in _ROUND_COUNTS if name in parameters), None)) is None:
        raise InvalidValueError(f"{title_of(model)} has no rounds for epochs= to set; leave it out")
    return estimator.set_params(**{count: whole_number("epochs", epochs)})


def renumber_classes(estimator: Any, labels: list[Any], learned: list[Any]) -> None:
    """Estimators see positions among the `learned` labels, so weights by label have to follow."""
    parameters = estimator.get_params()
    for path in _named(parameters, "class_weight"):
        if isinstance(weights := parameters[path], dict):
            if unknown := [label for label in weights if label not in labels]:
                raise InvalidValueError(
                    f"class_weight names {listing(unknown)}, but the classes are {listing(labels)}"
                )
            renumbered = {place: weights.get(label, 1) for place, label in enumerate(learned)}
            estimator.set_params(**{path: renumbered})


def follow_encoded_columns(estimator: Any, encoder: TableEncoder) -> None:
    """`categorical` picks among the features, which the encoder may drop or expand."""
    if isinstance(estimator, Estimator) and getattr(estimator, "categorical", None) is not None:
        outputs = encoder.get_feature_names_out().tolist()
        picked = named_columns("categorical", estimator.categorical, list(encoder.treatments_))
        picked = {name for name in picked if encoder.treatments_[name] != "text"}
        pairs = zip(outputs, encoder.sources_, strict=True)
        estimator.set_params(categorical=[name for name, source in pairs if source in picked])


def prepares_itself(estimator: Any) -> bool:
    """Whether it is a pipeline, or is built around one."""
    parts = [estimator, *estimator.get_params().values()]
    return any(isinstance(part, Pipeline | ColumnTransformer) for part in parts)


def encoder_for(estimator: Any) -> TableEncoder:
    """Our own estimators that take text and gaps get them, and all others get plain numbers."""
    if isinstance(estimator, Estimator) and get_tags(estimator).input_tags.string:
        encoder = TableEncoder(output="native")
    else:
        # Clipping guards a classifier against wild values, but stops a line from extrapolating.
        encoder = TableEncoder(clip=is_classifier(estimator))
    # What follows needs Frames and arrays, whatever `sklearn.set_config` asks of transformers.
    encoder.set_output(transform="default")
    return encoder
