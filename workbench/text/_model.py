"""What encoders and language models have in common."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self

from workbench._arguments import one_of
from workbench._files import PathLike
from workbench._wording import file_size, quote
from workbench.text._extra import from_extra
from workbench.text._network import Network
from workbench.text._source import Source, require_source
from workbench.text._tokenizer import Tokenizer


class Model:
    """A network with its tokenizer. Nothing changes it, so threads may share it."""

    _read: ClassVar[Callable[..., Network]]

    def __init__(self, source: Source, quantize: str | None) -> None:
        require_source(self, source)
        self._source = source
        self._quantize = quantize
        self._network = type(self)._read(source, is_quantized=quantize is not None)
        self._tokenizer = Tokenizer(source)
        if len(self._tokenizer) > self._network.vocabulary:
            raise source.refusal(
                f"its tokenizer has {len(self._tokenizer):,} tokens, "
                f"but its weights only {self._network.vocabulary:,}"
            )
        self._tokenizer._bound = self._network.vocabulary

    @classmethod
    def load(cls, name_or_folder: PathLike, *, quantize: str | None = None) -> Self:
        """Load a model as transformers or sentence-transformers saved it.

        The weights are mapped into memory, not read, unless they are quantized. No code and no
        pickle is ever loaded. An unsupported architecture or setting raises `LoadError`.

        Parameters
        ----------
        name_or_folder : str or path
            A folder, or else a name on the Hugging Face Hub, which is downloaded into its cache.
        quantize : {None, "int8"}
            With "int8", each weight takes a byte, and each 32 of them share a float32 scale.
        """
        if quantize is not None:
            one_of("quantize", quantize, ["int8"])
        from_extra("tokenizers")
        return cls(Source(name_or_folder), quantize)

    @property
    def tokenizer(self) -> Tokenizer:
        """What turns text into this model's tokens, and back."""
        return self._tokenizer

    @property
    def nbytes(self) -> int:
        """The bytes that the weights take."""
        return self._network.nbytes

    def __repr__(self) -> str:
        facts = f"{quote(self._source.name)}, {self._network.format}, {file_size(self.nbytes)}"
        return f"{type(self).__name__}({facts})"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads it again."""
        place = self._source.folder if self._source.is_local else self._source.name
        return partial(type(self).load, quantize=self._quantize), (place,)
