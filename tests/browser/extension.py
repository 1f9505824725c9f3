"""One JupyterLab for all the extension's tests, and what a person does in it."""

import json
import secrets
import site
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from tests.browser.conftest import serve, until

SETTINGS = {
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
}


def add_bare_kernel(home):
    """A Python that has everything installed here but the workbench."""
    packages = home / "packages"
    packages.mkdir(parents=True)
    for entry in Path(site.getsitepackages()[0]).iterdir():
        if "workbench" not in entry.name:
            (packages / entry.name).symlink_to(entry)
    spec = {
        "argv": [sys.executable, "-S", "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "env": {"PYTHONPATH": str(packages)},
        "display_name": "Bare Python",
        "language": "python",
    }
    path = home / "JUPYTER_DATA_DIR/kernels/bare/kernel.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(spec))


def quiet_settings(folder):
    for plugin, values in SETTINGS.items():
        path = folder / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))


@contextmanager
def serving(folder):
    """Gives the address and the token. The files are in `folder / "files"`."""
    (folder / "files").mkdir()
    add_bare_kernel(folder / "home")
    quiet_settings(folder / "settings")
    token = secrets.token_hex(16)
    options = {
        "ip": "127.0.0.1",
        "IdentityProvider.token": token,
        "ServerApp.root_dir": folder / "files",
        "LabApp.user_settings_dir": folder / "settings",
        "LabApp.extension_manager": "readonly",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    with serve(folder, "jupyterlab", "--allow-root", *flags) as address:
        yield address, token


class Lab:
    """A workspace of its own, with the file browser in an empty `folder`."""

    def __init__(self, page, address, token, folder):
        self.page, self.folder = page, folder
        self._address, self._token = address, token
        self.panel = page.get_by_role("region", name="Workbench", exact=True)
        self.tab = page.locator(".jp-MainAreaWidget:has(> .jp-Workbench-tab):visible")
        self.notebook = page.locator(".jp-NotebookPanel:visible")
        self.dialog = page.locator(".jp-Dialog")
        folder.mkdir()

    def visit(self, *cells, kernel="python3"):
        """With cells, a notebook of them is opened, and none is run."""
        place = self.folder.name
        if cells:
            notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
            notebook.metadata.kernelspec = {"name": kernel, "display_name": kernel}
            nbformat.write(notebook, self.folder / "study.ipynb")
            place += "/study.ipynb"
        workspace = f"{self._address}/lab/workspaces/{self.folder.name}"
        self.page.goto(f"{workspace}/tree/{place}?token={self._token}")
        ready = self.page.get_by_text("| Idle") if cells else self.page.locator(".jp-Launcher-body")
        expect(ready).to_be_visible()
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def api(self, path, method="GET"):
        headers = {"Authorization": f"token {self._token}"}
        url = f"{self._address}/api/{path}"
        return self.page.request.fetch(url, method=method, headers=headers)

    @contextmanager
    def delaying(self, listing):
        """The page's requests for the list of "kernels" or "sessions" wait until the end."""
        held, is_over = [], False
        self.page.route(
            lambda url: urlsplit(url).path == f"/api/{listing}",
            lambda route: route.continue_() if is_over else held.append(route),
        )
        yield
        is_over = True
        for route in held:
            route.continue_()

    def kernels(self):
        return [kernel["id"] for kernel in self.api("kernels").json()]

    def file(self, name):
        return self.page.locator(".jp-DirListing-item:visible").get_by_text(name, exact=True)

    def open(self, name):
        self.file(name).click(button="right")
        self.page.get_by_role("menuitem", name="Open in Workbench").click()

    def command(self, label):
        """The palette closes when a page that is still loading moves the focus, and is reopened."""
        page = self.page

        def chosen():
            page.get_by_role("menuitem", name="View", exact=True).click()
            with suppress(PlaywrightTimeoutError):
                page.get_by_role("menuitem", name="Activate Command Palette").click(timeout=10_000)
                page.locator(".lm-CommandPalette-input").fill(label, timeout=10_000)
                page.locator(".lm-CommandPalette-item").filter(has_text=label).click(timeout=10_000)
                return True
            return False

        until(chosen)

    def run(self, number):
        """Run a cell of the notebook, counting from 0, and give its outputs."""
        self.title("study.ipynb").click()
        cell = self.notebook.locator(".jp-CodeCell").nth(number)
        cell.locator(".jp-InputPrompt").click()
        self.page.keyboard.press("Control+Enter")
        return cell.locator(".jp-OutputArea")

    def row(self, name):
        return self.panel.get_by_role("button").filter(has=self.page.get_by_text(name, exact=True))

    def title(self, name):
        return self.page.locator("#jp-main-dock-panel .lm-TabBar-tab").filter(has_text=name)

    def close(self, name):
        self.title(name).locator(".lm-TabBar-tabCloseIcon").click()
        expect(self.title(name)).to_have_count(0)

    def press(self, label):
        self.tab.get_by_role("button", name=label, exact=True).click()

    def choose_kernel(self, within, label):
        within.get_by_role("button", name="Choose a kernel").click()
        self.dialog.get_by_role("combobox").select_option(label=label)
        self.dialog.get_by_role("button", name="Select").click()
