import uuid
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.prose import AWKWARD, reviews, words_of
from workbench.stats._words import count_words, is_free_text


def check_counts(column):
    vocabulary, lengths = count_words(column)
    split = [None if text is None else words_of(text) for text in column]
    assert lengths.to_list() == [None if words is None else len(words) for words in split]
    expected = Counter(word for words in split for word in set(words or ()))
    assert dict(zip(vocabulary["word"], vocabulary["rows"], strict=True)) == expected


def test_words_are_those_that_a_reader_would_see():
    column = wb.Column(["Don\u2019t 'stop' in KÖLN, 東京 or cafe\u0301 no.5 👍❤️"])
    assert count_words(column).vocabulary["word"].to_list() == [
        *("don't", "stop", "in", "köln", "東", "京", "or", "cafe\u0301", "no", "5", "👍", "❤")
    ]


def test_a_greek_word_in_capitals_ends_in_a_final_sigma():
    word = "ΣΩΣ"
    found = count_words(wb.Column([word, word.lower(), word[0]])).vocabulary
    assert dict(zip(found["word"], found["rows"], strict=True)) == {
        word.lower(): 2,
        word[0].lower(): 1,
    }


def test_awkward_texts_are_counted_as_a_plain_loop_counts_them():
    check_counts(wb.Column(AWKWARD * 2))


@given(st.lists(st.text("aZé İß'\u2019 .-_9\u0301\ufe0f東あ𠀀ก👍\n\0", max_size=12), min_size=1))
def test_any_mixture_is_counted_as_a_plain_loop_counts_it(texts):
    check_counts(wb.Column(texts))


def test_texts_that_no_row_has_any_more_do_not_count():
    frame = wb.Frame(reviews(300))
    check_counts(frame.filter(frame["topic"] == "garden")["review"])
    assert len(count_words(frame.head(0)["review"]).vocabulary) == 0
    assert not is_free_text(frame.head(10)["review"])


def test_shards_merge_to_the_same_counts_on_any_threads(on_threads):
    column = wb.Column([f"row {row % 9000} of w{row % 77}" for row in range(13_000)])
    check_counts(column)
    results = on_threads(lambda: count_words(column).vocabulary["word"].to_list())
    assert results[0] == results[1] == results[2]


ROWS = range(400)
TIMES = pd.date_range("2020", periods=400, freq="37h")


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (reviews(400).review, True),
        (["n/a"] * 300 + list(reviews(100).review), True),
        ([None] * 5000 + list(reviews(30).review), True),
        (list(reviews(1000).review) * 20, True),
        ([f"荷物が{row}日遅れて届きました" for row in ROWS], True),
        (list(reviews(20).review), False),
        (list(reviews(30).review) * 50, False),
        (["The same long sentence on every row"] * 400, False),
        ([str(uuid.UUID(int=row * 7**40)) for row in ROWS], False),
        ([f"https://example.org/some/long/path/{row}?a=b" for row in ROWS], False),
        ([f"Ann{'a' * (row % 20)} Berg{'e' * (row // 20)}" for row in ROWS], False),
        ([f"GB{row} 12AB 34CD 56EF" for row in ROWS], False),
        ([f"山田{chr(0x4E00 + row)}子" for row in ROWS], False),
        (TIMES.strftime("%a, %d %b %Y %H:%M:%S GMT"), False),
        (TIMES.strftime("%A, %B %d, %Y %I:%M %p"), False),
        (TIMES.strftime("%d %B %Y was a fine day"), True),
        (ROWS, False),
    ],
)
def test_free_text_is_told_from_categories_and_keys(texts, expected):
    assert is_free_text(wb.Column(list(texts))) is expected


@pytest.mark.parametrize("filler", ["", "No comment"])
def test_a_filler_on_most_rows_does_not_hide_free_text(filler):
    assert is_free_text(wb.Column([*reviews(100)["review"], *[filler] * 3000]))


def test_a_categorical_is_free_text_only_if_it_hardly_repeats():
    texts = reviews(100)["review"].astype("category")
    assert is_free_text(wb.Column(texts))
    assert not is_free_text(wb.Column(texts.repeat(3)))
