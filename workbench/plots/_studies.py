"""Cross-validation, tuning and split advice: scores with intervals, on one axis."""

import math

from workbench._wording import counted, duration, figure
from workbench.evaluation import score_name, score_text
from workbench.plots._findings import findings_scene
from workbench.plots._geometry import Scale, Scene
from workbench.workflow import Line, Study

_MOST_LINES = 200
_CEILINGS = {"auc": 1, "accuracy": 1, "r2": 1}


def visible_lines(study: Study) -> list[Line]:
    """All of them, or of very many the latest and those that stand out."""
    lines = study._lines()
    if study.state != "running":
        lines = [line for line in lines if line.tone not in ("waiting", "running")]
    start = max(0, min(study._done() + 1, len(lines)) - _MOST_LINES)
    return [
        line
        for index, line in enumerate(lines)
        if start <= index < start + _MOST_LINES or line.tone == "chosen"
    ]


def extent(lines: list[Line], baseline: float) -> Scale:
    """The axis. It takes in the baseline, unless that would squeeze the scores into a corner."""
    values = [value for line in lines for value in (line.score, *(line.interval or ()))]
    scale = Scale.around(values)
    is_near = abs(baseline - scale.low) < 3 * (scale.high - scale.low)
    return Scale.around([*values, baseline]) if is_near else scale


def _row(line: Line, scale: Scale) -> Scene:
    low, high = line.interval or (math.nan, math.nan)
    has_span, has_score = math.isfinite(low + high), math.isfinite(line.score)
    is_due = line.tone in ("waiting", "running") and not has_score
    return {
        "label": line.label,
        "detail": line.detail,
        "tone": line.tone,
        "at": scale.across(line.score) if has_score else None,
        "span": [scale.across(low), scale.across(high)] if has_span else None,
        "score": "" if is_due else score_text(line.score),
        "interval": f"{score_text(low)} to {score_text(high)}" if has_span else "",
        "remark": line.remark,
    }


def _status(study: Study) -> str:
    elapsed = duration(study._elapsed())
    if study.state == "running":
        return f"{study._activity()} · {elapsed}"
    return f"{study._done():,} of {counted(study._planned, study._line_name)} in {elapsed}"


def study_scene(study: Study) -> Scene:
    """The whole board, as of now."""
    state, lines, baseline = study.state, visible_lines(study), study._baseline()
    scale, error = extent(lines, baseline), study._steering.error
    has_scores = any(math.isfinite(line.score) for line in lines)
    ticks = [t for t in scale.ticks(6) if t <= _CEILINGS.get(study._metric, math.inf) + 1e-9]
    return {
        "title": study._title,
        "state": state,
        "status": _status(study),
        "progress": round(100 * study._done() / study._planned, 1),
        "metric": score_name(study._metric),
        "verdict": study._verdict(),
        "rows": [_row(line, scale) for line in lines],
        "ticks": [{"at": scale.across(t), "text": figure(t, digits=6)} for t in ticks] * has_scores,
        "baseline": scale.across(baseline) if scale.low < baseline < scale.high else None,
        "findings": findings_scene(study.findings) if study.findings else None,
        "notes": study.notes,
        "error": f"{type(error).__name__}: {error}" if error else None,
    }


def study_text(study: Study) -> str:
    """The chart as a table, with no timings."""
    scene = study_scene(study)
    keys = ("label", "score", "interval", "remark", "detail")
    table = [("", scene["metric"], "95% interval", "", "")]
    table += [tuple(row[key] for key in keys) for row in scene["rows"]]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        for row in table
    ]
    title = scene["title"] + ("" if study.state == "finished" else f", {study.state}")
    parts = [title, *lines, scene["verdict"], scene["error"], *map(repr, study.findings)]
    return "\n".join(part.rstrip() for part in parts if part)
