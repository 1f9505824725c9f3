"""Give this file to pytest to remake the docs' pictures of the dashboards and the extension."""

from playwright.sync_api import expect

import workbench as wb
from tests.browser.conftest import leaving, serve
from tests.browser.dashboards import visiting
from tests.browser.extension import Lab, serving
from tests.browser.photographs import keep, photograph

CELL = """import workbench as wb
flights = wb.datasets.flights()
penguins = wb.datasets.penguins()
sex = wb.train(penguins, "sex")
delay = wb.train(flights, "arr_delay", features=["dep_delay", "dest"], model="mlp", background=True)
delay.pause()
print("begun")"""


def test_the_dashboards(page, tmp_path):
    penguins = wb.datasets.penguins()
    heavier = penguins.assign(body_mass_g=penguins["body_mass_g"] + 900)
    content = page.locator(".wb-view").first
    with serve(tmp_path, "workbench", "dashboard") as address:
        with visiting(page, address) as visit:
            page.get_by_role("button", name="Penguins").click()
            visit.aim("sex")
            visit.press("Train the model")
            model = visit.download("model")
            keep("dashboard-results", photograph(content, 1100, height=700))
        with visiting(page, f"{address}/score") as visit:
            visit.upload("sex.wb", model)
            expect(page.get_by_role("region", name="The model")).to_be_visible()
            visit.upload("next year.csv", heavier.to_pandas())
            visit.press("Predict")
            expect(page.get_by_role("list", name="What has changed")).to_be_visible()
            keep("dashboard-drift", photograph(content, 1100, height=1560))


def test_the_extension(page, tmp_path):
    with serving(tmp_path) as (address, token), leaving(page):
        lab = Lab(page, address, token, tmp_path / "files" / "study")
        wb.datasets.penguins().write(lab.folder / "penguins.csv")
        lab.visit(CELL)
        expect(lab.run(0)).to_contain_text("begun")
        lab.open("penguins.csv")
        expect(lab.tab.locator(".wb-count")).to_have_text("344 rows")
        lab.command("Show Workbench Tables and Runs")
        expect(lab.row("delay")).to_be_visible()
        keep("jupyterlab", photograph(page.locator("#main"), 1400, height=760))
