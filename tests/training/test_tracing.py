"""A plan does what the Python does, however the Python changes."""

import logging
import random
import signal
from collections import deque
from types import SimpleNamespace

import numpy as np
import pytest

import workbench as wb
from workbench import nn
from workbench.training import _stepper


class Custom(nn.Module):
    """Two layers, between which `middle(self, hidden)` runs."""

    def __init__(self, middle, **attributes):
        self.first, self.last = nn.Linear(6, 8, seed=1), nn.Linear(8, 2, seed=2)
        self.middle = middle
        vars(self).update(attributes)

    def forward(self, x):
        return self.last(self.middle(self, self.first(x)))


class Rich(nn.Module):
    def __init__(self):
        block = nn.Residual(nn.LayerNorm(8), nn.Linear(8, 8, seed=2), nn.SiLU(), nn.Dropout(0.2))
        self.body = nn.Sequential(nn.Linear(6, 8, seed=1), nn.GELU(), nn.BatchNorm(8), block)
        self.head, self.noise, self.scale = nn.Linear(9, 2, seed=3), wb.Generator(), 1.0
        self.register_buffer("peak", np.zeros((), "float32"))

    def forward(self, x):
        x *= self.scale
        hidden = self.body(x) * 1
        hidden[:, 0] = x[:, 1].sin()
        if self.training:
            hidden += self.noise.normal(0, 0.1, hidden.shape, dtype="float32")
            with wb.no_grad():
                self.peak[...] = wb.maximum(self.peak, hidden.max())
        return self.head(wb.concatenate([hidden / (1 + self.peak), x[:, :1].detach().floor()], 1))


def bits(model):
    return {name: value.numpy().tobytes() for name, value in model.state_dict().items()}


@pytest.fixture
def both_ways(data, monkeypatch):
    """`both_ways(make, **options)` trains with plans and without, and gives the common result."""

    def train(make, **options):
        results = []
        for is_eager in (False, True):
            with monkeypatch.context() as patch:
                if is_eager:
                    patch.setattr(_stepper.Stepper, "plan", lambda self, size: None)
                model = make()
                run = wb.Trainer(model, **options).fit(
                    *data, validation=(data[0][:50], data[1][:50])
                )
            results.append((bits(model), run.history.to_dict(), run.notes))
        assert results[0] == results[1]
        return model, run

    return train


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 20, "epochs": 20},
        {
            "batch_size": 101,
            "epochs": 3,
            "optimizer": wb.optim.RMSprop(momentum=0.5, clip_norm=0.5),
        },
        {"batch_size": 30, "epochs": 3, "accumulate": 3, "class_weight": "balanced"},
    ],
)
def test_eager_and_traced_runs_have_the_same_bits(both_ways, options):
    model, run = both_ways(Rich, schedule=wb.schedules.Cosine(), **options)
    assert run.history.loss.iloc[-1] < run.history.loss[0]
    assert model.peak > 0
    assert not model.training


def test_changes_between_steps_reach_the_plan(both_ways, hooks):
    def change(run):
        if run.step % 2:  # The clock can end a stretch too.
            return
        model = run.model
        model.scale *= 0.9
        model.body[3][3].p = 0.1 * (run.step % 3)
        model.head.bias.requires_grad = run.step % 4 == 0
        model.body[2].train(run.step < 12)

    changed, _ = both_ways(Rich, epochs=5, callbacks=[hooks(every_steps=2, on_progress=change)])
    assert 0 < changed.body[2].num_batches_tracked.item() < 20


def test_changes_outside_the_model_reach_the_plan(both_ways, hooks):
    settings = {}

    def make():
        settings.update(strength=0.0, shift=np.zeros(8, "float32"))
        return Custom(lambda m, h: h.tanh() + list(settings["shift"]))

    def loss(outputs, labels):
        return nn.cross_entropy(outputs, labels) + settings["strength"] * (outputs**2).mean()

    def change(run):
        settings.update(strength=settings["strength"] + 1, shift=settings["shift"] + 0.1)

    both_ways(make, loss=loss, epochs=4, callbacks=[hooks(on_epoch_end=change)])


def test_built_in_layers_are_watched_too(both_ways, hooks, network):
    def make():
        return nn.Sequential(nn.Dropout(0.1), network())

    def change(run):
        run.model[0].p += 0.1
        run.model[1][0].weight.requires_grad = False

    both_ways(make, epochs=3, callbacks=[hooks(on_epoch_end=change)])


def test_each_step_has_a_mask_of_its_own_and_validation_has_none():
    model = nn.Sequential(nn.Linear(1, 1, seed=0), nn.Dropout(0.5))
    X, y = np.ones((500, 1)), np.zeros(500)
    trainer = wb.Trainer(
        model, loss="mse", optimizer=wb.optim.SGD(0), batch_size=500, shuffle=False
    )
    history = trainer.fit(X, y, validation=(X, y)).history
    assert history.loss.nunique() > 6
    np.testing.assert_allclose(history.val_loss, model(X[:1]).item() ** 2, rtol=1e-6)
    np.testing.assert_allclose(history.loss.mean(), 2 * history.val_loss[0], rtol=0.05)


def test_the_step_is_traced_and_fused_whoever_wrote_the_module(data):
    calls = []
    model = Custom(lambda m, h: calls.append(1) or h.gelu())
    run = wb.Trainer(model, epochs=1, batch_size=1)._prepare(*data, None, copy=False)
    assert "bias=True, activation=gelu, both=True" in str(run._loop.learner.stepper.plan(1))
    run._launch(background=False)
    assert len(calls) < 20


def count(model, hidden):
    model.calls += 1
    return hidden * min(model.calls / 10, 1)


def average(model, hidden):
    model.level = 0.9 * model.level + 0.1 * hidden.detach().mean()
    return hidden - model.level


def swallow(model, hidden):
    try:
        return hidden / float(abs(hidden).max())
    except Exception:
        return hidden


def into_view(model, hidden):
    hidden[:, :2] *= 2
    return hidden


def keep(model, hidden):
    model.seen.append(hidden.detach())
    return hidden


def tally(model, hidden):
    model.counts[0] += 1
    return hidden


def bound(model, hidden):
    with wb.no_grad():
        model.last.weight *= 0.99
    return hidden


def accumulate(model, hidden):
    total = wb.tensor([0.0] * 8)
    total += hidden.detach().mean(0)
    return hidden - total


@pytest.mark.parametrize(
    ("middle", "reason"),
    [
        (lambda m, h: h * 2 if h.mean() > 0 else h, "reads a tensor's values in Python"),
        (lambda m, h: h - h[h > 0].mean(), "reads a tensor's values in Python"),
        (swallow, "reads a tensor's values in Python"),
        (count, 'changes its attribute "calls"'),
        (average, 'changes its attribute "level"'),
        (keep, 'changes its attribute "seen"'),
        (tally, 'changes its attribute "counts"'),
        (into_view, "shares its memory with a view"),
        (bound, "changes a parameter"),
        (accumulate, "computes something else each time"),
        (lambda m, h: h + m.rng.normal(size=8), "computes something else each time"),
        (lambda m, h: h * (m.rng.random() < 2), "draws random numbers from Python or NumPy"),
        (lambda m, h: h * (random.random() < 2), "draws random numbers from Python or NumPy"),
    ],
)
def test_what_cannot_be_traced_runs_eagerly_and_says_so(data, weights, middle, reason):
    def make():
        state = {"calls": 0, "level": wb.zeros(()), "seen": [], "counts": np.zeros(1)}
        return Custom(middle, rng=np.random.default_rng(0), **state)

    model, twin = make(), make()
    with pytest.warns(wb.WorkbenchWarning, match=reason):
        run = wb.Trainer(model, epochs=2, shuffle=False)._prepare(*data, None, copy=False)
    model.rng = np.random.default_rng(0)
    run._launch(background=False)
    assert "It runs eagerly instead" in run.notes[0]
    updater = wb.optim.AdamW().attach(twin)
    for rows in [slice(start, start + 64) for start in range(0, 203, 64)] * 2:
        updater.step(nn.cross_entropy(twin(data[0][rows]), data[1][rows]))
    np.testing.assert_array_equal(weights(model), weights(twin))
    assert (model.calls, len(model.seen), model.counts) == (twin.calls, len(twin.seen), twin.counts)


def test_a_run_with_noise_and_buffers_resumes_to_the_same_bits(data, tmp_path, at_step):
    whole, broken, resumed = Rich(), Rich(), Rich()
    wb.Trainer(whole, epochs=4).fit(*data)
    callbacks = [wb.callbacks.Checkpoint(tmp_path / "run"), at_step(6, wb.Run.stop)]
    wb.Trainer(broken, epochs=4, callbacks=callbacks).fit(*data)
    wb.Trainer(resumed, epochs=4).fit(*data, resume_from=tmp_path / "run")
    assert bits(resumed) == bits(whole) != bits(broken)


def test_the_rate_finder_leaves_buffers_modes_and_attributes_alone(data):
    model = Rich()
    before = bits(model)
    wb.Trainer(model).find_learning_rate(*data, steps=10)
    assert (bits(model), model.training, model.noise.counter) == (before, True, 0)


def test_a_step_that_fails_changes_nothing():
    model = nn.Sequential(nn.Embedding(3, 2), nn.BatchNorm(1), nn.Linear(2, 1))
    before = bits(model)
    with pytest.raises(IndexError, match="index 3 is outside 0 to 2"):
        wb.Trainer(model, loss=lambda out, y: (out**2).mean()).fit([[0], [1], [3]], [0, 0, 0])
    assert bits(model) == before


def test_a_tensor_computed_from_a_parameter_outside_the_step_is_refused(data):
    model = Custom(lambda m, h: h * m.scale, scale=wb.tensor([1.0], requires_grad=True) * 0.1)
    with pytest.raises(wb.errors.GradientError, match="would never be trained"):
        wb.Trainer(model).fit(*data)


def test_accumulating_takes_the_memory_of_one_batch(network):
    X, y = np.ones((4096, 6)), np.arange(4096) % 2
    sizes = [
        wb.Trainer(network(hidden=64), batch_size=4096 // parts, accumulate=parts)
        ._prepare(X, y, None, copy=False)
        ._loop.learner.stepper.plan(4096)
        .nbytes
        for parts in (1, 8)
    ]
    assert sizes[1] < sizes[0] / 6


def test_norms_are_those_of_the_weights_and_of_the_last_gradient(data, network):
    model = network()
    slopes = wb.gradients(nn.cross_entropy(model(data[0]), data[1]), model)
    trainer = wb.Trainer(model, optimizer=wb.optim.SGD(0.1, clip_norm=0.01), batch_size=203)
    learner = trainer._prepare(*data, None, copy=False)._loop.learner
    learner.advance(0, 1)

    def length(values, layer):
        return np.linalg.norm(
            np.r_[values[f"{layer}.weight"].numpy().ravel(), values[f"{layer}.bias"].numpy()]
        )

    for layer, found in zip("02", learner.norms().values(), strict=True):
        assert found == pytest.approx(
            (length(model.state_dict(), layer), length(slopes, layer)), rel=1e-5
        )


class Tally:
    def __init__(self):
        self.inner = SimpleNamespace(seen=[], owner=self)


@pytest.mark.parametrize(
    ("make", "add"),
    [
        (deque, lambda seen: seen.append(0) or len(seen)),
        (set, lambda seen: seen.add(len(seen)) or len(seen)),
        (Tally, lambda tally: tally.inner.seen.append(0) or len(tally.inner.seen)),
    ],
)
def test_state_in_any_holder_makes_the_step_eager(data, make, add):
    def train(holder, add):
        model = Custom(lambda m, h: h * (1 + (add(m.state) > 30)), state=holder)
        with pytest.warns(wb.errors.WorkbenchWarning, match='changes its attribute "state'):
            return wb.Trainer(model, epochs=2, batch_size=10).fit(*data).model

    assert bits(train(make(), add)) == bits(train([], lambda seen: seen.append(0) or len(seen)))


def test_a_librarys_object_is_not_watched(data):
    model = Custom(lambda m, h: m.log.debug("step") or h, log=logging.getLogger("watched"))
    assert not wb.Trainer(model, epochs=1).fit(*data).notes


def branching(threshold):
    def middle(model, hidden):
        return model.extra(hidden) if hidden[0, 0] > threshold else hidden

    return Custom(middle, extra=nn.Linear(8, 8, seed=3))


@pytest.mark.filterwarnings("ignore:The step cannot be traced")
@pytest.mark.parametrize("accumulate", [1, 2])
def test_a_branch_may_pass_a_layer_by(data, accumulate):
    X, y = data[0][:200], data[1][:200]
    model, twin = branching(0), branching(0)
    wb.Trainer(model, epochs=1, batch_size=10, accumulate=accumulate, shuffle=False).fit(X, y)

    updater, skipped = wb.optim.AdamW().attach(twin), 0
    for rows in np.arange(200).reshape(-1, accumulate, 10):
        is_used = any(twin.first(X[batch])[0, 0] > 0 for batch in rows)
        twin.extra.weight.requires_grad = twin.extra.bias.requires_grad = is_used
        updater.step(sum(nn.cross_entropy(twin(X[batch]), y[batch]) for batch in rows) / accumulate)
        skipped += not is_used
    assert 0 < skipped < updater.steps
    for name, values in twin.state_dict().items():
        np.testing.assert_allclose(model.state_dict()[name], values, atol=1e-6)


@pytest.mark.filterwarnings("ignore:The step cannot be traced")
def test_a_layer_that_every_branch_passes_by_is_named(data):
    with pytest.raises(wb.errors.GradientError, match=r'"extra\.weight" in any of the first 8'):
        wb.Trainer(branching(np.inf), epochs=2).fit(*data)


@pytest.mark.filterwarnings("ignore:The step cannot be traced")
def test_an_interrupted_eager_step_is_completed_so_that_resuming_is_exact(data, tmp_path):
    def fit(interrupt_at=None, **options):
        def middle(model, hidden):
            hidden = model.norm(hidden)
            if int(model.norm.num_batches_tracked) == interrupt_at:
                signal.raise_signal(signal.SIGINT)
            return hidden

        model, saving = Custom(middle, norm=nn.BatchNorm(8)), wb.callbacks.Checkpoint(tmp_path)
        return wb.Trainer(model, epochs=2, callbacks=[saving]).fit(*data, **options)

    assert fit(interrupt_at=3).state == "stopped"
    assert bits(fit(resume_from=tmp_path).model) == bits(fit().model)
