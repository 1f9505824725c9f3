import numpy as np
import pytest
from sklearn import metrics

import workbench as wb


def test_whole_weights_act_as_repeated_rows(data, network, weights):
    X, y = data
    counts = np.arange(203) % 3
    repeated = X.repeat(counts, 0), y.repeat(counts)
    models = network(), network()
    runs = [
        wb.Trainer(models[0], batch_size=50, accumulate=9, class_weight="balanced").fit(
            X, y, sample_weight=counts, validation=(X, y, counts)
        ),
        wb.Trainer(models[1], batch_size=999, class_weight="balanced").fit(
            *repeated, validation=repeated
        ),
    ]
    np.testing.assert_allclose(weights(models[0]), weights(models[1]), atol=1e-6)
    np.testing.assert_allclose(runs[0].history, runs[1].history, rtol=1e-5)
    assert runs[0].baseline == pytest.approx(runs[1].baseline)


def test_the_epochs_loss_is_the_weighted_mean_even_with_batches_of_no_weight(data, network):
    X, y, model = data[0], data[0][:, 0], network(1)
    shares = np.r_[np.zeros(100), np.arange(103.0)]
    trainer = wb.Trainer(model, loss="huber", optimizer=wb.optim.SGD(0), epochs=1, shuffle=False)
    run = trainer.fit(X, y, sample_weight=shares, validation=(X, y, shares))
    expected = wb.nn.huber(model(X), y, weights=shares).item()
    assert [run.history.loss[0], run.history.val_loss[0]] == pytest.approx([expected] * 2, rel=1e-5)
    assert run.baseline["r2"] == pytest.approx(0, abs=1e-9)
    assert "sample_weight=sample_weight" in run.code


@pytest.mark.parametrize("outputs", [1, 2])
def test_one_logit_for_each_target_is_scored_as_two_classes(data, network, outputs):
    X, model = data[0], network(outputs)
    y = (X[:, :outputs] > 0).squeeze()
    run = wb.Trainer(model, loss="binary_cross_entropy").fit(X, y, validation=(X, y))
    chances = model(X).astype("float64").sigmoid().numpy().ravel()
    assert run.metrics["auc"] == pytest.approx(metrics.roc_auc_score(y.ravel(), chances))
    assert run.metrics["log_loss"] == pytest.approx(run.history.val_loss.iloc[-1], rel=1e-5)
    assert run.baseline["accuracy"] == pytest.approx(max(y.mean(), 1 - y.mean()))


def test_a_loss_of_ones_own_is_given_the_weights(data, network, weights):
    def loss(outputs, labels, weights):
        return wb.nn.binary_cross_entropy(outputs, labels, weights=weights)

    models = network(1), network(1)
    for model, choice in zip(models, (loss, "binary_cross_entropy"), strict=True):
        wb.Trainer(model, loss=choice, metrics=["f1"], class_weight=[1, 3]).fit(
            *data, validation=data
        )
    np.testing.assert_array_equal(*map(weights, models))


@pytest.mark.parametrize(
    ("options", "shares", "message"),
    [
        ({}, np.ones(5), r"sample_weight needs 203 weights, not shape \(5,\)"),
        ({}, -np.ones(203), "not negative"),
        ({}, np.zeros(203), "not all zero"),
        ({}, np.full(203, np.nan), "must be finite"),
        ({"class_weight": [1, 2, 3]}, None, "class_weight needs 2 weights"),
        ({"class_weight": "even"}, None, 'must be "balanced"'),
        ({"class_weight": [1, 2], "loss": "huber"}, None, "is for classification"),
        ({"loss": lambda outputs, y: outputs.mean()}, np.ones(203), "must take .*weights"),
    ],
)
def test_mistakes_are_explained(data, network, options, shares, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.Trainer(network(), **options).fit(*data, sample_weight=shares)
