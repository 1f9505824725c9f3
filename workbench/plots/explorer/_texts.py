"""The Text tab: a map of a column's texts, and lists of the selected ones."""

from collections.abc import Callable

from workbench._wording import counted, quote
from workbench.exploring import SCORED_CHARACTERS, Region, Selection, TextMap, landmarks
from workbench.exploring._text_map import ACROSS, UP
from workbench.frames import Column, Frame, take
from workbench.frames._preview import cells
from workbench.plots._geometry import Scene
from workbench.plots._texts import text_scene
from workbench.profiling._texts import profile_text
from workbench.stats._summary import summarize

MOST_LISTED = 25

_TEXT_WIDTH = 600
_QUOTE_WIDTH = 40


def words_scene(selection: Selection, name: str, *, is_sampled: bool) -> Scene:
    """The lengths, frequent words and duplicates of the selected rows."""
    column = selection.part([name])[name]
    return text_scene(
        name, profile_text(column, *summarize([column]))._replace(is_sampled=is_sampled)
    )


def _occupied(places: Column) -> Scene:
    counts = Frame({"cell": places}).drop_missing().value_counts("cell")
    return {"cells": counts["cell"].to_list(), "rows": counts["count"].to_list()}


def ground_scene(text_map: TextMap) -> Scene:
    """What no brush changes: the cells that have any rows, and the words that name the parts."""
    by = "the texts' words" if text_map.model is None else "the texts' embeddings"
    gaps = text_map.column.missing
    without = f", without {counted(gaps, 'missing row')}" * bool(gaps)
    return {
        "across": ACROSS,
        "up": UP,
        "points": _occupied(text_map.cells),
        "landmarks": [
            {"word": word, "x": 100 * x / ACROSS, "y": 100 * y / UP}
            for word, x, y in landmarks(text_map)
        ],
        "note": f"The two main components of {by}{without}. "
        "Drag, or use the arrow keys, to filter.",
    }


def lit_scene(selection: Selection, name: str, text_map: TextMap) -> Scene:
    """The selected rows on a map, and the box that has been brushed on it."""
    places = Frame({"cell": text_map.cells})
    region, box = selection.steps.filters.get(name), None
    if isinstance(region, Region) and region.map.model == text_map.model:
        box = list(region.box)
    return {
        "points": None
        if selection.mask is None
        else _occupied(places.filter(selection.mask)["cell"]),
        "box": box,
    }


def selected_texts(selection: Selection, name: str) -> Frame:
    """The `text` of each selected `row` that has one, in the order shown."""
    rows = selection.positions()
    texts = Frame({"row": rows, "text": take([selection.table.frame[name]], rows)[0]})
    return texts.drop_missing("text")


def _listed(selection: Selection, rows: Frame, spell: Callable[[float], str] | None) -> list[Scene]:
    """The first different texts, each at its first row."""
    first = rows.distinct("text").head(MOST_LISTED)
    copies = rows.filter(rows["text"].is_in(first["text"])).value_counts("text")
    first = first.join(copies, on="text", how="left")
    parts = (
        first["row"],
        selection.table.origins_of(first["row"]),
        cells(first["text"], 0, len(first), width=_TEXT_WIDTH),
        first["count"],
        map(spell, first["score"]) if spell else [""] * len(first),
    )
    return [
        {
            "row": row,
            "number": f"{number:,}",
            "text": text,
            "copies": f"{count:,} copies" * (count > 1),
            "score": score,
        }
        for row, number, text, count, score in zip(*parts, strict=True)
    ]


def texts_scene(selection: Selection, name: str) -> Scene:
    """The first of the selected texts."""
    items = _listed(selection, selected_texts(selection, name), None)
    note = "The first of the selected texts." if items else "No selected row has a text."
    return {"items": items, "note": note, "label": ""}


def similar_scene(selection: Selection, name: str, text: str, similarities: Column) -> Scene:
    """The selected texts that are most like `text`. `similarities` are those of all the rows."""
    rows = selected_texts(selection, name)
    rows = rows.assign(score=take([similarities], rows["row"])[0])
    rows = rows.filter(rows["score"] > 0).sort("score", descending=True)
    items = _listed(selection, rows, "{:.2f}".format)
    like = quote(text if len(text) <= _QUOTE_WIDTH else text[: _QUOTE_WIDTH - 1] + "…")
    note = f"The selected texts most like {like}."
    return {
        "items": items,
        "note": note if items else f"No selected text is at all like {like}.",
        "label": f"most like {like}",
    }


def surprising_scene(selection: Selection, rows: Frame, perplexities: Column) -> Scene:
    """Those of the `selected_texts` that a language model expected least."""
    scored = rows.assign(score=perplexities).drop_missing("score").sort("score", descending=True)
    note = f"The highest of {counted(len(scored), 'row')}."
    if (rows["text"].text.length().max() or 0) > SCORED_CHARACTERS:
        note += f" Only a text's first {SCORED_CHARACTERS:,} characters count."
    if short := len(rows) - len(scored):
        note += f" {counted(short, 'row')} had too little text to score."
    return {
        "items": _listed(selection, scored, lambda value: f"{value:,.{int(value < 100)}f}"),
        "note": note if len(rows) else "No selected row has a text.",
        "label": "most surprising",
    }
