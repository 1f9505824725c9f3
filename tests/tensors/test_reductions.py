import numpy as np
import pytest
from scipy import special

import workbench as wb

rng = np.random.default_rng(0)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "var", "std", "max", "min", "any", "all"])
@pytest.mark.parametrize("shape", [(3, 4, 5), (2, 5000, 3), (2, 3, 600)])
def test_reductions_follow_numpy(name, shape):
    floats = 1 + rng.normal(size=shape) / 100
    whole = rng.integers(-9, 9, shape)
    for values in (floats, whole.T, whole.astype("int8"), rng.random(shape) < 0.9):
        for axis, keepdims in [
            (None, False),
            (0, True),
            (1, False),
            (-1, True),
            ((2, 0), False),
            ((), False),
        ]:
            found = getattr(wb.tensor(values), name)(axis, keepdims=keepdims).numpy()
            expected = getattr(values, name)(axis, keepdims=keepdims)
            np.testing.assert_allclose(found, expected, rtol=1e-11, atol=1e-12, strict=True)


def test_nothing_reduces_to_the_identity():
    empty = wb.zeros((0, 2))
    found = [getattr(empty, name)(0).tolist() for name in ("sum", "prod", "any", "all")]
    assert found == [[0, 0], [1, 1], [False, False], [True, True]]
    assert empty.mean().isnan()
    assert empty.max(1).shape == (0,)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("place", [0, 31, 64, 4500, 8999])
def test_nan_wins_wherever_it_is(place):
    values = rng.normal(size=9000).astype("float32")
    values[place] = np.nan
    t = wb.tensor(values)
    assert t.max().isnan() & t.min().isnan() & t.reshape(-1, 2).max(0)[place % 2].isnan()
    assert t.argmax().item() == t.argmin().item() == place


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
@pytest.mark.parametrize("dtype", ["float32", "int64", "int8", "bool"])
def test_the_first_extreme_is_found(axis, dtype):
    values = rng.integers(0, 3, (4, 5, 6)).astype(dtype)
    for name in ("argmax", "argmin"):
        found = getattr(wb.tensor(values), name)(axis, keepdims=axis == 1).numpy()
        expected = getattr(values, name)(axis, keepdims=axis == 1)
        np.testing.assert_array_equal(found, expected, strict=True)


def test_large_integers_stay_exact():
    values = wb.tensor([2**53, 2**53 + 1, 2])
    assert (values.sum().item(), values.max().item(), values.argmax().item()) == (
        2**54 + 3,
        2**53 + 1,
        1,
    )


def test_a_large_mean_costs_the_variance_nothing():
    assert wb.tensor(1e9 + np.array([1.0, 2, 3])).var(ddof=1).item() == 1


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_softmax_and_its_logs_do_not_overflow(axis):
    values = rng.normal(size=(3, 4, 5000)) * 500
    values[0, 0, 0] = -np.inf
    for name in ("softmax", "log_softmax", "logsumexp"):
        found = getattr(wb.tensor(values), name)(axis).numpy()
        np.testing.assert_allclose(found, getattr(special, name)(values, axis), atol=1e-12)
    assert wb.tensor([[-np.inf] * 2, [np.inf, 0]]).logsumexp(1).tolist() == [-np.inf, np.inf]


def test_the_same_bits_on_any_number_of_threads(on_threads):
    x = wb.tensor(rng.normal(size=(40_000, 9)), dtype="float32")
    places = rng.integers(0, 5, 40_000)

    def work():
        sums = wb.zeros((5, 9), dtype="float32").scatter_add(places, x)
        parts = x.sum(), x.var(0), x.T @ x, x.softmax(), x.tanh(), sums
        return b"".join(part.numpy().tobytes() for part in parts)

    assert len(set(on_threads(work))) == 1
