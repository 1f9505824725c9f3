"""What `workbench dashboard` decides, and refuses, before it serves anything."""

import socket
from pathlib import Path

import pytest

from workbench.cli import main
from workbench.serving._settings import Settings


@pytest.fixture(autouse=True)
def _with_no_token_in_a_new_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("WORKBENCH_TOKEN", raising=False)
    monkeypatch.chdir(tmp_path)


def test_only_loopback_goes_without_a_token():
    assert Settings(Path()).address(8866, "") == "http://127.0.0.1:8866/"
    assert Settings(Path(), ip="::1").address(80, "score") == "http://[::1]:80/score"
    tokens = {Settings(Path(), ip=ip).token for ip in ("0.0.0.0", "::", "", "192.0.2.1", "box")}
    assert [len(token) for token in tokens] == [48] * 5


def test_an_empty_variable_does_not_turn_the_token_off(monkeypatch):
    monkeypatch.setenv("WORKBENCH_TOKEN", "")
    assert Settings(Path(), ip="0.0.0.0").token
    monkeypatch.setenv("WORKBENCH_TOKEN", "a&b")
    assert Settings(Path(), base_url="x//y").address(1, "").endswith(":1/x/y/?token=a%26b")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dashboard", "absent.csv"], 'cannot open "absent.csv": no such file or directory'),
        (["lab", "absent.csv"], 'cannot open "absent.csv": no such file or directory'),
        (["dashboard", "--folder=t.csv"], '--folder must be a folder, and "t.csv" is a file'),
        (["dashboard", ".", "--folder=."], "not as both"),
        (["dashboard", "--base-url=/a b"], "--base-url must be a path"),
        (["dashboard", "--max-upload=0"], "--max-upload must be"),
        (["dashboard", "--port={taken}"], "address already in use"),
    ],
)
def test_a_mistake_is_one_line(capsys, arguments, message):
    Path("t.csv").touch()
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert main([each.format(taken=other.getsockname()[1]) for each in arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
