"""The whole loop on flights: brush, train, steer, click an error, and land on its rows."""

import operator
import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

import workbench as wb
from tests.browser.gestures import downloaded, drag, tab

FLIGHTS = """
import workbench as wb
flights = wb.datasets.flights()
flights = flights.assign(late=flights["arr_delay"] > 15)
wb.explore(flights, target="late")
"""


ENDLESS = {"Trees": "100000", "Patience": "100000", "Learning rate": "0.02"}
SIGNS = {"=": operator.eq, "<": operator.lt, "≤": operator.le, "≥": operator.ge}


def steer(board):
    """Pause, raise the rate, go on for a few trees, and stop."""
    state = board.get_by_role("status")
    expect(board.locator('[data-name="learning_rate"]')).to_have_text("rate 0.02")
    board.get_by_role("button", name="Pause").click()
    expect(state).to_have_text("paused")
    board.get_by_label("Learning rate", exact=True).fill("0.05")
    board.get_by_role("button", name="Set").click()
    board.get_by_role("button", name="Resume").click()
    expect(board.locator('[data-name="learning_rate"]')).to_have_text("rate 0.05")
    board.get_by_role("button", name="Stop").click()
    expect(state).to_have_text("stopped")
    expect(board.locator(".wb-pins")).to_contain_text("rate set to 0.05")


def check_rows(explorer, rows):
    """The explorer counts just these rows of flights, and shows the first of them."""
    expect(explorer.locator(".wb-count")).to_have_text(f"{len(rows):,} of 336,776 rows")
    for place, (_, row) in enumerate(rows.head(5).iterrows(), start=2):
        cells = explorer.locator(f'[aria-rowindex="{place}"]').get_by_role("cell")
        for column, name in ((1, "month"), (2, "day"), (4, "sched_dep_time")):
            expect(cells.nth(column)).to_have_text(str(row[name]))


def rows_described(rows, label):
    """Which slice is the weakest depends on when the run was stopped, so any label is read."""
    for condition in label.split(" and "):
        if condition.endswith(" is missing"):
            rows = rows[rows[condition.removesuffix(" is missing")].isna()]
            continue
        *low, name, sign, value = re.split(" ([=<≤≥]) ", condition)
        for each, text in [(sign, value), *(("≥", text) for text in low[:1])]:
            column = rows[name]
            bound = float(text) if pd.api.types.is_numeric_dtype(column) else text
            rows = rows[SIGNS[each](column, bound)]
    return rows


@pytest.mark.parametrize("host", ["lab", "voila"])
def test_the_whole_loop(hosts, page, host, flights, flights_by_pandas):
    table = flights_by_pandas
    summer = table[table.month.between(6, 8)]
    with hosts(host, FLIGHTS):
        explorer, studio = page.locator(".wb-view.wb-explorer"), page.locator(".wb-view.wb-studio")
        months = explorer.get_by_role("listbox", name="Histogram of month").get_by_role("option")
        drag(months.nth(5), months.nth(7))
        check_rows(explorer, summer)

        explorer.get_by_role("button", name="Train").click()
        expect(studio).to_contain_text(f"Trains on {len(summer):,} of 336,776 rows")
        expect(studio).to_contain_text(f"missing on {table.late.isna().sum():,} rows")
        expect(studio).to_contain_text('"arr_time" and "sched_arr_time" together give "late" away')
        for name in ("arr_delay", "arr_time", "sched_arr_time"):
            expect(studio.get_by_role("checkbox", name=name, exact=True)).not_to_be_checked()
        studio.get_by_role("checkbox", name="sched_arr_time").click()
        studio.get_by_role("button", name="whole days").click()
        for label, text in ENDLESS.items():
            studio.get_by_role("textbox", name=label).fill(text)
        studio.get_by_role("button", name="Train", exact=True).click()

        board = studio.locator(".wb-board").first
        steer(board)
        held = pd.read_csv(downloaded(studio, "Predictions"), index_col="row")
        rows, chances = table.loc[held.index], held["P(True)"]
        late = rows.late.astype(bool)
        days = summer.groupby(["month", "day"]).ngroup()
        assert rows.equals(summer[days.isin(days[held.index]) & summer.late.notna()])
        scores = board.get_by_role("table", name=f"Scores on {len(rows):,} held-out rows")
        expect(scores).to_contain_text(f"AUC{roc_auc_score(late, chances):.4f}")

        tab(studio, "Diagnostics")
        slider = studio.get_by_role("slider", name="Threshold")
        slider.scroll_into_view_if_needed()
        slider.click(position={"x": slider.bounding_box()["width"] / 4, "y": 8})
        threshold = float(slider.input_value())
        assert 0.1 < threshold < 0.4
        missed = rows[late & (chances < threshold)]
        studio.get_by_role("button", name=f"True, predicted False: {len(missed):,}").click()
        check_rows(explorer, missed)
        expect(explorer.get_by_role("table", name="Rows")).to_be_in_viewport()

        weakest = studio.get_by_role("region", name="Weakest slices").get_by_role("button").first
        expect(weakest).to_contain_text("rows")
        label, count = weakest.locator("> *").all_inner_texts()[:2]
        weakest.click()
        in_slice = rows_described(rows, label)
        assert count == f"{len(in_slice):,} rows"
        check_rows(explorer, in_slice)

        expect(studio).to_contain_text(f"Trains on {len(summer):,} of 336,776 rows")
        names = {"frame": flights}
        exec(downloaded(studio, "Code").read_text(), names)
        assert names["run"].predictions["P(True)"].tolist() == chances.tolist()
        assert "sched_arr_time" in names["run"].model.features
        assert set(names["run"].history.learning_rate.round(6)) == {0.02, 0.05}
        model = wb.load(downloaded(studio, "Model"))
        assert model.predict(rows).tolist() == held.predicted.tolist()
        assert downloaded(studio, "Report").stat().st_size < 1e6
