import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.prose import AWKWARD, FILLER, reviews, words_of
from workbench.profiling import _scanned

TEXTS = pd.Series([*reviews(300).review, *AWKWARD, *["No comment"] * 9, *["<b>Fine</b>"] * 4])
TABLE = {"review": TEXTS, "key": [f"K-{row}" for row in TEXTS.index], "size": TEXTS.index % 3}


def test_the_figures_are_those_of_every_row():
    figures = wb.profile(TABLE).texts.loc["review"]
    present = TEXTS.dropna()
    split = present.map(words_of)
    for unit, lengths in {"words": split.map(len), "characters": present.map(len)}.items():
        for measure in ("min", "median", "mean", "max"):
            assert figures[f"{measure}_{unit}"] == pytest.approx(lengths.agg(measure))
    rows = Counter(word for words in split for word in set(words))
    assert figures[["rows", "duplicates", "wordless", "vocabulary", "sampled"]].tolist() == [
        *(len(present), present.duplicated().sum(), 3, len(rows), False)
    ]
    glue = set(FILLER) - {"week", "today", "again", "arrived"}
    ranked = sorted((-count, word) for word, count in rows.items() if word not in glue)
    assert figures.frequent_words == [(word, -count) for count, word in ranked[:20]]
    assert figures.repeated_texts == [("No comment", 9), ("<b>Fine</b>", 4)]


def test_free_text_is_neither_an_identifier_nor_a_misspelt_category():
    texts = reviews(200).review
    table = {"unique": texts, "shouted": [*texts[:150], *texts[:50].str.upper()]}
    profile = wb.profile(table | {"key": [f"K-{row}" for row in range(200)]})
    found = {(finding.kind, *finding.columns) for finding in profile.findings}
    assert found >= {("free_text", "unique"), ("free_text", "shouted"), ("identifier", "key")}
    assert not found & {("identifier", "unique"), ("spelling", "shouted")}
    assert profile.texts.index.tolist() == ["unique", "shouted"]


def test_a_table_without_free_text_has_the_same_columns(penguins):
    for table in (penguins, wb.Frame(TABLE).head(0)):
        texts = wb.profile(table).texts
        assert texts.empty
        assert texts.columns.tolist() == wb.profile(TABLE).texts.columns.tolist()


def test_json_and_the_report_have_it_as_text(tmp_path):
    profile = wb.profile(TABLE, target="size")
    written = json.loads(profile.to_json())["texts"]["review"]
    assert written["repeated_texts"] == [["No comment", 9], ["<b>Fine</b>", 4]]
    assert (written["duplicates"], written["sampled"]) == (11, False)
    profile.to_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<h2>Free text</h2>" in page
    assert "&lt;b&gt;Fine&lt;/b&gt;: 4 rows" in page
    assert "<b>Fine" not in page


def test_a_huge_text_is_counted_whole_and_quoted_in_part():
    figures = wb.profile({"note": [*reviews(40).review, *["so long " * 500_000] * 2]}).texts.iloc[0]
    assert figures.max_words == 1_000_000
    assert [(len(text), rows) for text, rows in figures.repeated_texts] == [(200, 2)]


def test_texts_of_one_length_are_drawn():
    profile = wb.profile({"note": [f"it was {days} days late" for days in np.arange(50)]})
    assert "5: 50 rows (100%)" in profile._repr_html_()


def test_a_large_scan_says_that_it_had_a_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(_scanned, "_MOST_SAMPLED_ROWS", 1000)
    table = wb.Frame(reviews(3000))
    table.write(tmp_path / "large.parquet")
    profile = wb.profile(wb.scan(tmp_path / "large.parquet"))
    assert profile.texts.loc["review", ["rows", "sampled"]].tolist() == [1000, True]
    (finding,) = [each for each in profile.findings if each.columns == ["review"]]
    assert finding.message.startswith('In a sample of 1,000 rows: "review" is free text')
    assert "a sample of 1,000 rows with text" in profile._repr_html_()
    small = wb.profile(wb.scan(tmp_path / "large.parquet").map(lambda piece: piece.head(500)))
    pd.testing.assert_frame_equal(small.texts, wb.profile(table.head(500)).texts)
