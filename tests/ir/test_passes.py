from functools import reduce

import numpy as np
import pytest

import workbench as wb
from workbench import ir
from workbench._native import lib
from workbench.ir import _chains, composites, ops


def variable(*shape, dtype=ir.FLOAT32):
    return ops.variable(type=ir.Type(shape, dtype))


def names(outputs):
    return [node.op.name for node in ir.walk(outputs) if node.inputs and not node.op.view]


@pytest.mark.parametrize("activation", [ops.relu, ops.tanh, ops.sigmoid, ops.gelu, ops.silu])
@pytest.mark.parametrize("leading", [(4,), (5, 4)])
def test_bias_and_activation_join_their_product_and_the_old_graph_stays(activation, leading):
    product = composites.matmul(variable(*leading, 3), variable(3, 2))
    layer = activation(composites.elementwise(ops.add, product, variable(2)))
    assert names(ir.optimize([layer])) == ["fused_matmul"]
    assert names([layer]) == ["matmul", "add", activation.name]


def test_a_product_with_another_consumer_is_not_computed_twice():
    product = variable(4, 3) @ variable(3, 2)
    outputs = ir.optimize([ops.gelu(product), ops.exp(product)])
    assert names(outputs) == ["fused_matmul", "exp"]
    assert "activation=gelu, both=True" in ir.format_graph(outputs)


def test_a_chain_is_one_op_and_a_value_that_others_need_ends_it():
    x = variable(9)
    shared = ops.exp(x * x)
    outputs = ir.optimize([ops.sum_axis(shared, axis=0), ops.tanh(shared + x * x)])
    assert names(outputs) == ["multiply", "exp", "sum_axis", "fused"]
    assert "steps=[add($0, $1), tanh($2)]" in ir.format_graph(outputs)


def test_the_two_zeros_are_not_merged():
    x = variable(2)
    assert names(ir.merge_duplicates([x * 0.0, x * -0.0, x * 0.0])) == ["multiply"] * 2


def test_chains_are_cut_to_what_a_program_holds():
    assert (_chains.MOST_STEPS, _chains.MOST_INPUTS + 1) == (lib.WB_MAX_STEPS, lib.WB_MAX_INPUTS)
    arrays = np.random.default_rng(0).normal(size=(50, 700))
    with wb.fuse():
        wide = reduce(lambda total, row: total + row, map(wb.tensor, arrays))
        long = reduce(lambda value, _: abs(-value), range(50), wb.tensor(arrays))
    np.testing.assert_array_equal(wide.numpy(), reduce(np.add, arrays))
    np.testing.assert_array_equal(long.numpy(), abs(arrays))


def test_the_verifier_rejects_a_wrong_type_and_changes_that_cannot_run_last():
    weight, other = variable(3), variable(3)
    with pytest.raises(ValueError, match=r"exp should give float32\[3\], not float32\[4\]"):
        ir.verify([ir.Node(ops.exp, (weight,), {}, ir.Type((4,), ir.FLOAT32))])
    update = ops.assign(weight, ops.exp(other))
    ir.verify([update, ops.exp(weight)])
    with pytest.raises(ValueError, match="exp uses the result of a change in place"):
        ir.verify([ops.exp(update)])
    with pytest.raises(ValueError, match="assign reads a value that is changed in place"):
        ir.verify([update, ops.assign(other, weight)])
