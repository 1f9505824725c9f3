"""Hashed TF-IDF of made-up text, beside scikit-learn's hashing and weighting."""

from functools import partial

import numpy as np

from tests.benchmarks.harness import OURS, Workload

TEXTS = 50_000


def texts():
    """Each has 5 to 75 of 50,000 words, which follow Zipf's law. Both sides split them alike."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyzé"))
    words = np.array(["".join(random.choice(letters, n)) for n in random.integers(2, 10, 50_000)])
    shares = 1 / np.arange(1, len(words) + 1)
    ends = random.integers(5, 76, TEXTS).cumsum()
    drawn = random.choice(words, ends[-1], p=shares / shares.sum())
    return [" ".join(each).capitalize() + "." for each in np.split(drawn, ends[:-1])]


def answer(matrix):
    return matrix[::97].astype(float) @ np.linspace(1, 2, matrix.shape[1])


def ours(phrase_words):
    import workbench as wb

    tfidf = wb.preprocessing.HashedTfidf(phrase_words=phrase_words)
    return partial(tfidf.fit_transform, texts()), answer


def scikit_learn(phrase_words):
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
    from sklearn.pipeline import make_pipeline

    options = {"alternate_sign": False, "norm": None, "dtype": np.float32}
    counts = HashingVectorizer(ngram_range=(1, phrase_words), **options)
    tfidf = make_pipeline(counts, TfidfTransformer(sublinear_tf=True))
    return partial(tfidf.fit_transform, texts()), answer


for name, phrase_words in {"words": 1, "pairs": 2}.items():
    Workload(
        f"tfidf-{name}",
        f"Hashed TF-IDF of {TEXTS:,} texts, in phrases of up to {phrase_words}",
        {OURS: partial(ours, phrase_words), "scikit-learn": partial(scikit_learn, phrase_words)},
        # Both work in float32.
        tolerance=1e-5,
        repeats=3,
    )
