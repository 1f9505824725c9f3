import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import workbench as wb
from tests.prose import AWKWARD, reviews, words_of
from workbench.preprocessing import HashedTfidf

TRAINING = [*reviews(600).review, *AWKWARD]
NEW = [*AWKWARD, *reviews(50, seed=1).review, "words never seen"]


def reference(n_features=2**20, phrase_words=2, sublinear_tf=True):
    counts = HashingVectorizer(
        n_features=n_features,
        ngram_range=(1, phrase_words),
        tokenizer=words_of,
        token_pattern=None,
        lowercase=False,
        alternate_sign=False,
        norm=None,
    )
    return make_pipeline(counts, TfidfTransformer(sublinear_tf=sublinear_tf))


def filled(texts):
    return [text or "" for text in texts]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"phrase_words": 1, "sublinear_tf": False},
        {"phrase_words": 5, "n_features": 1000},
        {"n_features": 256},
        {"n_features": 1},
    ],
    ids=str,
)
def test_it_equals_scikit_learns_hashing_and_weighting(options):
    ours, theirs = HashedTfidf(**options), reference(**options)
    pairs = [(ours.fit_transform(TRAINING), theirs.fit_transform(filled(TRAINING)))]
    pairs.append((ours.transform(NEW), theirs.transform(filled(NEW))))
    for found, expected in pairs:
        found.check_format(full_check=True)
        assert (found.shape, found.nnz, found.dtype) == (expected.shape, expected.nnz, np.float32)
        assert found.has_canonical_format
        assert abs(found - expected).max() < 1e-6


def test_the_bits_are_the_same_on_any_threads(on_threads):
    results = on_threads(lambda: HashedTfidf().fit_transform(TRAINING).data.tobytes())
    assert len(set(results)) == 1


@pytest.mark.parametrize("form", [list, tuple, pd.Series, pl.Series, wb.Column, np.array])
def test_one_sequence_of_texts_is_a_table_of_one_column(form):
    texts = ["red kettle", "green hose"]
    tfidf = HashedTfidf(n_features=64).fit(form(texts))
    expected = HashedTfidf(n_features=64).fit({"note": texts})
    assert not hasattr(tfidf, "feature_names_in_")
    assert (tfidf.transform(form(texts)) != expected.transform(form(texts))).nnz == 0


def test_each_column_has_its_own_buckets():
    table = reviews(50)[["review", "topic"]]
    tfidf = HashedTfidf(n_features=32)
    both = tfidf.fit_transform(table).toarray()
    assert tfidf.get_feature_names_out()[[0, 32]].tolist() == ["review_0", "topic_0"]
    np.testing.assert_array_equal(both[:, 32:], tfidf.fit_transform(table.topic).toarray())


@pytest.mark.parametrize("texts", [[None, None], ["", "?"]])
def test_texts_with_no_words_give_zeros(texts):
    tfidf = HashedTfidf(n_features=8).fit(texts)
    assert tfidf.transform(texts).nnz == 0
    assert tfidf.transform(["word"]).sum() == 1
    assert tfidf.transform([]).shape == (0, 8)


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({"n_features": 0}, ["a"], "n_features must be"),
        ({"n_features": 2**24 + 1}, ["a"], "n_features must be"),
        ({"phrase_words": 6}, ["a"], "phrase_words must be"),
        ({"sublinear_tf": "no"}, ["a"], "True or False"),
        ({}, [], "no rows"),
        ({}, "one text " * 100, "put a single text in a list"),
    ],
)
def test_mistakes_are_named(options, texts, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        HashedTfidf(**options).fit(texts)


def test_a_saved_pipeline_learns_from_the_words(tmp_path):
    table, new = reviews(300), reviews(100, seed=1)
    model = make_pipeline(HashedTfidf(n_features=4096), LogisticRegression())
    wb.save(model.fit(table.review, table.happy), tmp_path / "model.wb")
    assert wb.load(tmp_path / "model.wb").score(new.review, new.happy) > 0.95
