import math
import textwrap

import numpy as np
import pytest

import workbench as wb
from workbench import kernels as wk
from workbench.ir import ops

HEADER = """import math, numpy as np
from workbench import kernels as wk
def loss(x: wk.Field[wk.f64], w: wk.f64, k: wk.Field[wk.i64], work: wk.Field[wk.f64]):
    total, n = 0.0, len(x)
"""

SOUND = {
    "a recurrence": """
state = w
for i in range(n):
    state = math.tanh(state * w + x[i])
    total += state * state
return total""",
    "state in each lane": """
for i in range(n):
    p, v = x[i], 0.0
    for step in range(k[i]):
        v -= 0.1 * w * math.sin(p)
        p += 0.1 * v
    total += p * x[n - 1 - i]
return total / n""",
    "state in nested loops": """
p = 1.0
for i in range(n):
    q = p
    for j in range(i % 7):
        q = q * 0.5 + math.cos(q * x[j])
    p = 0.5 * p + 0.1 * q * w
return p""",
    "a product and a maximum": """
most, product = -9.0, 1.0
for i in range(n):
    most = max(most, x[i] * w)
    product *= 1 + 0.1 * x[i]
return most * product""",
    "two passes": """
for i in range(n):
    total += x[i] * w
spread = 0.0
for i in range(n):
    spread += (x[i] - total / n) ** 2
return math.sqrt(spread)""",
    "a gather and a scatter": """
for i in range(n):
    work[0, k[i]] += x[i] * x[k[i]] * w
for i in range(n):
    total += math.sin(work[0, i])
return total""",
    "a write over a write": """
for i in range(n):
    work[0, i] = x[i] ** 3
    if k[i] > 3:
        work[0, i] = w * x[i]
for i in range(n):
    total += work[0, i] ** 2
return total""",
    "a history": """
for i in range(n):
    work[0, i] = x[i]
for t in range(len(work) - 1):
    for i in range(n):
        work[t + 1, i] = math.sin(w * work[t, i] + work[t, k[i]])
    for i in range(n):
        total += work[t + 1, i] ** 2
return total""",
    "a running sum in a field": """
work[0, 0] = w
for i in range(1, n):
    work[0, i] = 0.9 * work[0, i - 1] + x[i] ** 2
return work[0, n - 1]""",
    "the same branch on both ways": """
for i in range(n):
    for j in range(n):
        if i != j:
            total += w / (1 + (x[i] - x[j]) ** 2) * x[j]
return total""",
    "steps and remainders": """
for i in range(n):
    total += (x[i] - np.floor(x[i])) * (x[i] % w) + int(x[i]) * w + abs(x[i]) ** w
return total""",
}


def given():
    rng = np.random.default_rng(1)
    x, k = rng.normal(size=37), rng.integers(0, 9, 37)
    return {"x": x, "w": 0.7, "k": k, "work": rng.normal(size=(6, 37))}


def function_of(define, body):
    return define(HEADER + textwrap.indent(body.strip("\n"), "    ") + "\n")["loss"]


@pytest.mark.parametrize("name", SOUND)
def test_gradients_match_finite_differences(define, name, mode):
    loss = function_of(define, SOUND[name])
    ours, theirs = given(), given()
    found = wk.kernel(mode=mode)(loss).gradients(**ours, wrt=["x", "w"])
    assert found.loss.item() == pytest.approx(loss(**theirs), rel=1e-12)
    np.testing.assert_allclose(ours["work"], theirs["work"], rtol=1e-12)

    def slope(name, way):
        up, down = (loss(**given() | {name: given()[name] + s * way}) for s in (1e-6, -1e-6))
        return (up - down) / 2e-6

    np.testing.assert_allclose(
        found["x"].numpy(), [slope("x", way) for way in np.eye(37)], 1e-5, 1e-6
    )
    assert found["w"].item() == pytest.approx(slope("w", 1), rel=1e-6)


def test_an_untaken_branch_gives_no_nan_and_reads_nothing(mode):
    def safe_log(value):
        if value <= 0:
            return 0.0
        return math.log(value)

    @wk.kernel(mode=mode)
    def guarded(x: wk.Field[wk.f64], far: wk.Field[wk.f64]) -> wk.f64:
        total = 0.0
        for i in range(len(x)):
            root, inverse = math.sqrt(x[i]), 1 / x[i]
            if root > 0:
                total += root + inverse
            total += safe_log(x[i]) + (x[i] / x[i] if x[i] != 0 else 0)
            for _ in range(len(far) - 1):
                total += root * far[10**12]
            if i < len(far):
                total += far[i] * x[i]
            elif x[i] > 100:
                total += far[-(10**12)] + x[i + 10**12]
        return total

    found = guarded.gradients([4, 0, -1] * 7, [5])
    slope = 1 / 4 - 1 / 16 + 1 / 4
    assert found["x"].tolist() == [slope + 5, 0, 0] + [slope, 0, 0] * 6
    assert found["far"].tolist() == [4]


def test_a_norm_has_no_slope_at_the_origin():
    @wk.kernel
    def length(v: wk.vec3, u: wk.vec3) -> wk.f32:
        return v.norm() + u.cross(v + wk.vec3(1, 0, 0)).z + u.x.detach()

    found = length.gradients([0, 0, 0], [2, 3, 4])
    assert (found["v"].tolist(), found["u"].tolist()) == ([-3, 2, 0], [0, -1, 0])


def test_derivatives_come_from_the_op_table(monkeypatch):
    monkeypatch.setitem(vars(ops.sin), "derivative", lambda g, out, a: [g * 42])

    @wk.kernel
    def wave(x: wk.f64) -> wk.f64:
        return math.sin(x)

    x = wb.tensor(1.0, requires_grad=True)
    assert wave.gradients(1.0)["x"].item() == wb.gradients(x.sin(), {"x": x})["x"].item() == 42


def test_gradients_have_the_logical_shape_in_any_layout(capsys):
    @wk.kernel
    def weighed(m: wk.Field[wk.mat2], v: wk.Field[wk.vec2]) -> wk.f32:
        total = 0.0
        for i in range(len(m)):
            print(i)
            total += (m[i] @ v[i]).x
        return total

    m = wk.field(np.arange(8).reshape(2, 2, 2), wk.mat2, layout="soa")
    v = wk.columns({"a": [1.0, 2], "b": [3, 4]}, ["a", "b"])
    found = weighed.gradients(m, v, aliases={"m": "0.weight"})
    assert {name: each.tolist() for name, each in found.items()} == {
        "0.weight": [[[1, 3], [0, 0]], [[2, 4], [0, 0]]],
        "v": [[0, 1], [4, 5]],
    }
    assert capsys.readouterr().out == "0\n1\n"
    assert not found["v"]._storage.memory.is_shared
    for aliases, message in (({"m": "v"}, "two gradients one name"), ({"z": "v"}, "no gradient")):
        with pytest.raises(ValueError, match=message):
            weighed.gradients(m, v, aliases=aliases)


# The line at fault ends in a comment with what the message must hold.
REFUSED = """
while total < 1:  # through while
    total += x[0] ** 2
return total

for i in range(n):
    if x[i] > 1:
        break  # through break
    total += x[i]
return total

for i in range(3):
    if x[i] > 1:
        continue  # through continue
    total += x[i]
return total

for i in range(n):
    if x[i] > 1:
        return x[i]  # through return inside a loop
return w

return wk.vec2(x[0], w)  # a loss must be one float, not vec2

return int(x[0])  # a loss must be one float, not i64

return wk.zeros(n)  # a loss must be one float, not Field[f32]

return x[0], w  # not a tuple

x[0] = w  # cannot differentiate by x, since the kernel writes to it
return x[1]

for i in range(n):
    work[0, i] = work[0, i] * x[i]  # may change an item of work that line 6 has read
return work[0, 0]

total = work[0, 0] * x[0]
work[0, k[0]] = 1  # may change an item of work that line 5 has read
return total

for i in range(n - 2):
    work[0, i + 1] = x[i]  # cannot differentiate this write
    total += work[0, i + 2] * x[i]
return total

for t in range(len(work) - 1):
    for i in range(n):
        work[t, i] = x[i]  # cannot differentiate this write
        total += work[t, k[i]] * x[i]
return total

return w * w  # the gradient is empty, since the result does not vary with "x"

return np.floor(x[0]) + (x[1] > 0) + x[2].detach() + w  # the gradient is empty

for i in range(n):
    work[0, i] = x[i]
return w  # the gradient is empty
"""


@pytest.mark.parametrize("body", REFUSED.strip().split("\n\n"))
def test_what_cannot_be_differentiated_still_runs_but_is_refused_with_its_line(define, body):
    kernel, lines, values = wk.kernel(function_of(define, body)), body.splitlines(), given()
    (place,) = (at for at, line in enumerate(lines) if "#" in line)
    assert kernel(**given()) is not None
    with pytest.raises(wk.KernelError) as caught:
        kernel.gradients(**values, wrt=["x"])
    message, last = str(caught.value).splitlines()
    assert lines[place].partition("# ")[2] in message
    assert last == f"  line {5 + place}, in loss: {lines[place].strip()}"
    assert all(np.array_equal(values[name], before) for name, before in given().items())


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("work[0, 0] = x[0]", {}, "no loss to differentiate"),
        ("return w", {"wrt": []}, "no parameters"),
        ("return w", {"wrt": "ww"}, 'no parameter "ww"; did you mean "w"'),
        ("return w", {"wrt": "k"}, "does not hold floats"),
        ("return w", {"wrt": "x", "x": []}, "x has no elements"),
    ],
)
def test_a_gradient_of_nothing_is_refused(define, body, options, message):
    with pytest.raises(wk.KernelError, match=f"{message}.*\n  line 3, in loss: def loss"):
        wk.kernel(function_of(define, body)).gradients(**given() | options)


def test_a_parameter_that_only_inner_loops_read_is_summed_across_lanes(mode):
    @wk.kernel(mode=mode)
    def pairs(x: wk.Field[wk.f64], w: wk.Field[wk.f64]) -> wk.f64:
        total = 0.0
        for i in range(len(x)):
            for j in range(len(w)):
                for k in range(i % 3):
                    total += w[j] * x[i] * (k + 1)
        return total

    x = np.arange(40.0)
    expected = (x * np.resize([0, 1, 3], 40)).sum()
    assert pairs.gradients(x, [1, 2], wrt="w")["w"].tolist() == [expected] * 2
