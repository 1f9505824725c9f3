"""Ways in which a table gives its target away. The manual has the method and its limits."""

from workbench.profiling.leaks._copies import find_copies
from workbench.profiling.leaks._search import Leaks, find_leaks

__all__ = ["Leaks", "find_copies", "find_leaks"]
