"""The simulations of `tests.kernels.simulations` for Taichi, with its defaults.

Those are fast math and no check of any index.
"""

import os

os.environ.update(TI_SKIP_VERSION_CHECK="ON", ENABLE_TAICHI_HEADER_PRINT="False")

import taichi as ti

from tests.kernels.simulations import CELLS, DT, GRAVITY, SOFTENING, STIFFNESS, VOLUME, WALL

LAYOUTS = {"aos": ti.Layout.AOS, "soa": ti.Layout.SOA}


def start(**options):
    ti.init(ti.cpu, log_level=ti.ERROR, verbose=False, **{"offline_cache": False} | options)


def field(array, layout, rank=1):
    shape, element = array.shape[:rank], array.shape[rank:]
    kind = (ti.Vector, ti.Matrix)[len(element) - 1] if element else None
    made = (
        kind.field(*element, ti.f32, shape, layout=LAYOUTS[layout])
        if kind
        else ti.field(ti.f32, shape)
    )
    made.from_numpy(array)
    return made


@ti.kernel
def forces(x: ti.template(), mass: ti.template(), out: ti.template()):
    for i in x:
        pull = ti.Vector([0.0, 0.0, 0.0])
        for j in range(x.shape[0]):
            r = x[j] - x[i]
            square = r.dot(r) + SOFTENING
            pull += r * (mass[j] / (square * ti.sqrt(square)))
        out[i] = mass[i] * pull


@ti.func
def stencil(position):
    corner = ti.cast(position * CELLS - 0.5, ti.i32)
    f = position * CELLS - corner
    return (
        corner,
        f,
        ti.Matrix.rows([0.5 * (1.5 - f) ** 2, 0.75 - (f - 1) ** 2, 0.5 * (f - 0.5) ** 2]),
    )


@ti.kernel
def fluid_step(
    x: ti.template(),
    v: ti.template(),
    C: ti.template(),
    J: ti.template(),
    flow: ti.template(),
    mass: ti.template(),
):
    for i, j in mass:
        flow[i, j] = 0
        mass[i, j] = 0
    for p in x:
        corner, f, w = stencil(x[p])
        pressure = -4 * DT * STIFFNESS * VOLUME * CELLS**2 * (J[p] - 1)
        affine = pressure * ti.Matrix.identity(ti.f32, 2) + VOLUME * C[p]
        for a, b in ti.static(ti.ndrange(3, 3)):
            weight = w[a, 0] * w[b, 1]
            arm = (ti.Vector([a, b]) - f) / CELLS
            flow[corner.x + a, corner.y + b] += weight * (VOLUME * v[p] + affine @ arm)
            mass[corner.x + a, corner.y + b] += weight * VOLUME
    for i, j in mass:
        u = flow[i, j]
        if mass[i, j] > 0:
            u /= mass[i, j]
        u.y -= DT * GRAVITY
        if (i < WALL and u.x < 0) or (i > CELLS - WALL and u.x > 0):
            u.x = 0
        if (j < WALL and u.y < 0) or (j > CELLS - WALL and u.y > 0):
            u.y = 0
        flow[i, j] = u
    for p in x:
        corner, f, w = stencil(x[p])
        velocity, gradient = ti.Vector.zero(ti.f32, 2), ti.Matrix.zero(ti.f32, 2, 2)
        for a, b in ti.static(ti.ndrange(3, 3)):
            share = w[a, 0] * w[b, 1] * flow[corner.x + a, corner.y + b]
            velocity += share
            gradient += share.outer_product((ti.Vector([a, b]) - f) * (4 * CELLS))
        v[p], C[p] = velocity, gradient
        x[p] += DT * velocity
        J[p] *= 1 + DT * gradient.trace()
