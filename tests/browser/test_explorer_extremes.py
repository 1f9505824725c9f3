"""The explorer with hostile text, spoilt messages, huge tables, and a run beside it."""

import json

from playwright.sync_api import expect

import workbench as wb
from tests.browser.gestures import bars, drag

MARKUP = "<img src=x onerror=document.title='run'>"
QUOTES = "\"]); it's \\ $x$"
LEFTWARD = "\u202eمدينة"
TEXTS = [MARKUP, QUOTES, LEFTWARD]
TABLE = {name: (TEXTS * 20)[at:] + [None] * at for at, name in enumerate(TEXTS)}

# Changes the next brush on its way to the kernel.
SPOIL = """changes => {
    const stringify = JSON.stringify;
    JSON.stringify = (value, ...rest) => {
        const request = (value?.content ?? value)?.data?.content;
        if (request?.kind === "brush") {
            Object.assign(request, changes);
            JSON.stringify = stringify;
        }
        return stringify(value, ...rest);
    };
}"""
SPOILT = [
    ({"arguments": {"edition": 7, "bars": {MARKUP: [0]}}}, "the table has changed"),
    ({"arguments": {"edition": 0, "bars": "1 + 1"}}, "bars"),
    ({"kind": "close", "arguments": {}}, "a request's kind"),
    ({"kind": "sort", "arguments": {"column": "<img src=y>"}}, "<img src=y>"),
]


def click_bar(chart, value):
    """A bar's label starts with its value, and goes on to name the target."""
    chart.locator(f"[role=option][aria-label^={json.dumps(value, ensure_ascii=False)}]").click()


def test_text_stays_text_and_spoilt_messages_change_nothing(hosts, page):
    with hosts("voila", f"import workbench as wb\nwb.explore({TABLE!r}, target={MARKUP!r})"):
        explorer = page.locator(".wb-view.wb-explorer")
        count = explorer.locator(".wb-count")
        expect(explorer.locator(".wb-heading .wb-name")).to_have_text(TEXTS)
        expect(explorer.locator('[aria-rowindex="2"]').get_by_role("cell")).to_have_text(TEXTS)
        charts = explorer.get_by_role("listbox")

        for changes, words in SPOILT:
            page.evaluate(SPOIL, changes)
            charts.first.get_by_role("option").first.click()
            expect(explorer.get_by_role("alert")).to_contain_text(words)
            expect(explorer.get_by_role("option", selected=True)).to_have_count(0)
            expect(count).to_have_text("60 rows")

        for at, text in enumerate(TEXTS):
            click_bar(charts.nth(at), text)
            expect(explorer.locator(".wb-chip b").nth(at)).to_have_text(text)
        expect(count).to_have_text("20 of 60 rows")
        explorer.get_by_role("button", name="Code").click()
        listing = explorer.get_by_label("Code of the selection")
        expect(listing).to_contain_text(MARKUP)
        names = {"wb": wb, "frame": TABLE}
        exec(listing.text_content(), names)
        assert [names["frame"][text].to_list() for text in TEXTS] == [[t] * 20 for t in TEXTS]
        assert "\u202e" not in listing.text_content()

        explorer.get_by_role("button", name="Reset").click()
        click_bar(charts.nth(1), MARKUP)
        click_bar(charts.nth(1), QUOTES)
        expect(count).to_have_text("39 of 60 rows")
        for name in ("Columns", "Target", "Findings", "Compare", "Correlations"):
            explorer.get_by_role("tab", name=name).click()
            if name == "Correlations":
                explorer.get_by_role("button", name="Association").click()
            expect(explorer.get_by_role("tabpanel", name=name)).to_contain_text(MARKUP)
        assert explorer.locator("img").count() == 0


HUGE = """
import numpy as np, workbench as wb
long = wb.Frame({"row": np.arange(30_000_000)})
display(wb.explore(long.assign(big=long["row"] + 2**53)))
display(wb.explore({f"c{n}": np.arange(200) + n for n in range(5000)}))
"""


def test_any_cell_of_30_million_rows_or_5000_columns_can_be_reached(hosts, page):
    with hosts("voila", HUGE):
        long, wide = (page.locator(".wb-view.wb-explorer").nth(at) for at in range(2))

        def check_row(row):
            cells = long.locator(f'[aria-rowindex="{row + 2}"]').get_by_role("cell")
            expect(cells).to_have_text([str(row), str(row + 2**53)])

        grid = long.get_by_role("table", name="Rows")
        check_row(1)
        grid.get_by_role("cell").first.click()
        page.keyboard.press("End")
        check_row(29_999_999)
        # The wheel moves by its own distance, though a pixel of the scrollbar is 156 of the rows'.
        page.mouse.wheel(0, -26 * 100)
        check_row(29_999_899)
        grid.evaluate("grid => grid.scrollTo(0, (grid.scrollHeight - grid.clientHeight) / 2)")
        check_row(15_000_000)

        grid = wide.get_by_role("table", name="Rows")
        grid.hover()
        page.mouse.wheel(10**7, 10**7)
        expect(grid.locator('[aria-rowindex="201"] [role=cell]').last).to_have_text("5198")
        expect(bars(wide, "c4999").first).to_be_in_viewport()
        assert page.get_by_role("cell").count() < 500
        wide.get_by_role("searchbox").fill("c2500")
        expect(grid.locator('[aria-rowindex="201"] [role=cell]')).to_have_text(["2699"])


BESIDE_A_RUN = """
import workbench as wb
flights = wb.datasets.flights()
hooks = [wb.callbacks.EarlyStopping(patience=10**6)]
run = wb.train(flights, "origin", features=["distance", "hour"], model="mlp", epochs=10**6,
               callbacks=hooks, background=True)
display(wb.explore(flights), run)
"""


def test_a_brush_is_answered_while_a_run_trains(hosts, page, flights_by_pandas):
    with hosts("voila", BESIDE_A_RUN):
        explorer = page.locator(".wb-view.wb-explorer")
        state = page.get_by_label("Training board").get_by_role("status")
        expect(state).to_have_text("running")
        months = bars(explorer, "month")
        for low, high in ((1, 3), (5, 8), (10, 12)):
            drag(months.nth(low - 1), months.nth(high - 1))
            rows = flights_by_pandas.month.between(low, high).sum()
            expect(explorer.locator(".wb-count")).to_have_text(f"{rows:,} of 336,776 rows")
        expect(state).to_have_text("running")
