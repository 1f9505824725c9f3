"""A language model's view of a text, which works without a kernel."""

import pytest
from playwright.sync_api import expect

from tests.text.tiny import tiny_decoder

CELL = """
import workbench as wb

model, small = (wb.text.LanguageModel.load("tiny", quantize=kind) for kind in (None, "int8"))
model.inspect("the flight was <b>", beside=small)
"""


@pytest.mark.parametrize("host", ["lab", "voila"])
def test_a_token_is_chosen_by_mouse_and_keyboard_and_nothing_moves(hosts, page, tmp_path, host):
    tiny_decoder(tmp_path / "tiny")
    with hosts(host, CELL):
        view = page.locator(".wb-inspection")
        shown = view.locator(".wb-token-page:visible")
        expect(shown).to_contain_text("What could follow >")
        height = view.bounding_box()["height"]
        view.get_by_role("radio", name="·was").check()
        expect(shown.locator("h4").last).to_contain_text("What ·was attends to")
        page.keyboard.press("ArrowLeft")
        expect(shown.locator("tr", has_text="came next")).to_contain_text("·was")
        expect(shown.get_by_role("columnheader", name="int8")).to_be_visible()
        assert view.bounding_box()["height"] == height
