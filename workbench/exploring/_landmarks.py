"""The words that say what lies where on a map of texts."""

from typing import NamedTuple

from workbench.exploring._text_map import ACROSS, UP, TextMap
from workbench.frames import Column, Frame, as_tensor
from workbench.preprocessing._phrase_weights import PhraseWeights, count_phrases
from workbench.stats._words import count_words, telling
from workbench.tensors import Tensor, arange

_TILES_ACROSS, _TILES_UP = 6, 5
# In cells, on a narrow screen.
_LETTER_WIDTH, _LINE_HEIGHT = 2, 4
_MOST_TEXTS = 20_000
_MOST_WORDS = 3000
_MOST_LETTERS = 18
_BUCKETS = 2**18
_FEWEST_USES = 3
_LEAST_LIFT = 1.5
_INITIALS_OR_NUMBERS = "^([a-z]{1,2}|[0-9]+)$"


class Landmark(NamedTuple):
    """A word, at the mean of the texts in the tile that it is typical of. The unit is a cell."""

    word: str
    x: float
    y: float

    def overlaps(self, other: "Landmark") -> bool:
        """Whether the two would be written over each other."""
        reach = _LETTER_WIDTH * (len(self.word) + len(other.word) + 1) / 2
        return abs(self.x - other.x) < reach and abs(self.y - other.y) < _LINE_HEIGHT


def _candidates(texts: Column) -> Column:
    known = count_words(texts).vocabulary
    is_scrap = known["word"].text.contains(_INITIALS_OR_NUMBERS, regex=True)
    known = known.filter(telling(known["word"]) & ~is_scrap & (known["rows"] >= _FEWEST_USES))
    return known.sort("rows", descending=True).head(_MOST_WORDS)["word"]


def _scores(words: Column, texts: Column, tiles: Column) -> Tensor:
    """What each word adds to each tile's divergence from the whole, by its TF-IDF there."""
    in_tile = (as_tensor(tiles)[:, None] == arange(_TILES_ACROSS * _TILES_UP)).astype("float32")
    buckets = count_phrases(words, _BUCKETS, 1)
    uses = buckets @ (count_phrases(texts, _BUCKETS, 1).T @ in_tile)
    weights = buckets @ (PhraseWeights.fit(texts, _BUCKETS, 1)[1].T @ in_tile)
    expected = weights.sum(axis=1, keepdims=True) * in_tile.mean(axis=0)
    lifts = (weights + 0.5) / (expected + 0.5)
    return weights * lifts.log() * ((uses >= _FEWEST_USES) & (lifts >= _LEAST_LIFT))


def landmarks(text_map: TextMap) -> list[Landmark]:
    """The most typical word of each tile that has one and has room for it; fullest tile first.

    They only name the parts of a map, so a sample of a large one's texts will do.
    """
    points = Frame({"text": text_map.column, "cell": text_map.cells}).drop_missing()
    points = points.distinct("text")
    points = points.sample(min(_MOST_TEXTS, len(points)))
    words = _candidates(points["text"])
    if len(words) == 0:
        return []
    x, y = points["cell"] % ACROSS, points["cell"] // ACROSS
    tiles = y * _TILES_UP // UP * _TILES_ACROSS + x * _TILES_ACROSS // ACROSS
    scores, spelt = _scores(words, points["text"], tiles), words.to_list()
    grouped = Frame({"tile": tiles, "x": x + 0.5, "y": y + 0.5}).group_by("tile")
    middles = grouped.agg(x=("x", "mean"), y=("y", "mean"), rows=("x", "size"))
    fullest = middles.sort("rows", descending=True)
    found: list[Landmark] = []
    for tile, across, up in zip(fullest["tile"], fullest["x"], fullest["y"], strict=True):
        best = int(scores[:, tile].argmax())
        landmark = Landmark(spelt[best][:_MOST_LETTERS], across, up)
        if scores[best, tile] > 0 and not any(map(landmark.overlaps, found)):
            found.append(landmark)
            scores[best] = 0
    return found
