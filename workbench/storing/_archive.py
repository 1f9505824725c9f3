"""Archives: one safetensors file, whose metadata holds a versioned and checksummed document."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._files import PathLike
from workbench._wording import quote
from workbench.storing import _safetensors
from workbench.storing._codec import decode, encode
from workbench.storing._safetensors import UnreadableError, damaged

FORMAT_VERSION = 1

DOCUMENT = "workbench"

# What each kind of archive is called, and what opens it.
_KINDS = {
    "object": ("a saved object", "wb.load"),
    "checkpoint": ("a checkpoint", "resume_from="),
    "run": ("one of a folder of runs", "wb.Runs(folder)"),
}


def _checksum(content: Any, arrays: Mapping[str, NDArray[Any]]) -> str:
    ordered = sorted(arrays.items())
    layout = [[name, array.dtype.str, array.shape] for name, array in ordered]
    digest = hashlib.sha256(json.dumps([content, layout], separators=(",", ":")).encode())
    for _, array in ordered:
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def write_archive(path: PathLike, value: Any, *, kind: str) -> None:
    """Replace the file at `path` with an archive of `value`, unless part of that is refused."""
    content, arrays = encode(value)
    document = {
        "kind": kind,
        "version": FORMAT_VERSION,
        "checksum": _checksum(content, arrays),
        "content": content,
    }
    _safetensors.write(path, arrays, {DOCUMENT: json.dumps(document, separators=(",", ":"))})


def _open_document(metadata: Mapping[str, str], kind: str) -> tuple[Any, Any]:
    """The content and its checksum. The version comes first, since it decides all the rest."""
    wanted = _KINDS[kind][0]
    if DOCUMENT not in metadata:
        raise UnreadableError(f"it holds plain tensors, not {wanted}; use wb.load_tensors")
    try:
        document = json.loads(metadata[DOCUMENT])
    except (ValueError, RecursionError):
        raise damaged("its document is not JSON") from None
    match document:
        case {"version": int(version)} if version > FORMAT_VERSION:
            raise UnreadableError(
                f"it has the newer format version {version}, and this workbench reads up to "
                f"{FORMAT_VERSION}; upgrade eda-workbench"
            )
        case {"kind": str(found)} if found != kind:
            what, opener = _KINDS.get(found, (f"of the kind {quote(found)}", "a newer workbench"))
            raise UnreadableError(f"it is {what}, not {wanted}; open it with {opener}")
        case {"version": int(version), "kind": str(), "checksum": checksum, "content": content}:
            if version > 0:
                return content, checksum
    raise damaged("its document lacks a kind, version, checksum or content")


def read_archive(path: PathLike, *, kind: str) -> Any:
    """The value in an archive of that kind. It shares no memory with the file."""
    with _safetensors.opened(path) as (file, header):
        content, checksum = _open_document(header.metadata, kind)
        arrays = {name: _safetensors.read_array(file, at) for name, at in header.entries.items()}
        try:
            if _checksum(content, arrays) != checksum:
                raise damaged("its checksum does not match")
            return decode(content, arrays)
        except RecursionError:
            raise damaged("its document is nested too deeply") from None


def save(obj: Any, path: PathLike) -> None:
    """Save a model, pipeline, run, module, schedule, tensor or table, without pickle.

    The file is replaced in one step. Lists and dicts of such things can be saved too. Anything
    else, such as a function, is refused by name before the file is touched.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "encoder.wb"
    >>> wb.save(wb.preprocessing.OneHotEncoder().fit({"colour": ["red", "blue"]}), path)
    >>> wb.load(path).transform({"colour": ["red"]}).tolist()
    [[0.0, 1.0]]
    >>> wb.save({"steps": [len]}, path)
    Traceback (most recent call last):
    workbench.errors.InvalidTypeError: cannot save the function len at dict["steps"][0]: ...
    """
    write_archive(path, obj, kind="object")


def load(path: PathLike) -> Any:
    """Load what `save` wrote, with this version of the workbench or an earlier one.

    A file holds data alone, and loading runs no code from it. One that is truncated, corrupt,
    foreign or newer raises `wb.errors.LoadError`. See `save` for an example.

    Examples
    --------
    >>> wb.save(wb.models.Ridge(alpha=3), "ridge.wb")
    >>> wb.load("ridge.wb").alpha
    3
    """
    return read_archive(path, kind="object")
