"""Sentence embeddings."""

from collections.abc import Iterable, Iterator

import numpy as np

from workbench import _native as native
from workbench._arguments import flag
from workbench._native import lib
from workbench._warnings import warn
from workbench._wording import counted
from workbench.errors import InvalidValueError
from workbench.tensors import Tensor, tensor
from workbench.text._batches import distinct, encoded, in_batches, run_batch
from workbench.text._bert import read_bert
from workbench.text._inputs import many_texts
from workbench.text._model import Model
from workbench.text._recipe import read_recipe
from workbench.text._source import Source, require_source

# As in PyTorch, so that a vector of zeros stays one.
_LEAST_LENGTH = 1e-12


class Encoder(Model):
    """A BERT-style network that gives each text a vector, in which like texts lie close together.

    Make one with `load`. It follows a sentence-transformers folder's own pooling, normalisation and
    length limit. A bare BERT gets mean pooling. Any number of threads may use one at once.

    Examples
    --------
    >>> encoder = wb.text.Encoder.load("sentence-transformers/all-MiniLM-L6-v2")
    >>> vectors = encoder.embed(["the flight was late", "my bag was lost"])
    >>> vectors.shape == (2, encoder.width)
    True
    >>> (vectors @ vectors.T).round(3)[0, 0].item()
    1.0
    >>> len(encoder.tokenizer.encode("the flight was late")) <= encoder.context_length
    True
    >>> small = wb.text.Encoder.load("sentence-transformers/all-MiniLM-L6-v2", quantize="int8")
    >>> small.nbytes < encoder.nbytes
    True
    """

    _read = read_bert

    def __init__(self, source: Source, quantize: str | None = None) -> None:
        require_source(self, source)
        self._recipe = read_recipe(source)
        super().__init__(source, quantize)
        limit = self._recipe.most_tokens or self._tokenizer._config.get("model_max_length")
        positions = int(self._network.handle.context)
        self._context = min(positions, limit) if type(limit) is int and limit > 0 else positions
        if self._context <= len(self._tokenizer.encode("")):
            raise source.refusal(f"its limit of {self._context} tokens leaves no room for a text")

    @property
    def width(self) -> int:
        """The length of each vector."""
        return int(self._network.handle.width)

    @property
    def context_length(self) -> int:
        """The most tokens of a text that are read, its special tokens included."""
        return self._context

    def embed(self, texts: Iterable[str | None], *, normalize: bool | None = None) -> Tensor:
        """A float32 row for each text.

        A text's row does not depend on the other texts, and a repeated text is computed once. A
        text longer than `context_length` is cut short, with a warning.

        Parameters
        ----------
        texts : list of str, or Column
            A missing text gets a row of NaN.
        normalize : bool, optional
            Whether each row is scaled to length one, so that dot products are cosines. By default,
            as the model's folder says.
        """
        normalize = self._recipe.normalizes if normalize is None else flag("normalize", normalize)
        present, places = distinct(many_texts(texts))
        vectors = np.full((len(present) + 1, self.width), np.nan, np.float32)
        cut: list[int] = []
        with native.showing_progress("Embedding"):
            for rows, batch in in_batches(self._sequences(present, cut)):
                with native.as_step(rows[0], len(present)):
                    shape = (len(batch), self.width)
                    pooled = run_batch(
                        lib.wb_encoder_embed,
                        self._network,
                        batch,
                        self._recipe.pooling,
                        shape=shape,
                    )
                    if not np.isfinite(pooled).all():
                        raise InvalidValueError(
                            "a vector is NaN or infinite, so the model's weights are damaged"
                        )
                    vectors[rows] = _of_unit_length(tensor(pooled)).numpy() if normalize else pooled
        if count := int(np.isin(places, cut).sum()):
            warn(
                f"{count:,} of {counted(len(places), 'text')} had more than {self._context:,} "
                "tokens, which is all that this model reads, so the rest was left out"
            )
        return tensor(vectors[:-1] if len(present) == len(places) else vectors[places])

    def _sequences(self, texts: list[str], cut: list[int]) -> Iterator[tuple[int, list[int]]]:
        """Each text's row and tokens. The rows of those that are too long are added to `cut`."""
        texts = [self._tokenizer._enough_of(text, self._context) for text in texts]
        if self._recipe.lowers_case:
            texts = [text.lower() for text in texts]
        for row, tokens in enumerate(encoded(texts, self._tokenizer._encode_all)):
            if len(tokens) > self._context:
                cut.append(row)
                yield row, self._tokenizer._encode_start(texts[row], self._context)
            elif tokens:
                yield row, tokens


def _of_unit_length(rows: Tensor) -> Tensor:
    return rows / (rows * rows).sum(-1, keepdims=True).sqrt().clip(_LEAST_LENGTH)
