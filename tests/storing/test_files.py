"""Files that are damaged, foreign or newer, and writes that do not finish."""

import gzip
import json
import pickle
import signal

import numpy as np
import pytest
import safetensors
import safetensors.numpy

import workbench as wb
from workbench.errors import LoadError
from workbench.storing import FORMAT_VERSION, _archive, write_archive

VALUE = {"weights": np.arange(4.0), "labels": ("a", "b\n")}

both_loaders = pytest.mark.parametrize(
    ("save", "load"),
    [(wb.save, wb.load), (wb.save_tensors, wb.load_tensors)],
    ids=["object", "tensors"],
)


def with_header(path, header, data=b""):
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def with_document(path, content, **changes):
    """A well-formed archive of anything, as another program could write."""
    checksum = _archive._checksum(content, {})
    document = {"kind": "object", "version": 1, "checksum": checksum, "content": content}
    safetensors.numpy.save_file({}, path, {"workbench": json.dumps(document | changes)})


def test_an_archive_is_safetensors_with_a_version_and_always_the_same_bytes(path):
    wb.save(VALUE, path)
    first = path.read_bytes()
    with safetensors.safe_open(path, "numpy") as file:
        assert json.loads(file.metadata()["workbench"])["version"] == FORMAT_VERSION
        assert file.get_tensor("0").tolist() == [0, 1, 2, 3]
    wb.save(wb.load(path), path)
    assert path.read_bytes() == first


@both_loaders
def test_a_file_cut_anywhere_is_called_truncated(save, load, path):
    save({"w": np.arange(4.0)}, path)
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(LoadError, match=r"saved\.wb.*" + ("truncated" if length else "empty")):
            load(path)


def test_no_changed_byte_gives_another_value(path):
    wb.save(VALUE, path)
    whole = path.read_bytes()
    for place, byte in enumerate(whole):
        path.write_bytes(whole[:place] + bytes([byte ^ 1]) + whole[place + 1 :])
        with pytest.raises(LoadError):
            wb.load(path)


@both_loaders
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data.replace(b"\n", b"\r\n"), "corrupt"),
        (lambda data: data + b"\n", "bytes follow its last tensor"),
        (lambda data: b"\xef\xbb\xbf" + data, "not a safetensors file"),
        (gzip.compress, "looks like a gzip file"),
        (pickle.dumps, "looks like a pickle"),
        (lambda _: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (lambda _: b"<!DOCTYPE html><title>Sign in</title>", "looks like a web page"),
        (lambda _: b"a,b\n1,2\n", "not a safetensors file"),
        (lambda _: b"hello", "not a safetensors file"),
    ],
)
def test_a_file_spoiled_on_its_way_is_explained(save, load, spoil, message, path):
    save({"w": np.array([10, 13, 10])}, path)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(LoadError, match=message):
        load(path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"shape": [9]}, "do not agree"),
        ({"shape": [-1, -8]}, "do not agree"),
        ({"shape": [0, 2**70], "data_offsets": [0, 0]}, "do not agree"),
        ({"data_offsets": [8, 16]}, "overlap or leave gaps"),
        ({"shape": [2**40], "data_offsets": [0, 2**40]}, "truncated"),
        ({"shape": [1] * 9 + [8]}, "at most 8 axes"),
        ({"dtype": "F8_E4M3"}, 'the dtype "F8_E4M3"'),
        ({"dtype": "BOOL"}, "neither true nor false"),
        ({"dtype": "U64", "shape": [1]}, "does not fit"),
    ],
)
def test_a_header_that_cannot_be_right_is_refused(changes, message, path):
    entry = {"dtype": "U8", "shape": [8], "data_offsets": [0, 8]}
    with_header(path, {"w": entry | changes}, b"\xff" * 8)
    with pytest.raises(LoadError, match=message):
        wb.load_tensors(path)


def test_a_newer_file_asks_for_an_upgrade(path):
    with_document(path, None, version=FORMAT_VERSION + 1, checksum="of a new kind")
    with pytest.raises(LoadError, match=f"newer format version {FORMAT_VERSION + 1}.*upgrade"):
        wb.load(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"$type": "builtins.print", "state": "hello"}, 'a "builtins.print", which this workbench'),
        ({"$type": "numpy.ufunc", "state": "load"}, "numpy.ufunc is not valid"),
        ({"$type": "preprocessing.StandardScaler", "state": {"fit": 1}}, '"fit" cannot be set'),
        ({"$type": "preprocessing.Codes", "state": {}}, 'lacks "categories"'),
        ({"$array": "0"}, "a part that is not there"),
        ({"$ref": 1}, "a part that is not there"),
    ],
)
def test_a_file_can_name_only_what_is_listed(content, message, path):
    with_document(path, content)
    with pytest.raises(LoadError, match=message):
        wb.load(path)


def test_each_kind_of_file_names_its_own_opener(path):
    wb.save_tensors({}, path)
    with pytest.raises(LoadError, match=r"use wb\.load_tensors"):
        wb.load(path)
    write_archive(path, {}, kind="checkpoint")
    with pytest.raises(LoadError, match="open it with resume_from="):
        wb.load(path)
    with pytest.raises(LoadError, match=r"use wb\.load or"):
        wb.load_tensors(path)


@both_loaders
def test_paths_are_taken_as_people_write_them(save, load, tmp_path):
    odd = tmp_path / "мой model (1).WB"
    save({"w": np.ones(1)}, str(odd))
    assert list(load(odd)) == ["w"]
    with pytest.raises(FileNotFoundError, match=r"cannot load .*absent"):
        load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match=r"cannot write .*absent"):
        save({}, tmp_path / "absent" / "model.wb")
    with pytest.raises(wb.errors.FileAccessError, match="not a regular file"):
        load(tmp_path)


def test_swapped_arguments_are_explained(path):
    with pytest.raises(wb.errors.InvalidTypeError, match="a path is text"):
        wb.save(str(path), VALUE)


def test_a_writer_that_is_killed_leaves_the_old_file_and_the_next_tidies_up(path, python):
    wb.save("old", path)
    done = python(
        "import os, signal, workbench as wb\n"
        "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)\n"
        f"wb.save('new', {str(path)!r})"
    )
    assert done.returncode == -signal.SIGKILL
    assert wb.load(path) == "old"
    wb.save("newer", path)
    assert list(path.parent.iterdir()) == [path]
