"""Running a kernel at once, on memory as it lies."""

from collections.abc import Mapping

from workbench.ir import FLOAT32, INT32, Shape
from workbench.kernels._arguments import Argument
from workbench.kernels._language import Form
from workbench.kernels._pipeline import Build
from workbench.kernels._program.statements import Array
from workbench.kernels._variant import Variant
from workbench.tensors import Storage, Tensor, tensor


def _zeros(array: Array, shape: Shape) -> Argument:
    whole, dtype = shape + array.element.shape, array.element.dtype
    # Tensors have no 32-bit integers, so those borrow the memory of floats and are widened after.
    storage = Storage.zeros(whole, FLOAT32 if dtype == INT32 else dtype)
    memory = (storage.numpy().view(INT32),) if dtype == INT32 else Tensor(storage)
    return Argument(array.name, Form(array.element, array.rank), shape, memory)


def run(
    variant: Variant,
    build: Build,
    arguments: Mapping[str, Argument],
    outputs: Mapping[Array, Shape],
) -> dict[Array, Tensor]:
    """Make the `outputs`, and run the code on them and the arguments."""
    routine = build.routine
    made = {array: _zeros(array, shape) for array, shape in outputs.items()}
    given = {variant.translation.parameters[name]: each for name, each in arguments.items()}
    launch = routine.launch({array: each.placement for array, each in (given | made).items()})
    for name in variant.written:
        if isinstance(source := arguments[name].source, Tensor):
            source._storage.memory.version += 1
    launch.run()
    return {
        array: each.source if isinstance(each.source, Tensor) else tensor(each.source[0])
        for array, each in made.items()
    }
