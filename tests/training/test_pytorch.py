"""From the same weights and batches, hundreds of steps follow PyTorch's losses and weights."""

from functools import partial

import numpy as np
import pytest

import workbench as wb

rng = np.random.default_rng(0)
X = rng.normal(size=(203, 6))
CODES = rng.integers(0, 7, 203)
LABELS = (X[:, 0] > 0) * 1 + (X[:, 1] * X[:, 2] > 0)
VALUES = X[:, :3] * X[:, 3:] * 3
EPOCHS, BATCH = 30, 30

OPTIMIZERS = [
    ("SGD", 0.05, {}),
    ("SGD", 0.02, {"momentum": 0.9, "weight_decay": 0.01}),
    ("SGD", 0.02, {"momentum": 0.8, "nesterov": True}),
    ("Adam", 0.003, {"weight_decay": 0.01, "betas": (0.8, 0.99)}),
    ("AdamW", 0.003, {}),
    ("RMSprop", 0.002, {}),
    ("RMSprop", 0.0005, {"momentum": 0.5, "alpha": 0.9, "weight_decay": 0.01}),
]


def plain(nn, activation="Tanh", **options):
    return nn.Sequential(
        nn.Linear(6, 16, **options), getattr(nn, activation)(), nn.Linear(16, 3, **options)
    )


def compare(
    torch,
    make,
    targets,
    loss,
    their_loss,
    *,
    inputs=X,
    optimizer=OPTIMIZERS[4],
    dtype="float64",
    clip=None,
    **options,
):
    torch.manual_seed(0)
    ours, theirs = make(wb.nn, dtype=dtype), make(torch.nn, dtype=getattr(torch, dtype))
    ours.load_state_dict(theirs.state_dict())
    name, rate, settings = optimizer
    weights = options.pop("sample_weight", None)
    ours_optimizer = getattr(wb.optim, name)(rate, clip_norm=clip, **settings)
    trainer = wb.Trainer(
        ours,
        loss=loss,
        optimizer=ours_optimizer,
        epochs=EPOCHS,
        batch_size=BATCH,
        shuffle=False,
        **options,
    )
    run = trainer.fit(inputs, targets, sample_weight=weights)

    stepper = getattr(torch.optim, name)(theirs.parameters(), rate, **settings)
    parts = [inputs, targets] + [weights] * (weights is not None)
    parts = [torch.tensor(part.astype(dtype) if part.dtype.kind == "f" else part) for part in parts]
    size, history = BATCH * options.get("accumulate", 1), []
    for _ in range(EPOCHS):
        losses = []
        for rows, *rest in zip(*(part.split(size) for part in parts), strict=True):
            stepper.zero_grad()
            (value := their_loss(theirs(rows), *rest)).backward()
            if clip:
                torch.nn.utils.clip_grad_norm_(theirs.parameters(), clip)
            stepper.step()
            losses.append((value.item(), len(rows) if weights is None else rest[1].sum().item()))
        history.append(np.average([value for value, _ in losses], weights=[n for _, n in losses]))

    # Rounding differences grow as the steps go on.
    tolerance = 1e-8 if dtype == "float64" else 1e-4
    if "class_weight" not in options:  # We weigh a batch by its weights, and not by its rows.
        np.testing.assert_allclose(run.history.loss, history, rtol=tolerance)
    assert list(run.notes) == []
    for name, value in ours.state_dict().items():
        np.testing.assert_allclose(value, theirs.state_dict()[name], atol=tolerance, err_msg=name)
    np.testing.assert_allclose(ours(inputs), theirs.eval()(parts[0]).detach(), atol=10 * tolerance)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_optimizers(torch, optimizer, dtype):
    theirs = torch.nn.CrossEntropyLoss()
    compare(torch, plain, LABELS, "cross_entropy", theirs, optimizer=optimizer, dtype=dtype)


@pytest.mark.parametrize("activation", ["ReLU", "GELU", "SiLU", "Sigmoid"])
def test_activations(torch, activation):
    compare(
        torch, partial(plain, activation=activation), VALUES, "squared_error", torch.nn.MSELoss()
    )


def test_losses(torch):
    nn = torch.nn
    compare(torch, plain, VALUES, "absolute_error", nn.L1Loss())
    compare(torch, plain, VALUES, partial(wb.nn.huber, delta=2), nn.HuberLoss(delta=2))
    compare(torch, plain, (VALUES > 0) * 1.0, "binary_cross_entropy", nn.BCEWithLogitsLoss())
    weighted = nn.CrossEntropyLoss(torch.tensor([1.0, 4, 2], dtype=torch.float64))
    compare(torch, plain, LABELS, "cross_entropy", weighted, class_weight=[1, 4, 2])


def test_row_weights_with_clipping_and_accumulation(torch):
    def weighted(outputs, labels, weights):
        return (
            torch.nn.functional.cross_entropy(outputs, labels, reduction="none")
            @ weights
            / weights.sum()
        )

    options = {"optimizer": OPTIMIZERS[1], "clip": 0.2, "accumulate": 3}
    compare(
        torch, plain, LABELS, "cross_entropy", weighted, sample_weight=rng.random(203), **options
    )
    compare(torch, plain, LABELS, "cross_entropy", torch.nn.CrossEntropyLoss(), **options)


def test_a_module_of_ones_own_with_embeddings_and_normalisation(torch):
    def make(nn, dtype):
        is_ours = nn is wb.nn

        class Network(nn.Module):
            def __init__(self):
                super().__init__()
                self.codes = nn.Embedding(7, 4, dtype=dtype)
                self.first = nn.Linear(10, 12, bias=False, dtype=dtype)
                self.batch = (nn.BatchNorm if is_ours else nn.BatchNorm1d)(12, dtype=dtype)
                self.block = nn.Sequential(
                    nn.LayerNorm(12, dtype=dtype), nn.Linear(12, 12, dtype=dtype), nn.GELU()
                )
                self.again = self.block
                self.head = nn.Linear(12, 3, dtype=dtype)

            def forward(self, x):
                vectors = self.codes(x[:, 6] if is_ours else x[:, 6].long())
                hidden = self.batch(
                    self.first((wb if is_ours else torch).concatenate([x[:, :6], vectors], 1))
                )
                hidden = hidden + self.block(hidden)
                return self.head(self.again(hidden).tanh())

        return Network()

    compare(
        torch, make, LABELS, "cross_entropy", torch.nn.CrossEntropyLoss(), inputs=np.c_[X, CODES]
    )
