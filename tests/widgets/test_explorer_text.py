"""The explorer's Text tab and the card of free text, as the browser asks for them."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import sklearn

import workbench as wb
from tests.exploring.replaying import check_replay
from tests.prose import AWKWARD, TOPICS, reviews
from tests.text.tiny import tiny_decoder, tiny_encoder
from tests.widgets.asking import ask, finished
from workbench.exploring import edit_of, follow
from workbench.widgets import _model_names

TABLE = reviews(400)
TABLE.loc[[3, 50], "review"] = None
TABLE.loc[[7, 8], "review"] = TABLE.review[0]
LEFT, EVERYWHERE = (0, 0, 47, 63), (0, 0, 95, 63)


@pytest.fixture
def view():
    view = wb.explore(TABLE)
    yield view
    view.close()


@pytest.fixture(params=["words", "encoder"])
def model(request, tmp_path):
    if request.param == "words":
        return ""
    return str(tiny_encoder(tmp_path / 'a "tiny" one', max_position_embeddings=256, max_length=256))


def brush(view, box, model="", column="review", **more):
    finished(view, "text.ground", column=column, model=model)
    edition, box = view._table["edition"], box and list(box)
    return ask(view, "text.brush", edition=edition, column=column, model=model, box=box, **more)


def refusal(view, kind, **arguments):
    reply = ask(view, kind, **arguments)
    while "ticket" in reply.get("result", {}):
        reply = ask(view, "job.poll", ticket=reply["result"]["ticket"])
    return reply["error"]


def test_only_free_text_is_offered(view, penguins):
    assert view._table["texts"] == ["review"]
    assert wb.explore(penguins)._table["texts"] == []
    assert "only text has words" in refusal(view, "text.words", column="price")


def test_the_card_counts_the_words_of_the_selection(view):
    view.filter("topic", values=["garden"])
    scene = finished(view, "text.words", column="review")
    figures = wb.profile(view.selection).texts.loc["review"]
    assert [
        (bar["label"], bar["rows"]) for bar in scene["lists"][0]["bars"]
    ] == figures.frequent_words[:12]
    assert sum(bar["rows"] for bar in scene["lengths"]["bars"]) == figures.rows
    view.filter("price", between=(2, 3))
    assert finished(view, "text.words", column="review")["facts"] == []


def test_the_map_has_every_text_and_names_its_clusters(view):
    ground = finished(view, "text.ground", column="review", model="")
    assert sum(ground["points"]["rows"]) == 398
    assert "without 2 missing rows" in ground["note"]
    words = {landmark["word"] for landmark in ground["landmarks"]}
    assert all(words & set(own) for own in TOPICS.values())


@pytest.mark.parametrize("box", [LEFT, EVERYWHERE, (20, 10, 70, 40), (95, 63, 95, 63)])
def test_a_brush_keeps_the_rows_drawn_in_its_box_and_replays(view, model, box):
    points = finished(view, "text.ground", column="review", model=model)["points"]
    inside = {
        cell: rows
        for cell, rows in zip(points["cells"], points["rows"], strict=True)
        if box[0] <= cell % 96 <= box[2] and box[1] <= cell // 96 <= box[3]
    }
    assert "error" not in brush(view, box, model)
    lit = finished(view, "text.lit", column="review", model=model)
    assert dict(zip(*lit["points"].values(), strict=True)) == inside
    assert (lit["box"], view.selected_rows) == (list(box), sum(inside.values()))
    check_replay(view, TABLE)


def test_a_brush_replays_whatever_scikit_learn_s_output_is_set_to(view):
    with sklearn.config_context(transform_output="pandas"):
        brush(view, LEFT)
        assert 0 < view.selected_rows < len(TABLE)
        check_replay(view, TABLE)


def test_a_brush_is_a_filter_like_any_other(view):
    view.filter("happy", values=[True])
    happy = view.selected_rows
    for right in (30, 40, 47):
        brush(view, (0, 0, right, 63), gesture="drag")
    assert 0 < view.selected_rows < happy
    assert view._status["chips"][1] == {
        "kind": "filter",
        "key": "review",
        "subject": "review",
        "words": "in a box on the map by its words",
    }
    assert view.histograms()["topic"].to_dict() == {
        topic: Counter(view.selection["topic"])[topic] for topic in TOPICS
    }
    assert finished(view, "cards", names=["review"])[0]["brush"]["bars"]
    view.sort("price")
    check_replay(view, TABLE)
    view.undo()
    view.undo()
    assert view.selected_rows == happy
    view.redo()
    brush(view, None)
    assert view.selected_rows == happy


def test_a_brush_replays_beside_picks_edits_and_another_map():
    table = pd.concat([TABLE.assign(**{'odd "name"': reviews(400, 1).review})] * 2)
    view = wb.explore(table)
    view.pick(range(100, 700))
    brush(view, LEFT)
    brush(view, (0, 0, 95, 40), column='odd "name"')
    view._edit(edit_of("distinct", []))
    view.exclude("price")
    assert [chip["kind"] for chip in view._status["chips"]].count("filter") == 2
    assert 0 < view.selected_rows < 300
    check_replay(view, table)
    view.treat_as_missing("review", [TABLE.review[0]])
    assert [chip["key"] for chip in view._status["chips"] if chip["kind"] == "filter"] == [
        'odd "name"'
    ]
    check_replay(view, table)


def test_a_second_table_is_placed_on_the_same_map(view):
    brush(view, LEFT)
    other, _ = follow(view._steps, wb.Frame(TABLE[::-1]))
    assert other["review"].to_list() == view.selection["review"].to_list()[::-1]


def test_a_brush_needs_its_map_and_a_box_on_it(view):
    request = {"edition": 0, "column": "review", "model": ""}
    assert "no longer kept" in refusal(view, "text.brush", **request, box=list(LEFT))
    assert "not on the map" in brush(view, (5, 0, 4, 9))["error"]
    assert "not on the map" in brush(view, (0, 0, 96, 9))["error"]
    view.exclude("price")
    assert "has changed" in refusal(view, "text.brush", **request, box=list(LEFT))
    assert "no such folder" in refusal(view, "text.ground", column="review", model="nowhere")


@pytest.mark.parametrize("texts", [AWKWARD, ["same"] * 5, ["a", None]], ids=len)
def test_any_text_has_a_map(texts):
    table = wb.Frame({"review": texts})
    view = wb.explore(table)
    points = finished(view, "text.ground", column="review", model="")["points"]
    assert sum(points["rows"]) == len(texts) - texts.count(None)
    assert len(finished(view, "text.texts", column="review")["items"]) == len(set(texts) - {None})
    assert finished(view, "text.similar", column="review", model="", to="unheard")["items"] == []
    brush(view, EVERYWHERE)
    assert view.selected_rows == sum(points["rows"])
    check_replay(view, table)


def test_a_table_with_no_rows_has_no_map():
    view = wb.explore(wb.Frame(TABLE).head(0))
    assert "no rows" in refusal(view, "text.ground", column="review", model="")


def test_similar_rows_are_the_selected_ones_of_highest_cosine(view, model):
    texts = TABLE.review.dropna().drop_duplicates()
    if model:
        vectors = wb.preprocessing.TextEmbedder(model).fit_transform(texts)
    else:
        vectors = wb.preprocessing.HashedTfidf(n_features=2**20).fit_transform(texts)
        vectors = vectors[:, np.unique(vectors.indices)].toarray()
    cosines = pd.Series(vectors @ vectors[0], texts.index)
    items = finished(view, "text.similar", column="review", model=model, to=0)["items"]
    assert [item["row"] for item in items] == cosines.nlargest(25).index.tolist()
    assert [item["score"] for item in items] == [f"{value:.2f}" for value in cosines.nlargest(25)]
    assert items[0]["copies"] == "3 copies"

    view.filter("price", between=(0.5, 1))
    scene = finished(view, "text.similar", column="review", model=model, to=TABLE.review[0])
    rows = [item["row"] for item in scene["items"]]
    assert len(rows) == 25
    assert (TABLE.price[rows] >= 0.5).all()
    ask(view, "text.pick", edition=0, column="review", rows=rows, label=scene["label"])
    assert set(view.selection["review"]) == set(TABLE.review[rows])
    assert view._status["chips"][0]["words"].startswith('review most like "')
    check_replay(view, TABLE)


def test_surprising_rows_are_the_selected_ones_of_highest_perplexity(tmp_path):
    folder = str(tiny_decoder(tmp_path / "decoder"))
    texts = [*TABLE.review[:60], "a", "very long\n" * 9000]
    view = wb.explore({"review": texts, "row": range(62)})
    view.filter("row", between=(20, 61))
    scene = finished(view, "text.surprising", column="review", model=folder)
    starts = [text[:1000] if isinstance(text, str) else None for text in texts[20:]]
    expected = pd.Series(
        wb.text.LanguageModel.load(folder).perplexities(starts).numpy(), range(20, 62)
    )
    assert [item["row"] for item in scene["items"]] == expected.nlargest(25).index.tolist()
    assert float(scene["items"][0]["score"].replace(",", "")) == pytest.approx(expected.max(), 0.01)
    assert "of 40 rows. Only a text's first 1,000" in scene["note"]
    assert "1 row had too little text" in scene["note"]
    view.filter("row", between=(70, 80))
    assert finished(view, "text.surprising", column="review", model=folder)["items"] == []
    assert "name a language model" in refusal(view, "text.surprising", column="review", model=" ")


def test_a_scans_texts_are_those_of_its_sample(tmp_path):
    notes = [f"my kettle broke on day {row % 5000}" for row in range(120_000)]
    wb.Frame({"review": notes}).write(tmp_path / "table.parquet")
    view = wb.explore(wb.scan(tmp_path / "table.parquet"))
    view.histograms()
    assert finished(view, "text.words", column="review")["scope"].startswith("a sample of 100,000")
    for kind, more in {"text.ground": {}, "text.similar": {"to": "kettle"}}.items():
        scene = finished(view, kind, column="review", model="", **more)
        assert scene["note"].endswith("This is of a sample of 100,000 rows.")
    assert "cannot be brushed; collect or sample it" in brush(view, LEFT)["error"]
    view.close()


def test_a_dashboards_visitor_cannot_name_a_model(monkeypatch):
    monkeypatch.setattr(_model_names, "_is_refusing", False)
    _model_names.refuse_models()
    studio = wb.studio(TABLE, target="happy")
    view = studio.explorer
    assert view._table["takesModels"] is False
    for kind in ("text.ground", "text.lit", "text.surprising"):
        assert "does not load text models" in refusal(view, kind, column="review", model="encoder")
    assert "does not load text models" in refusal(studio, "choose_text_model", value="encoder")
    assert finished(view, "text.ground", column="review", model="")["points"]["rows"]
    studio.close()
