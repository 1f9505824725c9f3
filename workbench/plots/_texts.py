"""The card of a column of free text."""

from workbench._wording import counted, figure, percent
from workbench.plots._columns import bar_scene
from workbench.plots._geometry import Scene
from workbench.profiling._texts import Counts, TextProfile
from workbench.stats._histogram import Bin

_MOST_WORDS = 12


def _bars(bins: list[Bin], rows: int) -> list[Scene]:
    tallest = max((item.rows for item in bins), default=0)
    return [bar_scene(item, rows, tallest) for item in bins if tallest]


def _list(title: str, counts: Counts, rows: int, sentence: str) -> Scene:
    bins = [Bin(label, "value", label, label, count, 0, 0, 0) for label, count in counts]
    return {"title": title, "bars": _bars(bins, rows), "sentence": sentence, "target": None}


def _facts(text: TextProfile) -> list[tuple[str, str]]:
    rows = text.words.count
    if rows == 0:
        return []
    counts = {"Duplicates": text.duplicates, "With no words": text.words.zeros}
    return [
        ("Median words", figure(text.words.median)),
        ("Most words", f"{text.words.highest:,}"),
        ("Median characters", figure(text.characters.median)),
        ("Different words", f"{text.vocabulary:,}"),
        *((label, f"{n:,} ({percent(n / rows)})" if n else "0") for label, n in counts.items()),
    ]


def text_scene(name: str, text: TextProfile) -> Scene:
    """Its lengths, its frequent words and its repeated texts, as shares of the rows with text."""
    rows, (bins, ends) = text.words.count, text.lengths
    bars = _bars(bins, rows)
    ends = ends or ((bars[0]["label"], bars[-1]["label"]) if bars else ("", ""))
    return {
        "name": name,
        "type": "free text",
        "scope": "a sample of " * text.is_sampled + counted(rows, "row") + " with text",
        "facts": _facts(text),
        "lengths": {
            "name": f"words in {name}",
            "hasAxis": True,
            "bars": bars,
            "ends": ends,
            "target": None,
        },
        "lists": [
            _list("Frequent words", text.frequent_words[:_MOST_WORDS], rows, "There are none."),
            _list("Repeated texts", text.repeated_texts, rows, "No two rows are the same."),
        ],
    }
