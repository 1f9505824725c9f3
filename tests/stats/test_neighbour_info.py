import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import workbench as wb

pytestmark = pytest.mark.usefixtures("every_isa")


def score(x, y, **options):
    return wb.stats.mutual_info({"x": x, "y": y}, "y", method="knn", **options)["x"]


def entropy(values):
    return stats.entropy(pd.Series(values).value_counts(dropna=False))


@pytest.mark.parametrize("neighbours", [3, 10])
@pytest.mark.parametrize("r", [0, 0.3, 0.8, -0.99])
def test_gaussians_match_the_closed_form(r, neighbours):
    x, noise = np.random.default_rng(0).normal(size=(2, 40_000))
    found = score(x, r * x + np.sqrt(1 - r**2) * noise, neighbours=neighbours)
    assert found == pytest.approx(-np.log(1 - r**2) / 2, abs=0.015)


def test_a_mixture_against_its_classes_matches_the_integral():
    def density(x):
        return (stats.norm.pdf(x) + stats.norm.pdf(x, 2)) / 2

    mixed = integrate.quad(lambda x: -density(x) * np.log(density(x)), -9, 11)[0]
    rng = np.random.default_rng(0)
    classes = rng.integers(2, size=30_000)
    x = rng.normal(2 * classes)
    assert score(x, classes) == pytest.approx(mixed - stats.norm.entropy(), abs=0.01)
    assert score(classes.astype(str), x) == pytest.approx(score(x, classes))


def test_repeated_values_are_not_mistaken_for_information():
    rng = np.random.default_rng(0)
    rounded, other = rng.integers(300, size=(2, 20_000))
    mostly_zero = rng.normal(size=20_000) * (rng.random(20_000) < 0.3)
    for x, y in [
        (rounded, other),
        (mostly_zero, other),
        (rounded, other % 2),
        (mostly_zero, other % 2),
    ]:
        assert score(x, y) < 0.02


def test_a_constant_and_an_identifier_say_nothing():
    y = np.random.default_rng(0).normal(size=2000)
    assert score([0.1] * 2000, y) == 0
    assert score([f"r{n}" for n in range(2000)], y) == 0
    assert score(np.arange(2000), y > 0) < 0.02


def test_gaps_carry_information():
    x = np.random.default_rng(0).normal(size=4000)
    y = np.arange(4000) % 2 == 0
    assert score(np.where(y, np.nan, x), y) == pytest.approx(np.log(2), abs=0.01)


def test_neither_row_order_nor_threads_nor_scale_matter(on_threads):
    rng = np.random.default_rng(0)
    x = rng.normal(size=9000).round(2)
    y, order = x + rng.normal(size=9000), rng.permutation(9000)
    assert len(set(on_threads(lambda: score(x, y)))) == 1
    assert score(np.exp(x)[order], y[order]) == pytest.approx(score(x, y), abs=1e-12)


numbers = st.none() | st.integers(0, 3).map(float) | st.floats()


@given(st.lists(st.tuples(numbers, st.sampled_from("abc")), min_size=1, max_size=80))
def test_a_score_lies_between_zero_and_the_entropy_of_the_classes(rows):
    x, y = zip(*rows, strict=True)
    assert 0 <= score(list(x), list(y)) <= entropy(y) + 1e-12


@pytest.mark.parametrize("neighbours", [0, 1.5, 10**6])
def test_bad_neighbours(neighbours):
    with pytest.raises(wb.errors.WorkbenchError, match="neighbours"):
        score([1, 2], [1, 2], neighbours=neighbours)
