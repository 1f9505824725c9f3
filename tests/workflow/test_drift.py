"""A model tells drift from its training rows without having them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import workbench as wb


def training_rows(table, run):
    return table.drop(index=run.predictions.index)[run.model.features]


def test_with_few_values_it_is_the_comparison_with_the_training_rows(penguins, tmp_path):
    table = penguins.to_pandas()
    run = wb.train(table, "species", epochs=3)
    wb.save(run.model, tmp_path / "model.wb")
    new = table.tail(120).assign(island="Elsewhere")
    found = wb.load(tmp_path / "model.wb").drift(new)
    expected = wb.compare(training_rows(table, run), new[run.model.features])
    pd.testing.assert_frame_equal(found.columns, expected.columns)
    assert list(map(str, found.findings)) == list(map(str, expected.findings)) != []


def test_pooled_numbers_keep_their_distribution_and_their_gaps():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.lognormal(size=5000), "y": random.random(5000)})
    table.loc[::7, "x"] = None
    run = wb.train(table, "y", epochs=2)
    new, old = random.lognormal(0.5, size=900), training_rows(table, run).x
    drift = run.model.drift({"x": new}).columns.loc["x"]
    # Half of one of the 500 shares, and a row.
    assert drift.ks == pytest.approx(stats.ks_2samp(old.dropna(), new).statistic, abs=0.0013)
    assert drift.missing_a == old.isna().mean()
    assert len(run.model._tallies["x"]) == 501


def test_a_model_without_tallies_says_what_to_do(penguins):
    model = wb.train(penguins, "species", epochs=2).model
    model._tallies = None
    with pytest.raises(wb.errors.StateError, match="train it again"):
        model.drift(penguins)
