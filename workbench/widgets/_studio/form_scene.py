"""The form as `templates/studio.html` draws it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from workbench._wording import counted, figure
from workbench.errors import WorkbenchError
from workbench.evaluation import score_name, score_text
from workbench.plots._geometry import Scene
from workbench.plots.studio import schedule_scene, search_scene
from workbench.split import Split
from workbench.widgets._model_names import takes_models
from workbench.widgets._studio.choices import DEFAULT_FOLDS, DEFAULT_PERCENT
from workbench.widgets._studio.form import Form
from workbench.widgets._studio.jobs import in_words
from workbench.widgets._studio.settings import (
    FOLDS,
    MODELS,
    PERCENT,
    SCHEDULES,
    SEED,
    SETTINGS,
    Setting,
)
from workbench.workflow._advise import held_out_by
from workbench.workflow._estimators import make_estimator

_MOST_LISTED = 200


def _complaint(read: Callable[[], object]) -> str:
    try:
        read()
    except WorkbenchError as error:
        return f"{in_words(error)}."
    return ""


def _written(default: Any) -> str:
    if isinstance(default, tuple | list):
        return ", ".join(map(str, default))
    return "auto" if default is None else f"{default:g}" if type(default) is float else str(default)


def _field(setting: Setting, text: str, default: Any, **address: str) -> Scene:
    return {
        "label": setting.label,
        "hint": setting.hint,
        "text": text,
        "default": _written(default),
        "problem": _complaint(partial(setting.read, text)) if text else "",
        "address": address,
    }


def _columns(form: Form) -> Scene:
    ticked, names, types = set(form.features()), form.matches(), form.source.table.types
    leaks = form.survey.leaks if form.survey else {}
    rows = [
        {
            "name": name,
            "type": types[name],
            "isTicked": name in ticked,
            "reason": leaks[name].message if name in leaks else "",
            "advice": leaks[name].action if name in leaks else "",
        }
        for name in names[:_MOST_LISTED]
    ]
    beyond = len(names) - len(rows)
    return {
        "rows": rows,
        "search": form.search,
        "count": f"{len(ticked):,} of {len(types) - 1:,}",
        "beyond": f"Search to reach the other {counted(beyond, 'column')}." * bool(beyond),
        "notes": form.survey.notes if form.survey else [],
    }


def _offer(form: Form, rule: Split, score: str = "", *, is_advised: bool = False) -> Scene:
    """A split that one click adopts, with the share that the form has."""
    share = DEFAULT_PERCENT / 100
    with suppress(WorkbenchError):
        share = form.choices.share()
    return {
        "code": repr(rule),
        "text": held_out_by(rule if score else rule._resized(share)),
        "score": score,
        "isChosen": form.choices.follows(rule),
        "isAdvised": is_advised,
    }


def _advisor(form: Form) -> Scene:
    """What was spotted, until the advisor has scores to show."""
    if (advice := form.advice) is None:
        spotted = form.survey.splits if form.survey else []
        hint = (
            "Rows that share a time or a group resemble each other, so a random split may flatter "
            "the model. Compare the splits to see by how much."
            if spotted
            else "No time or groups were spotted, so a random split is fair if the rows are "
            "independent."
        )
        return {"offers": [_offer(form, rule) for rule in spotted], "text": hint, "isStale": False}
    metric = score_name(advice._metric)
    offers = [
        _offer(
            form,
            rule,
            "…" if line.interval is None else f"{metric} {score_text(line.score)}",
            is_advised=line.tone == "chosen",
        )
        for (rule, _, _), line in zip(advice._plan, advice._lines(), strict=True)
    ]
    verdict = advice._verdict()
    for rule, _, _ in advice._plan:
        verdict = verdict.replace(f"train with split={rule!r}", "use that split")
    return {"offers": offers, "text": verdict, "isStale": not form.is_advice_current}


def _split(form: Form) -> Scene:
    choices = form.choices
    fields = [
        _field(PERCENT, choices.percent, DEFAULT_PERCENT, name="percent"),
        _field(FOLDS, choices.folds, DEFAULT_FOLDS, name="folds"),
        _field(SEED, choices.seed, 0, name="seed"),
    ]
    return {
        "kind": choices.split_kind,
        "by": choices.keys,
        "period": choices.period,
        "others": [n for n in form.source.table if n != choices.target and n not in choices.keys],
        "fields": fields,
        "advisor": form.survey and _advisor(form),
    }


def _pace(form: Form, default_rate: float) -> Scene:
    setting, text = SETTINGS["learning_rate"], form.choices.typed.get(("mlp", "learning_rate"))
    rate = setting.read(text) if text and not _complaint(partial(setting.read, text)) else None
    search = form.rate_search
    return {
        "schedules": list(SCHEDULES),
        "schedule": form.choices.schedule,
        "preview": schedule_scene(SCHEDULES[form.choices.schedule], rate or default_rate),
        "search": search and search_scene(search),
        "suggestion": search and search.suggestion and figure(search.suggestion, digits=2),
    }


def _model(form: Form) -> Scene:
    choices, goal = form.choices, form.goal
    is_classification = goal is None or goal.task == "classification"
    rows = min(form.source.selection.rows, goal.rows if goal else len(form.source.table))
    preset = make_estimator(choices.model, is_classification, (rows, len(form.features())), None, 0)
    defaults = preset.get_params()
    fields = [
        _field(
            SETTINGS[name],
            choices.typed.get((choices.model, name), ""),
            defaults[name],
            model=choices.model,
            name=name,
        )
        for name in choices.settings(preset)
    ]
    return {
        "name": choices.model,
        "offers": {name: offer.title for name, offer in MODELS.items()},
        "hint": MODELS[choices.model].hint,
        "fields": fields,
        "text": {"model": choices.text_model or ""} if takes_models() and form.texts() else None,
        "pace": _pace(form, defaults["learning_rate"]) if "schedule" in defaults else None,
    }


def form_scene(form: Form) -> Scene:
    """All but the target is left out until there is one."""
    choices, goal = form.choices, form.goal
    scene = {
        "names": form.source.table.columns,
        "target": choices.target,
        "task": choices.task or (goal and goal.task),
        "isInferred": choices.task is None,
        "goal": goal.description if goal else "",
        "isSurveyed": form.survey is not None,
    }
    if choices.target is None:
        return scene
    return scene | {"columns": _columns(form), "split": _split(form), "model": _model(form)}
