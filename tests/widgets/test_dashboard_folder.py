"""The shared folder is all that a visitor can reach."""

import os

import pytest

from workbench.errors import MissingFileError
from workbench.widgets._dashboard.folder import TABLE_SUFFIXES, Folder


@pytest.fixture
def folder(tmp_path):
    names = ["private.csv", "shared-too/a.csv", "shared/.hidden/a.csv", "shared/.a.csv"]
    for name in [*names, "shared/a.csv", "shared/key.pem", 'shared/in/B\'s "b".CSV']:
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text("x\n1\n")
    links = {
        "out.csv": "../private.csv",
        "up": "..",
        "unhidden.csv": ".a.csv",
        "key.csv": "key.pem",
        "loop.csv": "loop.csv",
        "same.csv": "a.csv",
    }
    for name, target in links.items():
        (tmp_path / "shared" / name).symlink_to(target)
    os.mkfifo(tmp_path / "shared/pipe.csv")
    (tmp_path / "shared" / os.fsdecode(b"\xff.csv")).touch()
    return Folder(tmp_path / "shared")


def listed(folder):
    return [entry["name"] for entry in folder.scene(TABLE_SUFFIXES)["entries"]]


def test_what_is_listed_can_be_opened(folder, tmp_path):
    assert listed(folder) == ["a.csv", "same.csv", "in"]
    assert folder.file("same.csv", TABLE_SUFFIXES) == tmp_path / "shared/a.csv"
    folder.enter("in")
    (name,) = listed(folder)
    assert folder.file(name, TABLE_SUFFIXES) == tmp_path / 'shared/in/B\'s "b".CSV'


@pytest.mark.parametrize(
    "name",
    [
        *("../private.csv", "in/../../private.csv", "../shared-too/a.csv", "{top}/private.csv"),
        *("out.csv", "up/private.csv", "unhidden.csv", "key.csv", "loop.csv", "pipe.csv"),
        *(".a.csv", ".hidden/a.csv", "key.pem", "in", "", "a.csv\0", "absent.csv", "a" * 5000),
    ],
    ids=lambda name: ascii(name[:25]),
)
def test_nothing_else_can_and_the_refusal_is_always_the_same(folder, tmp_path, name):
    with pytest.raises(MissingFileError, match=r"^the shared folder has no file"):
        folder.file(name.format(top=tmp_path), TABLE_SUFFIXES)


@pytest.mark.parametrize("name", ["..", "up", "/", ".hidden", "a.csv"])
def test_no_other_folder_can_be_listed(folder, name):
    with pytest.raises(MissingFileError, match="has no folder"):
        folder.enter(name)


def test_a_long_list_is_cut_and_searched(tmp_path):
    for number in range(130):
        (tmp_path / f"T{number:03}.csv").touch()
    folder = Folder(tmp_path)
    assert folder.scene(TABLE_SUFFIXES)["beyond"] == "Search to reach 30 others."
    folder.search("t129")
    assert listed(folder) == ["T129.csv"]
