"""The transformer of texts into dense vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._arguments import whole_number
from workbench._files import PathLike
from workbench.errors import InvalidValueError
from workbench.frames import Column, sequence, take
from workbench.preprocessing._named_encoder import NamedEncoder, model_name
from workbench.preprocessing._projections import Projection, principal
from workbench.preprocessing._readers import Reader, fit_reader
from workbench.preprocessing._text_memo import distinct_texts, spread
from workbench.preprocessing._text_transformer import TextTransformer
from workbench.preprocessing._transformer import fitting
from workbench.storing import storable
from workbench.tensors import Tensor, concatenate

_COMPONENTS_OF_WORDS = 64
_MOST_COMPONENTS = 1024


@storable("preprocessing.Embedding")
@dataclass(frozen=True)
class _Embedding:
    """That of one column. Without a projection, the reader's vectors are dense already."""

    reader: Reader
    projection: Projection | None

    @classmethod
    def fit(
        cls, column: Column, model: str | None, quantize: str | None, count: int | None
    ) -> "_Embedding":
        texts = distinct_texts(column)
        if count is None:
            return cls(fit_reader(take([texts], sequence(0, 0))[0], model, quantize)[0], None)
        # With no text at all, the gaps stand in, and leave every component zero.
        reader, vectors = fit_reader(texts if len(texts) else column, model, quantize)
        return cls(reader, principal(vectors, count))

    @property
    def width(self) -> int:
        if self.projection is not None:
            return len(self.projection.center)
        assert isinstance(self.reader, NamedEncoder)
        return len(self.reader.probe)

    def __call__(self, column: Column) -> Tensor:
        texts = distinct_texts(column)
        vectors = self.reader.vectors(texts)
        values = vectors if self.projection is None else self.projection(vectors)
        assert isinstance(values, Tensor)
        return spread(values, texts, column)


@storable("preprocessing.TextEmbedder")
class TextEmbedder(TextTransformer):
    """Give each text a dense vector, so that like texts lie close together.

    `X` is a table, or a list of texts. The result is a float32 array, in which a missing text gets
    zeros. Only `fit` may download a model. A saved embedder has the model's name but not its
    weights, and looks for those in the folder or the Hugging Face cache when it is first used.

    Parameters
    ----------
    model : str or path, optional
        What `wb.text.Encoder.load` takes. Its vectors have unit length. Without one, texts are read
        by their TF-IDF, which makes this latent semantic analysis.
    n_components : int, optional
        Keep this many principal components of the different training texts, with zeros for any
        beyond their rank. By default a model's vectors are kept whole, and TF-IDF gives 64.
    quantize : {None, "int8"}
        How the model's weights are held.

    Examples
    --------
    >>> notes = ["the flight was late", "the flight was very late", "my bag was lost", None]
    >>> embedder = wb.preprocessing.TextEmbedder(n_components=1).fit({"note": notes})
    >>> embedder.transform({"note": notes}).astype(float).round(1).ravel().tolist()
    [-0.4, -0.4, 0.9, 0.0]
    >>> embedder.get_feature_names_out().tolist()
    ['note_0']
    >>> embedder = wb.preprocessing.TextEmbedder("sentence-transformers/all-MiniLM-L6-v2")
    >>> (embedder.fit_transform(notes) ** 2).sum(axis=1).round(3).tolist()
    [1.0, 1.0, 1.0, 0.0]
    """

    def __init__(
        self,
        model: PathLike | None = None,
        *,
        n_components: int | None = None,
        quantize: str | None = None,
    ) -> None:
        self.model = model
        self.n_components = n_components
        self.quantize = quantize

    @fitting
    def fit(self, X: Any, y: Any = None) -> "TextEmbedder":
        """Load the model or weigh the words, and find the components."""
        model, count = model_name("model", self.model), self.n_components
        if model is None and self.quantize is not None:
            raise InvalidValueError("quantize is for a model's weights, so name a model too")
        if count is not None:
            count = whole_number("n_components", count, most=_MOST_COMPONENTS)
        elif model is None:
            count = _COMPONENTS_OF_WORDS
        with native.showing_progress("Embedding"):
            self._embeddings = {
                name: _Embedding.fit(column, model, self.quantize, count)
                for name, column in self._training_texts(X).items()
            }
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """The vectors of new rows. Columns are found by name, or by position in an array."""
        texts = self._texts(X)
        with native.showing_progress("Embedding"):
            blocks = [self._embeddings[name](column) for name, column in texts.items()]
        return concatenate(blocks, axis=1).numpy()

    def _names(self, name: str, label: str) -> list[str]:
        return [f"{label}_{number}" for number in range(self._embeddings[name].width)]
