import gc
import weakref
from xml.etree import ElementTree

import numpy as np
import pytest

import workbench as wb
from workbench.errors import GradientError

rng = np.random.default_rng(0)


def test_gradients_add_up_across_uses_and_calls():
    x = wb.tensor([1.0, 2.0], requires_grad=True)
    frozen = wb.tensor([5.0, 7.0])
    for expected in ([8, 13], [16, 26]):
        (x * x + x * frozen + x * x.detach()).sum().backward()
        assert x.grad.tolist() == expected
    assert frozen.grad is None


def test_a_chain_of_100_000_nodes_does_not_overflow_the_stack():
    x = y = wb.tensor(1.0, requires_grad=True)
    for _ in range(100_001):
        y = -y
    y.backward()
    assert x.grad.item() == -1
    assert len(y.graph()) > 100_000
    assert "earlier nodes not shown" in y.graph().to_svg()


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x.std((0, 2), ddof=1) * y.var() + x.mean((0, 2)) / y.prod(),
        lambda x, y: x.max(1) - y.min() + x.logsumexp(1),
        lambda x, y: x.softmax(0) * x.log_softmax(1) @ y,
        lambda x, y: y.T @ x.swapaxes(1, 2) + y[:, 0] @ x.transpose(0, 2, 1)[0],
        lambda x, y: wb.where(x > 0, x**3, y.T[0] % 0.7) + wb.maximum(x, 0.1) + x.clip(-1, y[0, 0]),
        lambda x, y: wb.pad(wb.concatenate([x[0], y.T], 0), 1) + wb.stack([y, y**-2]).sum(),
        lambda x, y: x.take_along_axis(x.argmax(2, keepdims=True), 2) * abs(y[:3]) ** y[1:],
        lambda x, y: y.scatter_add([0, 0, 3], x[0, :, :2]) + x**0 @ y[:, 0] @ x[0, :, 0],
        lambda x, y: wb.linalg.norm([x.sum(), y.sum()]) + wb.linalg.norm(x * 0),
        lambda x, y: np.tanh(np.sum(x, axis=1) @ y) + np.ones(2) * np.mean(y),
    ],
)
def test_composites_pass_finite_differences(function):
    assert wb.gradcheck(function, rng.normal(size=(2, 3, 4)), 1 + rng.random((4, 2)))


def test_ties_share_a_gradient_and_a_gradient_has_its_parameters_dtype():
    x = wb.tensor([2.0, 2.0, 1.0], dtype="float32", requires_grad=True)
    (x.max() + wb.minimum(x, np.array([2.0, 9, 0])).sum()).backward()
    assert (x.grad.tolist(), x.grad.dtype) == ([1, 1.5, 0], "float32")


def test_gradcheck_names_a_wrong_gradient():
    with pytest.raises(
        GradientError, match=r'"input 1" at \[0\] is 3, but finite differences give 6'
    ):
        wb.gradcheck(lambda i, x: (x * x.detach())[i].sum(), [0], [3.0])


def test_gradients_come_back_by_name_and_frozen_parameters_are_left_out():
    model = wb.nn.Sequential(wb.nn.Linear(2, 3), wb.nn.Linear(3, 1))
    model[0].weight.requires_grad = False
    found = wb.gradients(model([[1, 2]]), model)
    assert list(found) == ["0.bias", "1.weight", "1.bias"]
    np.testing.assert_array_equal(found["0.bias"], model[1].weight[0])
    assert model[1].bias.grad is None


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda a, b: wb.gradients(a, {"a": a}), r"a loss must be one float, not float64\[2\]"),
        (lambda a, b: wb.gradients(a.argmax(), {"a": a}), "must be one float, not int64"),
        (lambda a, b: wb.gradients(a.sum(), {}), "there are no parameters"),
        (lambda a, b: wb.gradients(a.sum(), {"a": a, "b": b}), 'does not depend on "b"'),
        (lambda a, b: wb.gradients(a.sum(), {"c": a.detach()}), '"c" must be made with'),
        (lambda a, b: wb.gradients(a.sum(), [a]), "a module, or a dict of tensors"),
        (lambda a, b: wb.gradients(1.0, {"a": a}), "the loss must be something like"),
        (lambda a, b: wb.no_grad()(lambda: a.sum())().backward(), "depends on none"),
    ],
)
def test_failure_is_explicit(action, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        action(*(wb.tensor([1.0, 2.0], requires_grad=True) for _ in range(2)))


def test_a_detached_loss_lets_go_of_its_graph():
    loss = (wb.tensor([1.0], requires_grad=True) * 2).sum()
    node, kept = weakref.ref(loss._node), loss.detach()
    del loss
    gc.collect()
    assert (node(), kept.item()) == (None, 2)


def test_a_graph_prints_and_draws_its_names_as_text():
    w = wb.tensor([[1.0, 2.0]], requires_grad=True)
    name = '<b a="1">&' + "long" * 9
    graph = ((w[:, ::-1] * 3).exp() + w).sum().graph({name: w})
    assert f"variable(name={name})" in repr(graph)
    assert "part(%0, ranges=[0:1, 1:-1:-1])" in repr(graph)
    picture = ElementTree.fromstring(w.exp().graph({name[:10]: w})._repr_html_())
    texts = [text.text for text in picture.findall(".//{*}text")]
    assert texts == [name[:10], "float64[1, 2]", "exp", "float64[1, 2]"]
    boxes = ElementTree.fromstring(graph.to_svg()).findall("{*}rect")
    assert len({(box.get("x"), box.get("y")) for box in boxes}) == len(graph)


def test_tensors_deep_in_nested_lists_keep_their_gradient():
    angle = wb.tensor(0.3, requires_grad=True)
    turned = wb.tensor([1.0, 0.0]) @ [[angle.cos(), angle.sin()], [0, 1]]
    (turned[1] + angle).backward()
    assert angle.grad.item() == pytest.approx(np.cos(0.3) + 1)
