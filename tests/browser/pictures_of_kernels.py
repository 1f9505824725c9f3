"""Give this file to pytest to remake the docs' picture of a kernel."""

from tests.browser.photographs import keep, photograph
from tests.browser.test_kernels import ENERGY


def test_a_kernel(hosts, page):
    with hosts("voila", ENERGY):
        keep("kernel", photograph(page.locator(".wb-kernel"), 1200))
