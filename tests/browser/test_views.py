"""Awkward tables, and runs that go wrong."""

from playwright.sync_api import expect

import workbench as wb

MARKUP = "<img src=x onerror=document.title='run'>"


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


def test_a_long_float_is_rounded_to_fit_and_keeps_its_size(hosts, page):
    values = [-1.2345678901234566e-09, 1234567890123456.0, 2 / 3, 0.5]
    with hosts(
        "voila", f"import workbench as wb\nwb.explore(dict.fromkeys('abcdefghijk', {values}))"
    ):
        cells = page.locator(".wb-view .wb-index + [role=cell]")
        expect(cells).to_have_text(["-1.2345679e-9", "1.2345679e+15", "0.66666666667", "0.5"])
        expect(cells.first).to_have_attribute("data-tip", repr(values[0]))
        assert cells.locator("*").evaluate_all(
            "all => all.every(e => e.scrollWidth <= e.clientWidth)"
        )
