"""Running a network forward over many rows, in bounded memory."""

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.ir import Type
from workbench.nn import Module
from workbench.tensors import Cursor, Plan, Storage, Tensor, trace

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
    """Forward plans for one model and one contiguous set of rows. They see the current weights."""

    def __init__(self, model: Module, rows: Tensor) -> None:
        self._rows = rows._storage
        self._count = len(rows)
        whole = self._count - self._count % _BATCH_ROWS

        def plan(size: int) -> Plan:
            kind = Type((size, *rows.shape[1:]), rows.dtype)
            return trace(lambda batch: [forward(model, batch)], batch=kind)

        self._parts = []
        if whole < self._count or self._count == 0:
            self._parts.append((plan(self._count - whole), whole, self._count, 1))
        if whole:
            self._parts.append((plan(_BATCH_ROWS), 0, whole, whole // _BATCH_ROWS))

    @property
    def output_type(self) -> Type:
        """What a call gives."""
        shape, dtype = self._parts[0][0].result_type
        return Type((self._count, *shape[1:]), dtype)

    def __call__(self) -> Tensor:
        """The output for every row."""
        outputs = Storage.zeros(*self.output_type)
        for plan, start, stop, steps in self._parts:
            if start < stop:
                plan.run([self._rows.rows(start, stop)], outputs.rows(start, stop), Cursor(), steps)
        return Tensor(outputs)


def predict(model: Module, rows: Tensor) -> Tensor:
    """The model's output for contiguous `rows`."""
    return Predictor(model, rows)()
