"""WORKBENCH_PROGRAMS says how many to try."""

import os

import numpy as np
import pytest

from tests.kernels.programs import random_program
from workbench import kernels as wk
from workbench._native import runtime

SEEDS = range(int(os.environ.get("WORKBENCH_PROGRAMS", "10")))
VEC, MAT = wk.vector(3, wk.f64), wk.matrix(3, 3, wk.f64)
ELEMENTS = {"a": wk.f64, "x": VEC, "m": MAT, "k": wk.i32, "out": VEC, "bins": wk.f64}


def inputs(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(9, 44))
    floats = {"a": (n,), "x": (n, 3), "m": (n, 3, 3), "out": (n, 3), "bins": (5,)}
    given = {name: rng.normal(size=shape) for name, shape in floats.items()}
    return given | {"k": rng.integers(0, n, n).astype("int32"), "w": np.array(rng.normal())}


def as_fields(given, layout):
    fields = {n: wk.field(given[n].copy(), kind, layout=layout) for n, kind in ELEMENTS.items()}
    return fields | {"w": float(given["w"])}


def in_numpy(program, given):
    own = {name: value.copy()[()] for name, value in given.items()}
    return program(**own), own


@pytest.fixture
def narrow_every_third(seed):
    """The baseline has half the lanes, and none of the x86 instructions that AVX2 adds."""
    usual = runtime.instruction_set()
    runtime.select_instruction_set("baseline" if seed % 3 == 2 else usual)
    yield
    runtime.select_instruction_set(usual)


@pytest.mark.usefixtures("narrow_every_third")
@pytest.mark.parametrize("seed", SEEDS)
def test_every_mode_and_layout_agrees_with_numpy(seed, define):
    program, given = define(random_program(seed, jumps=True))["program"], inputs(seed)
    total, expected = in_numpy(program, given)
    outs = set()
    for mode in ("simd", "matrix", "scalar"):
        kernel = wk.kernel(mode=mode)(program)
        for layout in ("aos", "soa"):
            fields = as_fields(given, layout)
            assert float(kernel(**fields)) == pytest.approx(total, rel=1e-9, abs=1e-9)
            for name in ("out", "bins"):
                np.testing.assert_allclose(fields[name].numpy(), expected[name], 1e-9, 1e-9)
            outs.add((fields["out"].numpy() + 0.0).tobytes())
    assert len(outs) == 1


@pytest.mark.usefixtures("narrow_every_third")
@pytest.mark.parametrize("seed", SEEDS)
def test_gradients_agree_with_finite_differences(seed, define):
    program, given = define(random_program(seed, jumps=False))["program"], inputs(seed)
    rng, step, expected = np.random.default_rng(seed), 1e-6, {}
    for name in "axmw":
        way = rng.normal(size=given[name].shape)
        up, down = (
            in_numpy(program, given | {name: given[name] + s * way})[0] for s in (step, -step)
        )
        expected[name] = way, (up - down) / (2 * step)
    for mode, layout in (("simd", "aos"), ("simd", "soa"), ("matrix", "aos"), ("scalar", "soa")):
        found = wk.kernel(mode=mode)(program).gradients(
            **as_fields(given, layout), wrt=list("axmw")
        )
        assert float(found.loss) == pytest.approx(in_numpy(program, given)[0], rel=1e-9, abs=1e-9)
        for name, (way, slope) in expected.items():
            # A difference over this step loses about ten digits, and curvature costs one more.
            assert (found[name].numpy() * way).sum() == pytest.approx(slope, rel=1e-5, abs=1e-5)


@pytest.mark.usefixtures("narrow_every_third")
@pytest.mark.parametrize("seed", SEEDS)
def test_modes_have_the_same_bits_in_float32(seed, define):
    source = random_program(10_000 + seed, jumps=True).replace("wk.f64", "wk.f32")
    program, outs = define(source)["program"], []
    for mode in ("simd", "matrix", "scalar"):
        given = inputs(seed)
        given |= {name: given[name].astype("float32") for name in ("out", "bins")}
        wk.kernel(mode=mode)(program)(**given)
        outs.append(given["out"].tolist())
    assert outs[0] == outs[1] == outs[2]
