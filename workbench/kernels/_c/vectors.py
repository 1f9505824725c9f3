"""C for numbers and the compiler's vector types, and the small functions that they need.

A vector wider than a register is a struct of two halves, since GCC would keep it in memory. A
vector of booleans is a mask of 32-bit lanes that are all ones or all zeros.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.ir import BOOL, FLOAT32, FLOAT64, INT32, INT64, DType, Op, ops, small


class Kind(NamedTuple):
    """A C type: `width` numbers of one dtype."""

    dtype: DType
    width: int = 1

    @property
    def item_size(self) -> int:
        return 4 if self.dtype == BOOL else self.dtype.itemsize

    @property
    def half(self) -> "Kind":
        return Kind(self.dtype, self.width // 2)

    @property
    def mask(self) -> "Kind":
        return Kind(BOOL, self.width)

    def __str__(self) -> str:
        stem = "mask" if self.dtype == BOOL else f"{self.dtype.kind}{8 * self.item_size}"
        return stem if self.width == 1 else f"{stem}{'x' * (self.dtype != BOOL)}{self.width}"


def number_type(dtype: DType) -> str:
    """The C name of a dtype."""
    if dtype.kind == "f":
        return "float" if dtype == FLOAT32 else "double"
    return "bool" if dtype == BOOL else f"{dtype.name}_t"


def number(value: float, dtype: DType) -> str:
    """A constant that C reads back exactly."""
    if dtype == BOOL:
        return "true" if value else "false"
    if dtype.kind == "i":
        text = (
            f"INT{8 * dtype.itemsize}_MIN"
            if -value == 2 ** (8 * dtype.itemsize - 1)
            else str(value)
        )
        return f"({text})" if value < 0 else text
    suffix = "f" * (dtype == FLOAT32)
    if math.isnan(value):
        return f'__builtin_nan{suffix}("")'
    size = (
        f"__builtin_inf{suffix}()" if math.isinf(value) else f"{dtype.type(abs(value))!s}{suffix}"
    )
    return f"(-{size})" if math.copysign(1, value) < 0 else size


_INFIX = {
    ops.add: "+",
    ops.subtract: "-",
    ops.multiply: "*",
    ops.divide: "/",
    ops.bitwise_and: "&",
    ops.bitwise_or: "|",
    ops.bitwise_xor: "^",
}
_COMPARISONS = {ops.equal: "==", ops.not_equal: "!=", ops.less: "<", ops.less_equal: "<="}
# The C library's name, and the arguments after the first of the x86 instruction.
_ROUNDINGS = {
    ops.sqrt: ("sqrt", ""),
    ops.floor: ("floor", ", 9"),
    ops.ceil: ("ceil", ", 10"),
    ops.round: ("rint", ", 8"),
}
# As in NumPy, these never trap.
_ON_INTEGERS = {
    ops.floor_divide: "b == 0 ? 0 : b == -1 ? -a : a / b - (a % b != 0 && (a < 0) != (b < 0))",
    ops.remainder: "b == 0 || b == -1 ? 0 : a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0)",
    small.left_shift: "b < 0 || b >= 8 * sizeof a ? 0 : a << b",
    small.right_shift: "b < 0 || b >= 8 * sizeof a ? -(a < 0) : a >> b",
}
# The core computes these an item at a time, and the others a register at a time.
_ITEMWISE = (ops.power, ops.floor_divide, ops.remainder)


class Vectors:
    """Spells operations, and collects the definitions that they use.

    Attributes
    ----------
    functions : list
        The core's elementwise functions that are called, by name and dtype.
    """

    def __init__(self, register_bytes: int) -> None:
        self.register_bytes = register_bytes
        self.functions: list[tuple[str, DType]] = []
        self._definitions: dict[str, str] = {}

    @property
    def definitions(self) -> str:
        """Each after those that it uses."""
        return "\n".join(self._definitions.values())

    def is_split(self, kind: Kind) -> bool:
        """Whether it is a struct of two halves."""
        return kind.width * kind.item_size > self.register_bytes

    def type(self, kind: Kind) -> str:
        """The name of the C type."""
        name = str(kind)
        if kind.width == 1:
            return number_type(kind.dtype)
        if name not in self._definitions:
            item = number_type(INT32 if kind.dtype == BOOL else kind.dtype)
            layout = f"vector_size({kind.width * kind.item_size}), aligned({kind.item_size})"
            self._definitions[name] = (
                f"typedef struct {{ {self.type(kind.half)} low, high; }} {name};"
                if self.is_split(kind)
                else f"typedef {item} {name} __attribute__(({layout}));"
            )
        return name

    def define(
        self,
        name: str,
        result: str,
        parameters: str,
        body: Callable[[], str],
        *,
        is_cold: bool = False,
    ) -> str:
        """The name of a function, which is defined if this is its first use."""
        if name not in self._definitions:
            text = body()
            start = "RARE" if is_cold else "INLINE"
            inside = f"\n    {text}\n" if "\n" in text else f" {text} "
            self._definitions[name] = f"{start} {result} {name}({parameters}) {{{inside}}}"
        return name

    def _function(
        self, stem: str, result: Kind, kinds: Sequence[Kind], value: Callable[..., str]
    ) -> str:
        """A function of one expression, whose parameters are a, b and c."""
        names = "abc"[: len(kinds)]
        parameters = ", ".join(f"{self.type(k)} {n}" for k, n in zip(kinds, names, strict=True))
        return self.define(
            f"{stem}_{kinds[-1]}", self.type(result), parameters, lambda: f"return {value(*names)};"
        )

    def build(self, kind: Kind, items: Sequence[str]) -> str:
        """A vector of these numbers, padded with the last."""
        if kind.width == 1:
            return items[0]
        padded = [*items, *[items[-1]] * (kind.width - len(items))]
        if self.is_split(kind):
            middle = kind.width // 2
            padded = [self.build(kind.half, part) for part in (padded[:middle], padded[middle:])]
        elif kind.dtype == BOOL:
            padded = [f"-{item}" for item in padded]
        return f"({self.type(kind)}){{{', '.join(padded)}}}"

    def splat(self, kind: Kind, value: str) -> str:
        """A vector with `value` in every lane."""
        if kind.width == 1:
            return value
        parameter, body = (
            f"{number_type(kind.dtype)} a",
            lambda: f"return {self.build(kind, ['a'])};",
        )
        return f"{self.define(f'splat_{kind}', self.type(kind), parameter, body)}({value})"

    def item(self, kind: Kind, vector: str, lane: int) -> str:
        """One lane, as a number."""
        if kind.width == 1:
            return vector
        if self.is_split(kind):
            side, lane = divmod(lane, kind.width // 2)
            return self.item(kind.half, f"{vector}.{'high' if side else 'low'}", lane)
        return f"({vector}[{lane}] != 0)" if kind.dtype == BOOL else f"{vector}[{lane}]"

    def halves(self, kind: Kind, vector: str) -> list[str]:
        """The low lanes and the high ones."""
        if self.is_split(kind):
            return [f"{vector}.low", f"{vector}.high"]
        middle = kind.width // 2
        sides = (range(middle), range(middle, kind.width))
        if middle == 1:
            return [self.item(kind, vector, lane) for lane in range(2)]
        half = self.type(kind.half)
        return [f"({half}){{{', '.join(f'{vector}[{lane}]' for lane in side)}}}" for side in sides]

    def _joined(self, kind: Kind, low: str, high: str) -> str:
        if self.is_split(kind):
            return f"({self.type(kind)}){{{low}, {high}}}"
        half, lanes = self.type(kind.half), range(kind.width // 2)
        items = ", ".join(f"{side}[{lane}]" for side in "ab" for lane in lanes)
        body = self._either(
            "__builtin_shufflevector",
            f"(a, b, {', '.join(map(str, range(kind.width)))})",
            f"({self.type(kind)}){{{items}}}",
        )
        name = self.define(f"join_{kind}", self.type(kind), f"{half} a, {half} b", lambda: body)
        return f"{name}({low}, {high})"

    @staticmethod
    def _either(builtin: str, arguments: str, otherwise: str, cast: str = "") -> str:
        # Clang owns to an x86 builtin even where the target lacks its instruction.
        needs = "defined(__SSE4_1__) && " * ("round" in builtin or "blendv" in builtin)
        return (
            f"#if {needs}__has_builtin({builtin})\n    return {cast}{builtin}{arguments};\n"
            f"    #else\n    return {cast}{otherwise};\n    #endif"
        )

    def _x86(self, stem: str, kind: Kind) -> str:
        size = kind.width * kind.item_size
        items = "ps" if kind.item_size == 4 else "pd"
        return f"__builtin_ia32_{stem}{items}{8 * size if size != 16 else ''}"

    def bits(self, width: int, mask: str) -> str:
        """An integer with a bit for each lane of a mask."""
        kind, floats = Kind(BOOL, width), Kind(FLOAT32, width)
        each = " | ".join(f"(a[{lane}] & {1 << lane})" for lane in range(width))

        def body() -> str:
            if self.is_split(kind):
                low, high = (self.bits(width // 2, half) for half in self.halves(kind, "a"))
                return f"return {low} | {high} << {width // 2};"
            return self._either(self._x86("movmsk", floats), f"(({self.type(floats)})a)", each)

        return f"{self.define(f'bits_{kind}', 'int', f'{self.type(kind)} a', body)}({mask})"

    def total(self, kind: Kind, vector: str) -> str:
        """The sum of the lanes."""
        if kind.width == 1:
            return vector

        def value(a: str) -> str:
            return self.total(kind.half, self.apply(ops.add, kind.half, self.halves(kind, a)))

        return f"{self._function('total', Kind(kind.dtype), [kind], value)}({vector})"

    def convert(self, source: Kind, dtype: DType, value: str) -> str:
        """`value` in another dtype."""
        if source.dtype == dtype:
            return value
        return self.apply(ops.cast, source, [value], Kind(dtype, source.width))

    def select(self, kind: Kind, mask: str, yes: str, no: str) -> str:
        """Lane by lane, `yes` where the mask is set."""
        return self.apply(ops.where, kind, [mask, yes, no])

    def apply(self, op: Op, kind: Kind, operands: Sequence[str], result: Kind | None = None) -> str:
        """An elementwise op on operands of `kind`. Only a cast needs to be told its `result`."""
        result = result or (kind.mask if op in _COMPARISONS else kind)
        kinds = [kind.mask if op is ops.where else kind, *[kind] * (len(operands) - 1)]
        stem = f"to_{result}_from" if op is ops.cast else op.name
        is_native = op in (
            *_INFIX,
            *_COMPARISONS,
            *_ROUNDINGS,
            ops.negative,
            ops.where,
            ops.cast,
            ops.maximum,
            ops.minimum,
        )
        if not is_native and kind.dtype.kind == "f":
            return self._in_core(op, kind, operands)

        def by_halves(*names: str) -> str:
            sides = zip(*map(self.halves, kinds, names), strict=True)
            return self._joined(result, *(self.apply(op, kind.half, s, result.half) for s in sides))

        if self.is_split(kind) or self.is_split(result):
            return f"{self._function(stem, result, kinds, by_halves)}({', '.join(operands)})"
        if op in _INFIX:
            return f" {_INFIX[op]} ".join(operands)
        if op is ops.negative:
            return f"-{operands[0]}"
        if kind.width == 1 and (direct := self._on_numbers(op, result, operands)):
            return direct
        if op in _ROUNDINGS:
            name = self._rounding(op, kind)
        elif op is ops.where:
            name = self._selection(kind)
        else:
            name = self._function(
                stem, result, kinds, lambda *n: self._formula(op, kind, result, n)
            )
        return f"{name}({', '.join(operands)})"

    def _on_numbers(self, op: Op, result: Kind, operands: Sequence[str]) -> str | None:
        if op in _COMPARISONS:
            return f"({f' {_COMPARISONS[op]} '.join(operands)})"
        if op in _ROUNDINGS:
            return f"__builtin_{_ROUNDINGS[op][0]}{'f' * (result.dtype == FLOAT32)}({operands[0]})"
        if op is ops.where:
            return "({} ? {} : {})".format(*operands)
        return f"({self.type(result)}){operands[0]}" if op is ops.cast else None

    def _lane_by_lane(self, op: Op, kind: Kind, names: Sequence[str]) -> str:
        lanes = ([self.item(kind, name, lane) for name in names] for lane in range(kind.width))
        return self.build(kind, [self.apply(op, Kind(kind.dtype), lane) for lane in lanes])

    def _rounding(self, op: Op, kind: Kind) -> str:
        def body() -> str:
            builtin = self._x86("sqrt" if op is ops.sqrt else "round", kind)
            return self._either(
                builtin, f"(a{_ROUNDINGS[op][1]})", self._lane_by_lane(op, kind, "a")
            )

        return self.define(f"{op.name}_{kind}", self.type(kind), f"{self.type(kind)} a", body)

    def _selection(self, kind: Kind) -> str:
        dtypes = (INT32, FLOAT32) if kind.item_size == 4 else (INT64, FLOAT64)
        name, bits, floats = (self.type(Kind(d, kind.width)) for d in (kind.dtype, *dtypes))
        choice = self._either(
            self._x86("blendv", kind),
            f"(({floats})c, ({floats})b, ({floats})mask)",
            f"((mask & ({bits})b) | (~mask & ({bits})c))",
            cast=f"({name})",
        )
        body = f"const {bits} mask = __builtin_convertvector(a, {bits});\n    {choice}"
        parameters = f"{self.type(kind.mask)} a, {name} b, {name} c"
        return self.define(f"where_{kind}", name, parameters, lambda: body)

    def _formula(self, op: Op, kind: Kind, result: Kind, names: Sequence[str]) -> str:
        """For what fits in a register."""
        if op in (ops.maximum, ops.minimum):
            wins = self.apply(ops.less, kind, names[:: -1 if op is ops.maximum else 1])
            return self.select(
                kind, f"({wins} | {self.apply(ops.not_equal, kind, 'aa')})", "a", "b"
            )
        if op in _ON_INTEGERS:
            return _ON_INTEGERS[op] if kind.width == 1 else self._lane_by_lane(op, kind, names)
        if op in _COMPARISONS:
            return f"__builtin_convertvector(a {_COMPARISONS[op]} b, {self.type(result)})"
        if result.dtype == BOOL:
            return self.apply(ops.not_equal, kind, ["a", self.splat(kind, "0")])
        return f"__builtin_convertvector({'-' * (kind.dtype == BOOL)}a, {self.type(result)})"

    def _in_core(self, op: Op, kind: Kind, operands: Sequence[str]) -> str:
        """The loop that tensors use, so that both give the same bits."""
        if (op.name, kind.dtype) not in self.functions:
            self.functions.append((op.name, kind.dtype))
        names = "abc"[: len(operands)]
        full = Kind(kind.dtype, self.register_bytes // kind.item_size)

        def body() -> str:
            if kind.width < full.width and op not in _ITEMWISE:
                items = ([self.item(kind, name, at) for at in range(kind.width)] for name in names)
                wide = self._in_core(op, full, [self.build(full, each) for each in items])
                lanes = [f"wide[{lane}]" for lane in range(kind.width)]
                return (
                    f"const {self.type(full)} wide = {wide};\n    return {self.build(kind, lanes)};"
                )
            function = f"host->functions[{self.functions.index((op.name, kind.dtype))}]"
            addresses = ", ".join(f"&{name}" for name in names)
            return f"{function}({kind.width}, &a, (const void *[]){{{addresses}}});\n    return a;"

        parameters = ", ".join(["const wb_host *host", *(f"{self.type(kind)} {n}" for n in names)])
        name = self.define(f"{op.name}_{kind}", self.type(kind), parameters, body)
        return f"{name}(host, {', '.join(operands)})"
