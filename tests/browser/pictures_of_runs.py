"""Give this file to pytest to remake the docs' pictures of the boards and the report.

With WORKBENCH_PICTURES set to a folder, every theme and width goes there too, to be looked over.
"""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.photographs import keep, photograph

IN_DOCS = {"board": ("light", 1400), "runs": ("dark", 1400), "report": ("light", 1400)}

SETUP = """
import workbench as wb
flights = wb.datasets.flights()
flights = flights.assign(late=flights["arr_delay"] > 15)
flights = flights.filter(flights["month"] == 7)
known = ["day", "sched_dep_time", "carrier", "origin", "dest", "distance"]
def train(**options):
    return wb.train(flights, "late", **{"features": known} | options)
"""

CELL = """
class Hold(wb.callbacks.Callback):
    def on_epoch_end(self, run):
        if run.epoch == 12:
            run.set_learning_rate(0.001)
        if run.epoch == 24:
            run.pause()
hooks = [Hold(), wb.callbacks.EarlyStopping(patience=99)]
network = wb.models.MLPClassifier((256, 128), batch_size=64)
run = train(model=network, epochs=40, callbacks=hooks, background=True)
runs = wb.Runs()
for rate in (0.1, 0.3):
    model = wb.models.BoostingClassifier(60, rate, early_stopping=True)
    runs.add(train(model=model), f"Rate {rate}")
runs.add(train(epochs=60, features=known[1:]), "Without day")
runs.add(train(epochs=60, split=wb.split.by_time("day")), "Later days")
runs.add(wb.cross_validate(flights, "late", features=known, folds=3, epochs=60), "Folds")
runs.add(run, "Network")
display(run, runs)
"""


def look_at(name, theme, view):
    for width in (1400, 800):
        picture = photograph(view, width)
        if folder := os.environ.get("WORKBENCH_PICTURES"):
            picture.save(Path(folder) / f"{name}-{theme}-{width}.png")
        if IN_DOCS[name] == (theme, width):
            keep(name, picture)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_boards(hosts, page, theme):
    with hosts("voila", SETUP + CELL, theme=theme):
        board, runs = page.get_by_label("Training board"), page.locator(".wb-runs")
        expect(board.get_by_role("status")).to_have_text("paused")
        expect(runs).to_contain_text("paused")
        runs.get_by_role("button", name="AUC").click()
        expect(runs.locator("[aria-sort]")).to_be_visible()
        look_at("board", theme, board)
        look_at("runs", theme, runs)


def test_the_report(page, tmp_path):
    names = {}
    exec(SETUP, names)
    names["train"]().to_html(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        look_at("report", theme, page.locator("main"))
