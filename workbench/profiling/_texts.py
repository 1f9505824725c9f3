"""What a column of free text is like: its lengths, its frequent words and its duplicates."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from workbench._wording import counted, figure, percent, quote
from workbench.frames import Column, Frame, locate
from workbench.frames._preview import cells
from workbench.profiling._finding import Finding
from workbench.profiling._survey import Survey
from workbench.stats._binning import choose_binning
from workbench.stats._histogram import Histogram, count_bins
from workbench.stats._summary import Summary, summarize, top_values
from workbench.stats._words import count_words, is_free_text, telling

_MOST_WORDS = 20
_MOST_REPEATS = 5
_FEW_TO_SPLIT = 50
_TEXT_WIDTH = 200
_MEASURES = ("min", "median", "mean", "max")
_FIGURES = [
    *("rows", "sampled", "duplicates", "wordless", "vocabulary"),
    *(f"{measure}_{unit}" for unit in ("words", "characters") for measure in _MEASURES),
    *("frequent_words", "repeated_texts"),
]
_EVIDENCE = ("rows", "median_words", "vocabulary", "duplicates")

Counts = list[tuple[str, int]]


class TextProfile(NamedTuple):
    """Missing rows take no part."""

    words: Summary
    """Of how many each row has."""
    characters: Summary
    lengths: Histogram
    """In words."""
    vocabulary: int
    duplicates: int
    """The rows whose text an earlier row has."""
    frequent_words: Counts
    repeated_texts: Counts
    is_sampled: bool = False

    def figures(self) -> dict[str, Any]:
        """A row of `Profile.texts`."""
        counts = (self.duplicates, self.words.zeros, self.vocabulary)
        lengths = (
            getattr(summary, measure)
            for summary in (self.words, self.characters)
            for measure in _MEASURES
        )
        lists = (list(self.frequent_words), list(self.repeated_texts))
        values = (self.words.count, self.is_sampled, *counts, *lengths, *lists)
        return dict(zip(_FIGURES, values, strict=True))


def _counts(texts: Column, rows: Column) -> Counts:
    spelt = cells(texts, 0, len(texts), width=_TEXT_WIDTH)
    return list(zip(map(str, spelt), rows, strict=True))


def _frequent_words(vocabulary: Frame) -> Counts:
    """Ties go in alphabetical order, so only the words that reach the cut are sorted by that."""
    words = vocabulary.filter(telling(vocabulary["word"]))
    least = words.sort("rows", descending=True).head(_MOST_WORDS)["rows"].min() or 0
    first = words.filter(words["rows"] >= least).sort(["rows", "word"], descending=[True, False])
    return _counts(*first.head(_MOST_WORDS)._columns.values())


def _repeated_texts(column: Column) -> Counts:
    rows = Frame({"text": column}).filter(
        ~locate(column, top_values(column, _MOST_REPEATS)).is_missing()
    )
    counts = rows.value_counts("text")
    return _counts(*counts.filter(counts["count"] > 1)._columns.values())


def profile_text(column: Column, summary: Summary) -> TextProfile:
    """From every row of a text column. `summary` is its own."""
    vocabulary, lengths = count_words(column)
    lengths = Frame({"words": lengths}).drop_missing()["words"]
    words, characters = summarize([lengths, column.text.length()])
    duplicates = summary.count - summary.distinct
    return TextProfile(
        words,
        characters,
        count_bins(lengths, choose_binning(lengths, words)),
        len(vocabulary),
        duplicates,
        _frequent_words(vocabulary),
        _repeated_texts(column) if duplicates else [],
    )


def profile_texts(table: Survey, *, is_sampled: bool = False) -> dict[str, TextProfile]:
    """Of each column of free text."""
    return {
        name: profile_text(table.frame[name], summary)._replace(is_sampled=is_sampled)
        for name, summary in table.summaries.items()
        if is_free_text(table.frame[name])
    }


def tabulate_texts(texts: Mapping[str, TextProfile]) -> pd.DataFrame:
    """A row for each."""
    return pd.DataFrame([text.figures() for text in texts.values()], list(texts), _FIGURES)


def free_texts(texts: Mapping[str, TextProfile]) -> Iterator[Finding]:
    """A finding for each."""
    for name, text in texts.items():
        rows = text.words.count
        repeats = f" {percent(text.duplicates / rows)} of the rows repeat an earlier text."
        yield Finding(
            "free_text",
            [name],
            f"{quote(name)} is free text, with a median of {figure(text.words.median)} words a row "
            f"and {counted(text.vocabulary, 'different word')}." + repeats * bool(text.duplicates),
            "Keep it: wb.train reads its words"
            + ", given over 20 different texts to train on"
            * (rows - text.duplicates < _FEW_TO_SPLIT)
            + ".",
            0.25,
            {key: text.figures()[key] for key in _EVIDENCE},
        )
