"""What cannot be compiled says why, and shows the line."""

import re
import textwrap

import numpy as np
import pytest

import workbench as wb
from workbench import kernels as wk

HEADER = """import math, numpy as np
from workbench import kernels as wk
BIG, OUTER = np.zeros(1000), wk.zeros(3)
def again(n):
    return again(n)
def shaky(v):
    return v @ wk.vec2()
@wk.kernel
def faulty(x: wk.Field[wk.f32], n: wk.Field[wk.i32], v: wk.vec3, k: int):
"""

# The line at fault ends in a comment with what the message must hold.
BODIES = """
try:  # cannot have this statement
    pass
except Exception:
    pass

for i in range(k):  # cannot have this statement
    pass
else:
    pass

return {1: 2}  # cannot have the expression {1: 2}

return lambda: 1  # cannot have the expression

return nothing  # nothing is not defined

a = a + 1  # a has no value yet

if k:
    a = 1
return a  # a has a value on only some paths

for i in range(k):
    a = i
return a  # a is given a value only inside the loop

a = v
if k:
    a = wk.vec2()
return a  # a may be either vec2 or vec3

a, b = x, n
for i in range(k):
    a, b = b, a  # may be either the field

return v if k else wk.mat2()  # may be either vec3 or mat2

return v + wk.vec2()  # shapes differ

return v @ wk.mat2()  # cannot multiply vec3 by mat2

return v[3]  # index 3 is outside v, whose length is 3

return v[-4]  # index -4 is outside v

return (1, 2)[2]  # index 2 is outside

return v[0, 0]  # too few axes

return v[:k]  # must be constant integers

return x[0.5]  # an index must be one integer, not float

return x[1:]  # cannot be sliced

return x + 1  # the field x must be indexed here, as in x[i]

return x.sum()  # has only a shape

return v.nrom()  # did you mean "norm"?

return v.inverse()  # a square matrix

return v.trace()  # only a matrix has a trace

return v.cross(wk.vec4())  # vectors of three items

return v.dot()  # cannot call v.dot like this

return v.sum(axis=k)  # axis must be

return wk.vec3(1, 2)  # vec3 has 3 items, not 2

return [1, 2] + [3, 4]  # a list has no arithmetic

return k in (1, 2)  # does not have this operator

return v[[0, 1]]  # a list is no index

return 1 / 0  # division by zero

return (-8) ** 0.5  # not complex

return k + 2**70  # does not fit in i64

return math.gamma(x[0])  # cannot call math.gamma

return np.random.rand()  # cannot call np.random.rand

return k(1)  # k is not a function

return math.tua  # math has no tua

return BIG[k]  # pass it as an argument

OUTER[0] = 1  # a kernel changes only its own variables

return x  # only a whole field from wk.zeros can be returned

return "text"  # expected a number

n[0] = x[0]  # n holds i32, not floats

x[0] = v  # x holds f32, not vec3

if v:  # use .any() or .all()
    pass

a, b = v  # cannot unpack 3 values into 2

for i in range(0, k, 0):  # must not be zero
    pass

for i in range(x[0]):  # a bound of a range must be one integer
    pass

for i in k:  # i64 has no items
    pass

return sum(x)  # use a for loop

return [i for i in range(3) if k]  # must be constant

for i in range(k):
    y = wk.zeros(3)  # outside every loop and branch

return wk.zeros(n[0])  # must follow by plain arithmetic

print(f"{v:q}")  # cannot format by q

return again(k)  # again calls itself

return again(k, k)  # too many positional arguments
"""


def call(define, body):
    faulty = define(HEADER + textwrap.indent(body, "    "))["faulty"]
    return faulty(np.ones(3, "float32"), np.ones(3, "int32"), [1, 2, 3], 1)


@pytest.mark.parametrize("body", BODIES.strip().split("\n\n"))
def test_a_mistake_is_named_with_its_line(define, body):
    lines = body.splitlines()
    (place,) = (at for at, line in enumerate(lines) if "#" in line)
    with pytest.raises(wk.KernelError) as caught:
        call(define, body)
    message, *_, last = str(caught.value).splitlines()
    assert lines[place].partition("# ")[2] in message
    assert last == f"  line {10 + place}, in faulty: {lines[place].strip()}"


def test_a_mistake_in_a_helper_shows_who_called_it(define):
    expected = "line 7, in shaky: return v @ wk.vec2()\n  line 10, in faulty: return shaky(v)"
    with pytest.raises(wk.KernelError, match=re.escape(expected)):
        call(define, "return shaky(v)")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def f(a): pass", "a needs a type"),
        ("def f(a: wk.Field): pass", "a needs a type"),
        ("def f(*a): pass", r"cannot take \*"),
        ("def f(a: 'wk.f33'): pass", "cannot read the type"),
        ("def f(a: int):\n if a:\n  return 1", "returns a value on only some paths"),
        ("def f(a: int):\n if a:\n  return wk.vec2()\n return wk.vec3()", "either vec2 or vec3"),
        ("def f(a: int) -> wk.f32: pass", "nothing is returned"),
        ("def f(a: int) -> wk.Field[wk.f32]: return a", r"should be Field\[f32\]"),
        ("def f(a: int) -> wk.f32: return wk.vec2()", "holds f32, not vec2"),
        ("f = lambda a: a", "must be defined with def"),
        ("exec('def f(a: int): pass')", "source of f cannot be found"),
    ],
)
def test_a_faulty_signature_is_named(define, source, message):
    function = define(f"from workbench import kernels as wk\n{source}\n")["f"]
    with pytest.raises(wk.KernelError, match=message):
        wk.kernel(function)(1)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: wk.kernel(print), "made of a function"),
        (lambda: wk.kernel(mode="gpu")(call), 'mode must be "simd", "matrix" or "scalar"'),
        (lambda: wk.Kernel(call, "simd", True), "in lower case"),
        (lambda: wk.Field([1.0], wk.f32), "in lower case"),
        (lambda: wk.Field[float], "something like wk.f32"),
        (lambda: wk.Field[wk.f32, 9], "at most 8"),
        (lambda: wk.Field[wk.f32, 1, 2], r"write Field\[element\]"),
        (lambda: wk.vector(0), "at least 1"),
        (lambda: wk.matrix(20, 20), "at most 256 items"),
        (lambda: wk.vector(2, wk.vec2), "must be numbers"),
        (lambda: wk.vec3(1, 2), "3 items, not 2"),
        (lambda: wk.vec3.identity(), "only a matrix"),
    ],
)
def test_a_misuse_is_named(attempt, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        attempt()
