"""The history as lines of JSON."""

import json
import math

from workbench.callbacks._file_logger import FileLogger
from workbench.storing import storable


@storable("callbacks.JSONLLogger")
class JSONLLogger(FileLogger):
    """Write a JSON object to `path` for each epoch. An older file is replaced.

    NaN and infinities, which JSON lacks, are written as null.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "log.jsonl"
    >>> logger = wb.callbacks.JSONLLogger(path)
    >>> run = wb.Trainer(wb.nn.Linear(1, 2), epochs=1, callbacks=[logger]).fit([[1.0]], [0])
    >>> print(path.read_text())
    {"epoch": 1, "learning_rate": 0.001, "loss": ...}
    """

    def _line(self, row: dict[str, float]) -> str:
        values = {name: value if math.isfinite(value) else None for name, value in row.items()}
        return json.dumps(values) + "\n"
