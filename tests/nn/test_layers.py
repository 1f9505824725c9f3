import copy

import numpy as np
import pytest
from scipy import special

import workbench as wb
from workbench import nn

rng = np.random.default_rng(0)


def standardised(x, axis):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 1e-5)


def test_normalisation_follows_its_definition():
    x = rng.normal(3, 2, (6, 4, 5))
    np.testing.assert_allclose(nn.LayerNorm(5, dtype="float64")(x), standardised(x, -1))
    layer = nn.BatchNorm(4, dtype="float64")
    np.testing.assert_allclose(layer(x), standardised(x, (0, 2)))
    mean, variance = 0.1 * x.mean((0, 2)), 0.9 + 0.1 * x.var((0, 2), ddof=1)
    expected = (x[:1, :, 0] - mean) / np.sqrt(variance + 1e-5)
    np.testing.assert_allclose(layer(x[:1, :, 0]), expected)
    np.testing.assert_allclose(layer.eval()(x[..., 0])[:1], expected)
    assert layer.state_dict()["num_batches_tracked"].item() == 1


@pytest.mark.parametrize("kind", [nn.BatchNorm, nn.LayerNorm])
def test_normalisation_passes_finite_differences(kind):
    assert wb.gradcheck(kind(3, dtype="float64"), rng.normal(size=(4, 3)))


def test_dropout_keeps_the_mean_and_draws_anew():
    layer, x = nn.Dropout(0.3, seed=1), wb.ones(100_000)
    first, second = layer(x), layer(x)
    assert (first == 0).mean().item() == pytest.approx(0.3, abs=0.005)
    assert first.mean().item() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).mean().item() == pytest.approx(0.09, abs=0.005)
    assert (nn.Dropout(0.3, seed=1)(x) == first).all()


def test_an_embedding_adds_up_the_gradients_of_repeated_rows():
    layer = nn.Embedding(3, 2)
    np.testing.assert_array_equal(layer([[2.0, 0.0]]), layer.weight.numpy()[None, [2, 0]])
    assert wb.gradients(layer([2, 0, 2]).sum(), layer)["weight"].tolist() == [
        [1, 1],
        [0, 0],
        [2, 2],
    ]


def test_activations_and_residual_blocks():
    x = rng.normal(size=(2, 3)).astype("float32")
    for layer, expected in [
        (nn.GELU(), x * special.ndtr(x)),
        (nn.SiLU(), x * special.expit(x)),
        (nn.Sigmoid(), special.expit(x)),
        (nn.Residual(nn.Tanh(), nn.ReLU()), x + np.tanh(x).clip(0)),
    ]:
        np.testing.assert_allclose(layer(x), expected, rtol=1e-5)


def everything():
    block = nn.Residual(nn.LayerNorm(4), nn.Linear(4, 4), nn.GELU(), nn.Dropout(0.2))
    return nn.Sequential(nn.Embedding(5, 4), nn.BatchNorm(4), block, nn.SiLU(), nn.Linear(4, 2))


def test_copies_and_saved_files_keep_modes_buffers_and_frozen_parameters(tmp_path):
    model = everything()
    model([0, 1, 4])
    model[0].weight.requires_grad = False
    model[1].eval()
    wb.save(model, tmp_path / "model")
    twins = [copy.deepcopy(model), wb.load(tmp_path / "model")]
    expected = model([3, 2, 2] * 9).tolist()
    for twin in twins:
        assert twin([3, 2, 2] * 9).tolist() == expected
        assert list(twin.state_dict()) == list(model.state_dict())
        assert [p.requires_grad for p in twin.parameters()[:2]] == [False, True]
        assert repr(twin) == repr(model)


def test_a_module_prints_its_parts():
    class Pair(nn.Module):
        def __init__(self):
            self.body, self.owner = nn.Sequential(nn.Dropout(0.1), nn.ReLU())[:1], self

        def forward(self, a, b, *, scale):
            return (a @ b) * scale

    assert repr(Pair()) == "Pair(\n    body=Sequential(\n        Dropout(0.1),\n    ),\n)"
    assert Pair()([1, 2], np.ones(2), scale=2).item() == 6


def test_losses_are_weighted_means():
    logits, labels, weights = rng.normal(size=(9, 3)) * 3, rng.integers(0, 3, 9), rng.random(9)
    values, flags, per_class = rng.normal(size=(9, 3)), labels[:, None] == [0, 1, 2], [1.0, 5, 2]
    surprise = -special.log_softmax(logits, 1)[np.arange(9), labels]
    logistic = -special.log_expit(np.where(flags, logits, -logits))
    each = np.repeat(weights, 3).reshape(9, 3)
    for found, losses, shares in [
        (nn.cross_entropy(logits, labels * 1.0, weights=weights), surprise, weights),
        (
            nn.cross_entropy(
                logits, labels.astype("int8"), weights=weights, class_weights=per_class
            ),
            surprise,
            weights * np.take(per_class, labels),
        ),
        (nn.binary_cross_entropy(logits, flags), logistic, None),
        (nn.binary_cross_entropy(logits, flags, class_weights=[1, 4]), logistic, 1 + 3 * flags),
        (nn.squared_error(logits, values, weights=weights), (logits - values) ** 2, each),
        (nn.absolute_error(logits, values), abs(logits - values), None),
        (
            nn.huber(logits, values, delta=2, weights=weights),
            special.huber(2, logits - values),
            each,
        ),
    ]:
        assert found.item() == pytest.approx(np.average(losses, weights=shares), rel=1e-12)
    assert nn.huber([1, 2], [0, 0], weights=[0, 0]).item() == 0
    assert wb.gradcheck(lambda a, b: nn.huber(a, b) + nn.absolute_error(a, b), logits, values)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: nn.Embedding(3, 2)([-1]), "index -1 is outside 0 to 2"),
        (lambda: nn.Embedding(3, 2)([0.5]), "must be a whole number"),
        (lambda: nn.BatchNorm(3)([1, 2, 3]), r"BatchNorm\(3\) needs rows of 3"),
        (lambda: nn.BatchNorm(3, momentum=2), "momentum must be at most 1"),
        (lambda: nn.Dropout(1), "p must be at least 0 and below 1"),
        (lambda: nn.Linear(2, 2, dtype="int8"), "only floats can have a gradient"),
        (lambda: nn.Residual(nn.Linear(2, 1))([[1, 2]]), "must keep the shape"),
        (lambda: nn.Module()([1]), "needs a forward"),
        (lambda: nn.huber([1], [1], delta=0), "delta must be above 0"),
        (lambda: nn.huber([1], [1], weights=[1, 2]), "one weight for each row"),
        (lambda: nn.cross_entropy([[1, 2]], [0.5]), "must be a whole number"),
        (lambda: nn.cross_entropy([[1, 2]], [0], class_weights=[1]), "expected 2 class weights"),
    ],
)
def test_mistakes_are_explained(action, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        action()
