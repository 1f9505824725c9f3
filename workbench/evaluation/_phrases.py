"""How scores are written for people."""

import math

from workbench._wording import figure

_SCORE_NAMES = {
    "auc": "AUC",
    "average_precision": "Avg. precision",
    "f1": "F1",
    "log_loss": "Log loss",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}


def score_name(name: str) -> str:
    """A metric as a heading."""
    return _SCORE_NAMES.get(name) or (name[:1].upper() + name[1:]).replace("_", " ")


def score_text(value: float) -> str:
    """To three decimals, where those say enough."""
    return f"{value:z.3f}" if value == 0 or 0.01 <= abs(value) < 10 else figure(value, digits=3)


def stated(name: str, score: float, interval: tuple[float, float], baseline: float) -> str:
    """A score with what it takes to judge it.

    >>> stated("auc", 0.7712, (0.7668, 0.7751), 0.5)
    'AUC 0.771 (0.767 to 0.775), baseline 0.500'
    """
    span = "" if math.isnan(sum(interval)) else f" ({' to '.join(map(score_text, interval))})"
    return f"{score_name(name)} {score_text(score)}{span}, baseline {score_text(baseline)}"
