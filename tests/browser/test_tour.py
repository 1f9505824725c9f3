"""The tour, used as a person would, in JupyterLab and in Voila."""

import pytest
from playwright.sync_api import expect


def check_training(page):
    board = page.locator(".wb-view.wb-board:not(.wb-study)")
    state = board.get_by_role("status")
    expect(state).to_have_text("running")
    for name in ("loss", "val_loss", "val_auc"):
        points = board.locator(f'[data-name="{name}"] i')
        expect(points.nth(points.count() + 1)).to_be_attached()
    expect(board.locator('[data-name="learning_rate"]')).to_contain_text("rate 0.")
    expect(board).to_contain_text("9,430 rows lacked a target")
    height = board.bounding_box()["height"]

    board.get_by_role("button", name="Pause").click()
    expect(state).to_have_text("paused")
    board.get_by_role("button", name="Resume").click()
    expect(state).to_have_text("running")

    board.get_by_role("button", name="Stop").click()
    expect(state).to_have_text("stopped")
    expect(board.get_by_role("button", name="Stop")).to_be_disabled()
    scores = board.get_by_role("table", name="Scores on 65,469 held-out rows")
    cells = scores.get_by_role("row", name="AUC").get_by_role("cell")
    _, auc, interval, baseline = cells.all_inner_texts()
    low, high = map(float, interval.split("–"))
    assert low < float(auc) < high
    assert (float(auc) >= 0.89, baseline) == (True, "0.5000")
    expect(board.get_by_role("table", name="predictions").get_by_role("row")).to_have_count(6)
    assert board.bounding_box()["height"] == height


def check_explorer(page, table):
    explorer = page.locator(".wb-view.wb-explorer")
    expect(explorer.locator(".wb-count")).to_have_text("336,776 rows")
    expect(explorer.get_by_role("listbox", name="Histogram of month, from 1 to 12")).to_be_visible()
    explorer.get_by_role("table", name="Rows").evaluate("grid => grid.scrollTo(0, 1e9)")
    last = explorer.locator('[aria-rowindex="336777"]').get_by_role("cell")
    expect(last.nth(3)).to_have_text("missing")
    expect(last.nth(4)).to_have_text(str(table.sched_dep_time.iloc[-1]))

    explorer.get_by_role("tab", name="Columns").click()
    expect(explorer.get_by_role("article")).to_have_count(20)
    card = explorer.get_by_role("article", name="air_time")
    expect(card).to_contain_text(f"Mean{table.air_time.mean():.1f}Std{table.air_time.std():.2f}")
    explorer.get_by_role("article", name="month").get_by_role("option").nth(1).hover()
    expect(explorer.get_by_role("tooltip")).to_contain_text(f"2: {(table.month == 2).sum():,} rows")

    explorer.get_by_role("tab", name="Correlations").click()
    for method in ("spearman", "pearson"):
        explorer.get_by_role("button", name=method).click()
        value = table.dep_delay.corr(table.arr_delay, method)
        cell = explorer.get_by_role("gridcell", name=f"dep_delay and arr_delay: {value:.4f}")
        expect(cell).to_be_visible()

    explorer.get_by_role("tab", name="Target").click()
    ranking = explorer.get_by_role("group", name="Ranking").get_by_role("button")
    expect(ranking).to_have_count(19)
    expect(ranking.first).to_contain_text("arr_delay")
    ranking.nth(1).click()
    expect(explorer.get_by_role("article", name="dep_delay")).to_be_visible()


@pytest.mark.parametrize("host", ["lab", "voila"])
def test_the_tour(hosts, page, host, flights_by_pandas):
    with hosts(host):
        # Until this is printed, the board on the page is that of the blocking run.
        expect(page.get_by_text("Held-out AUC 0.88, baseline 0.50")).to_be_visible()
        check_training(page)
        check_explorer(page, flights_by_pandas)
        expect(page.locator(".wb-view.wb-studio")).to_contain_text("Upload a file")
        expect(page.locator(".wb-view.wb-study")).to_contain_text(
            "A random split flatters this model"
        )
