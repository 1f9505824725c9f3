import re
from dataclasses import replace

import numpy as np
import pytest

from tests.kernels import simulations
from workbench import kernels as wk
from workbench.errors import InvalidValueError
from workbench.ir import FLOAT32, Node, Type, ops
from workbench.kernels import _passes as passes
from workbench.kernels._program.printer import format_program
from workbench.kernels._program.statements import Block, Load, Loop, Store, constant, nested
from workbench.kernels._program.verifier import verify


@pytest.fixture
def translated(define):
    def translate(body):
        function = define(
            "from workbench import kernels as wk\n"
            f"def f(a: wk.mat3, b: wk.mat3, x: wk.Field[wk.vec3]):\n    {body}\n"
        )["f"]
        kernel = wk.kernel(function)
        kernel.explain(wk.mat3(), wk.mat3(), wk.zeros(1, wk.vec3))
        return kernel._latest.translation.program

    return translate


LOOP = "for i in range(len(x)):\n        "


@pytest.mark.parametrize(
    ("name", "body", "word", "counts"),
    [
        (
            "fold_constants",
            "return a + wk.mat3(2) @ wk.mat3.identity().inverse()",
            "inverse|matmul",
            (2, 0),
        ),
        ("drop_identities", "return (a @ wk.mat3.identity()).T", "matmul", (1, 0)),
        ("drop_identities", "return - -a.astype(wk.f32)", "negative", (2, 0)),
        (
            "cancel_transposes",
            "return a.T.T + (a.T @ b.T).T + a.T.determinant()",
            "transpose",
            (6, 0),
        ),
        ("merge_duplicates", "return a @ b + a @ b", "matmul", (2, 1)),
        ("merge_duplicates", LOOP + "x[i] = x[i] * x[i]", r"check|= x\[", (5, 1)),
        ("merge_duplicates", "u = x[0]; x[1] = u; return x[0]", r"= x\[", (2, 2)),
        ("remove_dead_code", "c = a\n    " + LOOP + "c = c @ b\n    return a", "matmul", (1, 0)),
        ("settle_control", "c = a\n    " + LOOP + "c = c\n    return c", "carrying", (1, 0)),
        ("hoist_checks", LOOP + "x[i + 1] = 0", r"\n {8}check", (1, 2)),
        ("expand_matrices", "return a.inverse() @ b", "inverse|matmul", (2, 0)),
    ],
)
def test_a_pass_does_its_one_job_and_leaves_its_input_alone(translated, name, body, word, counts):
    program = translated(body)
    if name in ("merge_duplicates", "hoist_checks"):
        program = passes.drop_identities(passes.fold_constants(program))
    before = format_program(program)
    after = getattr(passes, name)(program)
    verify(after)
    assert format_program(program) == before
    assert tuple(len(re.findall(word, text)) for text in (before, format_program(after))) == counts


def test_matrices_stay_whole_until_the_late_passes():
    def turn(m: wk.Field[wk.mat3], x: wk.Field[wk.vec3], k: int):
        for i in range(len(x)):
            x[i] = m[i].T @ x[i] * x[i][k]

    given = wk.zeros(1, wk.mat3), wk.zeros(1, wk.vec3), 0
    lanes, whole, scalar = (
        wk.kernel(mode=m)(turn).explain(*given) for m in ("simd", "matrix", "scalar")
    )
    assert "f32[3, 1] = matmul(" in lanes.stages["Parallel"]
    assert "f32[3] = multiply(" in whole.stages["Expanded"]
    assert "f32[" not in scalar.stages["Scalarised"].partition("\n")[2]
    assert re.search(r"f32x[48] v_\d+ = \w+ \* \w+;", lanes.forward)
    assert re.search(r"f32x4 v_\d+ = \w+ \* \w+;", whole.forward)
    assert "vector_size" not in scalar.forward
    assert "(float[]){" in scalar.forward


def test_the_printed_form():
    stages = wk.kernel(simulations.energy).explain(*simulations.bodies(2)).stages
    assert stages["Simplified"].splitlines() == [
        "kernel energy(x: Field[f32[3], 1], mass: Field[f32, 1], result: f32):",
        "    %total: f32 = for %i in range(%x_length0) carrying %total.1 = 0.0:",
        "        %mass: f32 = mass[%i] if inside",
        "        %x: f32[3] = x[%i] if inside",
        "        %total.2: f32 = for %j in range(%i) carrying %total.3 = %total.1:",
        "            check 0 <= %i < %mass_length0",
        "            check 0 <= %j < %mass_length0",
        "            %mass.1: f32 = mass[%j]",
        "            %x.1: f32[3] = x[%j]",
        "            %0: f32 = multiply(%mass, %mass.1)",
        "            %1: f32[3] = subtract(%x, %x.1)",
        "            %2: f32 = norm(%1)",
        "            %3: f32 = divide(%0, %2)",
        "            %4: f32 = add(%total.3, %3)",
        "            yield %4",
        "        yield %total.2",
        "    allocate result: f32",
        "    result = %total",
    ]


def test_a_sum_needs_no_tape_and_shares_its_loop_with_the_way_back():
    found = wk.kernel(simulations.energy).explain(*simulations.bodies(2), wrt="x").stages
    before, after = found["Backward, differentiated"], found["Backward, simplified"]
    assert (before.count("tape"), before.count("norm("), before.count(" for ")) == (2, 3, 5)
    assert (after.count("tape"), after.count("norm("), after.count(" for ")) == (0, 1, 2)


def test_the_verifier_rejects_what_is_malformed(translated):
    program = translated("c = a\n    " + LOOP + "c = c @ b + x[i]\n    x[0] = c[0]")
    statements = program.body.statements
    loop, store = (
        next(each for each in nested(program.body) if type(each) is kind) for kind in (Loop, Store)
    )
    load, number = (
        next(each for each in statements if isinstance(each, Load)),
        constant(1, Type((), FLOAT32)),
    )
    mistyped = Node(ops.negative, (number,), {}, store.values[0].type)
    for added, message in [
        (loop, "defined twice"),
        (replace(store, operands=(loop.index, *store.values)), "%i is used where it is undefined"),
        (replace(store, operands=(number, *store.values)), "an index must be one integer"),
        (replace(store, operands=(*store.indices, number)), "do not fit the items of x"),
        (replace(store, operands=(*store.indices, mistyped)), r"negative should be \(f32\)"),
        (replace(load, array=replace(load.array)), "before it has memory"),
        (replace(loop, operands=(loop.count, number)), "a loop's operands should be"),
    ]:
        with pytest.raises(InvalidValueError, match=message):
            verify(program.doing(Block((), (*statements, added))))


def test_long_kernels_need_no_deep_recursion(define):
    body = "    x = x * 0.999 + 0.001\n" * 1500 + "    if x > 9:\n        return x\n" * 60
    long = define(f"from workbench import kernels as wk\ndef f(x: wk.f64):\n{body}    return x\n")[
        "f"
    ]
    assert wk.kernel(long).gradients(2)["x"].item() == pytest.approx(np.float64(0.999) ** 1500)
