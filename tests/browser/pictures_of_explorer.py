"""Give this file to pytest to remake the docs' pictures of the explorer.

With WORKBENCH_PICTURES set to a folder, every theme and width goes there too, to be looked over.
"""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.gestures import bars, drag
from tests.browser.photographs import keep, photograph
from tests.browser.test_explorer import FLIGHTS

TABS = ["Rows", "Columns", "Correlations", "Missing", "Target", "Findings", "Compare"]
IN_DOCS = {
    "Rows": ("light", 1400),
    "Columns": ("light", 800),
    "Correlations": ("dark", 1400),
    "Missing": ("light", 800),
    "Compare": ("dark", 1400),
    "Target": ("light", 1400),
    "Findings": ("dark", 800),
}


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_explorer(hosts, page, theme):
    with hosts("voila", FLIGHTS, theme=theme):
        explorer = page.locator(".wb-view.wb-explorer")
        months = bars(explorer, "month")
        drag(months.nth(5), months.nth(7))
        explorer.get_by_role("button", name="Card of dep_delay").click()
        for name in TABS:
            explorer.get_by_role("tab", name=name).click()
            expect(explorer.locator('.wb-work[data-state="working"]')).to_have_count(0)
            for width in (1400, 800):
                picture = photograph(explorer, width)
                if folder := os.environ.get("WORKBENCH_PICTURES"):
                    picture.save(Path(folder) / f"explorer-{name}-{theme}-{width}.png")
                if IN_DOCS.get(name) == (theme, width):
                    keep(f"explorer-{name.lower()}", picture)
            if name == "Rows":
                explorer.get_by_role("button", name="Close the card").click()
