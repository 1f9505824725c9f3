import numpy as np
import pytest
from sklearn.datasets import load_digits

import workbench as wb
from workbench import nn


@pytest.mark.usefixtures("every_isa")
@pytest.mark.parametrize("width", [1, 31, 32, 100])
def test_each_block_is_rounded_to_a_127th_of_its_largest_weight(width):
    layer = nn.Linear(width, 9, seed=0)
    with wb.no_grad():
        layer.weight[0] = 0
        layer.weight[1, :32] *= 1000
    small, weights = nn.quantize(layer), layer.weight.numpy()
    for start in range(0, width, 32):
        block = weights[:, start : start + 32]
        error = abs(small.weight.numpy()[:, start : start + 32] - block).max(1)
        assert (error <= abs(block).max(1) / 254 * 1.001).all()
    x = np.random.default_rng(0).normal(size=(2, 7, width))
    expected = x @ small.weight.numpy().T + layer.bias.numpy()
    np.testing.assert_allclose(small(x), expected, rtol=1e-4, atol=1e-3)
    assert small(x[1, 6]).tolist() == small(x)[1, 6].tolist()


def test_digits_lose_under_a_point_in_about_a_quarter_of_the_size(tmp_path):
    X, y = load_digits(return_X_y=True)
    model = nn.Sequential(nn.Linear(64, 256, seed=0), nn.ReLU(), nn.Linear(256, 10, seed=1))
    wb.Trainer(model, epochs=30).fit(X[::2] / 16, y[::2])
    before = model.state_dict()
    wb.save(model, tmp_path / "full")
    wb.save(nn.quantize(model), tmp_path / "small")
    full, small = (
        (wb.load(tmp_path / name)(X[1::2] / 16).argmax(1) == y[1::2]).mean().item()
        for name in ("full", "small")
    )
    assert full > 0.94
    assert abs(full - small) < 0.01
    assert (tmp_path / "small").stat().st_size / (tmp_path / "full").stat().st_size < 0.32
    assert all((before[name] == value).all() for name, value in model.state_dict().items())


def test_layers_are_found_wherever_a_module_keeps_them():
    class Tagger(nn.Module):
        def __init__(self):
            self.parts = {"words": nn.Embedding(9, 40), "head": [nn.Linear(40, 2, bias=False)]}
            self.noise = nn.Dropout()

        def forward(self, x):
            return self.parts["head"][0](self.noise(self.parts["words"](x)))

    model = Tagger()
    small = nn.quantize(model)
    assert (small.parameters(), small.training, model.training) == ([], False, True)
    assert (
        repr(small.parts)
        == "{'words': QuantizedEmbedding(9, 40), 'head': [QuantizedLinear(40, 2)]}"
    )
    np.testing.assert_allclose(small([[8, 0]]), model.eval()([[8, 0]]), atol=0.03)


def test_mistakes_are_explained():
    layer = nn.Linear(2, 2)
    with pytest.raises(wb.errors.GradientError, match="quantized_matmul, which has no derivative"):
        nn.quantize(layer)(layer([[1, 2]])).sum().backward()
    with pytest.raises(ValueError, match="has no Linear or Embedding"):
        nn.quantize(nn.ReLU())
    layer.weight.numpy()[0, 0] = np.nan
    with pytest.raises(ValueError, match="NaN or infinite weights"):
        nn.quantize(layer)
