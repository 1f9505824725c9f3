"""The transformer of texts into weighted counts of their words."""

from typing import Any

from scipy import sparse

from workbench import _native as native
from workbench._arguments import whole_number
from workbench._native import lib
from workbench.preprocessing._phrase_weights import BUCKETS, PHRASE_WORDS, PhraseWeights
from workbench.preprocessing._sparse import Sparse
from workbench.preprocessing._text_transformer import TextTransformer
from workbench.preprocessing._transformer import fitting
from workbench.storing import storable


@storable("preprocessing.HashedTfidf")
class HashedTfidf(TextTransformer):
    """Count each text's words and phrases by their hashes, and weigh the rare ones up.

    `X` is a table, or a list of texts. The result is a SciPy sparse matrix of float32, in which
    each column of `X` has `n_features` of its own. A text's row has unit length, or is all zeros if
    it is missing or has no words.

    Parameters
    ----------
    n_features : int
        The buckets that phrases are hashed into, at most 2**24.
    phrase_words : int
        The most words in a phrase, from 1 to 5. With 2, "not good" counts beside "not" and "good".
    sublinear_tf : bool
        Count a phrase that a text has n times as ``1 + log(n)``.

    Examples
    --------
    >>> tfidf = wb.preprocessing.HashedTfidf(phrase_words=1)
    >>> vectors = tfidf.fit_transform(["A red kettle", "A red hose", None])
    >>> vectors.shape, vectors.nnz
    ((3, 1048576), 6)
    >>> print((vectors @ tfidf.transform(["KETTLE!"]).T).toarray().round(2).ravel())
    [0.68 0.   0.  ]
    >>> tfidf.fit({"review": ["Fine"]}).feature_names_in_.tolist()
    ['review']
    """

    def __init__(
        self,
        *,
        n_features: int = BUCKETS,
        phrase_words: int = PHRASE_WORDS,
        sublinear_tf: bool = True,
    ) -> None:
        self.n_features = n_features
        self.phrase_words = phrase_words
        self.sublinear_tf = sublinear_tf

    def fit(self, X: Any, y: Any = None) -> "HashedTfidf":
        """Learn how rare each bucket is."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """As `fit` and then `transform`, but reads the texts once."""
        return _side_by_side(self._fit(X))

    def transform(self, X: Any) -> Any:
        """The vectors of new rows. Columns are found by name, or by position in an array."""
        texts = self._texts(X)
        with native.showing_progress("Reading text"):
            return _side_by_side([self._weights[name].vectors(texts[name]) for name in texts])

    @fitting
    def _fit(self, X: Any) -> list[Sparse]:
        buckets = whole_number("n_features", self.n_features, most=lib.WB_MAX_BUCKETS)
        words = whole_number("phrase_words", self.phrase_words, most=lib.WB_MAX_PHRASE_WORDS)
        with native.showing_progress("Reading text"):
            fits = {
                name: PhraseWeights.fit(column, buckets, words, is_damped=bool(self.sublinear_tf))
                for name, column in self._training_texts(X).items()
            }
        self._weights = {name: weights for name, (weights, _) in fits.items()}
        return [vectors for _, vectors in fits.values()]

    def _names(self, name: str, label: str) -> list[str]:
        return [f"{label}_{bucket}" for bucket in range(self._weights[name].buckets)]


def _side_by_side(blocks: list[Sparse]) -> Any:
    matrices = [block.to_scipy() for block in blocks]
    return matrices[0] if len(matrices) == 1 else sparse.hstack(matrices, format="csr")
