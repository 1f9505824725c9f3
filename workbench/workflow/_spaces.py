"""The settings that a search tries."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats
from sklearn.model_selection import ParameterGrid, ParameterSampler

from workbench._wording import quote, suggestion
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.workflow._estimators import title_of

Settings = dict[str, Any]

# By the start of the name of one of our estimators.
_SPACES: dict[str, Settings] = {
    "Boosting": {
        "learning_rate": stats.loguniform(0.03, 0.3),
        "max_leaves": [4, 8, 16, 31, 63, 127],
        "min_samples_leaf": [5, 10, 20, 50, 100],
        "l2_regularization": stats.loguniform(0.01, 100),
        "max_features": [0.5, 0.75, 1.0],
    },
    "Forest": {
        "min_samples_leaf": [1, 2, 5, 10, 20, 50],
        "max_features": [0.2, 0.35, 0.5, 0.75, 1.0],
    },
    "MLP": {
        "hidden": [(64,), (64, 64), (128, 64), (256, 128)],
        "dropout": [0.0, 0.1, 0.25],
        "learning_rate": stats.loguniform(3e-4, 1e-2),
        "weight_decay": stats.loguniform(1e-3, 0.3),
    },
    "Logistic": {"C": stats.loguniform(1e-3, 1e3)},
    "Ridge": {"alpha": stats.loguniform(1e-3, 1e3)},
}


def _own_space(estimator: Any) -> Settings:
    kind = type(estimator)
    for family, space in _SPACES.items():
        if kind.__module__.startswith("workbench.") and kind.__name__.startswith(family):
            return space
    raise InvalidValueError(
        f"there are no default settings to try for {title_of(estimator)}; "
        'pass something like space={"alpha": [0.1, 1, 10]}'
    )


def _check(space: Any, estimator: Any) -> None:
    if not isinstance(space, Mapping) or not space:
        raise InvalidTypeError(
            f'space must be a dict such as {{"learning_rate": [0.03, 0.1]}}, not {quote(space)}'
        )
    known = estimator.get_params()
    for name, values in space.items():
        if name not in known:
            raise InvalidValueError(
                f"{title_of(estimator)} has no setting {quote(name)}; {suggestion(name, known)}"
            )
        is_list = isinstance(values, Sequence | np.ndarray) and not isinstance(values, str)
        if not (hasattr(values, "rvs") or (is_list and len(values))):
            raise InvalidTypeError(
                f"the values to try for {quote(name)} must be a list that is not empty, or a "
                f"distribution from scipy.stats, not {quote(values)}"
            )


def _sample(space: Mapping[str, Any], count: int, seed: int) -> list[Settings]:
    if not any(hasattr(values, "rvs") for values in space.values()):
        count = min(count, len(ParameterGrid(dict(space))))
    return [
        {
            name: drawn[name].item() if isinstance(drawn[name], np.generic) else drawn[name]
            for name in space
        }
        for drawn in ParameterSampler(dict(space), count, random_state=seed % 2**32)
    ]


def draw_settings(estimator: Any, space: Any, count: int, seed: int) -> list[Settings]:
    """Up to `count` settings. With no `space`, the first is the estimator as it is."""
    if space is not None:
        _check(space, estimator)
        return _sample(space, count, seed)
    own = _own_space(estimator)
    rounded = [
        {name: float(f"{v:.2g}") if isinstance(v, float) else v for name, v in drawn.items()}
        for drawn in _sample(own, count, seed)
    ]
    return [{name: getattr(estimator, name) for name in own}, *rounded][:count]
