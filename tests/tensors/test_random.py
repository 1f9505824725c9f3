import copy

import numpy as np
import pytest
from scipy import stats

import workbench as wb


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floats_have_their_distributions_and_draws_are_unrelated(dtype):
    source = wb.Generator(3)
    draws = [
        (source.random(50_000, dtype=dtype), stats.uniform()),
        (source.uniform(-2, 6, 50_000, dtype=dtype), stats.uniform(-2, 8)),
        (source.normal(1, 3, 50_000, dtype=dtype), stats.norm(1, 3)),
    ]
    for values, expected in draws:
        assert values.dtype == dtype
        assert stats.kstest(values.numpy(), expected.cdf).pvalue > 0.01
    series = [values.numpy() for values, _ in draws]
    assert abs(np.corrcoef([*series, np.roll(series[2], 1)]) - np.eye(4)).max() < 0.02


def test_integers_and_orders_are_even():
    source = wb.Generator(1)
    assert stats.chisquare(np.bincount(source.integers(-3, 4, 70_000).numpy() + 3)).pvalue > 0.01
    widest = source.integers(-(2**63), 2**63 - 1, 1000).numpy()
    assert 450 < (widest < 0).sum() < 550
    orders = [tuple(source.permutation(3).tolist()) for _ in range(600)]
    assert len(set(orders)) == 6
    assert stats.chisquare([orders.count(order) for order in set(orders)]).pvalue > 0.01
    assert source.integers(1).item() == 0


def test_a_draw_depends_on_the_seed_and_the_counter_alone(on_threads, tmp_path):
    assert (
        len(set(on_threads(lambda: wb.Generator(2**64 - 1).normal(size=99_999).numpy().tobytes())))
        == 1
    )
    source = wb.Generator(5)
    source.random(7)
    wb.save(source, tmp_path / "source")
    twins = [
        copy.deepcopy(source),
        wb.load(tmp_path / "source"),
        eval(repr(source), vars(wb) | {"Generator": wb.Generator}),
    ]
    assert {twin.random().item() for twin in twins} == {source.random(9)[0].item()}
    assert wb.Generator(6, counter=1).random().item() != wb.Generator(5, counter=1).random().item()


def test_each_item_of_a_setting_gets_noise_of_its_own_and_a_gradient():
    assert len(set(wb.Generator().normal(wb.zeros(5)).tolist())) == 5
    assert wb.gradcheck(lambda loc, scale: wb.Generator().normal(loc, scale), [1.0, 2.0], [[3.0]])


def test_mistakes_are_explained():
    with pytest.raises(ValueError, match="no whole number from 3 up to 3"):
        wb.Generator().integers(3, 3)
    with pytest.raises(TypeError, match="float32 or float64, not int64"):
        wb.Generator().random(2, dtype="int64")
