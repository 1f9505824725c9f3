"""Checking that a program is well formed, so that a faulty pass fails before its code can run."""

from collections.abc import Sequence

from workbench.errors import InvalidValueError
from workbench.ir import BOOL, Node, Type, ops, walk
from workbench.kernels._program.printer import type_name
from workbench.kernels._program.statements import (
    INDEX,
    Access,
    Allocate,
    Array,
    Block,
    Branch,
    Check,
    Load,
    Loop,
    Parallel,
    Program,
    Statement,
    Store,
)

_CONDITION = Type((), BOOL)


def _types(nodes: Sequence[Node]) -> list[Type]:
    return [node.type for node in nodes]


def _expect(what: str, nodes: Sequence[Node], expected: Sequence[Type]) -> None:
    if _types(nodes) != list(expected):
        wanted, found = (", ".join(map(type_name, kinds)) for kinds in (expected, _types(nodes)))
        raise InvalidValueError(f"{what} should be ({wanted}), not ({found})")


def _expect_integers(nodes: Sequence[Node]) -> None:
    if any(node.shape or node.dtype.kind != "i" for node in nodes):
        raise InvalidValueError("an index must be one integer")


def _verify_access(access: Access) -> None:
    array = access.array
    _expect_integers(access.indices)
    values = access.results if isinstance(access, Load) else access.operands[array.rank :]
    is_inside = all(0 <= item < array.element.size for item in access.items)
    fits = sum(value.type.size for value in values) == len(access.items)
    if not (is_inside and fits) or any(value.dtype != array.element.dtype for value in values):
        raise InvalidValueError(f"the values do not fit the items of {array.name}")
    if isinstance(access, Store) and array.stored:
        raise InvalidValueError(f"{array.name} is converted as it is read, and cannot be written")


def _verify_types(statement: Statement) -> None:
    results = _types(statement.results)
    match statement:
        case Access():
            _verify_access(statement)
        case Allocate():
            _expect("a shape", statement.operands, [INDEX] * statement.array.rank)
        case Check():
            _expect_integers(statement.operands)
        case Branch():
            _expect("a condition", statement.operands, [_CONDITION])
        case Loop():
            _expect("a loop's operands", statement.operands, [INDEX, *results])
            _expect("a loop's parameters", statement.body.parameters, [INDEX, *results])
            _expect(
                "a guard", statement.state[: statement.guarded], [_CONDITION] * statement.guarded
            )
        case Parallel():
            _expect("a count and an index", (*statement.operands, statement.index), [INDEX] * 2)
    for block in statement.blocks:
        _expect("what a block yields", block.yields, results)


class _Verifier:
    def __init__(self) -> None:
        self._defined: set[Node] = set()
        self._typed: set[Node] = set()

    def _define(self, variables: Sequence[Node], visible: set[Node | Array]) -> None:
        if not self._defined.isdisjoint(variables):
            raise InvalidValueError("a variable is defined twice")
        self._defined.update(variables)
        visible.update(variables)

    def _use(self, nodes: Sequence[Node], visible: set[Node | Array]) -> None:
        for node in walk(nodes, skip=visible.__contains__):
            if node.op is ops.variable:
                raise InvalidValueError(f"%{node.attributes['name']} is used where it is undefined")
            if node not in self._typed:
                expected = node.op.rule(*_types(node.inputs), **node.attributes)
                _expect(f"the result of {node.op.name}", [node], [expected])
                self._typed.add(node)
            visible.add(node)

    def block(self, block: Block, visible: set[Node | Array]) -> None:
        self._define(block.parameters, visible)
        for statement in block.statements:
            self._use(statement.operands, visible)
            if isinstance(statement, Allocate):
                visible.add(statement.array)
            if isinstance(statement, Access) and statement.array not in visible:
                raise InvalidValueError(f"{statement.array.name} is used before it has memory")
            _verify_types(statement)
            for inner in statement.blocks:
                self.block(inner, set(visible))
            self._define(statement.results, visible)
        self._use(block.yields, visible)


def verify(program: Program) -> None:
    """Raise unless every type agrees, and every value is defined once and before its uses."""
    lengths = [length for array in program.arrays for length in array.lengths]
    _Verifier().block(program.body, {*program.arrays, *lengths})
