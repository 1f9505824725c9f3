import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from sklearn import datasets

import workbench as wb
from workbench.models import MLPClassifier, MLPRegressor


@pytest.fixture(scope="module")
def shops():
    """Each of 40 shops has a slope of its own, which only its vector can tell."""
    rng = np.random.default_rng(0)
    shop, x = rng.integers(40, size=3000), rng.normal(size=3000)
    return pd.DataFrame({"shop": shop, "x": x}), 1000 + 50 * x * rng.normal(size=40)[shop]


@pytest.mark.parametrize("kind", ["text", "pandas", "named"])
def test_categories_get_vectors_that_carry_their_effect(shops, kind):
    X, y = shops
    X = X.astype({"shop": {"text": str, "pandas": "category", "named": int}[kind]})
    model = MLPRegressor((32,), epochs=15, learning_rate=0.02, embedding_dim=3)
    model.set_params(categorical=["shop"] if kind == "named" else None).fit(X[:2500], y[:2500])
    assert model.score(X[2500:], y[2500:]) > 0.97
    assert model.embeddings_["shop"].shape == (41, 3)


def test_unseen_categories_count_as_missing_and_gaps_are_filled(shops):
    X, y = shops
    model = MLPRegressor((8,), epochs=1).fit(X.astype({"shop": str}), y)
    unseen, missing = model.predict({"x": [np.nan, np.inf], "shop": ["new", None]})
    assert unseen == missing == pytest.approx(1000, abs=50)
    plain = MLPRegressor((8,), epochs=1).fit(X[["x"]], y)
    assert_allclose(plain.predict([[np.nan]]), plain.predict([[X.x.mean()]]))


def test_a_table_of_categories_alone():
    X = {"a": list("ppqq") * 20, "b": list("rsrs") * 20}
    y = [0, 1, 1, 0] * 20
    assert MLPClassifier(epochs=30).fit(X, y).score(X, y) == 1


def test_one_wild_value_does_not_flatten_its_column():
    X, y = datasets.make_moons(600, noise=0.1, random_state=0)
    X[0] = 1e13
    assert MLPClassifier(epochs=15).fit(X, y).score(X, y) > 0.97


def test_several_targets_each_keep_their_units(shops):
    x = shops[0][["x"]]
    y = np.column_stack([x.x * 1e6, 5 + abs(x.x) * 1e-3])
    assert MLPRegressor((32,), epochs=8, learning_rate=0.02).fit(x, y).score(x, y) > 0.99


def test_class_weights_move_the_probabilities():
    model = MLPClassifier((), class_weight={"b": 3}, epochs=60, learning_rate=0.1, weight_decay=0)
    model.fit(np.zeros((20, 1)), ["a", "b"] * 10)
    assert_allclose(model.predict_proba([[0.0]]), [[0.25, 0.75]], atol=0.02)


def test_partial_fits_on_the_same_rows_are_one_fit_at_a_constant_rate(shops, tmp_path):
    X, y = shops
    settings = {"hidden": (8,), "dropout": 0.1, "categorical": "shop"}
    whole = MLPRegressor(epochs=3, schedule=wb.schedules.Constant(), **settings).fit(X, y)
    wb.save(MLPRegressor(**settings).partial_fit(X, y).partial_fit(X, y), tmp_path / "model")
    assert_array_equal(wb.load(tmp_path / "model").partial_fit(X, y).predict(X), whole.predict(X))


def test_partial_fit_can_be_told_of_classes_that_come_later():
    model = MLPClassifier((4,)).partial_fit([[0], [1]], ["a", "a"], classes=["c", "a", "b"])
    before = model.partial_fit([[2]], ["c"]).predict_proba([[1]])
    assert model.classes_.tolist() == ["a", "b", "c"]
    with pytest.raises(wb.WorkbenchError, match='y holds "d"'):
        model.partial_fit([[2]], ["d"])
    with pytest.raises(wb.WorkbenchError, match="classes holds"):
        model.partial_fit([[2]], ["a"], classes=["a", "b"])
    assert_array_equal(model.predict_proba([[1]]), before)


def test_a_warm_start_begins_where_the_last_fit_ended(shops):
    model = MLPRegressor((16,), epochs=5, categorical=[0], warm_start=True)
    cold, warm = (model.fit(*shops).history_["loss"] for _ in range(2))
    assert warm.iloc[0] < cold.iloc[-1] * 1.01 < cold.iloc[0]


@pytest.mark.parametrize(
    "change", [{"hidden": (3,)}, {"dropout": 0.5}, {"embedding_dim": 2}, {"categorical": "shop"}]
)
def test_a_network_cannot_change_shape_as_it_goes_on(shops, change):
    model = MLPRegressor((4,), epochs=1, warm_start=True).fit(*shops).set_params(**change)
    for go_on in (model.fit, model.partial_fit):
        with pytest.raises(wb.WorkbenchError, match=f"built with {next(iter(change))}="):
            go_on(*shops)


@pytest.mark.parametrize("first", [1, 50])
@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_a_column_that_was_constant_in_the_first_rows_is_learned_later(kind, first):
    X = np.random.default_rng(0).normal(size=(500, 2)) * [1, 1000]
    X[:first, 1] = 0
    y = X[:, 1] > 0 if kind is MLPClassifier else X[:, 1] / 1000
    options = {"classes": [False, True]} if kind is MLPClassifier else {}
    model = kind((16,), learning_rate=0.02).partial_fit(X[:first], y[:first], **options)
    for _ in range(3):
        model.partial_fit(X, y)
    assert model.score(X, y) > 0.9


def test_a_dropped_column_that_comes_to_vary_is_named(shops):
    X, y = shops
    X = X.assign(key=[f"k{row}" for row in range(len(X))], year=np.arange(len(X)) // 1000)
    model = MLPRegressor((4,)).partial_fit(X[:500], y[:500]).partial_fit(X[500:600], y[500:600])
    with pytest.warns(wb.WorkbenchWarning, match='ignores "year",'):
        model.partial_fit(X, y)


def test_dropout_acts_in_training_only_and_many_rows_predict_as_few_do(shops):
    X, y = shops
    plain, dropping = (MLPRegressor((8,), epochs=1, dropout=p).fit(X, y) for p in (0, 0.5))
    assert (plain.predict(X) != dropping.predict(X)).all()
    assert_array_equal(dropping.predict(pd.concat([X, X]))[:9], dropping.predict(X[:9]))


def test_the_bits_do_not_depend_on_the_threads(on_threads, shops):
    model = MLPRegressor(epochs=1, batch_size=512, dropout=0.2, categorical="shop")
    first, *others = on_threads(lambda: model.fit(*shops).predict(shops[0]))
    for other in others:
        assert_array_equal(other, first)


@pytest.mark.parametrize(
    ("activation", "bend"),
    [
        ("relu", lambda z: np.maximum(z, 0)),
        ("tanh", np.tanh),
        ("sigmoid", special.expit),
        ("gelu", lambda z: z * special.ndtr(z)),
        ("silu", lambda z: z * special.expit(z)),
    ],
)
def test_the_activation_follows_each_hidden_layer(activation, bend):
    X, y = datasets.load_iris(return_X_y=True)
    network = MLPClassifier((5, 4), activation=activation, epochs=1).fit(X, y).network_
    *hidden, last = [[p.detach().numpy() for p in (n.weight, n.bias)] for n in list(network)[::2]]
    expected = X
    for weight, bias in hidden:
        expected = bend(expected @ weight.T + bias)
    assert_allclose(network(X).detach().numpy(), expected @ last[0].T + last[1], atol=1e-5)


def test_an_activation_is_checked_and_cannot_change_in_a_warm_start():
    X, y = datasets.load_iris(return_X_y=True)
    with pytest.raises(ValueError, match=r'activation must be "relu", .* not "step"'):
        MLPClassifier(activation="step").fit(X, y)
    model = MLPClassifier((4,), epochs=1, warm_start=True).fit(X, y)
    with pytest.raises(ValueError, match="built with activation=relu"):
        model.set_params(activation="tanh").fit(X, y)
