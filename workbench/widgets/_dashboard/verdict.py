"""How good a model is, for someone who has not heard of AUC."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from workbench._wording import figure, percent, quote
from workbench.training import Run

_amount = partial(figure, digits=3)


def _range(run: Run, metric: str, spell: Callable[[float], str]) -> str:
    low, high = run.intervals.get(metric, (math.nan, math.nan))
    if not low < high:
        return ""
    return f"On more rows like these, expect {spell(low)} to {spell(high)}."


def _tile(run: Run, metric: str, label: str, spell: Callable[[float], str]) -> dict[str, Any]:
    score, guess = run.metrics[metric], run.baseline[metric]
    full = max(score, guess) or 1 if metric == "mae" else 1
    return {
        "label": label,
        "score": spell(score),
        "guess": spell(guess),
        "sizes": [round(100 * value / full, 1) for value in (score, guess)],
        "range": _range(run, metric, spell),
    }


def _is_better(run: Run, metric: str) -> bool:
    """Only if the whole of the interval is."""
    low, high = run.intervals.get(metric, (math.nan, math.nan))
    return high < run.baseline[metric] if metric == "mae" else low > run.baseline[metric]


def verdict(run: Run) -> dict[str, Any]:
    """Of a run that has ended with scores."""
    target, rows = quote(run.model._name), run._evaluation().description.replace("held-out ", "")
    if run.task == "regression":
        is_better = _is_better(run, "mae")
        guessing = "Guessing means always giving the average."
        tiles = [_tile(run, "mae", "How far off it is, on average", _amount)]
    else:
        is_better = _is_better(run, "auc") or _is_better(run, "accuracy")
        guessing = "Guessing means always giving the commonest answer."
        tiles = [_tile(run, "accuracy", "How often it is right", percent)]
        if len(run.model.classes_) == 2 and not math.isnan(run.metrics["auc"]):
            label = "How often it tells apart one row of each kind"
            tiles.append(_tile(run, "auc", label, percent))
    how = "better" if is_better else "no better, as far as this test can tell,"
    return {
        "headline": f"The model predicts {target} {how} than guessing",
        "isBetter": is_better,
        "lead": f"It was tested on {rows} that it never saw while learning. {guessing}",
        "tiles": tiles,
        "cautions": [finding.message for finding in run.findings],
        "wasStopped": run.state == "stopped",
    }
