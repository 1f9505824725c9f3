"""Named tensors in plain safetensors files, which other libraries read and write too."""

import mmap
from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench._arguments import instance_of
from workbench._files import PathLike
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.storing import _safetensors
from workbench.storing._archive import DOCUMENT
from workbench.storing._safetensors import DTYPES, METADATA, Entry, UnreadableError
from workbench.tensors import Tensor, tensor


def save_tensors(tensors: Mapping[str, Any], path: PathLike) -> None:
    """Write named tensors as a safetensors file, which PyTorch can read.

    The file is replaced in one step, so tensors that were loaded from it stay as they are.

    Parameters
    ----------
    tensors : dict
        Tensors or arrays by name, such as a module's ``state_dict()``. Each keeps its dtype.
    path : str or path

    Examples
    --------
    >>> path = getfixture("tmp_path") / "weights.safetensors"
    >>> wb.save_tensors({"bias": wb.tensor([1.0, 2.0])}, path)
    >>> wb.load_tensors(path)
    {'bias': tensor([1., 2.], dtype=float64)}
    """
    arrays = {}
    for name, value in instance_of("tensors", tensors, Mapping, '{"weight": tensor}').items():
        if not isinstance(name, str) or name == METADATA or not name.isprintable():
            raise InvalidValueError(f"a tensor in a file cannot be named {quote(name)}")
        is_plain = type(value) is np.ndarray and value.dtype in DTYPES.values()
        try:
            arrays[name] = value if is_plain else _as_tensor(value).numpy()
        except (InvalidTypeError, InvalidValueError) as error:
            raise type(error)(f"cannot save {quote(name)}: {error}") from None
    # The transformers library refuses a file that does not say whose conventions it follows.
    _safetensors.write(path, arrays, {"format": "pt"})


def load_tensors(path: PathLike) -> dict[str, Tensor]:
    """Map a safetensors file into memory, and give its tensors by name.

    Nothing is copied, and a page is read when it is first used. Changing a tensor in place never
    changes the file. Dtypes that tensors lack are widened, which does copy: float16 and bfloat16
    to float32, and the other integers to int64.

    While the tensors are alive, the file may be deleted or saved over by `save_tensors`. But a
    program that rewrites it in place can change them, and one that shortens it kills this process
    at the next read, as with any mapped file. `Tensor.copy` cuts the tie.

    See `save_tensors` for an example.

    Examples
    --------
    >>> wb.save_tensors({"bias": wb.ones(2)}, "weights.safetensors")
    >>> wb.load_tensors("weights.safetensors")["bias"].tolist()
    [1.0, 1.0]
    """
    with _safetensors.opened(path) as (file, header):
        if DOCUMENT in header.metadata:
            raise UnreadableError(
                "it holds a saved object or a checkpoint, not named tensors; "
                "use wb.load or resume_from="
            )
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        return {name: _mapped(memory, name, entry) for name, entry in header.entries.items()}


def _as_tensor(value: Any) -> Tensor:
    return value if isinstance(value, Tensor) else tensor(value)


def _mapped(memory: mmap.mmap, name: str, entry: Entry) -> Tensor:
    array = np.ndarray(entry.shape, DTYPES[entry.dtype], memory, entry.start)
    _safetensors.require_booleans(array)
    if entry.dtype == "BF16":
        # A bfloat16 is the upper half of a float32.
        array = np.asarray(np.left_shift(array, 16, dtype=np.uint32)).view(np.float32)
    try:
        return tensor(array)
    except InvalidValueError as error:
        raise UnreadableError(f"in {quote(name)}, {error}") from None
