"""A pretrained encoder by its name: when it may be downloaded, and how it is known again."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench._files import resolve
from workbench._wording import literal, quote
from workbench.errors import InvalidTypeError, LoadError, MissingFileError
from workbench.frames import Column
from workbench.preprocessing._text_memo import TextMemo
from workbench.storing import storable
from workbench.tensors import Tensor
from workbench.text import Encoder
from workbench.text._extra import from_extra

_MOST_LOADED = 2
_PROBE = "The 2 flights were late, and my bag was lost!"
# Far above what a change of processor does to the probe's vector.
_LEAST_LIKENESS = 0.999


@dataclass(frozen=True)
class _Loaded:
    embed: Callable[[Column], Tensor]
    probe: Tensor


# Each fold, each trial and each shuffle of a column asks for the same texts again.
_loaded: dict[tuple[Any, ...], _Loaded] = {}
_loading = threading.Lock()


def model_name(parameter: str, value: Any) -> str | None:
    """An argument that names a model, or None for none."""
    if value is not None and not (isinstance(value, str | os.PathLike) and os.fspath(value)):
        raise InvalidTypeError(
            f"{parameter} must be a folder, or a name on the Hugging Face Hub such as "
            f'"sentence-transformers/all-MiniLM-L6-v2", not {quote(value)}'
        )
    return None if value is None else os.fspath(value)


def _identity(name: str) -> tuple[Any, ...]:
    """A folder is another model once its files have changed."""
    with suppress(OSError):
        folder = resolve(name)
        files = [*folder.iterdir(), *folder.glob("*/config.json")]
        return folder, max((file.stat().st_mtime_ns for file in files), default=0)
    return (name,)


def _on_this_machine(name: str) -> Path:
    """As a folder, from which loading asks nothing of the Hub."""
    with suppress(OSError, ValueError):
        if resolve(name).is_dir():
            return Path(name)
        config = from_extra("huggingface_hub").try_to_load_from_cache(name, "config.json")
        if isinstance(config, str):
            return Path(config).parent
    raise MissingFileError(
        f"this was fitted with the text model {quote(name)}, which is neither a folder here nor in "
        f"the Hugging Face cache; wb.text.Encoder.load({literal(name)}) downloads it"
    )


def _load(name: str, quantize: str | None, *, may_download: bool) -> _Loaded:
    key = (*_identity(name), quantize)
    with _loading:
        if key not in _loaded:
            place = name if may_download else _on_this_machine(name)
            encoder = Encoder.load(place, quantize=quantize)
            embed = TextMemo(lambda texts: encoder.embed(texts, normalize=True), encoder.width)
            _loaded[key] = _Loaded(embed, encoder.embed([_PROBE], normalize=True)[0])
            for stale in list(_loaded)[:-_MOST_LOADED]:
                del _loaded[stale]
        return _loaded[key]


@storable("preprocessing.NamedEncoder")
@dataclass(frozen=True)
class NamedEncoder:
    """An encoder's name, and its vector for a fixed text, by which it is known again.

    Only `fit` may download it. So nothing does merely because a file names it.
    """

    name: str
    quantize: str | None
    probe: Tensor

    @classmethod
    def fit(
        cls, column: Column, name: str, quantize: str | None = None
    ) -> tuple["NamedEncoder", Tensor]:
        """The encoder, and the `vectors` of a column."""
        loaded = _load(name, quantize, may_download=True)
        return cls(name, quantize, loaded.probe), loaded.embed(column)

    def vectors(self, column: Column) -> Tensor:
        """A row of unit length for each text, or of zeros if it is missing."""
        loaded = _load(self.name, self.quantize, may_download=False)
        is_as_wide = loaded.probe.shape == self.probe.shape
        if not (is_as_wide and float((loaded.probe * self.probe).sum()) >= _LEAST_LIKENESS):
            raise LoadError(
                f"the text model {quote(self.name)} is not the one that this was fitted with; "
                "put that one back, or fit again"
            )
        return loaded.embed(column)
