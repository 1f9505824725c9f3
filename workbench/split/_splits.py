"""The splits."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from workbench._arguments import proper_share
from workbench.frames import Column, Frame, deal

TRAINING, VALIDATION, TEST = range(3)

# The share of the rows that are not held out which steers early stopping instead of training.
VALIDATION_SHARE = 0.125


class Split(ABC):
    """A rule that gives each row to training, validation or the final test."""

    @abstractmethod
    def _assign(self, frame: Frame, rows: Column, strata: Column | None, seed: int) -> Column:
        """The part of each of the frame's `rows`: TRAINING, VALIDATION or TEST."""

    @abstractmethod
    def _describe(self, stratified: bool) -> str:
        """How the rows were split, to follow "Split"."""


@dataclass(frozen=True, repr=False)
class _Random(Split):
    share: float

    def _assign(self, frame: Frame, rows: Column, strata: Column | None, seed: int) -> Column:
        rest = 1 - self.share
        shares = [rest * (1 - VALIDATION_SHARE), rest * VALIDATION_SHARE, self.share]
        return deal(len(rows), shares, seed=seed, strata=strata, seed_first_part=True)

    def _describe(self, stratified: bool) -> str:
        return "at random, evenly within each class" if stratified else "at random"

    def __repr__(self) -> str:
        return f"wb.split.random({self.share})"


def random(share: float = 0.2) -> Split:
    """Hold out a random `share` of the rows, and the same share of each class.

    This is honest only where rows are independent. Where they share a day, a person or a machine,
    it scores a model higher than new data will.

    Examples
    --------
    >>> run = wb.train(wb.datasets.penguins(), "species", split=wb.split.random(0.25), epochs=1)
    >>> len(run.predictions)
    86
    """
    return _Random(proper_share("share", share))
