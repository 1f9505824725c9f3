import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn import metrics

import workbench as wb
from workbench.training import score_classes


def train_by_numpy(state, X, y, rates, batch_size, loss):
    """Backpropagation and AdamW written out by hand, in float64."""
    values = [value.numpy().astype(float) for value in state.values()]
    first, second = ([np.zeros_like(value) for value in values] for _ in range(2))
    batches = [slice(start, start + batch_size) for start in range(0, len(X), batch_size)]
    losses = []
    for step, rate in enumerate(rates, start=1):
        x, target = (data[batches[(step - 1) % len(batches)]] for data in (X, y))
        hidden = np.maximum(x @ values[0].T + values[1], 0)
        output = hidden @ values[2].T + values[3]
        if loss == "cross_entropy":
            losses.append(-special.log_softmax(output, 1)[np.arange(len(x)), target].sum())
            outer = (special.softmax(output, 1) - np.eye(2)[target]) / len(x)
        else:
            losses.append(((output[:, 0] - target) ** 2).sum())
            outer = 2 * (output - target[:, None]) / len(x)
        inner = (outer @ values[2]) * (hidden > 0)
        for index, slope in enumerate([inner.T @ x, inner.sum(0), outer.T @ hidden, outer.sum(0)]):
            first[index] = 0.9 * first[index] + 0.1 * slope
            second[index] = 0.999 * second[index] + 0.001 * slope**2
            size = np.sqrt(second[index] / (1 - 0.999**step)) + 1e-8
            values[index] -= rate * (0.01 * values[index] + first[index] / (1 - 0.9**step) / size)
    return np.concatenate([v.ravel() for v in values]), np.reshape(losses, (-1, len(batches))).sum(
        1
    ) / len(X)


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize(("loss", "outputs"), [("cross_entropy", 2), ("squared_error", 1)])
def test_the_plan_follows_a_hand_written_loop(data, network, weights, loss, outputs):
    model = network(outputs)
    rates = [0.01 * n / 4 for n in (1, 2, 3, 4)] + list(
        0.005 * (1 + np.cos(np.pi * np.arange(66) / 66))
    )
    expected, losses = train_by_numpy(model.state_dict(), *data, rates, 32, loss)
    run = wb.Trainer(
        model,
        loss=loss,
        optimizer=wb.optim.AdamW(learning_rate=0.01),
        schedule=wb.schedules.Warmup(4, then=wb.schedules.Cosine()),
        epochs=10,
        batch_size=32,
        shuffle=False,
    ).fit(*data)
    # Seventy float32 steps against float64 ones.
    np.testing.assert_allclose(weights(model), expected, atol=1e-5)
    np.testing.assert_allclose(run.history.loss, losses, rtol=1e-5)
    np.testing.assert_allclose(run.history.learning_rate, rates[6::7], rtol=1e-12)
    assert list(run.history) == ["epoch", "learning_rate", "loss"]
    assert (run.state, run.metrics, run.step) == ("finished", {}, 70)


def test_a_step_is_one_plan_of_fused_kernels(data, network):
    plan = wb.Trainer(network())._prepare(*data, None, copy=False)._loop.learner.stepper.plan(64)
    assert [plan.kernels.count(name) for name in ("matmul", "adam")] == [5, 4]
    assert "bias=True, activation=relu" in str(plan)
    assert "gate=True" in str(plan)
    assert "= relu(" not in str(plan)


def test_the_seed_alone_decides_the_bits(network, weights, on_threads, monkeypatch):
    X = np.random.default_rng(0).normal(size=(3000, 6))

    def train(seed=0):
        model = network(hidden=700)
        run = wb.Trainer(model, epochs=2, batch_size=512, seed=seed).fit(X, X[:, 0] > 0)
        return weights(model).tobytes() + run.history.to_numpy().tobytes()

    results = on_threads(train)
    monkeypatch.setattr("workbench.training._loop.STRETCH_SECONDS", 0)
    assert set(results) == {train()}
    assert train(seed=1) != results[0]


def test_each_epoch_sees_every_row_once(data, network):
    model = network()
    run = wb.Trainer(model, optimizer=wb.optim.AdamW(0), epochs=3, batch_size=50).fit(*data)
    np.testing.assert_allclose(
        run.history.loss, wb.nn.cross_entropy(model(data[0]), data[1]).item(), rtol=1e-6
    )


def test_validation_scores_equal_scikit_learn(data, network):
    X, y = data
    model = network()
    run = wb.Trainer(model, epochs=3).fit(X[:150], y[:150], validation=(X[150:], y[150:]))
    shares = special.softmax(model(X[150:]).numpy().astype(float), 1)
    expected = {
        "auc": metrics.roc_auc_score(y[150:], shares[:, 1]),
        "accuracy": metrics.accuracy_score(y[150:], shares.argmax(1)),
        "log_loss": metrics.log_loss(y[150:], shares),
    }
    assert run.metrics == pytest.approx(expected, rel=1e-9)
    assert run.history.val_auc.iloc[-1] == run.metrics["auc"]
    assert run.history.val_loss.iloc[-1] == pytest.approx(expected["log_loss"], rel=1e-6)
    assert run.baseline["log_loss"] == pytest.approx(
        metrics.log_loss(y[150:], [y[:150].mean()] * 53)
    )


def test_regression_scores_equal_scikit_learn(data, network):
    X, Y = data[0], data[0][:, :2] * 3
    model = network()
    run = wb.Trainer(model, loss="squared_error", epochs=2).fit(
        X[:150], Y[:150], validation=(X[150:], Y[150:])
    )
    pair = Y[150:], model(X[150:]).numpy()
    expected = {
        "rmse": metrics.mean_squared_error(*pair) ** 0.5,
        "mae": metrics.mean_absolute_error(*pair),
        "r2": metrics.r2_score(*pair),
    }
    assert run.metrics == pytest.approx(expected, abs=1e-5)


def test_multiclass_auc_with_ties():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 4, 5000)
    shares = special.softmax(rng.integers(0, 3, (5000, 4)) + np.eye(4)[labels], 1)
    found = score_classes(wb.tensor(shares), wb.tensor(labels))["auc"]
    assert found == pytest.approx(metrics.roc_auc_score(labels, shares, multi_class="ovr"))


def test_tables_series_and_lists_train_as_arrays_do(data, network, weights):
    X, y = data
    forms = [
        (X, y),
        (pd.DataFrame(X), pd.Series(y, index=np.arange(203)[::-1])),
        (wb.Frame(X), wb.Column(y == 1)),
        (np.asfortranarray(X, float), y.astype(float)[:, None]),
        (wb.tensor(X), y.tolist()),
    ]
    results = {
        weights(wb.Trainer(network(), epochs=1).fit(*form).model).tobytes() for form in forms
    }
    assert len(results) == 1


def test_a_module_and_a_loss_of_ones_own(data):
    class Line(wb.nn.Module):
        def __init__(self):
            self.slope = wb.tensor(np.zeros(6), requires_grad=True)

        def forward(self, x):
            return x @ self.slope

    model = Line()
    trainer = wb.Trainer(
        model,
        loss=lambda output, y: ((output - y) ** 2 + 1).sqrt().mean(),
        optimizer=wb.optim.AdamW(0.1, weight_decay=0),
        schedule=wb.schedules.Cosine(),
        epochs=100,
    )
    run = trainer.fit(data[0], data[0] @ np.arange(6.0), validation=0.2)
    np.testing.assert_allclose(model.slope, np.arange(6), atol=1e-3)
    assert run.metrics == pytest.approx({"loss": 1})


def test_models_that_cannot_train_say_why(data):
    class Forgetful(wb.nn.Module):
        def __init__(self, forward):
            self.used, self.unused = wb.nn.Linear(6, 2), wb.nn.Linear(6, 2, bias=False)
            self.forward = lambda x: forward(self, x)

    for model, message in [
        (wb.nn.ReLU(), "the model has no parameters"),
        (Forgetful(lambda m, x: m.used(x)), 'the loss does not depend on "unused.weight"'),
        (Forgetful(lambda m, x: m.used(x) + m.unused(x).detach()), 'not depend on "unused.weight"'),
    ]:
        with pytest.raises(wb.errors.GradientError, match=message):
            wb.Trainer(model).start(*data)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X, y[:-1]), r"X has 203 rows, but y has shape \(202,\)"),
        (lambda X, y: (X[:0], y[:0]), "X is empty"),
        (lambda X, y: (X[:, :5], y), "needs rows of 6"),
        (lambda X, y: (X[:, 0], y), "X needs a row of inputs per example"),
        (lambda X, y: (X, y + 1), "labels must be from 0 to 1, not 1 to 2"),
        (lambda X, y: (X, y / 2), "labels must be whole numbers"),
        (lambda X, y: (np.where(X > 2, np.nan, X), y), "X holds NaN or infinite values"),
        (lambda X, y: ({"a": ["x"]}, [0]), 'column "a" of X is text'),
    ],
)
def test_bad_data_is_explained(data, network, change, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.Trainer(network()).fit(*change(*data))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda m: wb.Trainer(m, epochs=0), "epochs must be at least 1, not 0"),
        (
            lambda m: wb.Trainer(m, loss="hinge"),
            'loss must be "cross_entropy", "binary_cross_entropy"',
        ),
        (lambda m: wb.Trainer(m, optimizer=wb.optim.AdamW), "not the class AdamW"),
        (lambda m: wb.Trainer(m, callbacks=[print]), "a callback must be something like"),
        (lambda m: wb.optim.AdamW(-1), "learning_rate must be at least 0"),
        (lambda m: wb.optim.AdamW(betas=(0.9, 1)), "each of betas must be at least 0 and below 1"),
        (lambda m: wb.schedules.Warmup(1.5), "length must be a share between 0 and 1"),
    ],
)
def test_bad_settings_are_explained(network, make, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        make(network())


def test_warm_up_logs_the_rate_it_used_and_cosine_stays_at_its_floor(data, network):
    schedule = wb.schedules.Warmup(4, then=wb.schedules.Cosine(floor=0.25, steps=2))
    trainer = wb.Trainer(
        network(), optimizer=wb.optim.AdamW(0.4), schedule=schedule, epochs=9, batch_size=999
    )
    rates = trainer.fit(*data).history.learning_rate
    assert rates.tolist() == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.4, 0.25, 0.1, 0.1, 0.1])


def test_a_weight_that_is_not_a_parameter_is_not_silently_frozen(data):
    model = wb.nn.Linear(6, 2)
    model.weight = model.weight * 0.01
    with pytest.raises(wb.errors.GradientError, match="it would never be trained"):
        wb.Trainer(model).fit(*data)


def test_a_loss_that_broadcasts_rows_against_rows_warns(data, network):
    trainer = wb.Trainer(network(1), loss=lambda output, y: ((output - y) ** 2).mean(), epochs=1)
    with pytest.warns(wb.WorkbenchWarning, match="pairs every output with every target"):
        trainer.fit(*data)


def test_validation_columns_match_by_name(data, network):
    table, y = pd.DataFrame(data[0], columns=list("abcdef")), data[1]
    runs = [
        wb.Trainer(network(), epochs=1).fit(table, y, validation=(table[list(order)], y))
        for order in ("abcdef", "fedcba")
    ]
    assert runs[0].metrics == runs[1].metrics


def test_an_epoch_of_many_steps_on_inputs_with_more_axes():
    class Flat(wb.nn.Sequential):
        def forward(self, x):
            return super().forward(x.reshape(len(x), -1))

    X = np.random.default_rng(0).normal(size=(768 * 6, 2, 2))
    trainer = wb.Trainer(
        Flat(wb.nn.Linear(4, 2)), schedule=wb.schedules.Cosine(), epochs=1, batch_size=1
    )
    run = trainer.fit(X, X[:, 0, 0] > 0)
    assert run.history.learning_rate[0] == pytest.approx(1e-3 * np.sin(np.pi / 2 / len(X)) ** 2)


@pytest.mark.parametrize(("classes", "average"), [(2, "binary"), (3, "macro")])
def test_chosen_metrics_equal_scikit_learn(data, network, classes, average):
    X, y = data[0], data[0][:, :classes].argmax(1)
    chosen = ["f1", wb.metrics.precision, "recall", "average_precision", "log_loss"]
    model = network(classes)
    run = wb.Trainer(model, metrics=chosen, epochs=9).fit(X, y, validation=(X, y))
    shares = special.softmax(model(X).numpy().astype(float), 1)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        y, shares.argmax(1), average=average
    )
    rated = (y, shares[:, 1]) if classes == 2 else (np.eye(classes)[y], shares)
    expected = {"f1": f1, "precision": precision, "recall": recall}
    expected["average_precision"] = metrics.average_precision_score(*rated)
    expected["log_loss"] = metrics.log_loss(y, shares)
    assert run.metrics == pytest.approx(expected)
    assert list(run.baseline) == list(expected)
    assert run.metric_names == ["loss", "val_loss", *(f"val_{name}" for name in expected)]


def test_a_loss_of_ones_own_can_have_metrics(data, network):
    model = network(1)
    trainer = wb.Trainer(model, loss=lambda out, y: ((out.T - y) ** 4).mean(), metrics=["mae"])
    run = trainer.fit(*data, validation=data)
    assert run.metrics == pytest.approx({"mae": np.abs(model(data[0]).numpy().T - data[1]).mean()})


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        (["acuracy"], 'no metric "acuracy"; did you mean "accuracy"'),
        (["auc", "rmse"], '"rmse" cannot score a classification'),
        (["confusion_matrix"], "call wb.metrics.confusion_matrix"),
        (["auc"], "pass validation= too"),
    ],
)
def test_bad_metrics_are_an_error_before_training(data, network, chosen, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.Trainer(network(), metrics=chosen).start(*data)


def test_a_plateau_lowers_the_rate_that_is_used(data, network):
    plateau = wb.schedules.OnPlateau("loss", factor=0.5, patience=2, min_delta=9)
    trainer = wb.Trainer(network(), schedule=wb.schedules.Warmup(8, then=plateau), epochs=6)
    rates = trainer.fit(*data).history.learning_rate * 1000
    assert rates.tolist() == pytest.approx([0.5, 1, 1, 0.5, 0.5, 0.25])


def test_validation_columns_in_a_dict_match_by_name(data, network):
    columns, y = dict(zip("abcdef", data[0].T, strict=True)), data[1]
    runs = [
        wb.Trainer(network(), epochs=1).fit(columns, y, validation=(held_out, y))
        for held_out in (columns, dict(reversed(columns.items())))
    ]
    assert runs[0].metrics == runs[1].metrics


def test_a_timeout_is_checked_and_may_be_infinite(data, network):
    run = wb.Trainer(network(), epochs=50).start(*data)
    assert run.wait(timeout=np.inf).state == "finished"
    with pytest.raises(wb.errors.InvalidTypeError, match="timeout must be a number"):
        run.wait(timeout="1")
