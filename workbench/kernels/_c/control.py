"""C for the statements of a block, and for its branches and loops."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from workbench.ir import BOOL, INT32, INT64, Node, ops, small
from workbench.kernels._c import gathering, memory
from workbench.kernels._c.function import Function, Lanes
from workbench.kernels._c.variance import find_varying, is_divergent
from workbench.kernels._c.vectors import Kind
from workbench.kernels._program.rewriting import Dependence
from workbench.kernels._program.statements import (
    Access,
    Allocate,
    Block,
    Branch,
    Check,
    Counted,
    Home,
    Let,
    Load,
    Loop,
    Print,
    Statement,
    Store,
    nested,
)


def lane_count(loop: Counted, varying: Dependence, register_bytes: int) -> int:
    """As many as fill a register with the loop's narrowest floats.

    Around an inner loop it takes two registers. Their chains of arithmetic overlap, and they share
    the work that is the same in every lane.
    """
    values = (result for each in nested(loop.body) for result in each.results if result in varying)
    sizes = {value.dtype.itemsize for value in values if value.type.is_float}
    registers = 2 if any(isinstance(each, Loop) for each in nested(loop.body)) else 1
    return registers * register_bytes // min(sizes, default=4)


def word(node: Node) -> str:
    """The member of a `wb_word` that holds it."""
    return "real" if node.type.is_float else "whole"


class Control(Function):
    """Writes every statement but a parallel loop."""

    def block(self, block: Block) -> None:
        """Write its statements."""
        for statement in block.statements:
            self.statement(statement)

    def statement(self, statement: Statement) -> None:
        """Write one."""
        lanes = self.lanes
        varies = lanes and any(operand in lanes.varying for operand in statement.operands)
        match statement:
            case Let(results=(node,)):
                self.define(node, self._expression(node))
            case Allocate(array=array, operands=(count,)) if array.home is Home.TAPE:
                memory.write_tape(self, array, self._extreme(count, "most"))
            case Allocate():
                memory.write_allocation(self, statement)
            case Access(array=array) if array.home is Home.TAPE:
                memory.write_tape_access(self, statement)
            case Load() if lanes and varies:
                gathering.write_load(self, lanes, statement)
            case Load():
                memory.write_load(self, statement)
            case Store() if lanes:
                gathering.write_store(self, lanes, statement)
            case Store():
                memory.write_store(self, statement)
            case Check() if lanes and varies:
                gathering.write_check(self, lanes, statement)
            case Check():
                memory.write_check(self, statement)
            case Print():
                self._print(statement)
            case Branch() if lanes and varies:
                self._masked_branch(lanes, statement)
            case Branch():
                self._branch(statement)
            case Loop(lanes=True):
                with self.across_lanes(statement, "0", self.value(statement.count)):
                    self.block(statement.body)
            case Loop():
                self._loop(statement)

    def _expression(self, node: Node) -> str:
        vectors, kind = self.vectors, self.kind(node)
        if node.op is small.pick:
            items = [self.items(source) for source in node.inputs]
            return vectors.build(kind, [items[s][item] for s, item in node.attributes["places"]])
        if node.op is small.choose:
            return self._choice(
                kind, node.inputs[0], [self.value(o, kind.width) for o in node.inputs[1:]]
            )
        operands = [self.value(source, kind.width) for source in node.inputs]
        return vectors.apply(node.op, Kind(node.inputs[-1].dtype, kind.width), operands, kind)

    def _choice(self, kind: Kind, position: Node, options: Sequence[str]) -> str:
        """An array, or a chain of selections if the lanes choose differently."""
        vectors, name, places = self.vectors, self.value(position), self.kind(position)
        if places.width == 1:
            at = f"{memory.is_inside(name, str(len(options)))} ? {name} : 0"
            return f"({vectors.type(kind)}[]){{{', '.join(options)}}}[{at}]"
        chosen = options[0]
        for number, option in list(enumerate(options))[1:]:
            is_it = vectors.apply(ops.equal, places, [name, vectors.splat(places, str(number))])
            chosen = vectors.select(kind, is_it, option, chosen)
        return chosen

    def _print(self, statement: Print) -> None:
        words = [f"{{.{word(v)} = {item}}}" for v in statement.operands for item in self.items(v)]
        listed = f"(wb_word[]){{{', '.join(words)}}}" if words else "0"
        self.line(f"TRY(host->print(host, {self.unit.site(statement)}, ({listed})));")

    def _assign(
        self, targets: Sequence[Node], values: Sequence[Node], mask: str | None = None
    ) -> None:
        for target, value in zip(targets, values, strict=True):
            kind, name = self.kind(target), self.value(target)
            new = self.value(value, kind.width)
            self.line(f"{name} = {self.vectors.select(kind, mask, new, name) if mask else new};")

    def _branch(self, branch: Branch) -> None:
        for result in branch.results:
            self.define(result, "{0}", is_constant=False)
        for heading, block in zip(
            (f"if ({self.value(branch.operands[0])})", "else"), branch.blocks, strict=True
        ):
            if block.statements or block.yields or heading != "else":
                with self.braces(heading):
                    self.block(block)
                    self._assign(branch.results, block.yields)

    @contextmanager
    def _only(self, lanes: Lanes, mask: str) -> Iterator[Lanes]:
        """Turn off the lanes outside `mask` meanwhile."""
        name = self.temporary(self.vectors.type(Kind(BOOL, lanes.width)), "mask", mask)
        bits = self.temporary("int", "on", self.vectors.bits(lanes.width, name))
        outer, self.lanes = self.lanes, replace(lanes, mask=name, bits=bits)
        yield self.lanes
        self.lanes = outer

    def _masked_branch(self, lanes: Lanes, branch: Branch) -> None:
        for result in branch.results:
            self.define(result, "{0}", is_constant=False)
        kind, taken = Kind(BOOL, lanes.width), self.value(branch.operands[0])
        other = self.vectors.apply(ops.bitwise_xor, kind, [taken, self.vectors.splat(kind, "true")])
        for is_else, block in enumerate(branch.blocks):
            if block.statements or block.yields:
                mask = self._both(lanes, lanes.mask, f"({other})" if is_else else taken)
                with self._only(lanes, mask) as inner, self.braces(f"if ({inner.bits})"):
                    self.block(block)
                    self._assign(branch.results, block.yields, inner.mask if is_else else None)

    def _extreme(self, count: Node, end: str) -> str:
        """The "most" or the "least" that `count` is in any lane that is on."""
        if not self.lanes or count not in self.lanes.varying:
            return self.value(count)
        name, each = (
            self.unit.fresh(end),
            gathering.lane_of(self.kind(count), self.value(count), "lane"),
        )
        self.line(f"int64_t {name} = {'0' if end == 'most' else 'INT64_MAX'};")
        beats = f"{each} {'>' if end == 'most' else '<'} {name}"
        self.line(f"EACH_LANE({self.lanes.bits}) if ({beats}) {name} = {each};")
        return name

    def _loop(self, loop: Loop) -> None:
        """The results carry the state. An innermost loop needs no mask while no lane has left."""
        for result, first in zip(loop.results, loop.initial, strict=True):
            self.define(result, self.value(first, self.kind(result).width), is_constant=False)
        lanes, count = self.lanes, self._extreme(loop.count, "most")
        masked = lanes if lanes and is_divergent(loop, lanes.varying) else None
        spans = [("0", count, masked)]
        if masked and not loop.guarded and not any(isinstance(s, Loop) for s in nested(loop.body)):
            least = self._extreme(loop.count, "least")
            spans = [("0", least, None), (f"({least} > 0 ? {least} : 0)", count, masked)]
        for span in reversed(spans) if loop.backward else spans:
            self._iterations(loop, *span)

    def _iterations(self, loop: Loop, start: str, stop: str, masked: Lanes | None) -> None:
        index = self.name(loop.index)
        forward = f"{index} = {start}; {index} < {stop}; {index}++"
        heading = f"{index} = {stop}; {index}-- > {start};" if loop.backward else forward
        with self.braces(f"for (int64_t {heading})"), ExitStack() as inside:
            self.line("POLL();")
            for state, result in zip(loop.state, loop.results, strict=True):
                self.define(state, self.value(result))
            if masked:
                masked = inside.enter_context(self._only(masked, self._still_looping(masked, loop)))
            if loop.guarded:
                self.line(f"if (!{masked.bits if masked else self.value(loop.state[0])}) break;")
            self.block(loop.body)
            self._assign(loop.results, loop.body.yields, masked.mask if masked else None)

    def _still_looping(self, lanes: Lanes, loop: Loop) -> str:
        mask = lanes.mask
        if loop.count in lanes.varying:
            operands = [self.value(node, lanes.width) for node in (loop.index, loop.count)]
            below = self.vectors.apply(ops.less, Kind(INT64, lanes.width), operands)
            mask = self._both(lanes, mask, below)
        return (
            self._both(lanes, mask, self.value(loop.state[0], lanes.width))
            if loop.guarded
            else mask
        )

    def _both(self, lanes: Lanes, first: str, second: str) -> str:
        return self.vectors.apply(ops.bitwise_and, Kind(BOOL, lanes.width), [first, second])

    @contextmanager
    def across_lanes(self, loop: Counted, start: str, stop: str) -> Iterator[Lanes]:
        """A loop that takes a register's worth of iterations at a time."""
        vectors, varying = self.vectors, find_varying(loop)
        width = lane_count(loop, varying, vectors.register_bytes)
        first, wide, narrow = self.unit.fresh("first"), Kind(INT64, width), Kind(INT32, width)
        numbers = [str(lane) for lane in range(width)]
        left = vectors.splat(narrow, f"{stop} - {first} < {width} ? {stop} - {first} : {width}")
        mask = vectors.apply(ops.less, narrow, [vectors.build(narrow, numbers), left])
        with self.braces(f"for (int64_t {first} = {start}; {first} < {stop}; {first} += {width})"):
            self.line("POLL();")
            with self._only(Lanes(width, varying, loop.index, first, "", ""), mask) as lanes:
                indices = [vectors.splat(wide, first), vectors.build(wide, numbers)]
                self.define(loop.index, vectors.apply(ops.add, wide, indices))
                yield lanes
