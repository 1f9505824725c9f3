"""The examples in the README and the manual, run as a reader would: in order, page by page."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from docs.sphinxext.links import broken_links, tokens_of
from tests.text.tiny import stand_in

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = sorted(DOCS.glob("*.md"))
PAIR = re.compile(r"^\| `([^`]+\)[^`]*|df[^`]+)` \| `([^`]+)` \|$", re.MULTILINE)


def examples(page):
    return [token for token in tokens_of(page) if token.type == "fence" and token.info == "python"]


def run(page, names):
    """Give the names that it defined. A traceback has the page's own line numbers."""
    for example in examples(page):
        stand_in(Path(), example.content)
        if "import torch" in example.content:
            pytest.importorskip("torch")
        exec(compile("\n" * (example.map[0] + 1) + example.content, page, "exec"), names)
    return names


@pytest.fixture(scope="module")
def opening():
    return run(DOCS / "index.md", {})


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme_needs_nothing_else():
    assert run(ROOT / "README.md", {})["run"].wait().metrics["auc"] > 0.8


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.stem)
def test_a_page_runs_and_the_runs_that_it_starts_end_well(page, opening):
    names = run(page, dict(opening))
    runs = [value for value in names.values() if isinstance(value, names["wb"].Run)]
    if "runs" in names:
        runs.append(names["runs"]["Network"])
    assert {each.wait().state for each in runs} <= {"finished", "stopped"}


def test_the_replay_and_the_pytorch_loop_do_what_the_page_on_training_says(opening):
    names = run(DOCS / "training.md", dict(opening))
    assert names["again"].interventions == names["run"].interventions
    losses = names["monitor"].history.val_loss.dropna().tolist()
    assert len(losses) == 10
    assert losses[-1] < losses[0]


def as_table(result):
    if hasattr(result, "to_pandas"):
        return pd.DataFrame(result.to_pandas())
    if hasattr(result, "detach"):
        result = result.detach().numpy()
    return pd.DataFrame(result if np.ndim(result) else [float(result)])


@pytest.fixture(scope="module")
def both_sides(opening):
    return run(DOCS / "coming-from.md", dict(opening))


@pytest.mark.parametrize(("theirs", "ours"), PAIR.findall((DOCS / "coming-from.md").read_text()))
def test_a_familiar_call_and_ours_give_the_same(theirs, ours, both_sides):
    expected, found = (
        as_table(eval(code, both_sides)).astype(object).to_numpy(na_value=None)
        for code in (theirs, ours)
    )
    assert found.shape == expected.shape
    assert list(found.flat) == pytest.approx(list(expected.flat))


def test_broken_links_and_anchors_are_noticed(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.md").write_text("# A `b`\n")
    links = ["docs/a.md#a-b", "docs/a.md#c", "docs/b.md", "../a.md"]
    (tmp_path / "README.md").write_text(" ".join(f"[link]({link})" for link in links))
    assert [fault.split()[4] for fault in broken_links(tmp_path)] == links[1:]
