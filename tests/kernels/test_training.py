import copy
import os
import signal
import threading

import numpy as np
import pytest

import workbench as wb
from workbench import kernels as wk


@wk.kernel
def bend(x: wk.Field[wk.f32, 2], slope: wk.Field[wk.f32], gain: wk.f64) -> wk.Field[wk.f32]:
    out = wk.zeros(x.shape)
    for i in range(len(x)):
        for j in range(x.shape[1]):
            out[i, j] = gain * x[i, j] if x[i, j] > 0 else slope[j] * x[i, j]
    return out


@wk.kernel
def squared(outputs: wk.Field[wk.f32], targets: wk.Field[wk.f32]) -> wk.f32:
    total = 0.0
    for i in range(len(targets)):
        total += (outputs[i] - targets[i]) ** 2
    return total / len(targets)


class Bend(wb.nn.Module):
    """`bend`, in tensor operations."""

    def __init__(self):
        self.slope = wb.tensor(np.full(6, 0.2, "float32"), requires_grad=True)
        self.gain = wb.tensor(1.0, dtype="float64", requires_grad=True)

    def forward(self, x):
        return wb.where(x > 0, (self.gain * x).astype("float32"), self.slope * x)


def network(middle=None):
    middle = middle or wk.Layer(bend, {"slope": [0.2] * 6, "gain": 1})
    return wb.nn.Sequential(wb.nn.Linear(3, 6, seed=1), middle, wb.nn.Linear(6, 1, seed=2))


def rows():
    x = np.random.default_rng(0).normal(size=(150, 3)).astype("float32")
    return x, np.abs(x).sum(axis=1)


def trainer(model, loss=squared, **options):
    optimizer = wb.optim.SGD(0.02)
    return wb.Trainer(
        model, loss=loss, optimizer=optimizer, batch_size=32, **{"epochs": 6} | options
    )


def test_a_layer_and_a_loss_train_as_tensor_operations_do_inside_one_plan():
    ours, theirs = network(), network(Bend())
    run = trainer(ours).fit(*rows(), validation=rows())
    expected = trainer(theirs, "squared_error").fit(*rows(), validation=rows())
    assert run.history["val_loss"].iloc[-1] < run.history["loss"].iloc[0] / 2
    np.testing.assert_allclose(run.history["val_loss"], expected.history["val_loss"], rtol=1e-4)
    for name, value in theirs.state_dict().items():
        np.testing.assert_allclose(ours.state_dict()[name].numpy(), value.numpy(), atol=1e-4)


def test_a_run_with_kernels_resumes_exactly(tmp_path):
    whole, resumed, path = network(), network(), tmp_path / "checkpoint"
    trainer(whole).fit(*rows())

    class Stop(wb.callbacks.Callback):
        def on_epoch_end(self, run):
            if len(run.history) == 2:
                run.stop()

    trainer(copy.deepcopy(resumed), callbacks=[wb.callbacks.Checkpoint(path), Stop()]).fit(*rows())
    trainer(resumed).fit(*rows(), resume_from=path)
    for name, value in whole.state_dict().items():
        assert resumed.state_dict()[name].tolist() == value.tolist()


def test_it_is_an_operation_among_others():
    x = wb.tensor(np.linspace(-1, 2, 12).reshape(3, 4).T, requires_grad=True)
    slope = wb.tensor([0.5, 0.25, 2], requires_grad=True)
    found = wb.gradients(
        (bend(x * 2, slope, 3) * x).sum() + bend(x, slope, 5).sum(), {"x": x, "s": slope}
    )
    reference = (
        wb.where(x > 0, 6 * x, 2 * slope * x) * x + wb.where(x > 0, 5 * x, slope * x)
    ).sum()
    for name, value in wb.gradients(reference, {"x": x, "s": slope}).items():
        np.testing.assert_allclose(found[name].numpy(), value.numpy(), rtol=1e-6)


def test_one_tensor_given_twice_gets_both_shares():
    @wk.kernel
    def product(a: wk.Field[wk.f64], b: wk.Field[wk.f64], k: wk.Field[wk.i32]) -> wk.vector(
        2, wk.f64
    ):
        return [a[k[0]] * b[k[1]], a[0]]

    x = wb.tensor([3.0, 4.0], requires_grad=True)
    (product(x, x, np.int32([1, 1])) * [1, 10]).sum().backward()
    assert x.grad.tolist() == [10, 8]


def test_a_change_after_it_was_recorded_is_noticed():
    @wk.kernel
    def clear(x: wk.Field[wk.f32]):
        x[0] = 0

    outputs = wb.tensor([1.0], dtype="float32", requires_grad=True)
    for targets in (wb.ones(1, dtype="float32"), wk.field([2], wk.f32)):
        loss = squared(outputs, targets)
        clear(targets)
        with pytest.raises(wb.errors.GradientError, match="changed in place"):
            loss.backward()
    with pytest.raises(
        wk.KernelError, match=r"cannot flow through this write to x.*\n.*x\[0\] = 0"
    ):
        clear(outputs)
    with wb.no_grad():
        clear(outputs)
    assert outputs.tolist() == [0]


def test_the_trainer_refuses_what_it_cannot_differentiate():
    @wk.kernel
    def searching(outputs: wk.Field[wk.f32], targets: wk.Field[wk.f32]) -> wk.f32:
        miss = abs(outputs[0] - targets[0])
        while miss > 1:
            miss /= 2
        return miss

    @wk.kernel
    def deaf(outputs: wk.Field[wk.f32], targets: wk.Field[wk.f32]) -> wk.f32:
        return targets[0]

    for loss, message in ((searching, "while miss > 1"), (deaf, "gradient is empty")):
        with pytest.raises(wk.KernelError, match=message):
            trainer(network(), loss).fit(*rows())


def test_an_index_out_of_range_in_a_step_changes_no_parameter():
    model = network(wk.Layer(bend, {"slope": [0.2] * 5, "gain": 1}))
    before = model.state_dict()
    with pytest.raises(IndexError, match="index 5 is outside slope"):
        trainer(model).fit(*rows())
    assert all(
        value.tolist() == before[name].tolist() for name, value in model.state_dict().items()
    )


def test_a_long_step_is_interrupted():
    @wk.kernel
    def endless(outputs: wk.Field[wk.f32], targets: wk.Field[wk.f32]) -> wk.f32:
        total = 0.0
        for i in range(2**60):
            total += (outputs[0] * i).sin()
        return total

    class Interrupt(wb.callbacks.Callback):
        def on_epoch_begin(self, run):
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()

    model = network()
    before = model.state_dict()
    run = trainer(model, endless, callbacks=[Interrupt()]).fit(*rows())
    assert run.state == "stopped"
    assert model.state_dict()["0.bias"].tolist() == before["0.bias"].tolist()


@pytest.mark.parametrize(
    ("parameters", "constants", "message"),
    [
        ({"slop": [1]}, {}, 'did you mean "slope"'),
        ({"x": [1]}, {}, 'followed by no "x"'),
        ({"gain": 1}, {"gain": 2}, "is a constant too"),
        (["gain"], {}, "parameters must be something like"),
    ],
)
def test_a_layer_checks_its_names(parameters, constants, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wk.Layer(bend, parameters, constants=constants)
