"""Edits, picks, sorting and undo."""

import math

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.exploring.replaying import check_replay
from tests.widgets.asking import ask, finished


def chips(view):
    return [f"{chip['subject']} {chip['words']}".strip() for chip in view._status["chips"]]


def test_undo_and_redo_walk_through_every_kind_of_step(penguins):
    view = wb.explore(penguins, target="sex")
    steps = [
        lambda: view.filter("island", values=["Dream", "Biscoe"]),
        lambda: view.sort("bill_length_mm", descending=True),
        lambda: view.treat_as_missing("year", 2007),
        lambda: view.cast("year", "text"),
        lambda: view.pick([5, 30, 31, 200]),
        lambda: view.exclude(["sex", "bill_length_mm"]),
        view.reset,
    ]
    states = [(view.code, view.target)]
    for step in steps:
        step()
        check_replay(view, penguins)
        states.append((view.code, view.target))
    assert len(set(states)) == len(states)
    for state in states[-2::-1] + states[:1]:
        view.undo()
        assert (view.code, view.target) == state
        check_replay(view, penguins)
    for state in states[1:]:
        view.redo()
        assert (view.code, view.target) == state


def test_a_drag_is_one_step(penguins):
    view = wb.explore(penguins)
    for gesture, bars in [("a", [0]), ("a", [0, 1]), ("b", [1]), ("b", [1, 2])]:
        ask(view, "brush", edition=0, bars={"year": bars}, gesture=gesture)
    view.undo()
    assert chips(view) == ["year ≥ 2007 and ≤ 2008"]
    view.undo()
    assert (chips(view), view._status["canUndo"]) == ([], False)


def test_a_pick_stands_in_for_the_filters_until_its_chip_goes(penguins):
    view = wb.explore(penguins)
    view.filter("island", values=["Dream"])
    view.sort("body_mass_g")
    trained = view._history.current.snapshot()
    view.pick(trained.positions.to_numpy()[[7, 3, 3]], label="mistakes")
    assert chips(view) == ["mistakes", "body_mass_g ascending"]
    assert view.selection.to_pandas().equals(trained.frame.take([3, 7]).to_pandas())
    check_replay(view, penguins)
    ask(view, "remove", edition=0, kind="pick", key="")
    assert view.code == trained.code


def test_rows_keep_their_original_positions_once_copies_are_dropped():
    table = pd.DataFrame({"x": np.arange(300) * 1.5}).iloc[[0, 0, 0, *range(1, 300), 5] * 1]
    table = table.assign(y=table.x**2, z=-table.x % 7.1)
    view = wb.explore(table)
    mend(view, "Drop the copies")
    view.pick([1, 3, 4, 302])
    assert view.selection["x"].to_list() == [1.5, 3.0]
    assert view._history.current.snapshot().positions.to_list() == [3, 4]
    check_replay(view, table)


def mend(view, label):
    scene = finished(view, "findings")
    offers = [remedy for item in scene["first"] + scene["rest"] for remedy in item["remedies"]]
    tokens = {offer["label"]: offer["token"] for offer in offers}
    assert ask(view, "mend", token=tokens[label]) == {"id": "a", "result": None}


SPREAD = (np.arange(60) * 37 % 41).tolist()


@pytest.mark.parametrize(
    ("values", "label", "expected"),
    [
        ([-999, -999, *SPREAD[2:]], "Treat -999 as missing", [None, None, *SPREAD[2:]]),
        ([-99.9, -99.9, *SPREAD[2:]], "Treat -99.9 as missing", [None, None, *SPREAD[2:]]),
        ([math.inf, -math.inf, *SPREAD[2:]], "Treat as missing", [None, None, *SPREAD[2:]]),
        ([str(n) for n in SPREAD], "Cast to int", SPREAD),
        (["oops", *map(str, SPREAD[1:])], "Cast to float", [None, *SPREAD[1:]]),
        (
            ["New  York", "new york ", "Oslo"] * 20,
            "Merge spellings",
            ["new york", "new york", "oslo"] * 20,
        ),
        ([3] * 60, "Exclude a", None),
        ([f"key {n}" for n in range(60)], "Exclude a", None),
        ([n % 2 for n in range(60)], "Exclude a", None),
    ],
)
def test_a_findings_button_mends_the_table(values, label, expected):
    table = wb.Frame({"a": values, "y": [False, True] * 30, "b": np.sin(np.arange(60) ** 2)})
    view = wb.explore(table, target="y")
    mend(view, label)
    assert (view.selection["a"].to_list() if "a" in view.selection else None) == expected
    check_replay(view, table)
    with pytest.raises(KeyError):
        mend(view, label)


def test_an_edit_ends_the_steps_that_it_leaves_meaningless(penguins):
    view = wb.explore(penguins, target="sex")
    view.filter("year", between=(2008, 2009))
    view.filter("sex", missing=True)
    view.sort("sex")
    view.treat_as_missing("year", [2009])
    assert chips(view)[:2] == ["year with 2009 as missing", "year ≥ 2008 and ≤ 2009"]
    view.cast("year", "text")
    view.exclude("sex")
    assert (chips(view)[1:], view.target) == (["year as text", "sex excluded"], None)
    ask(view, "remove", edition=3, kind="edit", key=0)
    assert view.histograms()["year"].to_dict() == {"2009": 120, "2008": 114, "2007": 110}
