"""TF-IDF of one text column, on the C kernels."""

from dataclasses import dataclass

from workbench._native import lib
from workbench.frames import Column, Frame, as_tensor, sequence, take
from workbench.preprocessing._sparse import Sparse
from workbench.stats._words import alphabet
from workbench.storing import storable

BUCKETS = 2**20
PHRASE_WORDS = 2

_MOST_KEPT = 2**16


def count_phrases(column: Column, buckets: int, phrase_words: int) -> Sparse:
    """How often each text has a phrase in each bucket."""
    return Sparse(lib.wb_words_hash, column._handle, alphabet(), buckets, phrase_words)


def _commonest(rows: Column) -> Column:
    """The positions of the buckets that most rows use; or of one, if they use none.

    Those of a single row stay while there is room. Without them, a row would look more familiar to
    the other folds than a new row does to them all.
    """
    used = (rows > 0)._true_rows()
    if len(used) == 0:
        return sequence(0, 1)
    buckets = Frame({"bucket": used, "rows": take([rows], used)[0]})
    return buckets.sort("rows", descending=True).head(_MOST_KEPT).sort("bucket")["bucket"]


@storable("preprocessing.PhraseWeights")
@dataclass(frozen=True)
class PhraseWeights:
    """The inverse document frequency of each bucket of phrases, or of those that are `kept`."""

    buckets: int
    phrase_words: int
    is_damped: bool
    weights: Column
    kept: Column | None

    @classmethod
    def fit(
        cls,
        column: Column,
        buckets: int = BUCKETS,
        phrase_words: int = PHRASE_WORDS,
        *,
        is_damped: bool = True,
        only_commonest: bool = False,
    ) -> tuple["PhraseWeights", Sparse]:
        """The weights, and the `vectors` of the same rows."""
        counts = count_phrases(column, buckets, phrase_words)
        rows, kept = counts.tally(), None
        if only_commonest:
            kept = _commonest(rows)
            (rows,) = take([rows], kept)
        # As if one more text had every phrase, so that none divides by zero.
        rarity = as_tensor((len(column) + 1) / (rows + 1))
        fitted = cls(buckets, phrase_words, is_damped, Column((rarity.log() + 1).numpy()), kept)
        return fitted, fitted._weighed(counts)

    def vectors(self, column: Column) -> Sparse:
        """A row of unit length for each text, or of zeros if it has no words."""
        return self._weighed(count_phrases(column, self.buckets, self.phrase_words))

    def _weighed(self, counts: Sparse) -> Sparse:
        if self.kept is not None:
            counts.narrow(self.kept)
        counts.weigh(self.weights, is_damped=self.is_damped)
        return counts
