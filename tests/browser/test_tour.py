"""The tour, used as a person would, in JupyterLab and in Voila."""

import pytest
from playwright.sync_api import expect


def check_training(page):
    board = page.locator(".wb-board")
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
    _, auc, baseline = scores.get_by_role("row", name="AUC").get_by_role("cell").all_inner_texts()
    assert (float(auc) >= 0.89, baseline) == (True, "0.5000")
    expect(board.get_by_role("table", name="predictions").get_by_role("row")).to_have_count(6)
    assert board.bounding_box()["height"] == height


def check_explorer(page, table):
    explorer = page.locator(".wb-explorer")
    expect(explorer).to_contain_text("336,776 rows × 20 columns")
    expect(explorer.get_by_role("img", name="Histogram of month, from 1 to 12")).to_be_visible()
    explorer.get_by_role("table", name="Rows").evaluate("grid => grid.scrollTo(0, 1e9)")
    last = explorer.locator('[aria-rowindex="336777"]').get_by_role("cell")
    expect(last.nth(3)).to_have_text("missing")
    expect(last.nth(4)).to_have_text(str(table.sched_dep_time.iloc[-1]))

    explorer.get_by_role("tab", name="Columns").click()
    expect(explorer.get_by_role("article")).to_have_count(20)
    card = explorer.get_by_role("article", name="air_time")
    expect(card).to_contain_text(f"Mean{table.air_time.mean():.1f}Std{table.air_time.std():.2f}")
    explorer.get_by_role("article", name="month").locator(".wb-bar").nth(1).hover()
    expect(explorer.get_by_role("tooltip")).to_contain_text(f"2: {(table.month == 2).sum():,} rows")

    explorer.get_by_role("tab", name="Correlations").click()
    for method in ("spearman", "pearson"):
        explorer.get_by_role("button", name=method).click()
        value = table.dep_delay.corr(table.arr_delay, method)
        expect(
            explorer.locator(f'[data-tip="dep_delay and arr_delay: {value:.4f}"]')
        ).to_be_visible()

    explorer.get_by_role("tab", name="Correlations").press("ArrowRight")
    ranking = explorer.get_by_role("group", name="Ranking").get_by_role("button")
    expect(ranking).to_have_count(19)
    expect(ranking.first).to_contain_text("arr_delay")
    ranking.nth(1).click()
    expect(explorer.get_by_role("article", name="dep_delay")).to_be_visible()


@pytest.mark.parametrize("host", ["lab", "voila"])
def test_the_tour(hosts, page, host, flights_by_pandas):
    with hosts(host):
        check_training(page)
        check_explorer(page, flights_by_pandas)
        expect(page.get_by_text("Held-out AUC 0.91, baseline 0.50")).to_be_visible()
