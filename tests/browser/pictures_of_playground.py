"""Give this file to pytest to remake the docs' picture of the playground."""

from tests.browser.photographs import keep, photograph

CELL = """
import workbench as wb
view = wb.playground(wb.datasets.penguins(), "bill_length_mm", "bill_depth_mm", target="species")
view.step(60)
view
"""


def test_the_playground(hosts, page):
    with hosts("voila", CELL):
        picture = photograph(page.locator(".wb-playground"), 1100)
    # A palette that goes by the commonest colours keeps the pale shades apart.
    keep("playground", picture.quantize().convert("RGB"))
