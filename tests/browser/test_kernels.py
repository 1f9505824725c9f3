"""A kernel typed in a cell: its view, its prints, its animation, and interrupting it."""

import pytest
from playwright.sync_api import expect

ENERGY = """
import numpy as np
from workbench import kernels as wk

@wk.kernel
def energy(x: wk.Field[wk.vec3], mass: wk.Field[wk.f32]) -> wk.f32:
    total = 0.0
    for i in range(len(x)):
        for j in range(i):
            total += mass[i] * mass[j] / (x[i] - x[j]).norm()
    return total

x = np.random.default_rng(0).normal(size=(100, 3)).astype("float32")
energy.gradients(x, np.ones(100, "float32"), wrt="x")
energy
"""

ENDLESS = """
@wk.kernel
def endless(x: wk.Field[wk.vec3]):
    print("starting with", len(x), "<b>")
    while x[0].x < 99:
        x[1].x += 1

try:
    endless(x)
except KeyboardInterrupt:
    print("and then", "stopped")
"""


@pytest.mark.parametrize("host", ["lab", "voila"])
def test_the_tabs_and_the_switch_work_by_mouse_and_keyboard(hosts, page, host):
    with hosts(
        host, ENERGY, "energy.using(mode='scalar').explain(x, x[:, 0])", "wk.animate([x, -x])"
    ):
        view, other = page.locator(".wb-kernel").first, page.locator(".wb-kernel").nth(1)
        shown = view.locator(".wb-kernel-page:visible")
        expect(shown).to_contain_text("f32 = norm(")
        expect(view.locator(".wb-kernel-route").last).to_contain_text("summing d_x")
        view.get_by_role("radio", name="Backward: C").check()
        expect(shown).to_contain_text("static bool loop_1")
        page.keyboard.press("ArrowLeft")
        expect(shown).to_contain_text("After expand_matrices, scalarize")
        expect(other.get_by_role("radio", name="Forward: Simplified")).to_be_checked()
        expect(page.get_by_alt_text("An animation of 100 points in 2 frames")).to_be_visible()
        page.get_by_role("checkbox", name="Stop on the last frame").check()
        expect(page.locator(".wb-animation img:visible")).to_have_attribute("alt", "Its last frame")


def test_an_endless_kernel_prints_and_is_interrupted(hosts, page):
    with hosts("lab", ENERGY, ENDLESS):
        expect(page.get_by_text("starting with 100 <b>")).to_be_visible()
        page.locator("[data-command='notebook:interrupt-kernel']").click()
        expect(page.get_by_text("and then stopped")).to_be_visible()
