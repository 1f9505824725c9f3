"""What is left of the views after saving, reloading, reopening with no kernel, and converting."""

import nbformat
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

CELLS = [
    """
import time, workbench as wb
penguins = wb.datasets.penguins()
class Slow(wb.callbacks.Callback):
    def on_epoch_end(self, run):
        time.sleep(0.1)
hooks = [Slow(), wb.callbacks.EarlyStopping(patience=10**6)]
run = wb.train(penguins, "sex", model="mlp", epochs=9999, callbacks=hooks, background=True)
run
""",
    """
with wb.Monitor("Mine") as monitor:
    for step in range(1, 8):
        monitor.log(step, loss=1 / step)
""",
    'folds = wb.cross_validate(penguins, "species", folds=3, epochs=5, background=True)\nfolds',
    "view = wb.explore(penguins)\nview",
    "runs = wb.Runs(runs=[run])\nruns",
]
LATER = 'view.filter("island", values=["Dream"])\nname = runs.add(folds, "Added later")'


def save(page, path, wanted):
    """Save until the file has `wanted`, which a static form shows a moment after its view."""
    for _ in range(100):
        page.get_by_role("menuitem", name="File", exact=True).click()
        page.locator(".lm-Menu [data-command='docmanager:save']").click()
        page.wait_for_timeout(400)
        if wanted in path.read_text():
            return
    raise AssertionError(f"the saved notebook never came to say {wanted!r}")


def check_stills(page):
    board, monitor, folds, explorer, runs = (page.locator(".wb-still").nth(at) for at in range(5))
    for still, text in [
        (board, "Scores on 67 held-out rows"),
        (monitor, "loss 0.1429"),
        (folds, "of 3 folds"),
        (explorer, "124 of 344 rows"),
        (runs, "Added later"),
    ]:
        expect(still).to_be_visible()
        expect(still).to_contain_text(text)
    expect(board.locator(".wb-state")).to_have_text("stopped")
    assert board.locator('[data-name="val_loss"] path').bounding_box()["width"] > 200
    expect(page.get_by_text("widget").filter(visible=True)).to_have_count(0)


def test_views_outlast_a_reload_their_kernel_and_jupyter_itself(hosts, page, tmp_path):
    path = tmp_path / "test.ipynb"
    with hosts("lab", *CELLS, LATER):
        board = page.locator(".wb-view").first
        expect(page.locator(".wb-view")).to_have_count(len(CELLS))
        expect(page.locator(".wb-still")).to_have_count(len(CELLS))
        expect(page.locator(".wb-still").filter(visible=True)).to_have_count(0)
        save(page, path, "3 of 3 folds")

        page.reload()
        expect(board.get_by_role("status")).to_have_text("running")
        status = board.locator("header .wb-status")
        expect(status).not_to_have_text(status.inner_text())
        board.get_by_role("button", name="Stop").click()
        expect(board.get_by_role("status")).to_have_text("stopped")
        save(page, path, "Scores on 67 held-out rows")
        save(page, path, 'data-state=\\"stopped\\">stopped')

        page.get_by_role("menuitem", name="Kernel", exact=True).click()
        page.locator(".lm-Menu [data-command='kernelmenu:shutdown']").click()
        expect(page.get_by_text("No Kernel").first).to_be_visible()
        page.reload()
        check_stills(page)
        expect(page.locator(".wb-view")).to_have_count(0)

        # An edit from outside costs a notebook its trust, and so its stylesheets.
        path.write_text(path.read_text().replace("import time", "import  time"))
        page.reload()
        expect(page.get_by_text("once the notebook is trusted").first).to_be_visible()
        expect(page.get_by_text("Scores on 67 held-out rows")).to_be_visible()

    # nbconvert's own page fetches scripts, which nothing of ours needs.
    bare = dict.fromkeys(["require_js_url", "mathjax_url", "mermaid_js_url"], "data:,")
    converted, _ = HTMLExporter(**bare).from_notebook_node(nbformat.read(path, as_version=4))
    (tmp_path / "test.html").write_text(converted)
    page.goto((tmp_path / "test.html").as_uri())
    check_stills(page)


def test_a_notebook_run_without_a_browser_keeps_the_last_state_of_each_view():
    cells = [CELLS[0], CELLS[3], 'view.filter("island", values=["Dream"])\nrun.stop()\nrun.wait();']
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook).execute()
    board, explorer = (cell.outputs[1].data["text/html"] for cell in notebook.cells[:2])
    assert ("Scores on 67 held-out rows" in board, "124 of 344 rows" in explorer) == (True, True)
