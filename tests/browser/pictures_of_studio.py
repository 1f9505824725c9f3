"""Give this file to pytest to remake the docs' pictures of the studio, and the README's."""

from playwright.sync_api import expect

from tests.browser.gestures import drag, tab
from tests.browser.photographs import keep, photograph, side_by_side

FLIGHTS = """
import workbench as wb
flights = wb.datasets.flights()
flights = flights.assign(late=flights["arr_delay"] > 15)
flights = flights.drop(["dep_time", "flight", "tailnum", "air_time", "hour", "minute", "time_hour"])
"""


def diagnose(studio):
    studio.get_by_label("Trees").fill("40")
    studio.get_by_role("button", name="Train", exact=True).click()
    expect(studio.get_by_role("group", name="Downloads")).to_be_visible()
    tab(studio, "Diagnostics")
    expect(studio).to_contain_text("when a column is shuffled")
    expect(studio.locator(".wb-activity")).to_have_count(0)


def test_the_form(hosts, page):
    with hosts("voila", FLIGHTS + 'wb.studio(flights, target="late")'):
        studio = page.locator(".wb-studio")
        studio.get_by_role("button", name="Whole days").click()
        studio.get_by_role("checkbox", name="dep_delay").click()
        studio.get_by_role("button", name="Compare splits").click()
        expect(studio).to_contain_text("A random split flatters")
        studio.get_by_role("button", name="advised").click()
        studio.get_by_label("Leaves").fill("63")
        studio.get_by_label("Leaves").blur()
        expect(studio.get_by_role("radio", name="The latest")).to_be_checked()
        studio.get_by_role("checkbox").first.scroll_into_view_if_needed()
        keep("studio-setup", photograph(studio, 1400))


def test_the_loop(hosts, page):
    with hosts("voila", FLIGHTS + 'wb.explore(flights, target="late")'):
        explorer, studio = page.locator(".wb-explorer"), page.locator(".wb-studio")
        months = explorer.get_by_role("listbox", name="Histogram of month").get_by_role("option")
        drag(months.nth(5), months.nth(7))
        explorer.get_by_role("button", name="Train").click()
        studio.get_by_role("button", name="Whole days").click()
        diagnose(studio)
        keep("studio-diagnostics", photograph(studio, 1400))
        studio.get_by_role("button", name="True, predicted False").click()
        expect(explorer.locator(".wb-chip")).to_contain_text("predicted False")
        explorer.get_by_role("button", name="Magnify").click()
        keep("workbench", side_by_side(photograph(studio, 1180), photograph(explorer, 900)))


def test_a_network_and_a_regression(hosts, page):
    cell = 'wb.studio(flights.drop("late").head(100_000), target="arr_delay")'
    with hosts("voila", FLIGHTS + cell, theme="dark"):
        studio = page.locator(".wb-studio")
        studio.get_by_role("radio", name="Network").click()
        studio.get_by_label("Schedule", exact=True).select_option(label="One cycle")
        studio.get_by_role("button", name="Find a learning rate").click()
        studio.get_by_role("button", name="Use 0.").click()
        expect(studio.get_by_role("textbox", name="Learning rate")).not_to_have_value("")
        keep("studio-network", photograph(studio, 1400))
        studio.get_by_role("radio", name="Boosting").click()
        diagnose(studio)
        keep("studio-residuals", photograph(studio, 800))
