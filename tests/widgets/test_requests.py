"""What a view does with the browser's messages, well formed or not."""

import gc
import weakref
from functools import partial
from typing import Literal, TypedDict

import pytest
import traitlets
from ipywidgets.widgets.widget import _instances

from tests.widgets.asking import ask, exchange, fetch, upload
from workbench.widgets._transfers import Download, Upload
from workbench.widgets._view import View

LARGE = bytes(range(256)) * 60_000


class Span(TypedDict):
    ends: tuple[float, float]


class Probe(View):
    level = traitlets.Int(1).tag(sync=True)

    def _handlers(self):
        return {
            "echo": partial(self._echo, secret="ours"),
            "large": lambda: Download("large.bin", "application/octet-stream", LARGE),
            "broken": lambda: Download("rows.csv", "text/csv", (b"a" * (1 // n) for n in (1, 0))),
            "take": self._take,
        }

    def _echo(
        self,
        count: int,
        side: Literal["left", "right"] = "left",
        spans: dict[str, Span] | None = None,
        values: list[float | int | str] = (),
        secret: str = "",
    ):
        return repr((count, side, spans, values))

    def _take(self, file: Upload):
        self.taken = file.name, file.path, file.path.read_bytes()


def test_arguments_arrive_as_they_are_annotated():
    reply = ask(Probe(), "echo", count=1, spans={"a": {"ends": [1, 2.5]}}, values=[2**53 + 1, "1"])
    assert reply["result"] == repr((1, "left", {"a": {"ends": (1.0, 2.5)}}, [2**53 + 1, "1"]))


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"count": True}, "count must be a whole number, not True"),
        ({"count": "1 + 1"}, 'count must be a whole number, not "1 + 1"'),
        ({"count": "x" * 999}, f'count must be a whole number, not "{"x" * 59}…'),
        ({}, 'the request "echo" needs "count"'),
        ({"count": 1, "secret": "theirs"}, 'the request "echo" has no "secret"'),
        ({"count": 1, "side": "up"}, 'side must be "left" or "right", not "up"'),
        ({"count": 1, "values": "ab"}, 'values must be a list, not "ab"'),
        ({"count": 1, "values": [float("nan")]}, "an item of values must be a number or"),
        ({"count": 1, "spans": {"a": {"ends": [1]}}}, "spans must be an object or nothing"),
        ({"count": 1, "spans": {"a": {"ends": [1, 10**400]}}}, "spans must be an object"),
        ([1], 'the request "echo" must be an object, not [1]'),
    ],
)
def test_other_arguments_are_refused_in_words(arguments, error):
    ((reply, _),) = exchange(Probe(), {"id": "a", "kind": "echo", "arguments": arguments})
    assert reply["error"].startswith(error)


@pytest.mark.parametrize("message", [None, 3, "echo", [], {}, {"id": 1, "kind": "echo"}])
def test_what_is_no_request_is_ignored(message):
    assert exchange(Probe(), message) == []


def test_the_browser_cannot_write_a_trait():
    view = Probe()
    script = view._esm
    update = {"method": "update", "state": {"level": 2, "_esm": "alert(1)"}}
    view._handle_msg({"content": {"data": update}, "buffers": []})
    assert (view.level, view._esm) == (1, script)


def test_a_download_comes_in_pieces_of_a_megabyte():
    view = Probe()
    assert fetch(view, "large") == LARGE
    token = ask(view, "large")["result"]["token"]
    pull = {"id": "a", "kind": "transfer.pull", "arguments": {"token": token}}
    ((reply, (piece,)),) = exchange(view, pull)
    assert (len(piece), reply["result"]["share"]) == (2**20, 2**20 / len(LARGE))


def test_a_download_that_failed_or_was_dropped_never_passes_for_complete():
    view = Probe()
    token = ask(view, "broken")["result"]["token"]
    errors = [ask(view, "transfer.pull", token=token).get("error", "") for _ in range(3)]
    assert [error[:17] for error in errors] == ["", "ZeroDivisionError", "that transfer is "]
    oldest, *_ = (ask(view, "large")["result"]["token"] for _ in range(20))
    assert "is over" in ask(view, "transfer.pull", token=oldest)["error"]


def test_an_upload_is_a_temporary_file_whatever_its_name():
    view = Probe()
    assert "error" not in upload(view, "take", "../../rows.csv.gz", LARGE)
    name, path, content = view.taken
    assert (name, path.name, content == LARGE) == ("../../rows.csv.gz", "upload.csv.gz", True)
    assert not path.parent.exists()
    token = ask(view, "transfer.expect", name="a", size=5)["result"]
    assert "not complete" in ask(view, "take", file=token)["error"]
    assert "is over" in ask(view, "take", file=str(path))["error"]


def test_a_closed_view_answers_nothing_and_is_freed():
    before, view = len(_instances), Probe()
    for _ in range(100):
        ask(view, "large")
    view.close()
    view.close()
    assert exchange(view, {"id": "a", "kind": "large"}) == []
    reference = weakref.ref(view)
    del view
    gc.collect()
    assert (reference(), len(_instances)) == (None, before)
