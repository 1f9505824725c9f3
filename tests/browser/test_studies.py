"""Folds and trials streaming into a notebook, and the Stop button."""

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=document.title='run'>"

SETUP = f"""
import workbench as wb
table = wb.datasets.penguins().rename({{"sex": {MARKUP!r}}})
"""


def test_folds_stream_in_and_stop_keeps_them(hosts, page):
    cell = (
        f"wb.cross_validate(table, {MARKUP!r}, folds=wb.split.monte_carlo(5000), background=True)"
    )
    with hosts("voila", SETUP + cell):
        board = page.locator(".wb-study")
        expect(board.get_by_role("heading")).to_contain_text(MARKUP)
        scored = board.locator('[data-tone="plain"] b')
        expect(scored.nth(1)).to_be_attached()
        board.get_by_role("button", name="Stop").click()
        expect(board.get_by_role("status")).to_have_text("stopped")
        expect(board.locator('[data-tone="chosen"]')).to_contain_text("Mean")
        expect(board).to_contain_text("baseline 0.500")
        assert page.locator(".wb img").count() == 0


def test_a_search_that_holds_its_cell_is_watched_stopped_and_shown_once(hosts, page):
    with hosts("lab", SETUP + f"wb.tune(table, {MARKUP!r}, trials=5000)"):
        board = page.locator(".wb-study")
        expect(board).to_contain_text("pruned at fold")
        board.get_by_role("button", name="Stop").click()
        expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
        expect(page.get_by_text("On rows that the search never saw")).to_have_count(1)
        expect(page.locator(".wb-report")).to_contain_text("Stopped")
        expect(board).to_have_count(0)
