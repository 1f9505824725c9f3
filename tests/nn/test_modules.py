import numpy as np
import pytest

import workbench as wb
from workbench import nn


def network(seed=0):
    return nn.Sequential(nn.Linear(3, 5, seed=seed), nn.ReLU(), nn.Linear(5, 2, seed=seed + 1))


def test_state_has_pytorchs_names_and_shapes_and_loads_from_arrays():
    model = network()
    state = {name: value.numpy() for name, value in network(7).state_dict().items()}
    shapes = {"0.weight": (5, 3), "0.bias": (5,), "2.weight": (2, 5), "2.bias": (2,)}
    assert {name: value.shape for name, value in state.items()} == shapes
    model.load_state_dict({name: value.astype(float) for name, value in state.items()})
    x = np.random.default_rng(0).normal(size=(4, 3))
    hidden = np.maximum(x @ state["0.weight"].T + state["0.bias"], 0)
    np.testing.assert_allclose(model(x), hidden @ state["2.weight"].T + state["2.bias"], atol=1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda state: state.pop("2.bias"), 'the state lacks "2.bias"'),
        (lambda state: state.update(extra=[1]), 'the model has no parameter "extra"'),
        (
            lambda state: state.update({"2.bias": [1]}),
            r'"2.bias" should have shape \(2,\), not \(1,\)',
        ),
    ],
)
def test_a_state_that_does_not_fit_changes_nothing(change, message):
    model, state = network(), network(7).state_dict()
    change(state)
    with pytest.raises(ValueError, match=message):
        model.load_state_dict(state)
    np.testing.assert_array_equal(model[0].weight, network()[0].weight)


def test_weights_start_uniform_and_differ_between_layers():
    first, second = (nn.Linear(100, 200).weight.numpy() for _ in range(2))
    assert abs(first).max() <= 0.1
    assert first.std() == pytest.approx(0.1 / np.sqrt(3), rel=0.02)
    assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.03


def test_parameters_are_found_in_containers_and_shared_ones_once():
    class Twin(nn.Module):
        def __init__(self):
            self.blocks = [nn.Linear(2, 2, bias=False), {"inner": nn.Linear(2, 1)}]
            self.again = self.blocks[0]
            self.owner = self
            self.constant = wb.tensor([1.0])

    names = ["blocks.0.weight", "blocks.1.inner.weight", "blocks.1.inner.bias"]
    assert list(Twin().named_parameters()) == names


def test_mistakes_are_explained():
    with pytest.raises(ValueError, match=r"Linear\(3, 5\) needs rows of 3, not shape \(1, 2\)"):
        network()([[1, 2]])
    with pytest.raises(TypeError, match="not the class ReLU"):
        nn.Sequential(nn.ReLU)
    with pytest.raises(ValueError, match="do not fit targets of shape"):
        nn.squared_error(np.ones((3, 2)), np.ones(3))


def test_a_layer_can_be_replaced():
    model = network()
    model[-1] = nn.Linear(5, 7)
    assert model.state_dict()["2.bias"].shape == (7,)
    with pytest.raises(wb.errors.OutOfRangeError, match="index 3 is outside 3 layers"):
        model[3]
    with pytest.raises(wb.errors.InvalidTypeError, match="a layer must be"):
        model[0] = nn.ReLU
    with pytest.raises(wb.errors.InvalidTypeError, match="must be a dict by name, not str"):
        model.load_state_dict("weights.safetensors")


def test_a_module_takes_the_tables_that_the_trainer_takes():
    frame, model = wb.Frame({"a": [1, 2], "b": [True, False], "c": [0.5, 1.5]}), network()
    expected = model([[1, 1, 0.5], [2, 0, 1.5]]).tolist()
    assert model(frame).tolist() == model(frame.to_pandas()).tolist() == expected
