import os
import shutil
import signal
import stat
import subprocess
import sys
import threading

import pytest

import workbench as wb
from workbench import kernels as wk
from workbench._native import runtime
from workbench.kernels._c import cache

SCRIPT = """from workbench import kernels as wk
@wk.kernel
def triple(x: wk.f32) -> wk.f32:
    return 3 * x
print(float(triple(2)))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "kernels"


def was_cached(factor=3):
    @wk.kernel
    def times(x: wk.f32) -> wk.f32:
        return factor * x

    assert times(2).item() == 2 * factor
    return times._latest.forward.routine.was_cached


def fake_compiler(tmp_path, monkeypatch, script):
    path = tmp_path / "my cc"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o700)
    monkeypatch.setenv("CC", f"'{path}'")


def test_the_cache_is_private_and_keyed_by_constants_compiler_and_processor(
    folder, tmp_path, monkeypatch
):
    assert [was_cached(), was_cached(), was_cached(4), was_cached(3)] == [False, True, False, True]
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())} == {0o700}
    for script in ('exec cc "$@"', 'exec cc "$@" # updated'):
        fake_compiler(tmp_path, monkeypatch, script)
        assert [was_cached(), was_cached()] == [False, True]
    usual = runtime.instruction_set()
    runtime.select_instruction_set("baseline")
    try:
        assert was_cached() == (usual == "baseline")
    finally:
        runtime.select_instruction_set(usual)


def test_the_same_code_on_other_lines_is_cached_and_reports_its_own_lines(folder, define):
    source = (
        "from workbench import kernels as wk\n{}@wk.kernel\ndef f(x: wk.Field[wk.f32]):\n x[5] = 1"
    )
    for blank in (0, 7):
        with pytest.raises(IndexError, match=f"line {4 + blank}, in f"):
            define(source.format("\n" * blank))["f"](wk.zeros(1))
    assert len(list(folder.iterdir())) == 1


def run_script(tmp_path, copies=1):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(copies)]
    assert [process.communicate(timeout=300)[0] for process in running] == ["6.0\n"] * copies


def test_processes_share_it_at_once_and_mend_a_damaged_library(folder, tmp_path):
    run_script(tmp_path, copies=4)
    (library,) = folder.iterdir()
    whole = library.read_bytes()
    for damaged in (whole[:5000], whole[:4096] + bytes(999) + whole[5095:]):
        library.write_bytes(damaged)
        run_script(tmp_path)
        assert library.read_bytes() == whole


def test_what_others_could_write_is_not_loaded(folder):
    was_cached()
    (library,) = folder.iterdir()
    library.chmod(0o777)
    assert not was_cached()
    folder.chmod(0o777)
    with pytest.warns(wb.WorkbenchWarning, match="by no one else"):
        assert not was_cached()


def test_without_a_folder_it_compiles_anyway(folder):
    folder.parent.write_text("a file in the way")
    with pytest.warns(wb.WorkbenchWarning, match="are not kept"):
        assert not was_cached()


def test_it_lives_in_the_usual_place_and_drops_the_oldest(tmp_path, monkeypatch):
    monkeypatch.delenv("WORKBENCH_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(cache, "_MOST_LIBRARIES", 4)
    folder = tmp_path / "workbench" / "kernels"
    (folder / "draft-old").mkdir(parents=True)
    folder.chmod(0o700)
    os.utime(folder / "draft-old", (0, 0))
    assert [was_cached(factor) for factor in (2, 3, 4, 5, 2, 6)] == [False] * 4 + [True, False]
    assert len(list(folder.iterdir())) == 3
    assert [was_cached(2), was_cached(3)] == [True, False]


def test_without_a_compiler_only_kernels_fail(folder, tmp_path, monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(wk.KernelError, match=r"need a C compiler.*install one with"):
        was_cached()
    assert wk.zeros(3).tensor().sum().item() == 0
    monkeypatch.setenv("CC", "no-such-cc")
    with pytest.raises(wk.KernelError, match='CC names "no-such-cc"'):
        was_cached()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo out of ink; exit 1", "could not compile the kernel.*\nout of ink"),
        ("exit 0", "could not compile"),
        ('while [ "$1" != -o ]; do shift; done; echo junk > "$2"', "cannot load the compiled"),
    ],
)
def test_a_broken_compiler_is_reported_and_leaves_nothing(
    folder, tmp_path, monkeypatch, script, message
):
    fake_compiler(tmp_path, monkeypatch, script)
    with pytest.raises(wk.KernelError, match=message):
        was_cached()
    assert list(folder.iterdir()) == []


def test_compiling_can_be_interrupted(folder, tmp_path, monkeypatch):
    fake_compiler(tmp_path, monkeypatch, "sleep 10000")
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        was_cached()
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("compiler", ["clang", "aarch64-linux-gnu-gcc"])
def test_other_compilers_accept_the_code(compiler, tmp_path):
    from tests.kernels import simulations
    from workbench.kernels._c import toolchain

    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    usual = runtime.instruction_set()
    runtime.select_instruction_set("baseline")
    try:
        text = wk.kernel(simulations.energy).explain(*simulations.bodies(2), wrt="x").backward
    finally:
        runtime.select_instruction_set(usual)
    toolchain.Toolchain((compiler, *toolchain._FLAGS), "").compile(text, tmp_path / "kernel.so")
    assert b"wb_entry" in (tmp_path / "kernel.so").read_bytes()
