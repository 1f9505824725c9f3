"""Awkward tables, and runs that go wrong."""

from playwright.sync_api import expect

import workbench as wb

MARKUP = "<img src=x onerror=document.title='run'>"


def test_markup_stays_text_and_any_corner_of_a_large_table_can_be_reached(hosts, page):
    cell = f"""
import numpy as np, workbench as wb
rows = np.arange(2_000_000)
table = wb.Frame({{{MARKUP!r}: rows + 2**53}}).assign(note={MARKUP!r})
wb.explore(table.assign(**{{f"c{{n}}": table[{MARKUP!r}] for n in range(30)}}, last=rows))
"""
    with hosts("voila", cell):
        grid = page.get_by_role("table", name="Rows")
        expect(grid.get_by_role("columnheader").nth(1)).to_contain_text(MARKUP)
        expect(grid.locator('[aria-rowindex="3"]')).to_contain_text(f"9007199254740993{MARKUP}")
        grid.evaluate("grid => grid.scrollTo(1e9, 1e9)")
        expect(grid.locator('[aria-rowindex="2000001"] [role=cell]').last).to_have_text("1999999")
        assert grid.get_by_role("cell").count() < 300
        assert page.locator(".wb img").count() == 0
        page.get_by_role("tab", name="Target").click()
        expect(page.get_by_role("tabpanel", name="Target")).to_contain_text('Pass target="name"')


def test_a_failure_on_the_training_thread_shows_in_words(hosts, page):
    cell = """
import workbench as wb
class Broken(wb.callbacks.Callback):
    def on_epoch_end(self, run):
        raise OSError("the disk is full")
wb.train(wb.datasets.penguins(), "species", callbacks=[Broken()], background=True)
"""
    with hosts("voila", cell):
        expect(page.locator(".wb-board").get_by_role("alert")).to_have_text(
            "OSError: the disk is full"
        )


def test_the_report_draws_with_no_scripts_and_no_network(page, penguins, tmp_path):
    run = wb.train(penguins, "species", epochs=12)
    run.to_html(tmp_path / "report.html", profile=wb.profile(penguins, target="species"))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator('[data-name="val_auc"] i')).to_have_count(12)
    expect(page.get_by_role("article")).to_have_count(8)
    bars = page.get_by_role("img", name="Histogram of year").locator(".wb-bar i")
    heights = [bar.bounding_box()["height"] for bar in bars.all()]
    assert [round(120 * height / max(heights)) for height in heights] == [110, 114, 120]


def test_a_download_holds_every_row_and_no_formula(hosts, page):
    cell = """
import workbench as wb
wb.explore(wb.read(("Title\\nn;text\\n" + "-1;=1+1\\n" * 150_000).encode()))
"""
    with hosts("voila", cell):
        page.get_by_text("2 notes").click()
        expect(page.get_by_text("Skipped 1 line above the table")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        assert download.value.path().read_text("utf-8-sig") == "n,text\n" + "-1,'=1+1\n" * 150_000


def test_findings_show_in_the_explorer_and_in_a_displayed_profile(hosts, page):
    cell = f"""
import workbench as wb
penguins = wb.datasets.penguins()
table = penguins.assign(**{{{MARKUP!r}: penguins["species"]}})
display(wb.explore(table, target="species"), wb.profile(table, target="species"))
"""
    with hosts("lab", cell):
        page.get_by_role("tab", name="Findings").click()
        expect(page.get_by_role("tabpanel", name="Findings")).to_contain_text(MARKUP)
        expect(page.get_by_text('gives "species" away')).to_have_count(2)
        assert page.locator(".wb img").count() == 0
