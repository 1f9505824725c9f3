"""A real JupyterLab and a real Voila on loopback, and Chromium to drive them."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

TOUR = Path(__file__).parents[2] / "notebooks" / "tour.ipynb"
PATIENCE_SECONDS = 120

QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def chromium(playwright):
    """Launch the one that is installed."""
    names = [os.environ.get("WORKBENCH_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    names.append(playwright.chromium.executable_path)
    path = next(filter(None, (shutil.which(name) for name in names if name)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Chromium is missing. Install it (apt-get install chromium, or "
            ".venv/bin/playwright install chromium), or set WORKBENCH_CHROMIUM to its path."
        )
    return playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield chromium(playwright)


@contextmanager
def visitor(browser, excused=()):
    """A page that fails the test if it asks for anything beyond loopback, or logs an error."""
    context = browser.new_context(viewport={"width": 1400, "height": 1000})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    problems = []

    def refuse(route):
        problems.append(f"request for {route.request.url}")
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), refuse)
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    try:
        yield page
    finally:
        context.close()
    assert [each for each in problems if not any(words in each for words in excused)] == []


@pytest.fixture
def page(browser):
    with visitor(browser) as page:
        yield page


def until(condition, pause=0.1):
    """Wait for something outside the page, and give it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return found


@contextmanager
def serve(folder, *arguments, host="127.0.0.1"):
    """Run a Jupyter application with settings of its own, and give its address."""
    with socket.socket() as probe:
        probe.bind((host, 0))
        port = probe.getsockname()[1]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(folder / "home" / name) for name in homes}
    log = folder / "server.log"
    with log.open("w") as output:
        command = [sys.executable, "-m", *arguments, "--no-browser", f"--port={port}"]
        server = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            with socket.socket() as probe:
                if probe.connect_ex((host, port)) == 0:
                    break
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://{host}:{port}"
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(30)
        server.kill()


def place(folder, cells):
    """Write the tour, or a notebook of these cells."""
    notebook = nbformat.read(TOUR, as_version=4)
    if cells:
        notebook.cells = [nbformat.v4.new_code_cell(source) for source in cells]
    nbformat.write(notebook, folder / "test.ipynb")


@contextmanager
def leaving(page):
    """A page that outlives its server logs errors."""
    try:
        yield
    finally:
        page.goto("about:blank")


@contextmanager
def voila(page, folder, cells, theme):
    place(folder, cells)
    with serve(
        folder,
        "voila",
        "test.ipynb",
        "--Voila.ip=127.0.0.1",
        "--template=workbench",
        f"--theme={theme}",
        # Its launcher needs JupyterLab's file browser, and logs an error in any Voila page.
        "--VoilaConfiguration.extension_denylist=@jupyterhub/jupyter-server-proxy",
    ) as address:
        page.goto(address)
        with leaving(page):
            yield


@contextmanager
def lab(page, folder, cells, theme):
    place(folder, cells)
    settings = {
        "notebook-extension/tracker": '{"windowingMode": "none"}',
        "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
        "apputils-extension/themes": f'{{"theme": "JupyterLab {theme.capitalize()}"}}',
    }
    for name, text in settings.items():
        path = folder / f"settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    token = secrets.token_hex(16)
    options = [
        "--allow-root",
        "--ip=127.0.0.1",
        f"--IdentityProvider.token={token}",
        f"--LabApp.user_settings_dir={folder / 'settings'}",
        "--LabApp.extension_manager=readonly",
    ]
    with serve(folder, "jupyterlab", *options) as address:
        page.goto(f"{address}/lab/tree/test.ipynb?token={token}")
        expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu [data-command='runmenu:run-all']").click()
        with leaving(page):
            yield


@pytest.fixture
def live(page):
    """The outputs that hold live views. Beside each, JupyterLab has its static form, hidden."""
    return page.locator(".jp-OutputArea-child:has(.wb-view)")


@pytest.fixture
def hosts(page, tmp_path):
    """`hosts(name, *cells)` runs the cells, or the tour, in "lab" or "voila"."""
    return lambda name, *cells, theme="light": {"lab": lab, "voila": voila}[name](
        page, tmp_path, cells, theme
    )
