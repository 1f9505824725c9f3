"""The explorer on flights, driven by the mouse, with the numbers on screen checked by pandas."""

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.browser.gestures import bars, drag

FLIGHTS = """
import workbench as wb
flights = wb.datasets.flights()
flights = flights.assign(late=flights["arr_delay"] > 15)
view = wb.explore(flights, target="late")
view
"""


def press(explorer, name):
    explorer.get_by_role("button", name=name, exact=True).click()


def panel(explorer, name):
    explorer.get_by_role("tab", name=name).click()
    return explorer.get_by_role("tabpanel", name=name)


def check_rows(explorer, rows):
    """The footer counts just these rows, and the grid starts with the first of them."""
    expect(explorer.locator(".wb-count")).to_have_text(f"{len(rows):,} of 336,776 rows")
    for place, number in enumerate(rows.index[:3], start=2):
        line = explorer.locator(f'[aria-rowindex="{place}"]')
        expect(line.get_by_role("rowheader")).to_have_text(f"{number:,}")


def brush_and_sort(explorer, table):
    months = bars(explorer, "month")
    drag(months.nth(2), months.nth(4))
    check_rows(explorer, table[table.month.between(3, 5)])
    drag(months.nth(3), months.nth(6))
    rows = table[table.month.between(6, 8)]
    check_rows(explorer, rows)

    bars(explorer, "dep_time").last.click()
    check_rows(explorer, rows[rows.dep_time.isna()])
    explorer.page.keyboard.press("Control+z")
    check_rows(explorer, rows)

    search = explorer.get_by_role("searchbox", name="Search columns")
    search.fill("ORIG")
    expect(explorer.get_by_role("columnheader")).to_have_count(2)
    for airport in ("JFK", "LGA"):
        bars(explorer, "origin").and_(explorer.page.get_by_label(airport)).click()
    rows = rows[rows.origin != "EWR"]
    check_rows(explorer, rows)
    search.clear()

    part, whole = ((frame.day == 4).sum() for frame in (rows, table))
    bars(explorer, "day").nth(3).hover()
    expect(explorer.get_by_role("tooltip")).to_contain_text(f"{part:,} of {whole:,} rows selected")
    expect(explorer.get_by_role("tooltip")).to_contain_text(
        f"{rows.late[rows.day == 4].mean():.1%}"
    )

    for ascending in (True, False):
        press(explorer, "Sort by dep_delay")
        ordered = rows.sort_values("dep_delay", ascending=ascending, kind="stable")
        check_rows(explorer, ordered)
    return ordered


def read_the_panels(explorer, table, rows):
    press(explorer, "Card of dep_delay")
    means = explorer.get_by_label("Column card").get_by_role("row", name="Mean").get_by_role("cell")
    expect(means).to_have_text([f"{frame.dep_delay.mean():.4g}" for frame in (rows, table)])
    press(explorer, "Close the card")

    gaps = panel(explorer, "Missing").get_by_role("button", name="air_time")
    expect(gaps).to_contain_text(f"{rows.air_time.isna().sum():,} (")

    ranks = panel(explorer, "Target").locator(".wb-rank")
    expect(ranks.first).to_contain_text("arr_delay")
    expect(ranks.last).not_to_be_in_viewport()
    expect(ranks.nth(5)).to_be_in_viewport()

    compared = panel(explorer, "Compare")
    expect(compared).to_contain_text(f"Unselected, {len(table) - len(rows):,} rows")
    shares = [frame.air_time.isna().mean() for frame in (table.drop(rows.index), rows)]
    expect(compared.get_by_role("article", name="air_time")).to_contain_text(
        "Missing, unselected{:.1%}Missing, selected{:.1%}".format(*shares).replace(".0%", "%")
    )


def brush_a_pair(explorer, rows):
    relations = panel(explorer, "Correlations")
    value = rows.month.corr(rows.day)
    relations.get_by_role("gridcell", name=f"month and day: {value:.4f}").click()
    cells = relations.get_by_role("img", name="Density of month against day")
    first, last = (cells.locator(f'[data-tip^="day: {d}\\a month: {d}\\a "]') for d in (7, 8))
    count = ((rows.day == 7) & (rows.month == 7)).sum()
    first.hover()
    expect(explorer.get_by_role("tooltip")).to_contain_text(f"{count:,} of ")
    drag(first, last)
    rows = rows[rows.day.between(7, 8) & rows.month.between(7, 8)]
    panel(explorer, "Rows")
    check_rows(explorer, rows)
    return rows


@pytest.mark.parametrize("host", ["lab", "voila"])
def test_every_panel_follows_the_mouse_and_the_code_replays(
    hosts, page, host, flights, flights_by_pandas
):
    table = flights_by_pandas
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    with hosts(host, FLIGHTS):
        explorer = page.locator(".wb-view.wb-explorer")
        rows = brush_and_sort(explorer, table)
        read_the_panels(explorer, table, rows)
        rows = brush_a_pair(explorer, rows)

        findings = panel(explorer, "Findings")
        press(findings, "Exclude arr_delay")
        expect(explorer.locator("footer")).to_contain_text("19 columns")
        expect(findings).not_to_contain_text('"arr_delay" gives')

        press(explorer, "Code")
        expect(explorer.get_by_label("Code of the selection")).to_contain_text("arr_delay")
        press(explorer, "Copy")
        expect(explorer.get_by_role("button", name="Copied")).to_be_visible()
        names = {"wb": wb, "frame": flights}
        exec(page.evaluate("navigator.clipboard.readText()"), names)
        assert names["frame"].columns == list(table.columns.drop("arr_delay"))
        assert names["frame"]["flight"].to_list() == rows.flight.to_list()

        press(explorer, "Reset")
        expect(explorer.locator(".wb-count")).to_have_text("336,776 rows")
        press(explorer, "Undo")
        expect(explorer.locator(".wb-count")).to_have_text(f"{len(rows):,} of 336,776 rows")


def test_keys_brush_a_histogram_and_a_table_with_no_target_asks_for_one(hosts, page):
    with hosts("voila", "import workbench as wb\nwb.explore({'n': [1, 2, 2, 3, 3, 3, None]})"):
        explorer = page.locator(".wb-view.wb-explorer")
        count, chart = explorer.locator(".wb-count"), explorer.get_by_role("listbox")
        expect(bars(explorer, "n")).to_have_count(4)
        for keys, shown in [
            (["Home", "Shift+ArrowRight"], "3 of 7 rows"),
            (["End", "Enter"], "4 of 7 rows"),
            (["Escape"], "7 rows"),
        ]:
            for key in keys:
                chart.press(key)
            expect(count).to_have_text(shown)
        expect(panel(explorer, "Target")).to_contain_text("Choose a target")
