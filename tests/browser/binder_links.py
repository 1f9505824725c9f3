"""The two Binder links, served from the repository's root. `tests/binder.sh` runs this."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import leaving, serve, visitor
from tests.browser.test_tour import check_explorer, check_training

ROOT = Path(__file__).parents[2]
MOST_BYTES = 2_000_000_000


@pytest.fixture
def page(browser):
    """Binder's older JupyterLab logs faults of its own. Voila asks for MathJax, and is refused."""
    with visitor(browser, ["/jlab_core.", "/libs/mathjax/", "net::ERR_FAILED"]) as page:
        yield page


def peak_bytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return 1024 * int(status.split("VmHWM:")[1].split()[0])


def peak_of_server():
    """With its kernels. They need not all have peaked at once, so this errs on the high side."""
    (server,) = [each for each in psutil.Process().children() if "jupyterlab" in each.cmdline()]
    total = 0
    for process in [server, *server.children(recursive=True)]:
        with suppress(OSError, IndexError):
            total += peak_bytes(process)
    return total


def run_all(page):
    expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu [data-command='runmenu:run-all']").click()


@pytest.mark.parametrize("link", ["lab/tree", "voila/render"])
def test_a_link_runs_the_tour_within_the_memory(page, tmp_path, link, flights_by_pandas):
    assert f"urlpath={link}/notebooks/tour.ipynb" in (ROOT / "README.md").read_text()
    # postBuild recorded there that the notebooks are trusted.
    (tmp_path / "home").mkdir()
    (tmp_path / "home/JUPYTER_DATA_DIR").symlink_to(os.environ["BINDER_DATA_DIR"])
    settings = tmp_path / "home/JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')

    token = secrets.token_hex(16)
    options = [f"--ServerApp.root_dir={ROOT}", f"--IdentityProvider.token={token}"]
    options += ["--allow-root", "--ip=127.0.0.1", "--LabApp.extension_manager=readonly"]
    with serve(tmp_path, "jupyterlab", *options) as address, leaving(page):
        url = f"{address}/{link}/notebooks/tour.ipynb?token={token}"
        page.goto(url)
        if link == "lab/tree":
            expect(page.locator(".jp-SideBar [title='Workbench']")).to_be_visible()
            run_all(page)
        expect(page.locator(".wb-view.wb-study")).to_contain_text("A random split flatters")
        check_training(page)
        check_explorer(page, flights_by_pandas)
        peak = peak_of_server()
    print(f"{link}: {peak / 1e6:,.0f} MB at most")
    assert 100_000_000 < peak < MOST_BYTES
