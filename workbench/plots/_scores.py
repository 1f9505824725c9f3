"""The tables beside a run's curves."""

import math

import pandas as pd

from workbench._wording import MISSING_MARK, figure
from workbench.evaluation import score_name
from workbench.plots._curves import curve_title
from workbench.plots._geometry import Scene, shortened
from workbench.plots._norms import norms_table
from workbench.training import Evaluation, Record

_SAMPLE_ROWS = 5


def score_cell(value: float, digits: int = 4) -> str:
    """With a fixed number of decimals where that reads well, so that a column lines up."""
    if 0.001 <= abs(value) < 10 or value == 0:
        return f"{value:z.{digits}f}"
    return shortened(value, digits=digits)


def interval_text(ends: tuple[float, float] | None) -> str:
    """Both ends, or the mark of a missing value."""
    if ends is None or any(map(math.isnan, ends)):
        return MISSING_MARK
    return (" to " if ends[0] < 0 else "–").join(score_cell(end, 3) for end in ends)


def _scores_table(evaluation: Evaluation) -> Scene:
    has_intervals = bool(evaluation.intervals)
    rows = [
        [
            score_name(name),
            score_cell(value),
            *[interval_text(evaluation.intervals.get(name))] * has_intervals,
            score_cell(evaluation.baseline.get(name, math.nan)),
        ]
        for name, value in evaluation.metrics.items()
    ]
    header = ["", "Model", *["95% interval"] * has_intervals, "Baseline"]
    return {"title": f"Scores on {evaluation.description}", "header": header, "rows": rows}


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


def _progress_table(record: Record) -> Scene | None:
    """Every metric, though the chart has room for only some: now, and at the best round."""
    rows, best = record.rows[:], record.best_round
    names = [name for name in record.columns[1:] if name != "learning_rate"]
    if not rows or not names:
        return None
    shown = [rows[-1], *rows[best - 1 : best]] if best else [rows[-1]]
    words = zip(("Last", "Best"), shown, strict=False)
    titles = [f"{word} ({row['epoch']:,})" for word, row in words]
    cells = [[curve_title(name), *(score_cell(row[name]) for row in shown)] for name in names]
    return {"title": f"Metrics by {record.round_name}", "header": ["", *titles], "rows": cells}


def results_scene(record: Record) -> Scene:
    """A run's metrics and norms so far, and its scores once it has them."""
    evaluation, predictions = record.evaluation, record.evaluation.predictions
    if record.is_live:
        first, message = _progress_table(record), "Scores come at the end. Stop keeps the model."
    elif evaluation.metrics:
        first, message = _scores_table(evaluation), ""
    else:
        first = _progress_table(record)
        message = "" if record.failure else "No rows were held out, so there are no scores."
    samples = None if predictions is None or record.is_live else _predictions_table(predictions)
    return {"tables": list(filter(None, [first, norms_table(record), samples])), "message": message}


def latest_scene(record: Record) -> Scene:
    """The last value of everything that a monitor has been given."""
    last = {name: record.rows_with(name)[-1] for name in record.columns[1:]}
    rows = [[name, score_cell(row[name]), f"{row['step']:,}"] for name, row in last.items()]
    if not rows:
        return {"tables": [], "message": "Call log(step=..., loss=...) to draw a curve."}
    header = ["", "Value", record.round_name.capitalize()]
    return {"tables": [{"title": "Latest", "header": header, "rows": rows}], "message": ""}
