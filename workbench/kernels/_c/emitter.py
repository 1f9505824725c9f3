"""A whole program as C, with a function for each parallel loop.

Totals are kept in 64 bits, in `WB_SLOTS` slots that the iterations take in turn. The slots and then
the pieces are joined in order, so a total has the same bits for any number of lanes or threads.
"""

from collections.abc import Sequence
from typing import NamedTuple

from workbench._native import lib
from workbench.ir import BOOL, FLOAT64, INT64, DType, Node, Op, Type
from workbench.kernels._c.control import Control, lane_count, word
from workbench.kernels._c.function import Lanes, Unit
from workbench.kernels._c.variance import find_varying
from workbench.kernels._c.vectors import Kind, Vectors, number_type
from workbench.kernels._passes.reductions import identity_of
from workbench.kernels._program.schedule import scheduled
from workbench.kernels._program.statements import Array, Check, Parallel, Print, Program, Statement

_PRELUDE = r"""#include "wb_host.h"

#ifndef __has_builtin
#define __has_builtin(name) 0
#endif
#define INLINE static inline __attribute__((always_inline))
#define RARE static __attribute__((noinline, cold))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TRY(success) if (UNLIKELY(!(success))) return false
#define POLL() if (UNLIKELY(--patience < 0)) { TRY(host->poll(host)); patience = host->patience; }
#define CHECK(site, index, length) \
    if (UNLIKELY((uint64_t)(index) >= (uint64_t)(length))) \
        return host->fail(host, site, index, length)
#define CHECK_LANES(site, failed, Item, indices, length) \
    for (const int bad = failed; UNLIKELY(bad);) { \
        const __typeof__(indices) copy = indices; \
        return host->fail(host, site, ((const Item *)&copy)[__builtin_ctz(bad)], length); \
    }
#define EACH_LANE(on) \
    for (int rest = on, lane; rest && (lane = __builtin_ctz(rest), 1); rest &= rest - 1)
#define FIND_OFFSETS(at, width, on, offset) \
    int64_t at[width]; \
    for (int each = 0; each < width; each++) { \
        const int lane = on >> each & 1 ? each : on ? __builtin_ctz(on) : 0; \
        at[each] = offset; \
    }
"""

_PIECE_PARAMETERS = "wb_host *host, const void *captured, int64_t start, int64_t stop, void *totals"

ENTRY = "wb_entry"


class Code(NamedTuple):
    """A C file, and what its numbers stand for."""

    support: str
    main: str
    arrays: Sequence[Array]
    sites: Sequence[Check | Print]
    functions: Sequence[tuple[str, DType]]


class _Total(NamedTuple):
    """One item of one result of a parallel loop."""

    combiner: Op
    result: Node
    item: int

    @property
    def dtype(self) -> DType:
        return {"f": FLOAT64, "i": INT64, "b": BOOL}[self.result.dtype.kind]

    @property
    def identity(self) -> Node:
        """That of the narrow dtype, to which the total returns."""
        return identity_of(self.combiner, Type((), self.result.dtype))


class _Emitter(Control):
    def finish(self, heading: str, start: Sequence[str] = ()) -> None:
        lines = [*start, "    int64_t patience = host->patience;", *self.body()]
        end = ["    host->patience = patience;", "    return true;", "}"]
        self.unit.functions.append("\n".join([f"{heading} {{", *lines, *end]))

    def statement(self, statement: Statement) -> None:
        if isinstance(statement, Parallel):
            self._distribute(statement)
        else:
            super().statement(statement)

    def _join(self, total: _Total, target: str, value: str, width: int = 1) -> None:
        joined = self.vectors.apply(total.combiner, Kind(total.dtype, width), [target, value])
        self.line(f"{target} = {joined};")

    def _piece(self, loop: Parallel, totals: Sequence[_Total]) -> None:
        """The iterations from `start` up to `stop`."""
        self.only_summed = loop.shared
        vectors, slots = self.vectors, lib.WB_SLOTS
        width = lane_count(loop, find_varying(loop), vectors.register_bytes) if loop.lanes else 1
        names = [self.unit.fresh("slots") for _ in totals]
        for name, total in zip(names, totals, strict=True):
            kind = Kind(total.dtype, width)
            self.line(f"{vectors.type(kind)} {name}[{slots // width}];")
            empty = vectors.splat(kind, self.value(total.identity))
            self.line(
                f"for (int slot = 0; slot < {slots // width}; slot++) {name}[slot] = {empty};"
            )
        if loop.lanes:
            with self.across_lanes(loop, "start", "stop") as lanes:
                self._iterate(
                    loop,
                    totals,
                    [f"{n}[({lanes.first} & {slots - 1}) / {width}]" for n in names],
                    lanes,
                )
        else:
            index = self.name(loop.index)
            with self.braces(f"for (int64_t {index} = start; {index} < stop; {index}++)"):
                self.line("POLL();")
                self._iterate(loop, totals, [f"{n}[{index} & {slots - 1}]" for n in names], None)
        for place, (name, total) in enumerate(zip(names, totals, strict=True)):
            item = "int32_t" if total.dtype == BOOL and width > 1 else number_type(total.dtype)
            with self.braces(""):
                self.line(f"{number_type(total.dtype)} total = {self.value(total.identity)};")
                with self.braces(f"for (int slot = 0; slot < {slots}; slot++)"):
                    self._join(total, "total", f"(({item} *){name})[slot]")
                self.line(f"((wb_word *)totals)[{place}].{word(total.result)} = total;")

    def _iterate(
        self, loop: Parallel, totals: Sequence[_Total], slots: Sequence[str], lanes: Lanes | None
    ) -> None:
        self.block(loop.body)
        shares = dict(zip(loop.results, loop.body.yields, strict=True))
        width = lanes.width if lanes else 1
        for total, slot in zip(totals, slots, strict=True):
            share, kind = shares[total.result], Kind(total.result.dtype, width)
            if lanes:
                sides = (self.value(node, width) for node in (share, total.identity))
                value = self.vectors.select(kind, lanes.mask, *sides)
            else:
                value = self.items(share)[total.item]
            self._join(total, slot, self.vectors.convert(kind, total.dtype, value), width)

    def _outline(self, loop: Parallel, totals: Sequence[_Total]) -> tuple[str, str]:
        """Write the loop's function. Gives its name, and a pointer to what it captures."""
        piece, name = _Emitter(self.unit), self.unit.fresh("loop")
        piece._piece(loop, totals)
        members = [
            (self.vectors.type(self.kind(node)), self.value(node)) for node in piece.captured
        ]
        if members:
            listed = " ".join(f"{kind} {member};" for kind, member in members)
            self.unit.functions.append(f"struct {name} {{ {listed} }};")
        piece.finish(
            f"static bool {name}({_PIECE_PARAMETERS})",
            [f"    const {k} {m} = ((const struct {name} *)captured)->{m};" for k, m in members],
        )
        values = ", ".join(member for _, member in members)
        return name, f"&(struct {name}){{{values}}}" if members else "0"

    def _distribute(self, loop: Parallel) -> None:
        pairs = zip(loop.combiners, loop.results, strict=True)
        totals = [
            _Total(op, result, item) for op, result in pairs for item in range(result.type.size)
        ]
        function, captured = self._outline(loop, totals)
        shared = ", ".join(str(self.unit.number_of(array)) for array in loop.shared)
        name = self.unit.fresh("parallel")
        self.line(
            f"wb_parallel {name} = {{{function}, {captured}, .count = {self.value(loop.count)}, "
            f".cost = {loop.cost}, .total_size = {8 * len(totals)}"
            + f", .shared = (int[]){{{shared}}}, .shared_count = {len(loop.shared)}" * bool(shared)
            + "};"
        )
        self.line("host->patience = patience;")
        self.line(f"TRY(host->distribute(host, &{name}));")
        self.line("patience = host->patience;")
        joined = {total: self.unit.fresh("total") for total in totals}
        for place, (total, target) in enumerate(joined.items()):
            self.line(f"{number_type(total.dtype)} {target} = {self.value(total.identity)};")
            with self.braces(f"for (int64_t piece = 0; piece < {name}.pieces; piece++)"):
                share = f"((const wb_word *){name}.totals)[piece * {len(totals)} + {place}]"
                self._join(total, target, f"{share}.{word(total.result)}")
        for result in loop.results:
            items = [target for total, target in joined.items() if total.result is result]
            self.define(result, self.vectors.build(self.kind(result), items))


def emit(program: Program, register_bytes: int) -> Code:
    """C for a program whose matrices have been expanded."""
    lengths = {node: (a, axis) for a in program.arrays for axis, node in enumerate(a.lengths)}
    unit = Unit(Vectors(register_bytes), list(program.arrays), lengths)
    entry = _Emitter(unit)
    entry.block(scheduled(program).body)
    entry.finish(f"bool {ENTRY}(wb_host *host)")
    support, main = (
        f"{_PRELUDE}\n{unit.vectors.definitions}\n\n",
        "\n\n".join(unit.functions) + "\n",
    )
    return Code(support, main, unit.arrays, unit.sites, unit.vectors.functions)
