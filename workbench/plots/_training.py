"""A run's board: its curves on one axis of epochs, and its results."""

import math
from collections.abc import Sequence

import pandas as pd

from workbench._wording import counted, figure
from workbench.plots._geometry import Scale, Scene, line
from workbench.training import Evaluation, Event, Run

_SCORE_NAMES = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "log_loss": "Log loss",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "loss": "Loss",
}

# Each panel's title, and the label and tone of each column of the history that it draws.
_PANELS = {
    "Loss": {"loss": ("training", "quiet"), "val_loss": ("validation", "accent")},
    "Validation AUC": {"val_auc": ("AUC", "accent")},
    "Validation R²": {"val_r2": ("R²", "accent")},
    "Learning rate": {"learning_rate": ("rate", "quiet")},
}

_INTERVENTIONS = {"pause": "paused", "learning_rate": "rate changed"}

_SETTLING_EPOCHS = 5
_MOST_DOTS = 120
_MOST_POINTS = 1000
_LABEL_GAP = 13
_SAMPLE_ROWS = 5

Row = dict[str, float]


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def _spread_labels(series: list[Scene]) -> None:
    """Part two labels that would overlap."""
    if len(series) == 2:
        upper, lower = sorted(series, key=lambda item: item["labelAt"])
        if lower["labelAt"] - upper["labelAt"] < _LABEL_GAP:
            middle = min(100 - _LABEL_GAP / 2, (upper["labelAt"] + lower["labelAt"]) / 2)
            upper["labelAt"], lower["labelAt"] = middle - _LABEL_GAP / 2, middle + _LABEL_GAP / 2


def _series(name: str, title: str, rows: Sequence[Row], epochs: Scale, scale: Scale) -> Scene:
    label, tone = _PANELS[title][name]
    is_rate = name == "learning_rate"
    finite = [row for row in rows if math.isfinite(row[name])]
    points = [(epochs.across(row["epoch"]), scale.down(row[name], beyond=1000)) for row in finite]
    inside = [(x, y) for x, y in points if 0 <= y <= 100]
    return {
        "name": name,
        "tone": tone,
        "line": line(points),
        "dots": inside if len(inside) <= _MOST_DOTS and not is_rate else inside[-1:],
        "label": f"{label} {figure(rows[-1][name], digits=2 if is_rate else 4)}" if rows else "",
        "labelAt": inside[-1][1] if inside else 50,
    }


def _panel(title: str, names: Sequence[str], rows: Sequence[Row], epochs: Scale) -> Scene:
    is_strip = "learning_rate" in names
    values = [row[name] for row in rows for name in names]
    if "loss" in names and len(rows) > _SETTLING_EPOCHS:
        # The first epoch's mean includes the untrained model, and would flatten all the rest.
        values = values[1:]
    scale = Scale(0, 1.15 * max(values, default=0) or 1) if is_strip else Scale.around(values)
    series = [_series(name, title, rows, epochs, scale) for name in names]
    _spread_labels(series)
    levels = scale.ticks(2 if is_strip else 5) if rows else []
    ticks = [{"at": scale.down(level), "text": figure(level, digits=6)} for level in levels]
    return {"title": title, "isStrip": is_strip, "series": series, "ticks": ticks, "marks": []}


def _add_marks(panels: list[Scene], run: Run, events: Sequence[Event], epochs: Scale) -> None:
    """The best epoch is named on the first panel, and interventions on the last."""
    marks = [
        (event.step * run.epochs / run.steps, _INTERVENTIONS[event.kind], panels[-1])
        for event in events
        if event.kind in _INTERVENTIONS
    ]
    if run.best_epoch is not None:
        marks.append((run.best_epoch, "best", panels[0]))
    for panel in panels:
        for epoch, text, home in marks:
            panel["marks"].append({"at": epochs.across(epoch), "text": text * (panel is home)})


def _chart(run: Run, events: Sequence[Event], live: bool) -> Scene:
    rows = [event.values for event in events if event.kind == "epoch"]
    # The axis grows in jumps, so that a young curve is legible and an old one holds still.
    reach = 10 * 2 ** max(0, math.ceil(math.log2((len(rows) + 1) / 10)))
    epochs = Scale(0, min(run.epochs, reach) if live else max(1, len(rows)))
    rows = rows[:: -max(1, len(rows) // _MOST_POINTS)][::-1]
    measured = [*run.metric_names, "learning_rate"]
    drawn = {title: [n for n in names if n in measured] for title, names in _PANELS.items()}
    panels = [_panel(title, names, rows, epochs) for title, names in drawn.items() if names]
    _add_marks(panels, run, events, epochs)
    ticks = [{"at": epochs.across(t), "text": figure(t)} for t in epochs.ticks(8, least_step=1)]
    tips = [
        {
            "at": epochs.across(row["epoch"]),
            "text": "\n".join(f"{name}: {figure(value)}" for name, value in row.items()),
        }
        for row in rows
    ]
    return {"panels": panels, "ticks": ticks, "tips": tips}


def _score(value: float) -> str:
    return f"{value:.4f}" if 0.001 <= abs(value) < 10 else figure(value)


def _scores_table(evaluation: Evaluation) -> Scene:
    rows = [
        [_SCORE_NAMES[name], _score(value), _score(evaluation.baseline.get(name, math.nan))]
        for name, value in evaluation.metrics.items()
    ]
    title = f"Scores on {evaluation.description}"
    return {"title": title, "header": ["", "Model", "Baseline"], "rows": rows}


def _predictions_table(predictions: pd.DataFrame) -> Scene:
    """A few rows, spread through the table. With many classes, their probabilities do not fit."""
    shown = predictions.iloc[:: max(1, len(predictions) // _SAMPLE_ROWS)].head(_SAMPLE_ROWS)
    columns = {"Row": [f"{row:,}" for row in shown.index]}
    for name in ("actual", "predicted"):
        values = shown[name].tolist()
        columns[name.capitalize()] = [figure(v) if isinstance(v, float) else str(v) for v in values]
    if shown.shape[1] == 3:
        columns[shown.columns[2]] = [f"{share:.3f}" for share in shown.iloc[:, 2]]
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return {"title": "Some of their predictions", "header": list(columns), "rows": rows}


def _results(evaluation: Evaluation) -> Scene:
    if not evaluation.metrics:
        return {"tables": [], "message": "No rows were held out, so there are no scores."}
    tables = [_scores_table(evaluation)]
    if evaluation.predictions is not None:
        tables.append(_predictions_table(evaluation.predictions))
    return {"tables": tables, "message": ""}


def _status(run: Run, events: Sequence[Event], live: bool) -> str:
    seconds = events[-1].seconds if events else 0.0
    if not live:
        return f"{run.epoch:,} of {counted(run.epochs, 'epoch')} in {_duration(seconds)}"
    parts = [f"Epoch {min(run.epoch + 1, run.epochs):,} of {run.epochs:,}", _duration(seconds)]
    if run.step:
        parts.append(f"at most {_duration(seconds * (run.steps / run.step - 1))} left")
    return " · ".join(parts)


def run_scene(run: Run) -> Scene:
    """The whole board, as of now."""
    loop = run._loop
    state = run.state
    events = loop.log.so_far()
    live = state in ("running", "paused")
    if live:
        results: Scene = {
            "tables": [],
            "message": "Scores appear here when the run ends. Stopping keeps the model.",
        }
    else:
        results = _results(loop.evaluation)
    return {
        "title": run._title,
        "state": state,
        "status": _status(run, events, live),
        "progress": 100 if state == "finished" else round(100 * run.step / run.steps, 1),
        "chart": _chart(run, events, live),
        "results": results,
        "notes": run.notes,
        "error": f"{type(loop.error).__name__}: {loop.error}" if loop.error else None,
    }
