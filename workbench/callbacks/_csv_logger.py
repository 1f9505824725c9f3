"""The history as a CSV file."""

from workbench.callbacks._controls import RunControls
from workbench.callbacks._file_logger import FileLogger
from workbench.storing import storable


@storable("callbacks.CSVLogger")
class CSVLogger(FileLogger):
    """Write the history to `path` as it grows, with every digit. An older file is replaced.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "log.csv"
    >>> logger = wb.callbacks.CSVLogger(path)
    >>> run = wb.Trainer(wb.nn.Linear(1, 2), epochs=2, callbacks=[logger]).fit([[1.0]], [0])
    >>> print(path.read_text())
    epoch,learning_rate,loss
    1,0.001,...
    2,0.001,...
    """

    def _header(self, run: RunControls) -> str:
        return ",".join(run.history.columns) + "\n"

    def _line(self, row: dict[str, float]) -> str:
        return ",".join(map(str, row.values())) + "\n"
