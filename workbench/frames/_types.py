"""What a column's values mean, on top of how C stores them."""

from dataclasses import dataclass, field
from typing import Any

from workbench._native import Handle, ffi, lib

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


@dataclass(frozen=True, eq=False)
class Originals:
    """The objects that a column's values stand for, where no column type could hold them."""

    objects: dict[Any, Any]
    dtype: Any = None


@dataclass(frozen=True)
class DataType:
    """A column's type. Datetimes and durations are stored as integer counts of `unit`."""

    name: str
    unit: str = ""
    zone: str | None = None
    origin: Any = field(default=None, compare=False)
    """The pandas dtype that the column came from and goes back to, or its `Originals`."""

    def has_origin_of(self, other: "DataType") -> bool:
        """Whether the values of both can go back to pandas in the same way."""
        return type(self.origin) is type(other.origin) and bool(self.origin == other.origin)

    @property
    def is_numeric(self) -> bool:
        """Whether it takes part in arithmetic and correlation. Booleans do."""
        return self.name in ("bool", "int", "float")

    @property
    def is_ordered(self) -> bool:
        """Whether it is a categorical whose levels have an order of their own."""
        return bool(getattr(self.origin, "ordered", False))

    @property
    def is_temporal(self) -> bool:
        """Whether it is a datetime or a duration."""
        return bool(self.unit)


BOOL = DataType("bool")
INT = DataType("int")
FLOAT = DataType("float")
TEXT = DataType("text")

BY_STORAGE = {lib.WB_BOOL: BOOL, lib.WB_INT: INT, lib.WB_FLOAT: FLOAT, lib.WB_TEXT: TEXT}


def new_handle() -> Handle:
    """An empty `wb_column` for C to fill, which is released with the handle."""
    return ffi.gc(ffi.new("wb_column *"), lib.wb_column_release)
