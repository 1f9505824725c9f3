"""Running a network forward over many rows, in bounded memory."""

from functools import partial

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import Type
from workbench.nn import Module
from workbench.nn._module import in_mode
from workbench.tensors import (
    Cursor,
    Plan,
    Storage,
    Tensor,
    UntraceableError,
    capture,
    concatenate,
    no_grad,
)
from workbench.training._retracing import Retracer, left_untouched

# Small enough that a batch's activations stay in cache.
_BATCH_ROWS = 768


def forward(model: Module, rows: Tensor) -> Tensor:
    """The model's output, checked to be a tensor with a row for each row of input."""
    output = model(rows)
    if not isinstance(output, Tensor):
        raise InvalidTypeError(f"forward must return a tensor, not {type(output).__name__}")
    if output.shape[:1] != rows.shape[:1]:
        raise InvalidValueError(f"the model turned {len(rows)} rows into shape {output.shape}")
    return output


class Predictor:
    """One model, in evaluation mode, on one contiguous set of rows. It sees the current weights.

    Attributes
    ----------
    output_type : Type
        What a call gives.
    """

    def __init__(self, model: Module, rows: Tensor) -> None:
        self._model = model
        self._rows = rows
        whole = len(rows) - len(rows) % _BATCH_ROWS
        spans = [span for span in (range(whole, len(rows)), range(whole)) if span] or [range(0)]
        self._parts = {span: self._retracer(min(len(span), _BATCH_ROWS)) for span in spans}
        with in_mode(model, training=False):
            try:
                shape, dtype = self._parts[spans[0]].plan().result_type
            except UntraceableError:
                with left_untouched(model):
                    shape, dtype = self._eagerly(rows[:_BATCH_ROWS])._node.type
        self.output_type = Type((len(rows), *shape[1:]), dtype)

    def _retracer(self, size: int) -> Retracer:
        model, kind = self._model, Type((size, *self._rows.shape[1:]), self._rows.dtype)
        probe = partial(capture, lambda batch: [forward(model, batch)], batch=kind)
        return Retracer(model, probe, Plan)

    def _eagerly(self, rows: Tensor) -> Tensor:
        """Each batch is a copy, since the model may change it in place."""
        with no_grad():
            starts = range(0, max(len(rows), 1), _BATCH_ROWS)
            batches = (rows[start : start + _BATCH_ROWS].copy() for start in starts)
            return concatenate(forward(self._model, batch) for batch in batches)

    def __call__(self) -> Tensor:
        """The output for every row."""
        with in_mode(self._model, training=False):
            try:
                plans = {span: retracer.plan() for span, retracer in self._parts.items()}
            except UntraceableError:
                return self._eagerly(self._rows)
        outputs = Storage.zeros(*self.output_type)
        for span, plan in plans.items():
            if span:
                rows, results = (
                    s.rows(span.start, span.stop) for s in (self._rows._storage, outputs)
                )
                plan.run([rows], results, Cursor(), max(1, len(span) // _BATCH_ROWS))
        return Tensor(outputs)


def predict(model: Module, rows: Tensor) -> Tensor:
    """The model's output for contiguous `rows`."""
    return Predictor(model, rows)()
