"""Everything worth knowing about a table's columns, in one object."""

from workbench.profiling._profile import Profile, profile

__all__ = ["Profile", "profile"]
