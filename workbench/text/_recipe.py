"""What a sentence-transformers folder says to do before and after its network."""

from typing import NamedTuple

from workbench._native import lib
from workbench._wording import listing, quote
from workbench.text._settings import Settings
from workbench.text._source import Source

_POOLINGS = {"mean": lib.WB_POOL_MEAN, "cls": lib.WB_POOL_FIRST, "max": lib.WB_POOL_MAX}
# Older folders have a switch for each.
_SWITCHES = {
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
}
_STAGES = ("Transformer", "Pooling", "Normalize")


class Recipe(NamedTuple):
    """The defaults are those for a bare network."""

    pooling: int = lib.WB_POOL_MEAN
    normalizes: bool = False
    lowers_case: bool = False
    most_tokens: int | None = None


def _pooling(source: Source, file: str) -> int:
    config = source.settings(file)
    if config.get("pooling_mode"):
        return int(_POOLINGS[config.choice("pooling_mode", _POOLINGS)])
    switches = [name for name in config.fields if name.startswith("pooling_mode_")]
    config.refuse(*(name for name in switches if name not in _SWITCHES))
    chosen = [_SWITCHES[name] for name in switches if config.flag(name)] or ["mean"]
    if len(chosen) > 1:
        raise source.refusal(f"{file} joins the poolings {listing(chosen)}, which is not supported")
    return int(_POOLINGS[chosen[0]])


def _stages(source: Source) -> list[Settings]:
    listed = source.json("modules.json")
    if not isinstance(listed, list) or len(listed) < 2:
        raise source.refusal("modules.json must list a Transformer and a Pooling")
    stages = [Settings(stage, "modules.json", source.refusal) for stage in listed]
    for stage, expected in zip(stages, (*_STAGES, None), strict=False):
        path = stage.text("type").split(".")
        if (path[0], path[-1]) != ("sentence_transformers", expected):
            raise stage.unsupported("type", f"; the modules must be {listing(_STAGES)}, in order")
    if folder := stages[0].text("path", ""):
        raise source.refusal(f"a network in the subfolder {quote(folder)} is not supported")
    return stages


def read_recipe(source: Source) -> Recipe:
    """Anything that would change the vectors is either followed or refused."""
    source.settings("tokenizer_config.json", is_optional=True).choice(
        "truncation_side", ["right"], "right"
    )
    if not source.find("modules.json"):
        return Recipe()
    stages = _stages(source)
    overall = source.settings("config_sentence_transformers.json", is_optional=True)
    overall.refuse("default_prompt_name", "truncate_dim")
    inputs = source.settings("sentence_bert_config.json", is_optional=True)
    inputs.refuse(*(name for name in inputs.fields if name.endswith(("_args", "_kwargs"))))
    inputs.choice("transformer_task", ["feature-extraction"], "feature-extraction")
    return Recipe(
        pooling=_pooling(source, f"{stages[1].text('path')}/config.json"),
        normalizes=len(stages) == len(_STAGES),
        lowers_case=inputs.flag("do_lower_case"),
        most_tokens=inputs.size("max_seq_length") if inputs.get("max_seq_length") else None,
    )
