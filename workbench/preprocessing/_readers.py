"""The two ways of giving a text a vector: by its words, or by a pretrained encoder."""

from workbench.frames import Column
from workbench.preprocessing._named_encoder import NamedEncoder
from workbench.preprocessing._phrase_weights import PhraseWeights
from workbench.preprocessing._projections import Vectors

Reader = PhraseWeights | NamedEncoder


def fit_reader(
    column: Column, model: str | None, quantize: str | None = None
) -> tuple[Reader, Vectors]:
    """With the column's own vectors, which are narrow enough to project."""
    if model is None:
        return PhraseWeights.fit(column, only_commonest=True)
    return NamedEncoder.fit(column, model, quantize)
