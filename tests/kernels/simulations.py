"""Gravity between bodies, and a fluid by the moving least squares material point method."""

import numpy as np

from workbench import kernels as wk

SOFTENING = 1e-3

CELLS = 128
DT = 2e-4
STIFFNESS = 400.0
GRAVITY = 9.8
WALL = 3
VOLUME = (0.5 / CELLS) ** 2


def bodies(count):
    rng = np.random.default_rng(0)
    return rng.normal(size=(count, 3)).astype("float32"), rng.random(count, "float32") / count


def forces(x: wk.Field[wk.vec3], mass: wk.Field[wk.f32], out: wk.Field[wk.vec3]):
    for i in range(len(x)):
        pull = wk.vec3(0)
        for j in range(len(x)):
            r = x[j] - x[i]
            square = r.dot(r) + SOFTENING
            pull += r * (mass[j] / (square * np.sqrt(square)))
        out[i] = mass[i] * pull


def energy(x: wk.Field[wk.vec3], mass: wk.Field[wk.f32]) -> wk.f32:
    total = 0.0
    for i in range(len(x)):
        for j in range(i):
            total += mass[i] * mass[j] / (x[i] - x[j]).norm()
    return total


def droplet(count):
    """Each particle's position, velocity, velocity gradient and volume ratio."""
    x = (np.random.default_rng(0).random((count, 2)) * 0.4 + 0.2).astype("float32")
    v = np.tile(np.float32([0, -1]), (count, 1))
    return x, v, np.zeros((count, 2, 2), "float32"), np.ones(count, "float32")


def stencil(position):
    """The first of the nine nodes around a particle, its offset from that, and their weights."""
    corner = (position * CELLS - 0.5).astype(wk.i32)
    f = position * CELLS - corner
    return corner, f, [0.5 * (1.5 - f) ** 2, 0.75 - (f - 1) ** 2, 0.5 * (f - 0.5) ** 2]


def fluid_step(
    x: wk.Field[wk.vec2],
    v: wk.Field[wk.vec2],
    C: wk.Field[wk.mat2],
    J: wk.Field[wk.f32],
    flow: wk.Field[wk.vec2],
    mass: wk.Field[wk.f32],
):
    for i in range(CELLS):
        for j in range(CELLS):
            flow[i, j] = 0
            mass[i, j] = 0
    for p in range(len(x)):
        corner, f, w = stencil(x[p])
        pressure = -4 * DT * STIFFNESS * VOLUME * CELLS**2 * (J[p] - 1)
        affine = pressure * wk.mat2.identity() + VOLUME * C[p]
        for a in range(3):
            for b in range(3):
                weight = w[a].x * w[b].y
                arm = (wk.vec2(a, b) - f) / CELLS
                flow[corner.x + a, corner.y + b] += weight * (VOLUME * v[p] + affine @ arm)
                mass[corner.x + a, corner.y + b] += weight * VOLUME
    for i in range(CELLS):
        for j in range(CELLS):
            u = flow[i, j]
            if mass[i, j] > 0:
                u /= mass[i, j]
            u.y -= DT * GRAVITY
            if (i < WALL and u.x < 0) or (i > CELLS - WALL and u.x > 0):
                u.x = 0
            if (j < WALL and u.y < 0) or (j > CELLS - WALL and u.y > 0):
                u.y = 0
            flow[i, j] = u
    for p in range(len(x)):
        corner, f, w = stencil(x[p])
        velocity, gradient = wk.vec2(0), wk.mat2(0)
        for a in range(3):
            for b in range(3):
                share = w[a].x * w[b].y * flow[corner.x + a, corner.y + b]
                velocity += share
                gradient += share.outer((wk.vec2(a, b) - f) * (4 * CELLS))
        v[p], C[p] = velocity, gradient
        x[p] += DT * velocity
        J[p] *= 1 + DT * gradient.trace()
