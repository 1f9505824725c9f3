"""Steps over a window in memory, through which the rows of a scan pass."""

from workbench.nn import Module
from workbench.tensors import Storage
from workbench.training._examples import Examples
from workbench.training._feed import Feed
from workbench.training._recipe import Recipe
from workbench.training._stepper import Stepper, Stretch


class StreamingStepper(Stepper):
    """The plans are traced over the first window, and each later one is written over it."""

    def __init__(self, model: Module, recipe: Recipe, feed: Feed) -> None:
        self._feed = feed
        self._loaded: tuple[int, int] | None = None
        self._first: Examples | None = feed.window(0, 0)
        window = Examples(*(part.copy() for part in self._first if part is not None))
        super().__init__(model, recipe, window, feed.rows)

    def _take_census(self) -> Examples:
        return self.prepare(self._feed.census)

    def digest(self) -> str:
        """The weights of the classes are not in the scan."""
        weights = self._recipe.class_weight
        return f"{self._feed.digest}, windows of {self._feed.window_rows}, class weights {weights}"

    def _order_of(self, number: int) -> Storage:
        size = self._feed.window_rows
        return self._order.rows(0, min(size, self.rows - number * size))

    def _shuffle(self, epoch: int) -> None:
        """Each window is shuffled as it comes."""

    def _load(self, epoch: int, number: int) -> None:
        first, self._first, self._loaded = self._first, None, None
        found = first if first and (epoch, number) == (0, 0) else self._feed.window(epoch, number)
        for held, new in zip(
            self._descent.training, self.weighed(self.prepare(found)), strict=True
        ):
            if held is not None and new is not None:
                held[: len(new)]._assign(new)
        recipe = self._recipe
        stream = epoch << 32 | number
        self._order_of(number).fill_order(shuffle=recipe.shuffle, seed=recipe.seed, stream=stream)
        self._loaded = epoch, number

    def _stretch(self, epoch: int, done: int) -> Stretch:
        number = done * self._batch // self._feed.window_rows
        if self._loaded != (epoch, number):
            self._load(epoch, number)
        first = number * self._feed.window_rows // self._batch
        return self._within(self._order_of(number), first, done)
