"""Saved trees: they come back bit for bit, and damaged ones never reach C's loops."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import workbench as wb
from workbench.models._trees.ensemble import Ensemble


@pytest.fixture(scope="module")
def fitted(penguins):
    X, y = penguins.drop("species"), penguins["species"]
    return wb.models.BoostingClassifier(2, min_samples_leaf=5).fit(X, y)


@pytest.mark.parametrize("family", ["Boosting", "Forest", "Tree"])
@pytest.mark.parametrize(("kind", "target"), [("Classifier", "island"), ("Regressor", "year")])
def test_a_loaded_model_gives_the_same_bits(family, kind, target, penguins, tmp_path):
    model = getattr(wb.models, family + kind)(max_depth=4).fit(
        penguins.drop(target), penguins[target]
    )
    wb.save(model, tmp_path / "model.wb")
    for twin in (wb.load(tmp_path / "model.wb"), pickle.loads(pickle.dumps(model))):
        assert twin.get_params() == model.get_params()
        assert_array_equal(twin.predict(penguins), model.predict(penguins))
        assert_array_equal(twin.contributions(penguins[:5]), model.contributions(penguins[:5]))
        assert_array_equal(twin.feature_importances_, model.feature_importances_)


def save_damaged(model, path, monkeypatch, damage):
    """With a checksum that matches, as a hostile file's would."""
    state = copy.deepcopy(model._ensemble._to_state())
    damage(state)
    with monkeypatch.context() as patch:
        patch.setattr(Ensemble, "_to_state", lambda self: state)
        wb.save(model, path)


def setting(name, position, value):
    return lambda state: state["trees"][name].put(position, value)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (setting("left", 0, 10**6), "node 0 of a tree is malformed"),
        (setting("left", 1, 0), "node 1 of a tree is malformed"),
        (setting("left", 0, 2), "node 1 of a tree has no parent"),
        (setting("link", 0, 10**6), "node 0 of a tree is malformed"),
        (setting("cover", 1, 0), "node 1 of a tree is malformed"),
        (setting("feature", 0, -1), "node 0 of a tree is malformed"),
        (setting("feature", 0, 7), "do not match the model's features"),
        (setting("values_counts", 0, 1), "values do not match their counts"),
        (lambda state: state["trees"].update(low=np.zeros(3)), "low must be a vector of uint16"),
        (lambda state: state["cuts"].append(state["cuts"][0]), "do not match its columns"),
        (lambda state: state.update(baseline=np.zeros(2)), "do not match its columns"),
        (lambda state: state.update(baseline=np.zeros(0)), "baseline must be a vector"),
        (lambda state: vars(state["cuts"][1]).update(edges=np.zeros(9, "f4")), "edges must be"),
    ],
)
def test_damage_is_named(fitted, damage, message, tmp_path, monkeypatch):
    save_damaged(fitted, tmp_path / "model.wb", monkeypatch, damage)
    with pytest.raises(wb.errors.LoadError, match=message):
        wb.load(tmp_path / "model.wb")
