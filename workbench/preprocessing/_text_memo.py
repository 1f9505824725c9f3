"""Working out something slow only once for each different text."""

from collections.abc import Callable
from contextlib import nullcontext

from workbench import _native as native
from workbench.frames import Column, Frame, as_tensor, concat, locate
from workbench.frames._combining import gaps
from workbench.frames._types import TEXT
from workbench.tensors import Tensor, concatenate, zeros

_MOST_BYTES = 256 << 20


def distinct_texts(column: Column) -> Column:
    """Each text once, in order of first appearance."""
    return Frame({"text": column}).drop_missing().distinct()["text"]


def spread(values: Tensor, texts: Column, column: Column) -> Tensor:
    """For each row of `column`, the row of `values` for its text; or zeros if it is missing."""
    places = locate(column, texts).fill_missing(len(texts))
    padded = concatenate([values, zeros((1, values.shape[1]), dtype=values.dtype)])
    return padded.take(as_tensor(places), axis=0)


class TextMemo:
    """A function that gives a float32 row for each text, and what it has given so far.

    Several threads may call it at once; the worst outcome is work done twice.

    Parameters
    ----------
    stride : int, optional
        How many texts to give it at a time. Those that are done outlast a cancellation.
    """

    def __init__(
        self, function: Callable[[Column], Tensor], width: int, *, stride: int | None = None
    ) -> None:
        self._function, self._stride = function, stride
        self._nothing = Column._of(gaps(TEXT, 0)), zeros((0, width), dtype="float32")
        self._known = self._nothing

    def __call__(self, column: Column) -> Tensor:
        """A missing text gets zeros."""
        texts, values = self._known
        wanted = Frame({"text": distinct_texts(column)})
        new = wanted.filter(locate(wanted["text"], texts).is_missing())
        stride, parts = self._stride or len(new) or 1, [values]
        try:
            for start in range(0, len(new), stride):
                with native.as_step(start, len(new)) if self._stride else nullcontext():
                    parts.append(self._function(new.slice(start, start + stride)["text"]))
        finally:
            if len(parts) > 1:
                values = concatenate(parts)
                texts = concat([{"text": texts}, new.head(len(values) - len(texts))])["text"]
                size = values.nbytes + texts._handle.bytes.size
                self._known = (texts, values) if size <= _MOST_BYTES else self._nothing
        return spread(values, texts, column)
