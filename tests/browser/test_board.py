"""Steering a run from its board, also while its cell is busy."""

import re

from playwright.sync_api import expect

SETUP = """
import time, numpy as np, workbench as wb
X = np.random.default_rng(0).normal(size=(2000, 8))
y = X[:, 0] * X[:, 1] + X[:, 2] > 0
model = wb.nn.Sequential(wb.nn.Linear(8, 16), wb.nn.ReLU(), wb.nn.Linear(16, 2))
class Slow(wb.callbacks.Callback):
    def on_epoch_end(self, run):
        time.sleep(0.1)
"""


def test_a_background_run_is_steered_by_mouse_and_keyboard(hosts, page):
    cell = "wb.Trainer(model, epochs=5000, callbacks=[Slow()]).start(X, y, validation=0.2)"
    with hosts("voila", SETUP + cell):
        board = page.locator(".wb-board")
        expect(board.get_by_role("button", name="Rewind to best")).to_be_enabled()
        height = board.bounding_box()["height"]
        rate = board.get_by_label("Learning rate", exact=True)
        rate.fill("-1")
        rate.press("Enter")
        expect(board).to_contain_text("rate must be at least 0")
        rate.fill("2e-2")
        rate.press("Enter")
        expect(board.locator(".wb-steered").first).to_have_text("1")
        expect(board.locator('[data-name="learning_rate"]')).to_have_text("rate 0.02")
        norms = board.get_by_role("table", name="Norms")
        expect(norms.locator("td:first-child")).to_have_text(["Linear 0", "Linear 2"])
        expect(norms.locator(".wb-spark")).to_have_count(4)
        expect(board.locator("header")).to_contain_text(re.compile(r"rows/s · at most .* left"))
        board.get_by_label("More epochs").fill("25")
        board.get_by_role("button", name="Add").click()
        expect(board).to_contain_text("of 5,025")
        board.get_by_role("button", name="Rewind to best").click()
        expect(board.locator(".wb-pins")).to_contain_text("rewound to epoch")
        board.get_by_role("button", name="Stop").click()
        expect(board.get_by_role("status")).to_have_text("stopped")
        expect(rate).to_be_disabled()
        assert board.bounding_box()["height"] == height


def test_stop_reaches_a_blocking_fit_and_a_loop_of_ones_own(hosts, page):
    fit = """
run = wb.Trainer(model, epochs=10**6, callbacks=[Slow()]).fit(X, y, validation=0.2)
print("kept:", run.state, run.metrics["auc"] > 0.5)
"""
    loop = """
with wb.Monitor("Mine") as monitor:
    while True:
        monitor.log(loss=1)
        time.sleep(0.01)
"""
    with hosts("lab", SETUP + fit, loop):
        fitted = page.locator(".wb-view", has_text="Sequential")
        monitored = page.locator(".wb-view", has_text="Mine")
        expect(fitted.locator('[data-name="val_auc"] i').nth(9)).to_be_attached()
        expect(fitted.get_by_role("button", name="Pause")).to_be_disabled()
        fitted.get_by_role("button", name="Stop").click()
        expect(page.get_by_text("kept: stopped True")).to_be_visible()
        expect(page.locator(".wb-still .wb-state").first).to_have_text("stopped")
        expect(page.locator(".wb-still").first).to_be_visible()
        expect(monitored).to_contain_text("loss 1")
        monitored.get_by_role("button", name="Stop").click()
        expect(monitored.get_by_role("status")).to_have_text("stopped")
        expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
