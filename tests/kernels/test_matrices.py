import numpy as np
import pytest

from workbench import kernels as wk

FORMS = [
    *("a @ b", "a.T @ a", "a @ u", "u @ a", "u @ v", "a * b - 2 * a", "a * u", "a / (1 + b * b)"),
    *("np.outer(u, v)", "np.trace(a)", "np.linalg.det(a)", "np.linalg.inv(a)", "np.linalg.norm(a)"),
    *("a[k]", "a[:, k]", "a[k, k - 1]", "a[-1][0]", "u[::-1]", "a[1:, :1]", "a.sum(axis=0)"),
    *("a.max(axis=1)", "u.min()", "u.prod()", "a.mean()", "np.array([u, v])[k % 2]"),
]


def each_form(define, order):
    kinds = f"wk.matrix({order}, {order}, wk.f64)", f"wk.vector({order}, wk.f64)"
    return define(
        "import numpy as np\nfrom workbench import kernels as wk\nM, V = {}, {}\n".format(*kinds)
        + f"def forms(a: M, b: M, u: V, v: V, k: int):\n    return {', '.join(FORMS)}\n"
        + "def loss(a: M, b: M, u: V, v: V, k: int):\n"
        + "    return sum(np.sum(np.sin(part)) for part in forms(a, b, u, v, k))\n"
    )


def arguments(order):
    rng = np.random.default_rng(order)
    (a, b), (u, v) = rng.normal(size=(2, order, order)), rng.normal(size=(2, order))
    a[0, 0] = 0  # Elimination has to find another pivot.
    return {"a": a, "b": b, "u": u, "v": v}


@pytest.mark.parametrize("order", [2, 3, 4, 5])
def test_matrices_follow_numpy_with_the_same_bits_in_each_mode(define, order):
    forms, given = each_form(define, order)["forms"], arguments(order)
    whole, split = (wk.kernel(mode=mode)(forms)(**given, k=1) for mode in ("matrix", "scalar"))
    for text, a, b, expected in zip(FORMS, whole, split, forms(**given, k=1), strict=True):
        np.testing.assert_allclose(a.numpy(), expected, rtol=1e-11, atol=1e-13, err_msg=text)
        np.testing.assert_array_equal(a.numpy(), b.numpy(), err_msg=text)


@pytest.mark.parametrize("order", [2, 4, 5])
def test_their_derivatives_match_finite_differences(define, order):
    loss, given = each_form(define, order)["loss"], arguments(order)
    found = wk.kernel(loss).gradients(**given, k=1)
    for name, value in given.items():
        way = np.cos(np.arange(value.size)).reshape(value.shape)
        up, down = (loss(**given | {name: value + step * way}, k=1) for step in (1e-6, -1e-6))
        assert (found[name].numpy() * way).sum() == pytest.approx((up - down) / 2e-6, rel=1e-6)


def test_methods_and_constructors(mode):
    @wk.kernel(mode=mode)
    def made(u: wk.vec3, p: wk.vec2):
        turn = wk.mat2([p.x, -p.y], [p.y, p.x])
        return (
            *(u.cross(wk.vec3(p, 1)), p.cross([0, 1]), u.dot(u), p.norm(), p.normalized() * 5),
            *(p.outer(u), turn.determinant(), turn.inverse() * 25, turn.transpose().trace()),
            *(wk.mat3(2) + wk.mat3.identity(), wk.vec4(), wk.vector(2, wk.i32)(p / 2), int(u / 2)),
            *((u > 1).any(), (u > 1).all(), wk.vec3([2 * item for item in u]), wk.matrix(1, 1)(7)),
        )

    expected = [
        *([-10, 8, -2], 3, 14, 5, [3, 4], [[3, 6, 9], [4, 8, 12]], 25, [[3, 4], [-4, 3]], 6),
        *(2 + np.eye(3), [0] * 4, [1, 2], [0, 1, 1], True, False, [2, 4, 6], [[7]]),
    ]
    for found, wanted in zip(made([1, 2, 3], [3, 4]), expected, strict=True):
        assert found.shape == np.shape(wanted)
        np.testing.assert_allclose(found.numpy(), wanted, rtol=1e-6)


def test_a_singular_matrix_has_a_zero_determinant_and_its_gradient():
    @wk.kernel
    def small(a: wk.mat2) -> wk.f32:
        return a.determinant()

    @wk.kernel
    def large(a: wk.matrix(6, 6)) -> wk.f32:
        return a.determinant()

    assert small.gradients([[1, 2], [2, 4]])["a"].tolist() == [[4, -2], [-2, 1]]
    assert large(np.ones((6, 6))).item() == 0


def test_items_are_written_by_constant_and_by_dynamic_index(mode):
    def edit(m: wk.Field[wk.mat3], k: wk.Field[wk.i64], counts: wk.Field[wk.vec3]):
        for i in range(len(m)):
            own = m[i].copy()
            own[k[i], 0] = 7
            own[1] += 1
            own[:2, 2] *= 3
            own[2][k[i]] -= 5
            m[i] = own
            m[i][0, 1] = -1
            m[i][k[i]][1] *= 2
            counts[i % 2][k[i]] += 1
            counts[0, 2] += 10

    rng = np.random.default_rng(0)
    given = rng.random((21, 3, 3), "float32"), rng.integers(0, 3, 21), np.zeros((2, 3), "float32")
    expected = [each.copy() for each in given]
    edit(*expected)
    wk.kernel(mode=mode)(edit)(*given)
    for found, wanted in zip(given, expected, strict=True):
        np.testing.assert_array_equal(found, wanted)


def test_a_vector_is_a_value():
    @wk.kernel
    def alias(x: wk.Field[wk.vec2]):
        a = x[0]
        b = a
        b.x = 9
        return a, b

    x = wk.field([[1, 2]], wk.vec2)
    assert [each.tolist() for each in alias(x)] == [[1, 2], [9, 2]]
    assert x.numpy().tolist() == [[1, 2]]
