"""One shuffled epoch over 200,000 x 32 rows with AdamW, from the same starting weights.

Ours is the whole of `Trainer.fit`, tracing included. The shuffles differ, so the mean losses agree
only roughly.
"""

import os
from functools import partial
from itertools import pairwise

import numpy as np

from tests.benchmarks.harness import OURS, Workload


def make_problem(hidden):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200_000, 32)).astype("float32")
    y = (X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=len(X)) > 0).astype("int64")
    state = {}
    for index, (inputs, outputs) in enumerate(pairwise((32, *hidden, 2))):
        for name, shape in {"weight": (outputs, inputs), "bias": outputs}.items():
            state[f"{2 * index}.{name}"] = rng.uniform(-1, 1, shape).astype("float32") / inputs**0.5
    return X, y, state


def make_network(nn, hidden):
    first, second = hidden
    layers = nn.Linear(32, first), nn.ReLU(), nn.Linear(first, second), nn.ReLU()
    return nn.Sequential(*layers, nn.Linear(second, 2))


def ours(hidden, batch_size):
    from workbench import Trainer, nn

    X, y, state = make_problem(hidden)
    model = make_network(nn, hidden)

    def work():
        model.load_state_dict(state)
        return Trainer(model, epochs=1, batch_size=batch_size).fit(X, y)

    return work, lambda run: run.history.loss[0]


def pytorch(hidden, batch_size, threads):
    import torch

    torch.set_num_threads(threads)
    X, y, state = make_problem(hidden)
    X, y = torch.from_numpy(X), torch.from_numpy(y)
    model = make_network(torch.nn, hidden)
    torch.optim.AdamW(model.parameters())  # Its first use imports half of the library.

    def work():
        model.load_state_dict({name: torch.from_numpy(value) for name, value in state.items()})
        optimizer = torch.optim.AdamW(model.parameters(), fused=True)
        order = torch.randperm(len(X))
        losses = []
        for rows, labels in zip(
            X[order].split(batch_size), y[order].split(batch_size), strict=True
        ):
            loss = torch.nn.functional.cross_entropy(model(rows), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.detach())
        return losses

    return work, lambda losses: torch.stack(losses).mean().item()


for hidden, batch_size in [((64, 64), 64), ((128, 64), 256), ((512, 512), 1024)]:
    peers = {
        f"PyTorch, threads={threads}": partial(pytorch, hidden, batch_size, threads)
        for threads in sorted({1, os.cpu_count()})
    }
    Workload(
        f"epoch-{hidden[0]}-{hidden[1]}",
        f"a 32-{hidden[0]}-{hidden[1]}-2 network at batch {batch_size}",
        {OURS: partial(ours, hidden, batch_size)} | peers,
        tolerance=0.005,
    )
