"""A program as text."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from workbench.ir import Node, Type, format_attributes, ops, small
from workbench.kernels._program.schedule import scheduled
from workbench.kernels._program.statements import (
    Access,
    Allocate,
    Array,
    Block,
    Branch,
    Check,
    Counted,
    Home,
    Let,
    Load,
    Loop,
    Parallel,
    Print,
    Program,
    Statement,
    Store,
)


def type_name(kind: Type) -> str:
    """Such as f32, or f64[3, 3]."""
    dtype = kind.dtype
    name = "bool" if dtype.kind == "b" else f"{dtype.kind}{8 * dtype.itemsize}"
    return f"{name}{list(kind.shape)}" if kind.shape else name


def _declaration(array: Array) -> str:
    element = type_name(array.element)
    return f"{array.name}: {f'Field[{element}, {array.rank}]' if array.rank else element}"


class _Printer:
    def __init__(self) -> None:
        self._names: dict[Node, str] = {}
        self._taken: Counter[str] = Counter()

    def _name(self, node: Node) -> str:
        if node.op is ops.constant:
            value = str(node.dtype.type(node.attributes["value"]))
            return f"{type_name(node.type)}({value})" if node.shape else value
        if node.op is small.literal:
            return str(np.reshape(node.attributes["items"], node.shape).tolist())
        if node not in self._names:
            stem = node.attributes.get("name", "")
            count = self._taken[stem]
            self._taken[stem] += 1
            self._names[node] = f"%{stem}.{count}" if stem and count else f"%{stem or count}"
        return self._names[node]

    def _list(self, nodes: Iterable[Node]) -> str:
        return ", ".join(map(self._name, nodes))

    def _place(self, access: Access) -> str:
        text = f"{access.array.name}[{self._list(access.indices)}]".removesuffix("[]")
        is_whole = len(access.items) == access.array.element.size
        text += "" if is_whole else f".items{list(access.items)}"
        return text + " if inside" * access.speculative

    def _loop(self, loop: Counted) -> str:
        span = f"range({self._name(loop.count)})"
        words = []
        if isinstance(loop, Loop):
            span = f"reversed({span})" if loop.backward else span
            pairs = zip(loop.state, loop.initial, strict=True)
            state = ", ".join(f"{self._name(name)} = {self._name(first)}" for name, first in pairs)
            words += [f"carrying {state}"] * bool(state)
            words += [f"while {self._name(loop.state[0])}"] if loop.guarded else []
        elif isinstance(loop, Parallel):
            words += ["in parallel"]
            words += [f"joining by {', '.join(map(str, loop.combiners))}"] * bool(loop.combiners)
            words += [f"sharing {', '.join(a.name for a in loop.shared)}"] * bool(loop.shared)
        words += ["across lanes"] * loop.lanes
        return " ".join([f"for {self._name(loop.index)} in {span}", *words]) + ":"

    def _action(self, statement: Statement) -> str:
        match statement:
            case Let(results=(node,)):
                arguments = [*map(self._name, node.inputs), *format_attributes(node.attributes)]
                return f"{node.op.name}({', '.join(arguments)})"
            case Allocate(array=array, source=source):
                filling = f" from {source.name}" if source else ""
                shape = self._list(statement.operands)
                verb = "tape" if array.home is Home.TAPE else "allocate"
                return (
                    f"{verb} {_declaration(array)}{f' of shape ({shape})' * bool(shape)}{filling}"
                )
            case Load():
                return self._place(statement)
            case Store(adds=adds):
                return f"{self._place(statement)} {'+' * adds}= {self._list(statement.values)}"
            case Check(operands=(value, limit)):
                return f"check 0 <= {self._name(value)} < {self._name(limit)}"
            case Print():
                return f"print({self._list(statement.operands)})"
            case Counted():
                return self._loop(statement)
        assert isinstance(statement, Branch)
        return f"if {self._list(statement.operands)}:"

    def lines(self, block: Block, indent: str) -> Iterator[str]:
        for statement in block.statements:
            results = ", ".join(f"{self._name(r)}: {type_name(r.type)}" for r in statement.results)
            yield f"{indent}{results}{' = ' * bool(results)}{self._action(statement)}"
            for number, inner in enumerate(statement.blocks):
                if number and (inner.statements or inner.yields):
                    yield f"{indent}else:"
                yield from self.lines(inner, indent + "    ")
        if block.yields:
            yield f"{indent}yield {self._list(block.yields)}"


def format_program(program: Program) -> str:
    """A line for each statement and node, in the order that they run."""
    heading = f"kernel {program.name}({', '.join(map(_declaration, program.arrays))}):"
    return "\n".join([heading, *_Printer().lines(scheduled(program).body, "    ")])
