"""Give this file to pytest to remake the docs' picture of a language model. It downloads that."""

from tests.browser.photographs import keep, photograph
from tests.text.tiny import DECODER

CELL = f"""
import workbench as wb

model, small = (wb.text.LanguageModel.load("{DECODER}", quantize=kind) for kind in (None, "int8"))
model.inspect("The flight from New York to Los Angeles was delayed because of fog.", beside=small)
"""


def test_an_inspection(hosts, page):
    with hosts("voila", CELL):
        page.get_by_role("radio", name="·of").check()
        keep("inspection", photograph(page.locator(".wb-inspection"), 1000))
