"""The errors and warnings of the workbench. Each error is also the built-in one that fits."""

__all__ = [
    "ColumnNotFoundError",
    "FileAccessError",
    "GradientError",
    "IntegerOverflowError",
    "InvalidTypeError",
    "InvalidValueError",
    "MissingExtraError",
    "MissingFileError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "ReadError",
    "StateError",
    "WaitTimeoutError",
    "WorkbenchError",
    "WorkbenchWarning",
]


class WorkbenchError(Exception):
    """The base of every error that the workbench raises."""


class WorkbenchWarning(UserWarning):
    """Something was ambiguous or went wrong, and the work went on."""


class InvalidValueError(WorkbenchError, ValueError):
    """An argument has a value that cannot be used."""


class InvalidTypeError(WorkbenchError, TypeError):
    """An argument or a column is of a type that cannot be used."""


class ColumnNotFoundError(WorkbenchError, KeyError):
    """A table has no column of that name."""

    def __str__(self) -> str:
        # KeyError would put the whole sentence in quotes.
        return Exception.__str__(self)


class OutOfRangeError(WorkbenchError, IndexError):
    """A row position or a class label is out of range."""


class IntegerOverflowError(WorkbenchError, OverflowError):
    """An exact result does not fit in 64 bits."""


class OutOfMemoryError(WorkbenchError, MemoryError):
    """The C core could not allocate memory."""


class FileAccessError(WorkbenchError, OSError):
    """A file could not be read or written."""


class MissingFileError(FileAccessError, FileNotFoundError):
    """A file or folder does not exist."""


class ReadError(InvalidValueError):
    """A file's contents are not a table that can be read."""


class GradientError(WorkbenchError, RuntimeError):
    """A gradient does not exist, or a model cannot be traced."""


class StateError(WorkbenchError, RuntimeError):
    """A run is not in a state that allows this."""


class WaitTimeoutError(WorkbenchError, TimeoutError):
    """A run did not end in the time given."""


class MissingExtraError(WorkbenchError, ImportError):
    """An optional dependency is not installed."""
