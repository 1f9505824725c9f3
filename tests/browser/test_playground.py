"""A boundary forming in a notebook, under the controls."""

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=document.title='run'>"

CELL = f"""
import workbench as wb
table = wb.datasets.penguins().rename({{"sex": {MARKUP!r}}})
wb.playground(table.assign(lone=table["body_mass_g"].where(table["species"] == "Gentoo")))
"""


def test_a_boundary_is_played_stepped_changed_and_kept(hosts, page, live):
    with hosts("lab", CELL):
        view = live.locator(".wb-playground")
        state, status = view.get_by_role("status"), view.locator(".wb-status")
        edges = view.locator(".wb-regions [data-edge]")

        view.get_by_role("button", name="Play").click()
        expect(edges).to_have_count(3)
        view.get_by_role("button", name="Pause").click()
        expect(state).to_have_text("paused")
        view.get_by_role("button", name="Reset").click()
        expect(status).to_have_text("Untrained")

        view.get_by_label("Up", exact=True).select_option(label="lone")
        expect(view.get_by_role("alert")).to_contain_text("only one class")
        expect(view.get_by_label("Up", exact=True)).to_have_value('"bill_depth_mm"')

        view.get_by_label("Target").select_option(label=MARKUP)
        view.get_by_label("Model").select_option(label="boosting")
        view.get_by_label("Leaves").select_option(label="2")
        view.get_by_role("button", name="Step").press("Enter")
        expect(status).to_have_text("1 tree")
        expect(view.get_by_role("alert")).to_have_count(0)
        expect(view.get_by_role("heading")).to_contain_text(MARKUP)
        view.get_by_text("Code", exact=True).click()
        expect(view.locator("pre")).to_contain_text("max_leaves=2")

        still = page.locator(".wb-still")
        expect(still.locator(".wb-status")).to_have_text("1 tree")
        assert still.locator(".wb-regions path").count() == view.locator(".wb-regions path").count()
        assert page.locator(".wb img").count() == 0
