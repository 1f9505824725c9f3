import operator

import numpy as np
import pytest

import workbench as wb
from workbench.errors import GradientError

CHANGED = "was changed in place after it was recorded"


def leaf():
    return wb.tensor([1.0, 2.0, 3.0], requires_grad=True)


@pytest.mark.parametrize("name", ["iadd", "isub", "imul", "itruediv", "ifloordiv", "imod", "ipow"])
def test_operators_write_through_views_to_the_array(name):
    for other in (2, np.array([1.0, 2.0], "float64")):
        found, expected = (np.arange(1, 13, dtype="float32").reshape(3, 4) for _ in range(2))
        view = wb.tensor(found)[1:, ::-2]
        assert getattr(operator, name)(view, other) is view
        getattr(operator, name)(expected[1:, ::-2], other)
        np.testing.assert_array_equal(found, expected)


def test_an_operand_that_overlaps_is_read_first():
    array = np.arange(250_000.0).reshape(500, 500)
    expected = array.copy()
    for values in (wb.tensor(array), expected):
        values += values.T
        values[1:] = values[:-1]
        values -= values[0, 1]
        values[:, 0] += 1
        values *= expected[::-1] if values is expected else wb.tensor(array[::-1])
    np.testing.assert_array_equal(array, expected)


def test_results_never_share_memory_with_their_operands():
    x = wb.ones(2)
    for result in (x**1, +x, x.sum(()), x.clip(), x.flatten(), x.astype("float64"), x[[0, 1]]):
        result += 1
    whole = wb.arange(2)
    rounded = whole.floor()
    rounded |= 4
    assert (x.tolist(), whole.tolist()) == ([1, 1], [0, 1])


@pytest.mark.parametrize(
    ("make", "other", "message"),
    [
        (lambda: wb.tensor(np.frombuffer(bytes(16))), 1, "is read-only"),
        (lambda: wb.ones(1).broadcast_to(3), 1, "is a broadcast view"),
        (lambda: wb.ones(2), wb.ones((2, 2)), r"cannot store float64\[2, 2\] in place of"),
        (lambda: wb.arange(2), 0.5, "cannot store float64 in place of int64"),
        (leaf, 1, r"only inside wb.no_grad\(\)"),
        (lambda: leaf()[1:], 1, r"only inside wb.no_grad\(\)"),
    ],
)
def test_what_cannot_be_changed_stays_as_it_is(make, other, message):
    target = make()
    before = target.tolist()
    with pytest.raises(wb.WorkbenchError, match=message):
        target += other
    assert target.tolist() == before


def through_a_view(t):
    t[1:].T[0] *= 2


def through_numpy(t):
    t.numpy()[0] = 9


def unrecorded(t):
    with wb.no_grad():
        t += 1


@pytest.mark.parametrize("change", [through_a_view, through_numpy, unrecorded])
@pytest.mark.parametrize("victim", ["constant", "array", "operand", "result", "transposed"])
def test_changing_what_a_gradient_needs_is_an_error(change, victim):
    x = leaf()
    values = {"constant": wb.ones(3), "array": wb.tensor(np.ones(3)), "operand": x * 2}
    values["transposed"] = wb.tensor(np.ones((3, 1)))
    values["result"] = (x * values["constant"] * values["array"] * values["operand"]).exp()
    loss = values["result"].sum() + (x * values["transposed"].T).sum()
    change(values[victim])
    with pytest.raises(GradientError, match=CHANGED):
        loss.backward()
    assert x.grad is None


def test_an_edit_of_the_original_array_is_noticed_and_a_parameter_is_named():
    array = np.ones(3)
    x = wb.tensor(array, requires_grad=True)
    loss = (x * x).sum()
    array[0] = 5
    with pytest.raises(GradientError, match=f'"x" {CHANGED}'):
        wb.gradients(loss, {"x": x})
    assert wb.gradients((x * x).sum(), {"x": x})["x"].tolist() == [10, 2, 2]


def test_a_change_that_no_gradient_needs_is_harmless():
    x, shift = leaf(), wb.ones(3)
    loss = (x + shift).sum()
    shift += 1
    unrecorded(x)
    loss.backward()
    assert x.grad.tolist() == [1, 1, 1]


def test_a_plain_descent_loop_and_a_loss_from_before_its_last_step():
    w = leaf()
    for _ in range(3):
        loss = (w * w).sum()
        loss.backward()
        with wb.no_grad():
            w -= 0.25 * w.grad
        w.grad = None
    assert w.tolist() == [0.125, 0.25, 0.375]
    with pytest.raises(GradientError, match=CHANGED):
        loss.backward()


def test_recorded_changes_have_gradients_and_reach_every_view():
    def function(x):
        table = wb.zeros((2, 3))
        column = table.T[1]
        table[0] += x
        table[1] = table[0].copy() * x
        table[:, 1:] *= table[:, :2]
        table **= 2
        total = x * 1
        total *= total
        total[total > 2] -= x[0]
        return column.sum() + table.sum(0) * total

    x = np.array([0.5, 1.5, 2.0])
    assert wb.gradcheck(function, x)
    table = np.array([[0.5, 0.75, 3], [0.25, 0.5625, 9]]) ** 2
    expected = table[:, 1].sum() + table.sum(0) * [0.25, 1.75, 3.5]
    np.testing.assert_allclose(function(wb.tensor(x, requires_grad=True)), expected)
