"""Everything worth knowing about a table, or about how two tables differ."""

from workbench.profiling._comparison import Comparison, compare
from workbench.profiling._finding import Finding
from workbench.profiling._profile import Profile, profile
from workbench.profiling.leaks import find_copies, find_leaks

__all__ = ["Comparison", "Finding", "Profile", "compare", "find_copies", "find_leaks", "profile"]
