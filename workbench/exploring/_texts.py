"""What the explorer works out about a column of free text, and keeps for the next look."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from workbench.exploring._text_map import TextMap
from workbench.frames import Column, as_column
from workbench.preprocessing._named_encoder import NamedEncoder
from workbench.preprocessing._phrase_weights import PhraseWeights
from workbench.preprocessing._projections import Vectors
from workbench.preprocessing._readers import Reader
from workbench.preprocessing._text_memo import TextMemo, distinct_texts, spread
from workbench.tensors import ones
from workbench.text import LanguageModel

T = TypeVar("T")

SCORED_CHARACTERS = 1000

_MOST_KEPT = 6
# A few seconds' work for a small model: what a cancellation or a new brush can lose.
_SCORED_AT_ONCE = 16


class _Likeness:
    """The vectors of a column's different texts. Rare words tell most here, so all are kept."""

    def __init__(self, column: Column, model: str | None) -> None:
        self._column, self._texts = column, distinct_texts(column)
        fitted: tuple[Reader, Vectors] = (
            PhraseWeights.fit(self._texts)
            if model is None
            else NamedEncoder.fit(self._texts, model)
        )
        self._reader, self._vectors = fitted

    def to(self, text: str) -> Column:
        query = self._reader.vectors(Column([text])).T @ ones((1, 1), dtype="float32")
        cosines = spread(self._vectors @ query, self._texts, self._column)
        return as_column(cosines.numpy()[:, 0]).where(~self._column.is_missing())


def _scorer(model: str) -> TextMemo:
    loaded = LanguageModel.load(model)
    return TextMemo(
        lambda texts: loaded.perplexities(texts).astype("float32")[:, None],
        1,
        stride=_SCORED_AT_ONCE,
    )


class Texts:
    """Several threads may fill it at once; the worst outcome is work done twice.

    Columns never change, so each is known by its identity, whatever edits the others have had.
    """

    def __init__(self) -> None:
        # Each entry holds its column, so that no other can come to have that identity.
        self._kept: dict[Hashable, Any] = {}

    def _remembered(self, key: Hashable, make: Callable[[], T]) -> T:
        found: T | None = self._kept.get(key)
        found = make() if found is None else found
        others = [pair for pair in self._kept.items() if pair[0] != key]
        self._kept = dict([*others, (key, found)][-_MOST_KEPT:])
        return found

    def map(self, column: Column, model: str | None) -> TextMap:
        """By an encoder, or by the words."""
        return self._remembered(("map", id(column), model), partial(TextMap, column, model))

    def drawn_map(self, column: Column, model: str | None) -> TextMap | None:
        """The same, only if it has been made."""
        return self._kept.get(("map", id(column), model))

    def similarities(self, column: Column, model: str | None, text: str) -> Column:
        """The cosine of each row's vector with that of `text`."""
        key = "likeness", id(column), model
        return self._remembered(key, partial(_Likeness, column, model)).to(text)

    def perplexities(self, column: Column, model: str) -> Column:
        """Of the start of each text. It is missing where there is too little to score."""
        scorer = self._remembered(("scorer", model), partial(_scorer, model))
        starts = column.text.replace(rf"(?s)^(.{{{SCORED_CHARACTERS}}}).+", r"\1", regex=True)
        return as_column(scorer(starts).numpy()[:, 0]).where(~column.is_missing())
