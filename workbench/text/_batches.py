"""Running many sequences of tokens, a batch at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle
from workbench.tensors import Storage
from workbench.text._network import Network

# Enough that unpacking the weights costs little, and few enough that the states stay in cache.
_BATCH_TOKENS = 768
_TEXTS_AT_ONCE = 1024

Batch = list[list[int]]


def distinct(texts: list[str | None]) -> tuple[list[str], NDArray[np.int64]]:
    """Each text once, and where among those each of `texts` is. A missing one is just past them."""
    present = [text for text in dict.fromkeys(texts) if text is not None]
    places = {text: place for place, text in enumerate([*present, None])}
    return present, np.array([places[text] for text in texts], np.int64)


def encoded(texts: list[str], encode: Callable[[list[str]], Batch]) -> Iterator[list[int]]:
    """The tokens of each text, without holding those of all."""
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        yield from encode(texts[first : first + _TEXTS_AT_ONCE])


def in_batches(
    sequences: Iterable[tuple[int, list[int]]],
) -> Iterator[tuple[list[int], Batch]]:
    """Numbered sequences, gathered by total length. None is padded, so none need be sorted."""
    numbers: list[int] = []
    batch: Batch = []
    size = 0
    for number, tokens in sequences:
        if batch and size + len(tokens) > _BATCH_TOKENS:
            yield numbers, batch
            numbers, batch, size = [], [], 0
        numbers.append(number)
        batch.append(tokens)
        size += len(tokens)
    if batch:
        yield numbers, batch


def run_batch(
    function: Handle, network: Network, batch: Batch, *options: Any, shape: tuple[int, ...]
) -> NDArray[np.float32]:
    """Call a C function that takes `wb_sequences`, and give the result that it fills in."""
    tokens = Storage.borrow(np.fromiter(itertools.chain.from_iterable(batch), np.int64))
    lengths = Storage.borrow(np.fromiter(map(len, batch), np.int64))
    out = Storage.zeros(shape, np.dtype(np.float32))
    native.call(function, network.handle, (tokens.handle, lengths.handle), *options, out.handle)
    return out.numpy()
