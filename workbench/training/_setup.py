"""What decided a run, in a form that can be set beside another's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.errors import StateError
from workbench.storing import storable
from workbench.training._source import source

Setting = bool | int | float | str


@storable("training.Setup")
@dataclass(frozen=True)
class Setup:
    """Whatever is not known of a run is left empty."""

    model: str = ""
    target: str | None = None
    settings: dict[str, Setting] = field(default_factory=dict)
    seed: int | None = None
    columns: tuple[str, ...] = ()
    split: str = ""
    """How the rows were split, as code."""
    rows: int = 0
    """How many took part."""
    parts: dict[str, int] = field(default_factory=dict)
    """How many of them were for "training" and "validation", and how many were "held out"."""
    held_out: tuple[str, ...] = ()
    """Digests of the rows that it is scored on. Runs that share any were scored on the same."""

    @property
    def seeds(self) -> tuple[Setting | None, ...]:
        """The seed, and each setting that is one too."""
        return self.seed, *(self.settings[name] for name in self.settings if _is_seed(name))

    def unseeded(self) -> "Setup":
        """Without its seeds, and what follows from them."""
        settings = {name: value for name, value in self.settings.items() if not _is_seed(name)}
        return replace(self, settings=settings, seed=None, parts={}, held_out=())


def _is_seed(name: str) -> bool:
    return name.endswith("random_state")


def plain_settings(
    settings: Mapping[str, Any], spell: Callable[[Any], str] = source
) -> dict[str, Setting]:
    """Numbers and text as they are, and anything else as its code or at least its name."""

    def plain(value: Any) -> Setting:
        if type(value) in (bool, int, float, str) and value == value:
            return value  # type: ignore[no-any-return]
        try:
            return spell(value)
        except StateError:
            return getattr(value, "__name__", type(value).__name__)

    return {name: plain(value) for name, value in settings.items()}
