import numpy as np
import pytest

import workbench as wb
from workbench.tensors import _modes

rng = np.random.default_rng(0)


def layer(x, weight, bias):
    hidden = (x @ weight.T + bias).gelu()
    return wb.where(hidden > 0.1, hidden.sqrt() * 2 - 1, hidden * hidden).mean(0), hidden[1:].T


@pytest.mark.usefixtures("every_isa")
def test_values_and_gradients_have_the_same_bits():
    arrays = [abs(rng.normal(size=shape)).astype("float32") for shape in [(70, 9), (37, 9), 37]]
    results = []
    for function in (layer, wb.fuse()(layer)):
        leaves = {str(i): wb.tensor(array, requires_grad=True) for i, array in enumerate(arrays)}
        first, second = function(*leaves.values())
        slopes = wb.gradients(first.sum() + second.sum(), leaves).values()
        results.append([value.numpy().tobytes() for value in (first, second, *slopes)])
    assert results[0] == results[1]


def test_a_chain_is_one_kernel(monkeypatch):
    kernels, run = [], _modes.run_now
    monkeypatch.setattr(_modes, "run_now", lambda step: kernels.append(step.kernel) or run(step))
    x = wb.arange(4.0)
    with wb.fuse(), wb.fuse():
        y = ((x - 1) * 2).relu() + x
    assert (kernels, y.tolist()) == (["map"], [0, 1, 4, 7])


def test_reading_and_writing_inside_see_the_right_values():
    x = wb.ones(2)
    with wb.fuse():
        before, twin = x * 2, x * 2
        x += 1
        before += 10
        after = x * float(before.sum())
        view = after[1:]
    view += 1
    assert [t.tolist() for t in (before, twin, after)] == [[12, 12], [2, 2], [48, 49]]


def test_a_change_after_a_fused_result_is_noticed():
    x, scale = wb.tensor([1.0], requires_grad=True), wb.ones(1)
    with wb.fuse():
        loss = (x * (x + scale)).sum()
    scale += 1
    with pytest.raises(wb.errors.GradientError, match="changed in place"):
        loss.backward()


def test_an_error_in_one_result_loses_no_other():
    x = wb.ones(2)
    with pytest.raises(IndexError), wb.fuse():
        good, bad = x * 2, x[[5]]
    good += 1
    assert good.tolist() == [3, 3]
    with pytest.raises(IndexError):
        bad.numpy()
