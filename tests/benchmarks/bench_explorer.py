"""The explorer: moving a brush, alone and beside a training run, and the first paint."""

import atexit
import tempfile
from contextlib import ExitStack
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil

from tests.benchmarks.harness import OURS, Workload
from tests.benchmarks.tables import flights_csv

ROWS, COLUMNS = 10_000_000, 20
NAMES = [f"x{n}" for n in range(COLUMNS)]
# No brush follows itself, and each keeps 60% of the rows.
BRUSHES = [(low, low + 60) for low in range(10, 35, 5)]


def values():
    """Uniform from 0 to 100, for which the explorer's own bins are 20 of width 5."""
    rng = np.random.default_rng(0)
    return ((name, 100 * rng.random(ROWS)) for name in NAMES)


def brush_ours(beside_a_run=False):
    import workbench as wb

    frame = wb.Frame({})
    for name, column in values():
        frame = frame.assign(**{name: column})
    del column
    explore, process = wb.explore, psutil.Process()
    before = process.memory_info().rss
    view = explore(frame)
    view.histograms()
    brushes = cycle(BRUSHES)

    def work():
        view.filter("x0", between=next(brushes), closed="left")
        return view.histograms()

    for _ in BRUSHES:
        work()
    kept = (process.memory_info().rss - before) / (ROWS * COLUMNS)
    print(f"\nthe view keeps {kept:.2f} bytes per cell beyond the Frame")
    if beside_a_run:
        wb.train(frame.head(200_000), "x1", model="mlp", epochs=10**6, background=True)
    return work, lambda counts: np.array([bars.to_numpy() for bars in counts.values()])


def brush_duckdb(query):
    import duckdb
    import pyarrow as pa

    binned = pa.table({name: (column // 5).astype(np.uint8) for name, column in values()})
    database = duckdb.connect()
    database.from_arrow(binned).create("binned")
    brushes = cycle(BRUSHES)

    def work():
        low, high = next(brushes)
        return database.execute(query(f"x0 >= {low // 5} AND x0 < {high // 5}")).fetchall()

    def answer(rows):
        counts = np.zeros((COLUMNS, 20))
        for column, place, count in rows:
            counts[column, place] = count
        return counts

    return work, answer


def separate_groups(condition):
    return " UNION ALL ".join(
        f"SELECT {at}, {name}, count(*) FROM binned WHERE {condition} GROUP BY {name}"
        for at, name in enumerate(NAMES)
    )


def grouping_sets(condition):
    which = " ".join(f"WHEN {name} IS NOT NULL THEN {at}" for at, name in enumerate(NAMES))
    return (
        f"SELECT CASE {which} END, coalesce({', '.join(NAMES)}), count(*) FROM binned "
        f"WHERE {condition} GROUP BY GROUPING SETS ({', '.join(NAMES)})"
    )


Workload(
    "brush",
    f"a brush moved over {ROWS:,} x {COLUMNS}, and every histogram counted again",
    {
        OURS: brush_ours,
        "DuckDB, group by each": partial(brush_duckdb, separate_groups),
        "DuckDB, grouping sets": partial(brush_duckdb, grouping_sets),
    },
    repeats=3,
)

Workload(
    "trained-brush",
    "the same brush while a network trains in the background",
    {OURS: partial(brush_ours, beside_a_run=True)},
)


# Playwright's own waits look only twice a second. An output is marked once it has been seen.
AWAIT_PAINT = """async selector => {
    const deadline = performance.now() + 60_000;
    let outputs, cell;
    while (!cell) {
        if (performance.now() > deadline) throw new Error("nothing was painted");
        await new Promise(requestAnimationFrame);
        outputs = [...document.querySelectorAll(".jp-OutputArea-child:not([data-seen])")];
        const parts = outputs.flatMap(output => [...output.querySelectorAll("*")]);
        const roots = [...outputs, ...parts.map(part => part.shadowRoot)];
        cell = roots.map(root => root?.querySelector(selector)).find(Boolean);
    }
    for (const output of outputs) output.dataset.seen = "";
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return cell.textContent;
}"""


def first_paint(imports, show, painted):
    """From Ctrl-Enter in JupyterLab until a frame with the rows in it has been drawn."""
    from playwright.sync_api import sync_playwright

    from tests.browser.conftest import chromium, lab

    cleanup = ExitStack()
    atexit.register(cleanup.close)
    page = chromium(cleanup.enter_context(sync_playwright())).new_page()
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    setup = f"import pandas\n{imports}\ntable = pandas.read_csv({str(flights_csv())!r})\n'ready'"
    cleanup.enter_context(lab(page, folder, [setup, ""], "light"))
    page.get_by_text("'ready'", exact=True).nth(1).wait_for()
    editor = page.locator(".jp-CodeCell .cm-content").last
    editor.fill(show)

    def work():
        editor.press("Control+Enter")
        return page.evaluate(AWAIT_PAINT, painted)

    return work, lambda year: int(year.replace(",", ""))


Workload(
    "first-paint",
    "flights, from a pandas frame to its rows on screen in JupyterLab",
    {
        OURS: partial(
            first_paint,
            "from workbench import explore",
            "explore(table)",
            ".wb-view:has([role=option]) [role=cell]",
        ),
        "skrub": partial(
            first_paint,
            "from skrub import TableReport",
            "TableReport(table, verbose=0)",
            "td[data-column-idx='0']",
        ),
    },
    repeats=3,
)
