"""The decorator, and what it makes."""

import functools
import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import FunctionType
from typing import Any, overload

from workbench._arguments import flag, one_of, one_or_many
from workbench._wording import counted, quote, suggestion
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, as_column
from workbench.kernels._arguments import (
    Argument,
    Signature,
    as_argument,
    read_signature,
)
from workbench.kernels._c import CBackend
from workbench.kernels._explanation import Explanation
from workbench.kernels._gradients import Gradients
from workbench.kernels._language import Source, translate
from workbench.kernels._pipeline import MODES
from workbench.kernels._recording import as_recorded, can_record, record
from workbench.kernels._running import run
from workbench.kernels._variant import Variant
from workbench.tensors import Tensor
from workbench.tensors._modes import recording, tracing


class Kernel:
    """A Python function that runs as compiled C. `kernel` makes one.

    Calling it gives what the function returns, as tensors. Given tensors that ask for gradients,
    it is recorded like any other operation, so it can be part of a network or its loss. A notebook
    shows a kernel as `explain` does.

    Examples
    --------
    >>> wk = wb.kernels
    >>> @wk.kernel
    ... def squares(x: wk.Field[wk.f64]) -> wk.f64:
    ...     total = 0.0
    ...     for value in x:
    ...         total += value * value
    ...     return total
    >>> squares, isinstance(squares, wk.Kernel)
    (<kernel squares(x: Field[f64]) -> f64>, True)
    >>> x = wb.tensor([1.0, 2.0], requires_grad=True)
    >>> squares(x).backward()
    >>> x.grad.tolist()
    [2.0, 4.0]
    """

    def __init__(self, source: Source, mode: str, check_bounds: bool) -> None:
        if not isinstance(source, Source):
            raise InvalidTypeError("make a kernel with @wk.kernel, in lower case")
        functools.update_wrapper(self, source.function)
        self._source, self._function = source, source.function
        self._mode = one_of("mode", mode, MODES)
        self._check_bounds = flag("check_bounds", check_bounds)
        self._call_signature = inspect.signature(source.function, follow_wrapped=False)
        self._variants: dict[Hashable, Variant] = {}
        self._latest: Variant | None = None

    @functools.cached_property
    def _signature(self) -> Signature:
        return read_signature(self._source)

    def using(self, *, mode: str | None = None, check_bounds: bool | None = None) -> "Kernel":
        """The same function with other options; see `kernel`.

        Examples
        --------
        >>> @wb.kernels.kernel
        ... def double(v: wb.kernels.vec2) -> wb.kernels.vec2:
        ...     return 2 * v
        >>> double.using(mode="scalar")([1, 2]).tolist()
        [2.0, 4.0]
        """
        checks = self._check_bounds if check_bounds is None else check_bounds
        return Kernel(self._source, self._mode if mode is None else mode, checks)

    def _bind(self, given: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Argument]:
        declared = self._signature.parameters
        try:
            bound = self._call_signature.bind(*given, **named)
        except TypeError as error:
            raise InvalidTypeError(f"cannot call {self._source.name}: {error}") from None
        bound.apply_defaults()
        return {n: as_argument(n, value, declared[n]) for n, value in bound.arguments.items()}

    def _variant(self, arguments: Mapping[str, Argument], aliases: Mapping[str, str]) -> Variant:
        """It is translated again if a constant that it took from outside has changed."""
        forms = {
            name: each.form._replace(same_as=aliases.get(name)) for name, each in arguments.items()
        }
        backend = CBackend.current()
        key = (backend, *forms.values())
        found = self._variants.get(key)
        if found is None or not found.translation.captures.still_hold():
            real = self._signature.real
            translation = translate(self._source, forms, real, check_bounds=self._check_bounds)
            found = self._variants[key] = Variant(translation, self._mode, backend)
        self._latest = found
        return found

    def _prepared(self, arguments: Mapping[str, Argument]) -> Variant:
        """The variant to run at once, on arguments that it may write to."""
        variant = self._variant(arguments, {})
        aliases = variant.check_writes(arguments)
        return self._variant(arguments, aliases) if aliases else variant

    def __call__(self, /, *given: Any, **named: Any) -> Any:
        """Run it, compiling it first if need be."""
        arguments = self._bind(given, named)
        tensors = [each.source for each in arguments.values() if isinstance(each.source, Tensor)]
        needs_gradient = recording.get() and any(each.requires_grad for each in tensors)
        if needs_gradient or (tensors and tracing.get()):
            recorded = {name: as_recorded(each) for name, each in arguments.items()}
            variant = self._variant(recorded, {})
            if can_record(variant):
                return record(variant, recorded)
            if needs_gradient:
                _require_no_gradient_lost(variant)
        variant = self._prepared(arguments)
        made = run(variant, variant.forward, arguments, variant.result_shapes(arguments))
        results = tuple(made[array] for array in variant.translation.results)
        return results if variant.translation.returns_tuple else next(iter(results), None)

    def _parameters(
        self, variant: Variant, arguments: Mapping[str, Argument], wrt: Any
    ) -> list[str]:
        line = variant.translation.line
        floats = [name for name, each in arguments.items() if each.form.element.is_float]
        usual = [name for name in floats if name not in variant.written]
        names = usual if wrt is None else list(dict.fromkeys(one_or_many(wrt)))
        if not names:
            raise line.error("there are no parameters to differentiate by; name floats in wrt")
        for name in names:
            if name not in arguments:
                raise line.error(
                    f"there is no parameter {quote(name)}; {suggestion(name, arguments)}"
                )
            if name not in floats:
                raise line.error(f"cannot differentiate by {name}, which does not hold floats")
            if 0 in arguments[name].shape:
                raise line.error(f"the gradient for {name} is empty, since {name} has no elements")
        return names

    def gradients(
        self,
        /,
        *given: Any,
        wrt: str | Sequence[str] | None = None,
        aliases: Mapping[str, str] | None = None,
        **named: Any,
    ) -> Gradients:
        """Run it forward and back, and give the gradient of the one float that it returns.

        Parameters
        ----------
        wrt : str or list of str, optional
            The parameters to differentiate by. By default, all that hold floats and are only read.
        aliases : dict, optional
            Other names for some of the gradients, such as those of a model's parameters.

        Raises
        ------
        KernelError
            Rather than give a zero or a wrong answer: for `while`, `break` and `continue`, for a
            write over something that was read, if the result is not one float, if there are no
            parameters, or if the result does not vary with one.

        Examples
        --------
        >>> wk = wb.kernels
        >>> @wk.kernel
        ... def area(a: wk.vec2, b: wk.vec2) -> wk.f32:
        ...     return a.cross(b) / 2
        >>> area.gradients([2, 0], [1, 4], wrt=["a"])["a"].tolist()
        [2.0, -0.5]
        """
        arguments = self._bind(given, named)
        variant = self._prepared(arguments)
        variant.require_loss()
        names = self._parameters(variant, arguments, wrt)
        labels = _labels(names, aliases or {})
        build = variant.backward(names, seeded=False)
        loss, *slopes = build.program.arrays[-len(names) - 1 :]
        shapes = {array: arguments[name].shape for array, name in zip(slopes, names, strict=True)}
        made = run(variant, build, arguments, {loss: ()} | shapes)
        return Gradients(dict(zip(labels, map(made.__getitem__, slopes), strict=True)), made[loss])

    def column(self, /, *given: Any, missing: str = "any", **named: Any) -> Column:
        """Run it, and give the field of numbers that it returns as a column for a `Frame`.

        Inside the kernel a missing value is NaN, and a NaN in the result becomes missing.

        Parameters
        ----------
        missing : {"any", "nan"}
            With "any", a row is also missing if it is so in any column among the arguments,
            whatever the kernel made of it. With "nan", the kernel alone decides.

        Examples
        --------
        >>> wk = wb.kernels
        >>> @wk.kernel
        ... def lengths(points: wk.Field[wk.vector(2, wk.f64)]) -> wk.Field[wk.f64]:
        ...     out = wk.zeros(len(points), wk.f64)
        ...     for i in range(len(points)):
        ...         out[i] = points[i].norm()
        ...     return out
        >>> frame = wb.Frame({"x": [3.0, 1.0], "y": [4, None]})
        >>> lengths.column(wk.columns(frame, ["x", "y"])).to_list()
        [5.0, None]
        """
        is_strict = one_of("missing", missing, ("any", "nan")) == "any"
        arguments = self._bind(given, named)
        variant = self._prepared(arguments)
        results = variant.translation.results
        if len(results) != 1 or results[0].rank != 1 or results[0].element.shape:
            raise variant.translation.return_line.error(
                "to make a column, return one field of numbers with one axis, from wk.zeros"
            )
        shapes = variant.result_shapes(arguments)
        sources = [each for each in arguments.values() if each.columns and is_strict]
        for each in sources:
            if each.shape != shapes[results[0]]:
                raise InvalidValueError(
                    f"{each.name} has {counted(each.shape[0], 'row')} and the result "
                    f'{shapes[results[0]][0]:,}; pass it as an array, or use missing="nan"'
                )
        made = as_column(run(variant, variant.forward, arguments, shapes)[results[0]].numpy())
        for source in (column for each in sources for column in each.columns if column.missing):
            made = made.where(~source.is_missing())
        return made

    def explain(
        self, /, *given: Any, wrt: str | Sequence[str] | None = None, **named: Any
    ) -> Explanation:
        """What becomes of it for these arguments, without running it, or else what last ran.

        With `wrt`, that includes the code for its gradients.

        Examples
        --------
        >>> wk = wb.kernels
        >>> @wk.kernel
        ... def turn(m: wk.mat2, v: wk.vec2) -> wk.vec2:
        ...     return m.T.T @ v
        >>> "transpose" in turn.explain(wk.mat2(), wk.vec2()).stages["Simplified"]
        False
        """
        if not (given or named) and self._latest and wrt is None:
            return self._latest_run()
        arguments = self._bind(given, named)
        variant, backward = self._prepared(arguments), None
        if wrt is not None:
            variant.require_differentiable()
            is_loss = (
                variant.translation.results[0].rank == 0
                and not variant.translation.results[0].element.shape
            )
            backward = variant.backward(
                self._parameters(variant, arguments, wrt), seeded=not is_loss
            )
        return Explanation(self._source, variant, backward)

    def __deepcopy__(self, memo: Any) -> "Kernel":
        """Like a function, it is shared by the copies of a model."""
        return self

    def __repr__(self) -> str:
        return f"<kernel {self._source.name}{self._call_signature}>"

    def _repr_html_(self) -> str:
        return self._latest_run()._repr_html_()

    def _latest_run(self) -> Explanation:
        latest = self._latest
        return Explanation(self._source, latest, latest.latest_backward if latest else None)


def _require_no_gradient_lost(variant: Variant) -> None:
    for name, line in variant.written.items():
        raise line.error(
            f"a gradient cannot flow through this write to {name}; return a field from wk.zeros "
            "instead, or call the kernel inside wb.no_grad()"
        )
    if any(array.element.is_float for array in variant.translation.results):
        variant.require_differentiable()


def _labels(names: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    for name in aliases:
        if name not in names:
            raise InvalidValueError(f"aliases names {quote(name)}, which has no gradient here")
    labels = [aliases.get(name, name) for name in names]
    if len(set(labels)) < len(labels):
        raise InvalidValueError("aliases gives two gradients one name")
    return labels


@overload
def kernel(function: Callable[..., Any], /) -> Kernel: ...
@overload
def kernel(
    *, mode: str = ..., check_bounds: bool = ...
) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(function: Any = None, /, *, mode: str = "simd", check_bounds: bool = True) -> Any:
    """Compile a function of numbers, vectors, matrices and fields, when it is first called.

    Its outermost loops run in parallel if their iterations are independent, but for sums.

    Parameters
    ----------
    mode : {"simd", "matrix", "scalar"}
        What a vector register holds. With "simd", neighbouring iterations of a parallel loop, and
        if there is no such loop, the items of a matrix. With "matrix", always the items. "scalar"
        is the fallback that uses no vectors.
    check_bounds : bool
        If False, an index out of range reads or overwrites other memory, and can end the process.

    Examples
    --------
    >>> wk = wb.kernels
    >>> @wk.kernel
    ... def energy(x: wk.Field[wk.vec3], mass: wk.Field[wk.f32]) -> wk.f32:
    ...     total = 0.0
    ...     for i in range(len(x)):
    ...         for j in range(i):
    ...             total += mass[i] * mass[j] / (x[i] - x[j]).norm()
    ...     return total
    >>> x, mass = wk.field([[0, 0, 0], [0, 0, 2]], wk.vec3), wk.field([3, 4], wk.f32)
    >>> float(energy(x, mass))
    6.0
    >>> energy.gradients(x, mass, wrt=["x"])["x"].tolist()
    [[0.0, 0.0, 3.0], [0.0, 0.0, -3.0]]
    """
    if function is None:
        return lambda function: Kernel(_source_of(function), mode, check_bounds)
    return Kernel(_source_of(function), mode, check_bounds)


def _source_of(function: Any) -> Source:
    if not isinstance(function, FunctionType):
        raise InvalidTypeError(f"a kernel is made of a function, not of {type(function).__name__}")
    return Source(function)
