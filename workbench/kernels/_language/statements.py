"""Translating statements, and calls of helpers."""

import ast
import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import FunctionType
from typing import Any

from workbench.errors import InvalidTypeError, InvalidValueError, KernelError, WorkbenchError
from workbench.ir import BOOL, Node
from workbench.kernels._language import indexing
from workbench.kernels._language.arithmetic import as_dtype, binary, fitted, negation, unary
from workbench.kernels._language.builder import Builder
from workbench.kernels._language.expressions import AXES
from workbench.kernels._language.flow import DONE, NO_JUMPS, RESULT, SKIP, STOP, Flow
from workbench.kernels._language.merging import ANYTHING
from workbench.kernels._language.sequences import as_items, unpacked
from workbench.kernels._language.source import Source
from workbench.kernels._language.values import Region, Unusable, Value, leaves
from workbench.kernels._program.statements import Line
from workbench.kernels._types import ValueType

_ENDLESS = 2**63 - 1
# Short loops of constant length are written out, which makes their indices constants.
_LONGEST_UNROLLED = 4
_MOST_UNROLLED = 32


def _jumps(statements: Sequence[ast.AST], *, is_nested: bool = False) -> Iterator[ast.stmt]:
    """Those that leave an iteration of the loop whose body this is."""
    for node in statements:
        if isinstance(node, ast.Return) or (
            isinstance(node, ast.Break | ast.Continue) and not is_nested
        ):
            yield node
        is_inner = is_nested or isinstance(node, ast.For | ast.While)
        yield from _jumps(list(ast.iter_child_nodes(node)), is_nested=is_inner)


def _assigned(loop: ast.For | ast.While) -> Iterator[str]:
    for node in ast.walk(loop):
        if isinstance(getattr(node, "ctx", None), ast.Store):
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            if isinstance(node, ast.Name):
                yield node.id


def as_declared(value: Value, annotation: Any, subject: str) -> Value:
    """`value` as its annotation has it, if that is one of our types."""
    return fitted(value, annotation._type, subject) if isinstance(annotation, ValueType) else value


class Body(Flow):
    """One call of one function."""

    def __init__(
        self,
        builder: Builder,
        source: Source,
        arguments: dict[str, Value],
        callers: tuple[FunctionType, ...] = (),
    ) -> None:
        super().__init__(builder, source, arguments | NO_JUMPS | {RESULT: ANYTHING})
        self._callers = (*callers, source.function)
        self._call_line: Line | None = builder.line if callers else None
        self._loop_depth = 0

    def run(self) -> Value:
        """Translate the whole function, and give what it returns."""
        self._statements(self.source.tree.body)
        result, line = self.names[RESULT], self.source.line(self.source.tree, self._call_line)
        if result is ANYTHING or result is None:
            return None
        if isinstance(result, Unusable):
            raise line.error(f"{RESULT} {result.reason.removesuffix(' here')}")
        if self.names[DONE] is not True:
            raise line.error(f"{self.source.name} returns a value on only some paths")
        return result

    def inline(self, function: FunctionType, arguments: Sequence[Value], options: Any) -> Value:
        if function in self._callers:
            raise InvalidValueError(f"{function.__name__} calls itself; write it as a loop")
        try:
            source, line = Source(function), self.builder.line
            given = inspect.signature(function, follow_wrapped=False).bind(*arguments, **options)
        except (TypeError, KernelError) as error:
            raise InvalidTypeError(f"cannot call {function.__name__}: {error}") from None
        passed = set(given.arguments)
        given.apply_defaults()
        names = {}
        for name, value in given.arguments.items():
            if name not in passed:
                value = self._capture((source, name), partial(given.arguments.get, name), name)
            names[name] = as_declared(value, source.annotation(name), name)
        result = Body(self.builder, source, names, self._callers).run()
        self.builder.line = line
        return result

    def _statements(self, statements: Sequence[ast.stmt]) -> None:
        for place, statement in enumerate(statements):
            skip = self.names[SKIP]
            if isinstance(skip, Node):
                self.branch(skip, self._skipping, partial(self._not_skipping, statements[place:]))
            if skip is not False:
                return
            line = self.builder.line = self.source.line(statement, self._call_line)
            try:
                self._statement(statement)
            except KernelError:
                raise
            except WorkbenchError as error:
                raise line.error(str(error)) from None

    def _skipping(self) -> None:
        self.names |= {SKIP: True} | ({} if self._loop_depth else {DONE: True})

    def _not_skipping(self, statements: Sequence[ast.stmt]) -> None:
        self.names |= NO_JUMPS
        self._statements(statements)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, value):
                self.builder.naming = getattr(targets[0], "id", self.builder.naming)
                found = self.value(value)
                for target in targets:
                    self.assign(target, found)
            case ast.AnnAssign(target, annotation, value) if value:
                kind = self.value(annotation)
                self.assign(target, as_declared(self.value(value), kind, ast.unparse(target)))
            case ast.AugAssign(target, symbol, value):
                self._update(target, type(symbol), value)
            case ast.Expr(value):
                self.value(value)
            case ast.If(test, yes, no):
                self.branch(
                    self.value(test), partial(self._statements, yes), partial(self._statements, no)
                )
            case ast.For(orelse=[]):
                self._for(node)
            case ast.While(orelse=[]):
                self._while(node)
            case ast.Break() | ast.Continue():
                self._note_jump(ast.unparse(node))
                self.names |= {SKIP: True, STOP: isinstance(node, ast.Break)}
            case ast.Return(value):
                self._return(value and self.value(value))
            case ast.Assert(test, message):
                words = self.value(message) if message else "an assertion failed"
                if not isinstance(words, str):
                    raise InvalidTypeError("the message of an assertion must be constant text")
                self.builder.forbid(as_dtype(negation(self.value(test)), BOOL), words)
            case ast.Pass():
                pass
            case _:
                raise InvalidTypeError("a kernel cannot have this statement")

    def _note_jump(self, word: str) -> None:
        self.builder.jumps.append((word, self.builder.line))

    def _return(self, value: Value) -> None:
        if self._loop_depth:
            self._note_jump("return inside a loop")
        if value is not None:
            value = as_declared(value, self.source.annotation("return"), RESULT)
        self.names |= {SKIP: True, STOP: True, DONE: True, RESULT: value}

    def assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.names[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            values = unpacked(self.builder, value)
            if len(values) != len(target.elts):
                raise InvalidValueError(
                    f"cannot unpack {len(values)} values into {len(target.elts)}"
                )
            for part, item in zip(target.elts, values, strict=True):
                self.assign(part, item)
        else:
            self._write(*self._place(target), value, adds=False)

    def _place(self, target: ast.expr) -> tuple[str, Value, list[Value]]:
        """The name that is written to, its value, and every index on the way."""
        if isinstance(target, ast.Name) and target.id in self.names:
            return target.id, self.reference(target), []
        if isinstance(target, ast.Subscript) or getattr(target, "attr", None) in AXES:
            assert isinstance(target, ast.Subscript | ast.Attribute)
            name, whole, key = self._place(target.value)
            if any(isinstance(index, slice) for index in key):
                raise InvalidTypeError("to write to a slice, put all the indices in one bracket")
            key += (
                self.key(target.slice) if isinstance(target, ast.Subscript) else [AXES[target.attr]]
            )
            while (
                key
                and isinstance(whole, tuple)
                and any(isinstance(v, Region) for v in leaves(whole))
            ):
                whole = indexing.select(self.builder, whole, [key.pop(0)], name)
            return name, whole, key
        raise InvalidTypeError(
            f"cannot write to {ast.unparse(target)}; a kernel changes only its own variables and "
            "the fields that it is given"
        )

    def _write(
        self, name: str, whole: Value, key: list[Value], value: Value, *, adds: bool
    ) -> None:
        if isinstance(whole, Region):
            indexing.store(self.builder, whole, key, value, adds=adds)
        else:
            self.names[name] = indexing.updated(self.builder, whole, key, value, name, adds=adds)

    def _update(self, target: ast.expr, symbol: type, node: ast.expr) -> None:
        builder = self.builder
        if isinstance(target, ast.Name):
            self.names[target.id] = binary(builder, symbol, self.value(target), self.value(node))
            return
        name, whole, key = self._place(target)
        if symbol in (ast.Add, ast.Sub):
            earlier = len(builder.written)
            change = unary(builder, ast.USub if symbol is ast.Sub else ast.UAdd, self.value(node))
            if isinstance(whole, Region) and whole.array in builder.written[earlier:]:
                raise InvalidValueError(f"both sides write to {name}; give the right its own line")
            self._write(name, whole, key, change, adds=True)
        else:
            old = indexing.as_element(builder, indexing.select(builder, whole, key, name))
            self._write(
                name, whole, key, binary(builder, symbol, old, self.value(node)), adds=False
            )

    def _for(self, node: ast.For) -> None:
        builder, sequence = self.builder, self.reference(node.iter)
        items = as_items(builder, sequence)

        def iterate(index: int | Node) -> None:
            self.assign(node.target, indexing.as_element(builder, items.at(index)))
            self._statements(node.body)

        count = items.count
        is_short = isinstance(count, int) and count <= min(
            _LONGEST_UNROLLED, _MOST_UNROLLED // builder.unrolled
        )
        is_wanted = (is_short or isinstance(sequence, tuple)) and not any(_jumps(node.body))
        if not (is_wanted and isinstance(count, int) and self._unroll(node, count, iterate)):
            self._repeat(node, count, iterate, getattr(node.target, "id", "index"))

    def _unroll(self, node: ast.For, count: int, iterate: Callable[[int], None]) -> bool:
        """Whether that worked. What is wrong for one index may lie in a branch that it skips."""
        builder = self.builder
        names, outer, depth = dict(self.names), builder.unrolled, self._loop_depth
        builder.unrolled *= max(count, 1)
        try:
            with builder.attempt():
                for index in range(count):
                    iterate(index)
        except KernelError:
            if not any(isinstance(part, ast.If | ast.IfExp) for part in ast.walk(node)):
                raise
            self.names, self._loop_depth = names, depth
            return False
        finally:
            builder.unrolled = outer
        return True

    def _while(self, node: ast.While) -> None:
        self._note_jump("while")

        def leave() -> None:
            self.names |= {SKIP: True, STOP: True}

        def iterate(index: Node) -> None:
            self.branch(self.value(node.test), partial(self._statements, node.body), leave)

        self._repeat(node, _ENDLESS, iterate, "round")
        is_endless = isinstance(node.test, ast.Constant) and node.test.value
        kinds = {type(jump) for jump in _jumps(node.body)}
        if is_endless and ast.Return in kinds and ast.Break not in kinds:
            self.names |= {SKIP: True, STOP: True, DONE: True}

    def _repeat(
        self, node: ast.For | ast.While, count: int | Node, iterate: Any, label: str
    ) -> None:
        kinds = {type(jump) for jump in _jumps(node.body)}
        assigned = {*_assigned(node), *((DONE, RESULT) if ast.Return in kinds else ())}
        can_stop = isinstance(node, ast.While) or bool(kinds - {ast.Continue})
        self._loop_depth += 1
        self.loop(count, iterate, assigned, label=label, can_stop=can_stop)
        self._loop_depth -= 1
