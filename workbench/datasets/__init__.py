"""Real tables to try things on. They come from installed packages, so nothing is downloaded."""

from workbench.datasets._samples import flights, penguins

__all__ = ["flights", "penguins"]
