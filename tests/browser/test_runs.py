"""Runs side by side, used by mouse and keyboard, and there again in another kernel."""

import pandas as pd
from playwright.sync_api import expect

import workbench as wb

MARKUP = "<img src=x onerror=document.title='run'> \"שלום\""

CELL = """
import time, ipywidgets, workbench as wb
from workbench.widgets import RunsBoard, TrainingBoard
class Slow(wb.callbacks.Callback):
    def on_epoch_end(self, run):
        time.sleep(0.1)
runs = wb.Runs("runs")
hooks = [Slow(), wb.callbacks.EarlyStopping(patience=10**6)]
run = wb.train(wb.datasets.penguins(), "sex", epochs=10**5, callbacks=hooks, background=True)
runs.add(run, "Live")
board, label = RunsBoard(runs), ipywidgets.Label()
board.observe(lambda change: setattr(label, "value", f"Opened {change.new}"), "opened")
ipywidgets.VBox([board, label, TrainingBoard(run)])
"""


def test_kept_and_live_runs_are_sorted_pooled_opened_renamed_and_removed(
    hosts, page, penguins, tmp_path
):
    trained = {f"Seed {seed}": wb.train(penguins, "sex", epochs=9, seed=seed) for seed in range(3)}
    trained[MARKUP] = wb.train(penguins, "sex", epochs=9, features=["year"])
    wb.Runs(tmp_path / "runs", runs=trained)
    aucs = pd.Series({name: run.metrics["auc"] for name, run in trained.items()})
    with hosts("voila", CELL):
        view = page.get_by_label("Runs side by side")
        names = view.locator("tbody .wb-name")
        expect(names).to_have_text([*trained, "Live"])
        expect(view).to_contain_text("from different held-out rows")
        curve = view.locator('[data-name="Live"] path')
        expect(curve).not_to_have_attribute("d", curve.get_attribute("d"))

        view.get_by_role("button", name="AUC").press("Enter")
        ranked = aucs.sort_values(ascending=False, kind="stable")
        expect(names).to_have_text([*ranked.index, "Live"])
        expect(view.get_by_role("button", name="AUC")).to_be_focused()
        shown = view.locator("tbody td:nth-child(2)")
        expect(shown).to_have_text([*(f"{auc:.4f}" for auc in ranked), "–"])

        view.get_by_label("Average over seeds").check()
        seeds = aucs.drop(MARKUP)
        expect(shown.first).to_have_text(f"{seeds.mean():.4f} ± {seeds.std():.3f}")
        expect(view.locator(".wb-spread")).to_have_count(1)
        view.get_by_label("Draw Seed 0").uncheck()
        expect(view.locator(".wb-series")).to_have_count(2)
        view.get_by_label("Average over seeds").uncheck()
        view.get_by_label("Curve", exact=True).select_option(label="Validation AUC")
        last = trained["Seed 1"].history.val_auc.iloc[-1]
        expect(view.locator('.wb-series[data-name="Seed 1"]')).to_have_text(f"Seed 1 {last:.4g}")

        view.get_by_role("button", name=MARKUP, exact=True).click()
        expect(page.get_by_text(f"Opened {MARKUP}")).to_be_visible()
        assert page.locator(".wb img").count() == 0
        for name in ("Seed 2", "Best"):
            view.get_by_label("Rename Seed 1").click()
            page.keyboard.type(name)
            page.keyboard.press("Enter")
            expect(view).to_contain_text('a run "Seed 2" already' if name != "Best" else name)
        view.get_by_label("Remove Seed 2").click()
        view.get_by_role("button", name="Delete its file?").click()
        expect(names).to_have_count(4)
        page.get_by_role("button", name="Stop").click()
        expect(view).to_contain_text("stopped")
        with page.expect_download() as download:
            view.get_by_role("button", name="Download CSV").click()
        saved = pd.read_csv(download.value.path(), index_col="run", encoding="utf-8-sig")
    kept = wb.Runs(tmp_path / "runs")
    assert list(kept) == ["Seed 0", "Best", MARKUP, "Live"]
    pd.testing.assert_series_equal(saved.auc, kept.table.auc)
    assert len(kept["Live"].model.predict(penguins)) == 344


def test_a_report_shows_awkward_names_as_text_with_no_scripts_and_no_network(
    page, penguins, tmp_path
):
    table = penguins.assign(**{MARKUP: penguins["sex"], f"</pre>{MARKUP}": penguins["sex"]})
    run = wb.train(table, MARKUP, exclude=["sex"], epochs=5)
    run.to_html(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    headings = ["Findings", "Scores and curves", "Split", "Diagnostics", "Notes", "Code"]
    expect(page.locator("h2")).to_have_text([*headings, "Settings"])
    assert page.locator("pre").text_content() == run.code
    expect(page.locator(".wb-findings")).to_contain_text("</pre><img src=x")
    counts = pd.crosstab(run.predictions.actual, run.predictions.predicted).to_numpy().ravel()
    expect(page.locator(".wb-confusion button b")).to_have_text([str(count) for count in counts])
    assert page.locator("img, script, a, link").count() == 0
