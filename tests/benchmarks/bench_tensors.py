"""Large products and elementwise chains, beside NumPy."""

from functools import partial

import numpy as np

from tests.benchmarks.harness import OURS, Workload


def corner(result):
    return np.asarray(result)[..., :64].reshape(-1)[:4096].copy()


def contender(function, shapes, dtype, *, is_ours):
    rng = np.random.default_rng(0)
    arrays = [rng.random(shape, dtype) for shape in shapes]
    if not is_ours:
        return partial(function, *arrays), corner
    import workbench as wb

    return partial(wb.fuse()(function), *map(wb.tensor, arrays)), corner


def add(name, title, function, shapes, dtype):
    prepare = partial(contender, function, shapes, dtype)
    contenders = {OURS: partial(prepare, is_ours=True), "NumPy": partial(prepare, is_ours=False)}
    Workload(f"{name}-{dtype}", title, contenders, tolerance=1e-5 if dtype == "float32" else 1e-12)


def product(a, b):
    return a @ b


def arithmetic(a, b, c):
    return (a * b + c) * (a - 0.5) / (b + 1)


def curves(a, b, c):
    return np.tanh(a * b + c) * np.exp(-a * a) + np.log(1 + c)


for dtype in ("float32", "float64"):
    add("matmul", "2,048 x 2,048 by 2,048 x 2,048", product, [(2048, 2048)] * 2, dtype)
    add("chain-arithmetic", "six operations on 10M items", arithmetic, [10_000_000] * 3, dtype)
    add("chain-curves", "tanh, exp and log on 10M items", curves, [10_000_000] * 3, dtype)
