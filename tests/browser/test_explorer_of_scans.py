"""The explorer of a scan, whose later files are held back until the test lets them through."""

import numpy as np
from playwright.sync_api import expect

import workbench as wb

CELL = """
import time
from pathlib import Path
import workbench as wb

def slowly(piece):
    while piece["day"].min() > 1 and not Path("go").exists():
        time.sleep(0.05)
    return piece

table = wb.scan("days").map(slowly)
table._rows = 450_000
wb.explore(table, target="late")
"""


def write_days(folder):
    (folder / "days").mkdir()
    random = np.random.default_rng(0)
    for day in (1, 2, 3):
        delay = random.gamma(2, 8 * day, 150_000)
        columns = {"day": [day] * len(delay), "delay": delay, "late": delay > 30}
        wb.Frame(columns).write(folder / "days" / f"{day}.parquet")
    return wb.scan(folder / "days").collect()


def test_it_fills_in_can_be_stopped_and_counts_a_brush_on_every_row(hosts, page, tmp_path):
    whole = write_days(tmp_path)
    with hosts("lab", CELL):
        explorer = page.locator(".wb-view.wb-explorer")
        strip, count = explorer.locator(".wb-provenance"), explorer.locator(".wb-count")
        expect(strip).to_contain_text("Bars and figures are of the first 150,000 so far")
        expect(strip.get_by_role("progressbar")).to_be_visible()
        expect(explorer.locator(".wb-heading .wb-sentence")).to_have_text("Always 1")

        strip.get_by_role("button", name="Stop").click()
        (tmp_path / "go").touch()
        strip.get_by_role("button", name="Read on").click()
        expect(strip).to_contain_text("a random sample of 100,000. Charts and figures are of all")
        expect(strip.get_by_role("button")).to_be_hidden()

        late = explorer.get_by_role("listbox", name="Histogram of late")
        late.get_by_role("option").last.click()
        expect(count).to_have_text(f"{whole['late'].sum():,} of 450,000 rows")

        explorer.get_by_role("tab", name="Correlations").click()
        expected = wb.stats.correlation(whole[whole["late"]]).loc["day", "delay"]
        expect(
            explorer.get_by_role("gridcell", name=f"day and delay: {expected:.4f}")
        ).to_be_visible()
        expect(explorer.locator(".wb-pair")).to_contain_text("This is of a sample of 100,000 rows")

        explorer.get_by_role("button", name="Train on the sample…").click()
        expect(page.locator(".wb-view.wb-studio")).to_be_visible()
