"""Downloading from the Hugging Face Hub, into the cache that its other clients share."""

import glob
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from workbench._native import has_audience
from workbench._wording import quote
from workbench.errors import FileAccessError, MissingFileError
from workbench.text._extra import from_extra

# Everything but the weights, which wait until these have been found usable.
_DESCRIPTIONS = [
    "chat_template.jinja",
    "config.json",
    "config_sentence_transformers.json",
    "generation_config.json",
    "model.safetensors.index.json",
    "modules.json",
    "sentence_bert_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "*Pooling/config.json",
]


class _NoBar(tqdm):  # type: ignore[type-arg]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        options["disable"] = True
        super().__init__(*arguments, **options)


def _download(name: str, **options: Any) -> Path:
    hub, failures = from_extra("huggingface_hub"), from_extra("huggingface_hub.errors")
    try:
        return Path(hub.snapshot_download(name, **options))
    except failures.LocalEntryNotFoundError as error:
        raise FileAccessError(
            f"cannot load {quote(name)}: it is neither a folder nor in the cache, "
            "and the Hugging Face Hub is out of reach or refuses it"
        ) from error
    except (failures.RepositoryNotFoundError, failures.HFValidationError) as error:
        raise MissingFileError(
            f"cannot load {quote(name)}: there is no such folder, and the Hugging Face Hub has no "
            "such model, or keeps it private or gated"
        ) from error
    except Exception as error:
        raise FileAccessError(f"cannot download {quote(name)}: {error}") from error


def fetch_descriptions(name: str) -> Path:
    """The cache's folder for a model's newest commit or, offline, for the last that it saw."""
    return _download(name, allow_patterns=_DESCRIPTIONS, tqdm_class=_NoBar)


def fetch_weights(name: str, folder: Path, files: list[str]) -> None:
    """Add files to that folder, from the commit that it is named for."""
    patterns, bar = [glob.escape(file) for file in files], None if has_audience() else _NoBar
    _download(name, allow_patterns=patterns, revision=folder.name, tqdm_class=bar)
