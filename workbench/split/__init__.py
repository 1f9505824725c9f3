"""Ways to hold rows out for scoring."""

from workbench.split._splits import Split, random

__all__ = ["Split", "random"]
