"""The key-value cache."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from workbench import _native as native
from workbench._native import Handle, ffi, lib
from workbench._wording import counted
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.text._network import Network


class Cache:
    """What a language model remembers of one sequence, so that a new token costs one token's work.

    Make one with `LanguageModel.cache`. It holds every layer's keys and values, and its length is
    the number of tokens so far. A call that fails or is interrupted leaves it as it was.
    ``copy.copy`` gives another that goes on from the same tokens.

    Examples
    --------
    >>> model = wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct")
    >>> cache = model.cache()
    >>> len(model.logits("the flight was", cache=cache)), len(model.logits(" late", cache=cache))
    (3, 1)
    >>> cache
    Cache(4 tokens)
    >>> cache.reset()
    >>> len(cache)
    0
    """

    def __init__(self, network: Network) -> None:
        if not isinstance(network, Network):
            raise InvalidTypeError("make one with model.cache()")
        out = ffi.new("wb_cache **")
        native.call(lib.wb_cache_create, network.handle, out)
        self._handle = ffi.gc(out[0], lib.wb_cache_release)
        self._network = network
        self._lock = threading.Lock()

    def reset(self) -> None:
        """Forget every token, to start another sequence."""
        with self._lock:
            lib.wb_cache_reset(self._handle)

    def __len__(self) -> int:
        with self._lock:
            return int(lib.wb_cache_length(self._handle))

    def __copy__(self) -> "Cache":
        other = Cache(self._network)
        with self._lock:
            native.call(lib.wb_cache_copy, self._handle, other._handle)
        return other

    def __deepcopy__(self, memo: dict[int, Any]) -> "Cache":
        return self.__copy__()

    def __reduce__(self) -> NoReturn:
        raise InvalidTypeError("a cache cannot be pickled; keep its tokens, and read them again")

    def __repr__(self) -> str:
        return f"Cache({counted(len(self), 'token')})"

    @contextmanager
    def _lent_to(self, network: Network) -> Iterator[Handle]:
        """Other threads wait their turn."""
        if network is not self._network:
            raise InvalidValueError("that cache belongs to another model; make one with cache()")
        with self._lock:
            yield self._handle
