import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import workbench as wb
from workbench import _native as native


def wide_table(rows=200_000, columns=8):
    return np.random.default_rng(0).normal(size=(columns, rows)).T


def test_environment_chooses_instruction_set_and_threads(python):
    code = "from workbench._native import runtime as r; print(r.instruction_set(), r.threads())"
    assert python(code, WORKBENCH_ISA="baseline", WORKBENCH_THREADS="3").stdout == "baseline 3\n"
    best = native.runtime.available_instruction_sets()[-1]
    assert python(code, WORKBENCH_ISA="").stdout.split()[0] == best


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("WORKBENCH_ISA", "sse9", 'WORKBENCH_ISA on this processor must be "baseline"'),
        ("WORKBENCH_THREADS", "0", "WORKBENCH_THREADS must be at least 1, not 0"),
        ("WORKBENCH_THREADS", "many", 'WORKBENCH_THREADS must be a whole number, not "many"'),
    ],
)
def test_bad_environment_is_explained(python, name, value, message):
    assert message in python("import workbench as wb; wb.Frame", **{name: value}).stderr


def test_subnormals_survive_loading_the_core(python):
    assert python("import workbench as wb; wb.Frame; print(5e-324 * 2)").stdout == "1e-323\n"


def test_buffers_are_freed_after_successes_and_failures(penguins):
    def work():
        wb.profile(penguins, target="sex").correlation(method="spearman")
        wb.train(penguins, "sex", epochs=2).model.predict(penguins)
        for failing in (
            lambda: wb.read(b"a,b\n1,x\n2,y,3\n"),
            lambda: wb.Column([2**62]) * 4,
            lambda: wb.nn.cross_entropy([[0.0, 1.0]], [7]),
        ):
            with pytest.raises(wb.WorkbenchError):
                failing()
        gc.collect()
        gc.collect()
        return native.lib.wb_buffer_count()

    assert work() == work()


def test_borrowed_memory_lives_as_long_as_its_last_view():
    array = np.arange(6.0)
    watcher = weakref.ref(array)
    view = wb.tensor(array).reshape(2, 3).T.numpy()
    del array
    gc.collect()
    assert view.tolist() == [[0, 3], [1, 4], [2, 5]]
    assert watcher() is not None
    del view
    gc.collect()
    assert watcher() is None


def test_an_impossible_allocation_is_an_error():
    column = wb.tensor(np.broadcast_to(np.zeros(1), (2**55,)))
    with pytest.raises(MemoryError, match="cannot allocate"):
        column + 1


def test_many_python_threads_share_the_pool():
    table = wide_table()
    expected = wb.stats.correlation(table, method="spearman")
    with ThreadPoolExecutor(4) as threads:
        results = list(
            threads.map(lambda _: wb.stats.correlation(table, method="spearman"), range(8))
        )
    assert all(result.equals(expected) for result in results)


def test_the_pool_works_after_a_fork(python):
    code = """if True:
        import os, numpy as np, workbench as wb
        x = wb.tensor(np.ones((600, 600)))
        total = lambda: float((x @ x).sum())
        total()
        if (child := os.fork()) == 0:
            os._exit(0 if total() == 600**3 else 1)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert python(code, WORKBENCH_THREADS="3").stdout == "0\n"


def endless_product():
    """Hours of work, in very little memory."""
    ones = np.broadcast_to(np.ones(1, "float32"), (512, 2**32))
    return wb.tensor(ones) @ wb.tensor(ones.T)


def test_a_watcher_sees_progress_and_can_cancel():
    seen = []

    def watcher(done, total):
        seen.append((done, total))
        if len(seen) == 2:
            raise TimeoutError

    with native.watching(watcher), pytest.raises(TimeoutError):
        endless_product()
    assert all(0 <= done < total for done, total in seen)
    assert float(wb.tensor([1.0, 2.0]).sum()) == 3


def test_ctrl_c_interrupts_a_long_call(python):
    code = """if True:
        import os, signal, threading, numpy as np, workbench as wb
        signal.signal(signal.SIGINT, signal.default_int_handler)
        ones = wb.tensor(np.broadcast_to(np.ones(1, "float32"), (512, 2**32)))
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            ones @ ones.T
        except KeyboardInterrupt:
            print("interrupted", wb.tensor([1, 2]).sum().item())
    """
    assert python(code).stdout == "interrupted 3\n"


@pytest.mark.parametrize(("setting", "is_shown"), [("1", True), ("0", False), ("", False)])
def test_a_long_call_shows_progress_to_an_audience(python, setting, is_shown):
    code = """if True:
        from workbench._native import _calls, _progress
        _progress.DELAY_SECONDS = 0
        with _progress.showing_progress("Working"):
            _calls._poll(1, 4)
    """
    result = python(code, WORKBENCH_PROGRESS=setting)
    assert result.returncode == 0
    assert ("Working  25%" in result.stderr) == is_shown
