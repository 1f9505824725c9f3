"""A kernel as it is compiled for one set of argument forms."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from workbench._wording import listing
from workbench.errors import InvalidValueError
from workbench.ir import Node, Shape, ops
from workbench.kernels import _adjoint as adjoint
from workbench.kernels._arguments import Argument, find_aliases, require_writable
from workbench.kernels._backend import Backend, Placement
from workbench.kernels._language import Translation
from workbench.kernels._passes.folding import Folder, from_items
from workbench.kernels._pipeline import Build, Stage, simplified
from workbench.kernels._program.statements import (
    Allocate,
    Array,
    Line,
    Load,
    Program,
    Store,
    constant,
    nested,
)
from workbench.kernels._types import name_of
from workbench.tensors import Tensor


class Variant:
    """Its forward code, and its backward code for each choice of parameters.

    Attributes
    ----------
    written : dict
        For each parameter that it writes to, the first line that does.
    latest_backward : Build or None
        The one that was last asked for.
    """

    def __init__(self, translation: Translation, mode: str, backend: Backend) -> None:
        self.translation = translation
        self.latest_backward: Build | None = None
        self._mode, self._backend = mode, backend
        self._backward: dict[tuple[tuple[Array, ...], bool], Build] = {}
        self._aliases: tuple[list[Placement], dict[str, str]] = ([], {})
        stores = [each for each in nested(translation.program.body) if isinstance(each, Store)]
        lines = {store.array: store.line for store in reversed(stores)}
        self.written: dict[str, Line] = {
            name: lines[array] for name, array in translation.parameters.items() if array in lines
        }

    @cached_property
    def _stages(self) -> list[Stage]:
        return simplified(self.translation.program)

    @property
    def _program(self) -> Program:
        return self._stages[-1].program

    @cached_property
    def forward(self) -> Build:
        """The kernel as it was written."""
        return Build(self._stages, self._mode, self._backend)

    def check_writes(self, arguments: Mapping[str, Argument]) -> dict[str, str]:
        """Raise unless it can write to them. Gives what `find_aliases` does."""
        if not self.written:
            return {}
        for name in self.written:
            require_writable(arguments[name])
        places = [each.placement for each in arguments.values() if each.form.rank]
        seen = self._aliases
        if seen[0] != places:
            seen = self._aliases = places, find_aliases(arguments, self.written)
        return seen[1]

    def result_shapes(self, arguments: Mapping[str, Argument]) -> dict[Array, Shape]:
        """Those of the fields that it returns, which have to be known before it runs."""
        results = self.translation.results
        if not any(array.rank for array in results):
            return dict.fromkeys(results, ())
        known: dict[Node, Node] = {}
        given = {self.translation.parameters[name]: each for name, each in arguments.items()}
        for array, argument in given.items():
            known.update(zip(array.lengths, map(constant, argument.shape), strict=True))
        shapes = {}
        for statement in self._program.body.statements:
            if (
                isinstance(statement, Load)
                and not statement.array.rank
                and statement.array in given
            ):
                if not isinstance(source := given[statement.array].source, Tensor):
                    known[statement.results[0]] = from_items(source[0])
            elif isinstance(statement, Allocate) and statement.array in results:
                shapes[statement.array] = _evaluated(statement, known)
        return shapes

    def require_differentiable(self) -> None:
        """Raise for what no choice of parameters could mend."""
        translation = self.translation
        for word, line in translation.jumps:
            raise line.error(
                f"cannot differentiate through {word}; use a for loop with an if inside"
            )
        if not translation.results:
            raise translation.line.error(
                "there is no loss to differentiate: the kernel returns nothing"
            )
        if translation.returns_tuple:
            raise translation.return_line.error("only one value can be differentiated, not a tuple")

    def require_loss(self) -> None:
        """Raise unless it returns one float."""
        self.require_differentiable()
        (result,) = self.translation.results
        if result.rank or result.element.shape or not result.element.is_float:
            found = f"Field[{name_of(result.element)}]" if result.rank else name_of(result.element)
            raise self.translation.return_line.error(f"a loss must be one float, not {found}")

    def reached(self, names: Sequence[str]) -> list[str]:
        """Those of some parameters on which its result has a derivative."""
        arrays = self.translation.parameters
        active = adjoint.find_active(
            self._program, map(arrays.__getitem__, names), self._program.arrays[-1]
        )
        return [name for name in names if arrays[name] in active]

    def backward(self, names: Sequence[str], *, seeded: bool) -> Build:
        """With gradients for these parameters: of the loss, or given the adjoint of the result."""
        arrays = tuple(dict.fromkeys(self.translation.parameters[name] for name in names))
        if (arrays, seeded) not in self._backward:
            merge = adjoint.backward_only if seeded else adjoint.with_gradients
            program = merge(self._program, arrays)
            if empty := [name for name in names if name not in self.reached(names)]:
                raise self.translation.return_line.error(
                    f"the gradient is empty, since the result does not vary with {listing(empty)}"
                )
            stages = simplified(program, has_adjoint=True)
            self._backward[arrays, seeded] = Build(stages, self._mode, self._backend)
        self.latest_backward = self._backward[arrays, seeded]
        return self.latest_backward


def _evaluated(allocation: Allocate, known: Mapping[Node, Node]) -> Shape:
    lengths = Folder(dict(known)).nodes(allocation.operands)
    if any(length.op is not ops.constant for length in lengths):
        raise allocation.line.error(
            "the shape of a field that is returned must follow by plain arithmetic from the shapes "
            "and the numbers that the kernel is given"
        )
    shape = tuple(length.attributes["value"] for length in lengths)
    if min(shape, default=0) < 0:
        raise InvalidValueError(f"a field cannot have the shape {shape}\n{allocation.line}")
    return shape
