import numpy as np
import pytest

import workbench as wb
from workbench import optim


@pytest.fixture
def parameters():
    return {name: wb.tensor([0.0, 0.0], requires_grad=True) for name in "ab"}


@pytest.mark.parametrize(
    ("clipping", "expected"),
    [
        ({}, [3, 0, 0, -4]),
        ({"clip_norm": 10}, [3, 0, 0, -4]),
        ({"clip_norm": 2.5}, [1.5, 0, 0, -2]),
        ({"clip_value": 1}, [1, 0, 0, -1]),
        ({"clip_value": 3, "clip_norm": 2**0.5}, [1, 0, 0, -1]),
    ],
)
def test_gradients_are_clipped_together(parameters, clipping, expected):
    optim.SGD(1, **clipping).attach(parameters).step({"a": [-3, 0], "b": [0, 4]})
    np.testing.assert_allclose(wb.concatenate(parameters.values()), expected, rtol=1e-6)


def test_a_huge_float32_gradient_is_clipped_and_not_zeroed():
    w = wb.tensor([0.0], dtype="float32", requires_grad=True)
    optim.SGD(1, clip_norm=2).attach({"w": w}).step({"w": [1e30]})
    assert w.item() == pytest.approx(-2)


def test_the_rate_and_the_frozen_parameters_can_change_between_steps():
    layer = wb.nn.Linear(1, 1, dtype="float64")
    layer.load_state_dict({"weight": [[0]], "bias": [0]})
    updater = optim.SGD(1, momentum=0.5).attach(layer)
    updater.step(layer([[2]]))
    updater.learning_rate, layer.bias.requires_grad = 2, False
    updater.step(layer([[2]]))
    assert (layer.weight.item(), layer.bias.item(), updater.steps) == (-8, -1, 2)


def test_a_step_makes_earlier_losses_stale(parameters):
    loss = (parameters["a"] * parameters["b"]).sum()
    updater = optim.Adam().attach(parameters)
    updater.step(loss)
    with pytest.raises(wb.errors.GradientError, match="changed in place after it was recorded"):
        updater.step(loss)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda p: optim.SGD(nesterov=True), "needs a momentum above 0"),
        (lambda p: optim.Adam(betas=(0.9,)), "betas must be a pair"),
        (lambda p: optim.RMSprop(alpha=1), "alpha must be at least 0 and below 1"),
        (lambda p: optim.AdamW(clip_norm=0), "clip_norm must be above 0"),
        (lambda p: optim.SGD().attach({}), "no parameters"),
        (lambda p: optim.SGD().attach({"a": p["a"][::-1]}), "read-only or strided view"),
        (lambda p: optim.SGD().attach(p).step({"a": [1, 1]}), 'differ in "b"'),
        (lambda p: optim.SGD().attach(p).step({"a": [1, 1], "b": [1]}), r'"b" needs shape \(2,\)'),
    ],
)
def test_mistakes_are_explained(parameters, action, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        action(parameters)
    assert parameters["a"].tolist() == [0, 0]


def test_adam_counts_each_parameters_own_steps():
    early, late = (wb.tensor([0.0], requires_grad=True) for _ in range(2))
    model = wb.nn.Module()
    model.early, model.late = early, late
    updater = wb.optim.Adam(0.5).attach(model)
    for step in range(21):
        late.requires_grad = step == 20
        updater.step((early + late).sum())
    assert (early.item(), late.item()) == pytest.approx((-10.5, -0.5))
