"""The explorer's Text tab, with tiny models."""

import re

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.browser.conftest import until
from tests.prose import reviews
from tests.text.tiny import tiny_decoder, tiny_encoder

MARKUP = "<img src=x onerror=alert(1)> my kettle costs $5 or $6"

CELL = """
import time
from pathlib import Path
import workbench as wb

score = wb.text.LanguageModel.perplexities

def once_allowed(model, texts):
    while Path("hold").exists():
        time.sleep(0.05)
    return score(model, texts)

wb.text.LanguageModel.perplexities = once_allowed
wb.explore("reviews.parquet")
"""

SLOW_CANCELLING = """
from workbench.widgets._jobs import Jobs

cancel = Jobs.cancel

def slowly(jobs, ticket):
    cancel(jobs, ticket)
    Path("cancelling").touch()
    while Path("hold").exists():
        time.sleep(0.05)

Jobs.cancel = slowly
"""


@pytest.fixture
def table(tmp_path):
    rows = reviews(600)
    rows.loc[0, "review"] = MARKUP
    tiny_encoder(tmp_path / "encoder", max_position_embeddings=256, max_length=256)
    tiny_decoder(tmp_path / "decoder")
    wb.Frame(rows).write(tmp_path / "reviews.parquet")
    return wb.Frame(rows)


def open_map(explorer):
    explorer.get_by_role("tab", name="Text").click()
    plane = explorer.get_by_role("application", name="Map of review")
    expect(plane.locator(".wb-all").first).to_be_attached()
    return plane


def drag_across(plane, start, end):
    """Between two points, given as shares of the map's width and height."""
    plane.scroll_into_view_if_needed()
    box, mouse = plane.bounding_box(), plane.page.mouse
    first, last = (
        (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end)
    )
    mouse.move(*first)
    mouse.down()
    mouse.move(*last, steps=6)
    mouse.up()
    expect(plane.page.locator(".wb-view.wb-explorer > footer")).to_have_attribute(
        "aria-busy", "false"
    )


def submit(explorer, label, text):
    explorer.get_by_label(label).fill(text)
    explorer.get_by_label(label).press("Enter")


@pytest.mark.parametrize(("host", "model"), [("lab", ""), ("voila", "encoder")])
def test_a_brush_on_the_map_is_a_chip_whose_code_replays(
    hosts, page, table, tmp_path, monkeypatch, host, model
):
    with hosts(host, CELL):
        explorer = page.locator(".wb-view.wb-explorer")
        count, chips = explorer.locator(".wb-count"), explorer.locator(".wb-chip")
        plane = open_map(explorer)
        if model:
            submit(explorer, "Encoder (optional)", model)
            expect(explorer.get_by_text("components of the texts' embeddings")).to_be_visible()
        drag_across(plane, (0.01, 0.01), (0.5, 0.99))
        expect(chips).to_contain_text(f"in a box on the map by {model or 'its words'}")
        expect(plane.locator(".wb-lit").first).to_be_attached()

        explorer.get_by_role("button", name="Code", exact=True).click()
        expect(explorer.locator(".wb-listing pre")).to_contain_text("TextEmbedder")
        names = {"wb": wb, "frame": table}
        monkeypatch.chdir(tmp_path)
        exec(explorer.locator(".wb-listing pre").inner_text(), names)
        assert 0 < len(names["frame"]) < 600
        expect(count).to_have_text(f"{len(names['frame'])} of 600 rows")
        expect(explorer.locator(".wb-texts p").first).to_have_text(
            names["frame"]["review"].to_list()[0]
        )

        explorer.get_by_role("button", name="Undo").click()
        expect(count).to_have_text("600 rows")
        expect(plane.locator("u")).to_be_hidden()


def test_the_map_and_the_similar_rows_work_by_keyboard(hosts, page, table):
    with hosts("voila", CELL):
        explorer = page.locator(".wb-view.wb-explorer")
        count, texts = explorer.locator(".wb-count"), explorer.locator(".wb-texts li")
        plane = open_map(explorer)
        plane.press("ArrowLeft")
        expect(count).to_contain_text("of 600 rows")
        expect(count).not_to_have_text("600 of 600 rows")
        to_the_corners = {
            "ArrowLeft": 8,
            "ArrowDown": 6,
            "Shift+ArrowRight": 16,
            "Shift+ArrowUp": 11,
        }
        for keys, times in to_the_corners.items():
            for _ in range(times):
                plane.press(keys)
        expect(count).to_have_text("600 of 600 rows")
        plane.press("Escape")
        expect(count).to_have_text("600 rows")

        expect(texts.first.locator("p")).to_have_text(MARKUP)
        expect(explorer.locator("img")).to_have_count(0)
        explorer.get_by_role("button", name="Find similar to row 1", exact=True).press("Enter")
        expect(texts.first).to_contain_text("Row 1 Cosine 1.00")

        submit(explorer, "Words to look for", "compost")
        expect(explorer.get_by_text('most like "compost"')).to_be_visible()
        expect(texts.filter(has_text=re.compile("compost", re.IGNORECASE))).to_have_count(25)
        explorer.get_by_role("button", name="Show these rows").press("Enter")
        expect(count).to_have_text("25 of 600 rows")
        expect(explorer.get_by_role("tab", name="Rows")).to_have_attribute("aria-selected", "true")

        cell = explorer.get_by_role("cell").filter(has_text="ompost").first
        text = cell.inner_text()
        cell.dblclick()
        expect(texts.first).to_contain_text(f"Cosine 1.00 Find similar{text}")


def test_scoring_shows_its_errors_and_its_progress_and_can_be_cancelled(
    hosts, page, table, tmp_path
):
    with hosts("voila", CELL):
        explorer = page.locator(".wb-view.wb-explorer")
        open_map(explorer)
        explorer.get_by_role("button", name="Surprising").click()
        expect(explorer.get_by_text("Name a language model")).to_be_visible()
        submit(explorer, "Language model", "nowhere")
        expect(explorer.get_by_role("alert")).to_contain_text("there is no such folder")

        (tmp_path / "hold").touch()
        submit(explorer, "Language model", "decoder")
        expect(explorer.get_by_role("progressbar", name="Scoring")).to_be_visible()
        explorer.get_by_role("button", name="Cancel").click()
        expect(explorer.get_by_text("Cancelled.")).to_be_visible()
        (tmp_path / "hold").unlink()
        explorer.get_by_role("button", name="Try again").click()
        scores = wb.text.LanguageModel.load(tmp_path / "decoder").perplexities(table["review"])
        expect(explorer.locator(".wb-texts li").first).to_contain_text(
            f"Row {int(scores.argmax())} Perplexity"
        )

        submit(explorer, "Encoder (optional)", "decoder")
        expect(explorer.get_by_role("alert")).to_contain_text('cannot load "decoder"')


def test_work_can_be_tried_again_before_the_kernel_has_answered_its_cancelling(
    hosts, page, table, tmp_path
):
    with hosts("voila", SLOW_CANCELLING + CELL):
        explorer = page.locator(".wb-view.wb-explorer")
        open_map(explorer)
        explorer.get_by_role("button", name="Surprising").click()
        (tmp_path / "hold").touch()
        submit(explorer, "Language model", "decoder")
        scoring = explorer.get_by_role("progressbar", name="Scoring")
        expect(scoring).to_be_visible()
        explorer.get_by_role("button", name="Cancel").click()
        until((tmp_path / "cancelling").exists)

        explorer.get_by_role("button", name="Try again").click()
        expect(scoring).to_be_visible()
        (tmp_path / "hold").unlink()
        expect(explorer.locator(".wb-texts li").first).to_contain_text("Perplexity")
        expect(scoring).to_be_hidden()


def test_the_card_of_free_text_has_its_words_and_leads_to_the_map(hosts, page, table):
    with hosts("voila", CELL):
        explorer = page.locator(".wb-view.wb-explorer")
        explorer.get_by_role("button", name="Card of review").click()
        word, _ = wb.profile(table).texts.loc["review", "frequent_words"][0]
        card = explorer.get_by_role("complementary", name="Column card")
        expect(card.locator(".wb-prose .wb-category bdi").first).to_have_text(word)
        expect(card).to_contain_text("No two rows are the same.")
        card.get_by_role("button", name="Map the texts").click()
        expect(explorer.get_by_role("application", name="Map of review")).to_be_visible()
