import math
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import workbench as wb
from tests.kernels import simulations
from workbench import kernels as wk

HEADER = """from workbench import kernels as wk
def loop(x: wk.Field[wk.i64], k: wk.Field[wk.i64], grid: wk.Field[wk.i64]):
    s, t, n = 1, 0, len(x) // 2 - 1
    for i in range(n):
"""

BODIES = [
    ("x[i] = 2 * x[i] + k[i]", "in parallel"),
    ("x[n - i] = i", "in parallel"),
    ("x[2 * i] = x[2 * i + 1]", "in parallel"),
    ("grid[1, i] = grid[0, k[i]]", "in parallel"),
    ("x[k[i]] += i", "summing x in a fixed order"),
    ("x[i] += 1; x[i + 1] -= 2", "summing x in a fixed order"),
    ("grid[1, k[i]] += grid[0, i]", "on one thread, since its sums meet"),
    ("x[0] += k[i]; s -= k[i]; t = max(t, x[i] * 0 + k[i])", "may write what another uses of x"),
    ("x[0] += k[i]; s -= k[i]; t = max(t, k[i])", "in parallel"),
    ("s *= 1 - 2 * (k[i] % 2); t ^= k[i]", "in parallel"),
    ("s = min(-k[i], s); t |= k[i]", "in parallel"),
    ("x[i + 1] = x[i]", "may write what another uses of x"),
    ("x[i] = x[i + 1]", "may write what another uses of x"),
    ("x[i // 2] = i", "may write what another uses of x"),
    ("x[k[i]] = i", "may write what another uses of x"),
    ("x[0] = i", "may write what another uses of x"),
    ("x[k[i]] = x[k[i]] + 1", "may write what another uses of x"),
    ("s += k[i]; x[i] = s", "needs s from the one before"),
    ("s = k[i] - s", "needs s from the one before"),
    ("s = (s + k[i]) % 1000", "needs s from the one before"),
    ("s = max(s, k[i]) + 1", "needs s from the one before"),
    ("s = k[i] if k[i] % 9 == 0 else s", "needs s from the one before"),
    ("s += 1; t += s", "needs s from the one before"),
    ("s, t = t + 1, s", "needs s from the one before"),
    ("s += k[i] if s < 999 else 0", "needs s from the one before"),
    ("if k[i] == 77: break\n        s += 1", "it can end early"),
    ("if k[i] % 3: continue\n        for j in range(k[i] % 9): s += j", "in parallel"),
    ("for j in range(5): x[i + j] = i", "may write what another uses of x"),
]


@pytest.mark.parametrize(("body", "path"), BODIES)
def test_a_loop_is_parallel_only_where_that_changes_nothing(define, body, path):
    loop = define(f"{HEADER}        {body}\n    return s, t\n")["loop"]
    rng = np.random.default_rng(0)
    given = [rng.integers(0, 500, shape) for shape in (60_000, 60_000, (2, 60_000))]
    expected = [each.copy() for each in given]
    kernel = wk.kernel(loop)
    assert tuple(each.item() for each in kernel(*given)) == loop(*expected)
    for found, wanted in zip(given, expected, strict=True):
        np.testing.assert_array_equal(found, wanted)
    assert path in kernel.explain().path.splitlines()[1]


def test_the_loops_inside_a_serial_one_are_parallel():
    def diffuse(u: wk.Field[wk.f32]):
        for step in range(len(u) - 1):
            for i in range(1, u.shape[1] - 1):
                u[step + 1, i] = (u[step, i - 1] + u[step, i + 1]) / 2

    u = np.random.default_rng(0).random((6, 99), "float32")
    expected, kernel = u.copy(), wk.kernel(diffuse)
    diffuse(expected)
    kernel(u)
    np.testing.assert_array_equal(u, expected)
    assert ["in parallel" in line for line in kernel.explain().path.splitlines()] == [0, 0, 1]


def test_a_total_is_accurate_and_has_the_same_bits_everywhere(on_threads):
    def moments(x: wk.Field[wk.f32], y: wk.Field[wk.f64]):
        narrow, wide, seen = wk.vec2(), 0.0, False
        for i in range(len(x)):
            narrow += wk.vec2(x[i], 1)
            wide += y[i]
            seen |= x[i] > 0.9999
        return narrow, wide, seen

    y = np.random.default_rng(0).random(20_000_003)
    x = y.astype("float32")
    kernels = [wk.kernel(mode=mode)(moments) for mode in ("simd", "matrix", "scalar")]
    found = on_threads(lambda: [[each.tolist() for each in kernel(x, y)] for kernel in kernels])
    narrow, wide, seen = found[0][0]
    assert found == [[[narrow, wide, seen]] * 3] * 3
    assert narrow == np.float32([x.sum(dtype=float), len(x)]).tolist()
    assert (wide, seen) == (pytest.approx(math.fsum(y), rel=1e-14), True)


@pytest.mark.parametrize("layout", ["aos", "soa"])
def test_scattered_sums_do_not_depend_on_threads_or_layout(on_threads, mode, layout):
    @wk.kernel(mode=mode)
    def splat(
        cells: wk.Field[wk.vector(2, wk.i32)],
        v: wk.Field[wk.vec2],
        grid: wk.Field[wk.vec2],
        hits: wk.Field[wk.i32],
    ):
        for p in range(len(v)):
            grid[cells[p]] += v[p]
            hits[cells[p].x] += 1

    rng = np.random.default_rng(0)
    cells, v = rng.integers(0, 70, (400_000, 2), "int32"), rng.random((400_000, 2), "float32")

    def run(layout=layout):
        grid, hits = wk.field(np.ones((70, 71, 2)), wk.vec2, layout=layout), wk.zeros(70, wk.i32)
        splat(cells, v, grid, hits)
        assert hits.numpy().tolist() == np.bincount(cells[:, 0]).tolist()
        return grid.numpy()

    expected = np.ones((70, 71, 2))
    np.add.at(expected, tuple(cells.T), v)
    first, *others = [*on_threads(run), run("aos")]
    np.testing.assert_allclose(first, expected, rtol=1e-5)
    assert all((first == other).all() for other in others)


@pytest.mark.usefixtures("every_isa")
def test_gravity_matches_numpy(on_threads, mode):
    x, mass = simulations.bodies(700)
    r = x[None].astype(float) - x[:, None]
    squares = (r**2).sum(axis=-1)
    forces, out = wk.kernel(mode=mode)(simulations.forces), np.zeros_like(x)
    forces(x, mass, out)
    pulls = np.outer(mass, mass) / (squares + simulations.SOFTENING) ** 1.5
    np.testing.assert_allclose(out, (r * pulls[..., None]).sum(axis=1), rtol=1e-4, atol=1e-9)

    energy = wk.kernel(mode=mode)(simulations.energy)
    first, *others = on_threads(lambda: energy.gradients(x, mass))
    np.fill_diagonal(squares, np.inf)
    each = np.outer(mass, mass) / np.sqrt(squares)
    assert first.loss.item() == pytest.approx(each.sum() / 2, rel=1e-6)
    np.testing.assert_allclose(first["mass"].numpy(), each.sum(axis=1) / mass, rtol=1e-5)
    slopes = (r * (each / squares)[..., None]).sum(axis=1)
    np.testing.assert_allclose(first["x"].numpy(), slopes, rtol=1e-4, atol=1e-9)
    assert all(first["x"].tolist() == other["x"].tolist() for other in others)


def test_a_fluid_keeps_its_mass_and_falls_freely(mode):
    step, state = wk.kernel(mode=mode)(simulations.fluid_step), simulations.droplet(3000)
    cells = (simulations.CELLS,) * 2
    grid = wk.zeros(cells, wk.vec2), wk.zeros(cells)
    for _ in range(50):
        step(*state, *grid)
    assert grid[1].numpy().sum() == pytest.approx(3000 * simulations.VOLUME, rel=1e-5)
    fall = 1 + 50 * simulations.DT * simulations.GRAVITY
    np.testing.assert_allclose(state[1].mean(axis=0, dtype=float), [0, -fall], atol=1e-4)


OUTSIDE = [
    ("total += x[i + 1]", "index 100 is outside x, whose length is 100"),
    ("total += x[i - 1]", "index -1 is outside x"),
    ("total += x[50 - i]", "index -1 is outside x"),
    ("total += x[3 * i]", "index 102 is outside x"),
    ("total += x[k[i]]", "index 2000000000 is outside x"),
    ("total += x[-k[i]]", "index -2000000000 is outside x"),
    ("total += x[k[i] * 2**32]", "is outside x"),
    ("total += x[int(x[i] / x[i])]", "is outside x"),
    ("total += x[-101]", "index -1 is outside x"),
    ("x[k[i]] = 1", "index 2000000000 is outside x"),
    ("x[k[i]] += 1", "index 2000000000 is outside x"),
    ("x[100] += i if k[i] else 0", "index 100 is outside x"),
    ("total += grid[1, i]", "index 3 is outside axis 1 of grid, whose length is 3"),
    ("total += wk.vec3(x[i])[k[i]]", "whose length is 3"),
    ("total += grid[2, 0] if k[i] else 0", "index 2 is outside axis 0 of grid"),
]


@pytest.mark.parametrize(("line", "message"), OUTSIDE)
def test_an_index_out_of_range_is_an_error(define, line, message, mode):
    function = define(
        "from workbench import kernels as wk\n"
        "def reach(x: wk.Field[wk.f32], k: wk.Field[wk.i32], grid: wk.Field[wk.f32]):\n"
        f"    total = 0.0\n    for i in range(len(x)):\n        {line}\n    return total\n"
    )["reach"]
    k = np.zeros(100, "int32")
    k[77] = 2_000_000_000
    with pytest.raises(wb.errors.OutOfRangeError, match=message) as caught:
        wk.kernel(mode=mode)(function)(wk.zeros(100), k, wk.zeros((2, 3)))
    assert str(caught.value).endswith(f"line 5, in reach: {line}")


def test_checks_are_turned_off_by_name():
    @wk.kernel
    def beyond(x: wk.Field[wk.f32], i: int) -> wk.f32:
        return x[i]

    whole = np.arange(9, dtype="float32")
    assert beyond.using(check_bounds=False)(whole[:2], 5).item() == 5
    with pytest.raises(IndexError):
        beyond(whole[:2], 5)


def for_ever(x: wk.Field[wk.f32], n: int):
    while x[0] >= 0:
        x[1] += 1


def in_every_lane(x: wk.Field[wk.f32], n: int):
    for i in range(len(x)):
        for _ in range(n):
            x[i] = np.sin(x[i] + 1)


def in_short_loops(x: wk.Field[wk.f32], n: int):
    for _ in range(n):
        for i in range(len(x) // 1000):
            x[i] = np.sin(x[i] + 1)


@pytest.mark.parametrize("function", [for_ever, in_every_lane, in_short_loops])
def test_an_endless_kernel_is_interrupted(function):
    kernel, x = wk.kernel(function), -np.ones(20_000, "float32")
    kernel(x, 1)
    x[:] = 0
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        kernel(x, 2**62)
    assert kernel(-np.ones(5, "float32"), 1) is None


def test_threads_share_a_kernel():
    energy = wk.kernel(simulations.energy)
    given = [simulations.bodies(count) for count in range(300, 308)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda each: energy.gradients(*each)["x"].tolist(), given))
    assert found == [energy.gradients(*each)["x"].tolist() for each in given]
