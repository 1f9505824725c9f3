"""The errors and warnings of the workbench. Each error is also the built-in one that fits."""

__all__ = [
    "ColumnNotFoundError",
    "FileAccessError",
    "GradientError",
    "IntegerOverflowError",
    "InvalidTypeError",
    "InvalidValueError",
    "KernelError",
    "LoadError",
    "MissingExtraError",
    "MissingFileError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "ReadError",
    "RunNotFoundError",
    "StateError",
    "WaitTimeoutError",
    "WorkbenchError",
    "WorkbenchWarning",
]


class WorkbenchError(Exception):
    """The base of every error that the workbench raises.

    Examples
    --------
    >>> try:
    ...     wb.read("nowhere.csv")
    ... except wb.WorkbenchError as error:
    ...     print(type(error).__name__)
    MissingFileError
    """


class WorkbenchWarning(UserWarning):
    r"""Something was ambiguous or went wrong, and the work went on.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     frame = wb.read(b"day,sold\n03/02/2020,5\n04/01/2020,7\n")
    >>> caught[0].category is wb.WorkbenchWarning
    True
    """


class InvalidValueError(WorkbenchError, ValueError):
    """An argument has a value that cannot be used.

    Examples
    --------
    >>> wb.split.random(2)
    Traceback (most recent call last):
    workbench.errors.InvalidValueError: share must be a share between 0 and 1, not 2
    """


class InvalidTypeError(WorkbenchError, TypeError):
    """An argument or a column is of a type that cannot be used.

    Examples
    --------
    >>> wb.Column(["a"]).mean()
    Traceback (most recent call last):
    workbench.errors.InvalidTypeError: text has no mean
    """


class _NotFoundError(WorkbenchError, KeyError):
    def __str__(self) -> str:
        # KeyError would put the whole sentence in quotes.
        return Exception.__str__(self)


class ColumnNotFoundError(_NotFoundError):
    """A table has no column of that name.

    Examples
    --------
    >>> wb.Frame({"delay": [1]})["dealy"]
    Traceback (most recent call last):
    workbench.errors.ColumnNotFoundError: no column "dealy"; did you mean "delay"?
    """


class RunNotFoundError(_NotFoundError):
    """A collection has no run of that name.

    Examples
    --------
    >>> wb.Runs()["Trees"]
    Traceback (most recent call last):
    workbench.errors.RunNotFoundError: no run "Trees"; there are none
    """


class OutOfRangeError(WorkbenchError, IndexError):
    """A row position or a class label is out of range.

    Examples
    --------
    >>> wb.Frame({"a": [1, 2]}).take([5])
    Traceback (most recent call last):
    workbench.errors.OutOfRangeError: there is no row 5 among 2
    """


class IntegerOverflowError(WorkbenchError, OverflowError):
    """An exact result does not fit in 64 bits.

    Examples
    --------
    >>> wb.Column([2**62, 2**62]).sum()
    Traceback (most recent call last):
    workbench.errors.IntegerOverflowError: a sum is not a 64-bit integer; ...
    """


class OutOfMemoryError(WorkbenchError, MemoryError):
    """The C core could not allocate memory.

    Examples
    --------
    >>> wb.zeros(2**57)
    Traceback (most recent call last):
    workbench.errors.OutOfMemoryError: cannot allocate 144115188075855872 items of 8 bytes
    """


class FileAccessError(WorkbenchError, OSError):
    """A file could not be read or written.

    Examples
    --------
    >>> wb.read(".")
    Traceback (most recent call last):
    workbench.errors.FileAccessError: cannot read ".": is a directory
    """


class MissingFileError(FileAccessError, FileNotFoundError):
    """A file or folder does not exist.

    Examples
    --------
    >>> wb.read("nowhere.csv")
    Traceback (most recent call last):
    workbench.errors.MissingFileError: cannot read "nowhere.csv": no such file or directory
    """


class ReadError(InvalidValueError):
    r"""A file's contents are not a table that can be read.

    Examples
    --------
    >>> wb.read(b"a,b\n1,2\n3,4\n5,6,7\n8,9\n")
    Traceback (most recent call last):
    workbench.errors.ReadError: cannot read the data: line 4: expected 2 fields, found 3
    """


class LoadError(InvalidValueError):
    """A saved file is truncated, corrupt, foreign, of another kind or from a newer version.

    Examples
    --------
    >>> wb.Frame({"a": [1]}).write("table.csv")
    >>> wb.load("table.csv")
    Traceback (most recent call last):
    workbench.errors.LoadError: cannot load "table.csv": it is not a safetensors file
    """


class GradientError(WorkbenchError, RuntimeError):
    """A gradient does not exist, or a model cannot be traced.

    Examples
    --------
    >>> w = wb.tensor(1.5, requires_grad=True)
    >>> w.floor().backward()
    Traceback (most recent call last):
    workbench.errors.GradientError: the loss depends on floor, which has no derivative; ...
    """


class KernelError(WorkbenchError, RuntimeError):
    """A kernel cannot be compiled or differentiated. The message shows the line at fault.

    Examples
    --------
    >>> @wb.kernels.kernel
    ... def greet(name: int) -> int:
    ...     import os
    >>> greet(1)
    Traceback (most recent call last):
    workbench.errors.KernelError: a kernel cannot have this statement
      line 3, in greet: import os
    """


class StateError(WorkbenchError, RuntimeError):
    """A run is not in a state that allows this.

    Examples
    --------
    >>> wb.train(wb.datasets.penguins(), "sex", epochs=1).add_epochs(5)
    Traceback (most recent call last):
    workbench.errors.StateError: the run has finished, so it cannot go on; ...
    """


class WaitTimeoutError(WorkbenchError, TimeoutError):
    """A run did not end in the time given.

    Examples
    --------
    >>> run = wb.Trainer(wb.nn.Linear(1, 2), epochs=10**6).start([[0.0], [1.0]], [0, 1])
    >>> run.wait(0.01)
    Traceback (most recent call last):
    workbench.errors.WaitTimeoutError: the run is still running after 0.01 seconds
    >>> run.stop()
    """


class MissingExtraError(WorkbenchError, ImportError):
    """An optional dependency is not installed.

    Examples
    --------
    >>> try:
    ...     table = wb.datasets.flights()
    ... except wb.errors.MissingExtraError:
    ...     table = wb.datasets.penguins()
    """
