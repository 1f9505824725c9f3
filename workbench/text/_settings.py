"""The fields of a model's JSON files, each checked as it is read."""

import json
from collections.abc import Callable, Collection
from typing import Any

from workbench._wording import listing
from workbench.errors import LoadError

_LARGEST_SIZE = 2**31 - 1
_LARGEST_NUMBER = 1e30
_MOST_SHOWN = 80


def _as_written(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}…"


class Settings:
    """A field that is null counts as absent. One that has no default is required."""

    def __init__(self, fields: object, place: str, refusal: Callable[[str], LoadError]) -> None:
        if not isinstance(fields, dict):
            raise refusal(f"{place} is {_as_written(fields)}, not an object with fields")
        self.fields: dict[str, Any] = fields
        self._place = place
        self._refusal = refusal

    def get(self, name: str, default: Any = None) -> Any:
        """A field as it is."""
        value = self.fields.get(name)
        return default if value is None else value

    def invalid(self, name: str, wanted: str) -> LoadError:
        """The error for a field that makes no sense."""
        found = "missing" if self.get(name) is None else _as_written(self.get(name))
        return self._refusal(f"{name} in {self._place} is {found}, but must be {wanted}")

    def unsupported(self, name: str, remedy: str = "") -> LoadError:
        """The error for a field that asks for something that is not implemented."""
        found = _as_written(self.get(name))
        return self._refusal(f"{name} {found} in {self._place} is not supported{remedy}")

    def size(self, name: str, default: int | None = None) -> int:
        """A positive whole number."""
        value = self.get(name, default)
        if type(value) is not int or not 1 <= value <= _LARGEST_SIZE:
            raise self.invalid(name, "a positive whole number")
        return value

    def number(self, name: str, default: float | None = None) -> float:
        """A positive number that float32 can hold."""
        value = self.get(name, default)
        if type(value) not in (int, float) or not 1 / _LARGEST_NUMBER < value < _LARGEST_NUMBER:
            raise self.invalid(name, "a positive number")
        return float(value)

    def flag(self, name: str) -> bool:
        """True or false, and false by default."""
        value = self.get(name, False)
        if not isinstance(value, bool):
            raise self.invalid(name, "true or false")
        return value

    def text(self, name: str, default: str | None = None) -> str:
        """A string."""
        value = self.get(name, default)
        if not isinstance(value, str):
            raise self.invalid(name, "text")
        return value

    def choice(self, name: str, supported: Collection[str], default: str | None = None) -> str:
        """One of the strings that are implemented."""
        value = self.text(name, default)
        if value not in supported:
            raise self.unsupported(name, f"; it must be {listing(supported, conjunction='or')}")
        return value

    def refuse(self, *names: str) -> None:
        """Raise if any of these is switched on."""
        for name in names:
            if self.get(name):
                raise self.unsupported(name)

    def section(self, name: str) -> "Settings":
        """The fields inside a field, which has none by default."""
        return Settings(self.get(name, {}), f"{name} of {self._place}", self._refusal)
