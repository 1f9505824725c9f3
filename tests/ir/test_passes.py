import pytest

from workbench import ir
from workbench.ir import composites, ops


def variable(*shape, dtype=ir.FLOAT32):
    return ops.variable(type=ir.Type(shape, dtype))


def names(outputs):
    return [node.op.name for node in ir.walk(outputs) if node.inputs]


def test_bias_and_relu_join_their_product_and_the_old_graph_is_untouched():
    product = ops.matmul(variable(4, 3), variable(3, 2))
    layer = ops.relu(composites.elementwise(ops.add, product, variable(2)))
    (fused,) = ir.optimize([layer])
    assert names([fused]) == ["fused_matmul"]
    assert fused.attributes == {"bias": True, "relu": True, "gate": False}
    assert names([layer]) == ["matmul", "broadcast", "add", "relu"]


def test_a_product_with_another_consumer_is_not_computed_twice():
    product = ops.matmul(variable(4, 3), variable(3, 2))
    assert names(ir.optimize([ops.relu(product), ops.exp(product)])) == ["matmul", "relu", "exp"]


def test_the_verifier_rejects_a_wrong_type_and_a_read_after_an_update():
    weight, scalar = variable(3), variable(dtype=ir.FLOAT64)
    with pytest.raises(ValueError, match=r"exp should give float32\[3\], not float32\[4\]"):
        ir.verify([ir.Node(ops.exp, (weight,), {}, ir.Type((4,), ir.FLOAT32))])
    update = ops.adamw(weight, variable(3), variable(3), variable(3), scalar, scalar)
    ir.verify([ops.exp(weight), update])
    with pytest.raises(ValueError, match="exp reads a value after it was changed in place"):
        ir.verify([update, ops.exp(weight)])
