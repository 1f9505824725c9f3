"""The JupyterLab extension, as it is installed."""

import os
import re
import signal

import nbformat
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import leaving, serve, until
from tests.browser.extension import Lab, quiet_settings, serving
from tests.browser.gestures import bars

AWKWARD = """-a "b" 'c' \\n é表😀 #1 %41 {x} $y&<i>.csv"""
TABLE = pd.DataFrame({"size": [1, 1, 2, 3, 3], "kind": list("aabbc")})

TABLES = """
import workbench as wb
penguins = wb.datasets.penguins()
few = penguins.head(7).to_pandas()
42
"""

# The run waits at its third tree and again at its sixth, each time until a file appears.
GATED = """
import pathlib, time
class Gate(wb.callbacks.Callback):
    def on_epoch_end(self, run):
        while run.epoch in (3, 6) and not pathlib.Path(f"gate{run.epoch}").exists():
            time.sleep(0.02)
        time.sleep(0.5 * (run.epoch < 3))
model = wb.models.BoostingClassifier(10, early_stopping=False)
run = wb.train(penguins, "sex", model=model, callbacks=[Gate()])
"""

TRACES = """
shell = get_ipython()
names = sorted(name for name in globals() if name not in shell.user_ns_hidden and name[0] != "_")
print(names, len(In), _, type(sys.last_value).__name__)
"""

COUNT_EXPLORERS = """
import gc
print(sum(type(each).__name__ == "Explorer" and each.comm is not None for each in gc.get_objects()))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension")
    with serving(folder) as (address, token):
        yield address, token, folder / "files"


@pytest.fixture
def lab(page, server, tmp_path):
    address, token, files = server
    lab = Lab(page, address, token, files / tmp_path.name)
    with leaving(page):
        yield lab
    for kernel in lab.kernels():
        lab.api(f"kernels/{kernel}", "DELETE")


def count(lab):
    return lab.tab.locator(".wb-count")


def test_a_file_of_any_name_opens_and_its_kernel_ends_with_the_tab(lab, page):
    TABLE.to_csv(lab.folder / AWKWARD, index=False)
    (lab.folder / "notes.md").write_text("Not a table")
    lab.visit()
    lab.file("notes.md").click(button="right")
    expect(page.get_by_role("menuitem", name="Rename")).to_be_visible()
    expect(page.get_by_role("menuitem", name="Open in Workbench")).to_be_hidden()
    page.keyboard.press("Escape")

    lab.open(AWKWARD)
    expect(count(lab)).to_have_text("5 rows")
    bars(lab.tab, "size").last.click()
    expect(count(lab)).to_have_text("2 of 5 rows")
    (kernel,) = lab.kernels()
    lab.open(AWKWARD)
    expect(lab.title(AWKWARD)).to_have_count(1)

    workspace = f"../lab/api/workspaces/{lab.folder.name}"
    until(lambda: "workbench-files" in lab.api(workspace).text())
    page.reload()
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    lab.title(AWKWARD).click()
    expect(count(lab)).to_have_text("2 of 5 rows")
    assert lab.kernels() == [kernel]

    lab.command("Open Workbench Tab in a Notebook")
    expect(lab.notebook.locator(".wb-view .wb-count")).to_have_text("5 rows")
    lab.close(AWKWARD)
    until(lambda: kernel not in lab.kernels())
    written = {path.name for path in lab.folder.rglob("*.csv")}
    assert written == {AWKWARD}


def test_a_workbook_offers_its_sheets_and_is_followed_when_renamed(lab, page):
    with pd.ExcelWriter(lab.folder / "~book.xlsx") as book:
        TABLE.to_excel(book, sheet_name="All", index=False)
        TABLE.head(3).to_excel(book, sheet_name='The "first"', index=False)
    lab.visit()
    lab.command("Open a File in Workbench…")
    lab.dialog.get_by_text("~book.xlsx").click()
    lab.dialog.get_by_role("button", name="Select").click()
    expect(count(lab)).to_have_text("5 rows")

    lab.file("~book.xlsx").click(button="right")
    page.get_by_role("menuitem", name="Rename").click()
    page.locator(".jp-DirListing-editor").fill("renamed.xlsx")
    page.keyboard.press("Enter")
    expect(lab.title("renamed.xlsx")).to_be_visible()
    lab.tab.get_by_label("Sheet").select_option('The "first"')
    expect(count(lab)).to_have_text("3 rows")


def test_a_corrupt_file_and_a_lost_kernel_are_explained_and_can_be_mended(lab):
    path, alert = lab.folder / "table.parquet", lab.tab.get_by_role("alert")
    path.write_bytes(TABLE.to_parquet()[:-20])
    lab.visit()
    lab.open(path.name)
    expect(alert).to_contain_text('Cannot read "table.parquet"')
    TABLE.to_parquet(path)
    lab.press("Try again")
    expect(count(lab)).to_have_text("5 rows")

    # The page polls for kernels and for sessions apart, and so can hear of either's end first.
    for late in ("kernels", "sessions"):
        with lab.delaying(late):
            lab.api(f"kernels/{lab.kernels()[0]}", "DELETE")
            expect(alert).to_have_text("The kernel has stopped.")
            lab.press("Open the file again")
        expect(count(lab)).to_have_text("5 rows")

    lab.close(path.name)
    until(lambda: not lab.kernels())
    # This time it is closed while its kernel is still starting.
    with lab.page.expect_response(lambda reply: reply.request.method == "DELETE"):
        lab.open(path.name)
        lab.close(path.name)
    until(lambda: not lab.kernels())


def test_the_launcher_starts_a_notebook_that_has_run(lab, page):
    lab.visit()
    page.locator(".jp-LauncherCard[title='Workbench']").click()
    expect(lab.notebook.locator(".wb-view").first).to_contain_text("enguins")
    saved = nbformat.read(lab.folder / "Untitled.ipynb", as_version=4)
    assert saved.cells[0].source == "import workbench as wb"


def test_the_panel_follows_a_busy_kernel_and_leaves_no_trace(lab):
    lab.visit("import sys; 1 / 0", TABLES, GATED, "few = few.head(2)", TRACES, COUNT_EXPLORERS)
    expect(lab.run(0)).to_contain_text("ZeroDivisionError")
    expect(lab.run(1)).to_contain_text("42")

    # The panel is first shown when the kernel can no longer be asked anything.
    expect(lab.run(2).get_by_label("Training board")).to_be_visible()
    lab.command("Show Workbench Tables and Runs")
    row = lab.panel.get_by_role("list", name="Runs").get_by_role("button")
    expect(row.get_by_role("progressbar")).to_have_js_property("value", 30)
    expect(lab.row("penguins")).to_contain_text("344 rows × 8 columns")
    row.click()
    board = lab.tab.get_by_label("Training board")
    expect(board.get_by_role("status")).to_have_text("running")
    (lab.folder / "gate3").touch()
    expect(row.get_by_role("progressbar")).to_have_js_property("value", 60)
    (lab.folder / "gate6").touch()
    expect(lab.row("run")).to_contain_text("finished")
    expect(lab.row("run")).to_contain_text("AUC 0.9")
    expect(board.get_by_role("status")).to_have_text("finished")

    lab.row("few").click()
    expect(count(lab)).to_have_text("7 rows")
    lab.run(3)
    expect(lab.row("few")).to_contain_text("2 rows")
    lab.row("few").click()
    expect(count(lab)).to_have_text("2 rows")
    lab.close("few")

    names = ["Gate", "few", "model", "pathlib", "penguins", "run", "shell", "sys", "time", "wb"]
    expect(lab.run(4)).to_have_text(f"{names} 6 42 ZeroDivisionError")
    expect(lab.run(5)).to_have_text("0")


def test_a_kernel_without_the_package_and_one_that_dies_are_explained(lab):
    cell = "import os, sys; print('workbench' in sys.modules, os.getpid())"
    lab.visit(cell, "import pandas; table = pandas.DataFrame({'x': [1, 2]})", kernel="bare")
    lab.command("Show Workbench Tables and Runs")
    expect(lab.panel.get_by_role("alert")).to_contain_text("is not installed in this kernel")
    lab.choose_kernel(lab.panel, "Python 3 (ipykernel)")
    expect(lab.panel.get_by_text("No variable holds a table yet.")).to_be_visible()
    output = lab.run(0)
    expect(output).to_contain_text("False")
    process = int(output.inner_text().split()[-1])

    lab.run(1)
    expect(lab.row("table")).to_be_visible()
    lab.command("Open a Table or Run in Workbench…")
    lab.dialog.get_by_role("button", name="Open").click()
    expect(count(lab)).to_have_text("2 rows")

    os.kill(process, signal.SIGKILL)
    lab.dialog.get_by_role("button", name="Ok").click()
    expect(lab.tab.get_by_role("alert")).to_contain_text("The kernel has restarted")
    expect(lab.panel.get_by_text("No variable holds a table yet.")).to_be_visible()
    lab.run(1)
    expect(lab.row("table")).to_be_visible()
    lab.title("table").click()
    lab.command("Reload Workbench Tab")
    expect(count(lab)).to_have_text("2 rows")


def test_the_lab_command_opens_its_table(page, tmp_path):
    TABLE.to_csv(tmp_path / "it's a table.csv", index=False)
    quiet_settings(tmp_path / "home/JUPYTER_CONFIG_DIR/lab/user-settings")
    with serve(tmp_path, "workbench", "lab", "it's a table.csv") as address, leaving(page):
        token = until(lambda: re.search(r"token=\w+", (tmp_path / "server.log").read_text()))
        page.goto(f"{address}/lab?{token[0]}")
        expect(page.locator(".jp-Workbench-tab .wb-count")).to_have_text("5 rows")
