"""Compiled kernels beside Taichi, and beside their own other forms. None is timed compiling."""

from functools import partial

import numpy as np

from tests.benchmarks.harness import OURS, Workload

BODIES = PARTICLES = 8192
STEPS = 100


def ours(name, arrays, mode="simd", layout="soa"):
    from tests.kernels import simulations
    from workbench import kernels as wk

    kernel = wk.kernel(mode=mode)(getattr(simulations, name))
    elements = [kind.element for kind in kernel.__annotations__.values() if kind is not wk.f32]
    fields = [wk.field(a, kind, layout=layout) for a, kind in zip(arrays, elements, strict=True)]
    return kernel, fields, lambda field: field.numpy().copy()


def taichi(name, arrays, layout, threads=None):
    from tests.benchmarks import in_taichi

    in_taichi.start(**{"cpu_max_num_threads": threads} if threads else {})
    fields = [in_taichi.field(a, layout, 1 if len(a) == BODIES else 2) for a in arrays]
    return getattr(in_taichi, name), fields, lambda field: field.to_numpy()


def forces(make):
    from tests.kernels.simulations import bodies

    x, mass = bodies(BODIES)
    kernel, fields, read = make("forces", [x, mass, np.zeros_like(x)])
    kernel(*fields)
    return partial(kernel, *fields), lambda _: read(fields[2]) * BODIES


def fluid(make):
    from tests.kernels.simulations import CELLS, droplet

    grid = [np.zeros((CELLS, CELLS, *shape), "float32") for shape in ((2,), ())]
    kernel, fields, read = make("fluid_step", [*droplet(PARTICLES), *grid])
    kernel(*fields)

    def work():
        for _ in range(STEPS):
            kernel(*fields)

    return work, lambda _: np.hstack([read(field) for field in fields[:2]])


def energy(wrt):
    from tests.kernels.simulations import bodies

    kernel, fields, _ = ours("energy", bodies(BODIES))
    work = (lambda: kernel.gradients(*fields, wrt=wrt).loss) if wrt else partial(kernel, *fields)
    work()
    return work, float


CONTENDERS = {
    OURS: ours,
    "ours, AoS": partial(ours, layout="aos"),
    "ours, matrix mode": partial(ours, mode="matrix", layout="aos"),
    "ours, scalar mode": partial(ours, mode="scalar"),
    "Taichi, AoS": partial(taichi, layout="aos"),
    "Taichi, SoA": partial(taichi, layout="soa"),
    "Taichi, one thread": partial(taichi, layout="aos", threads=1),
}

for name, title, prepare in (
    ("kernel-forces", "the forces between 8,192 bodies", forces),
    ("kernel-fluid", "100 MLS-MPM steps of 8,192 particles on 128 x 128 cells", fluid),
):
    contenders = {label: partial(prepare, make) for label, make in CONTENDERS.items()}
    Workload(name, title, contenders, tolerance=1e-4)

Workload(
    "kernel-gradient",
    "the energy of 8,192 bodies, forward and with its gradients",
    {
        OURS: partial(energy, None),
        "for positions": partial(energy, ["x"]),
        "and masses": partial(energy, ["x", "mass"]),
    },
    tolerance=1e-6,
)
