"""From a table to a network's input: standardised numbers, and then the codes of categories."""

import math
import warnings
from dataclasses import dataclass, replace

from workbench._wording import listing
from workbench.errors import WorkbenchWarning
from workbench.frames import Column, factorize
from workbench.ir import DType
from workbench.models._design import Design, is_finite, moments_of
from workbench.models._rows import Features, Rows
from workbench.preprocessing import TableEncoder
from workbench.preprocessing._numbers import Numbers
from workbench.preprocessing._treatments import REACH
from workbench.storing import storable
from workbench.tensors import Tensor, full, tensor, where

# Fewer rows than this may understate a column's spread many times over.
_FEW_TO_SCALE = 8


@storable("models.PlainInputs")
@dataclass(frozen=True)
class PlainInputs:
    """For numbers with no gaps: what the encoder would do, but to all the columns at once."""

    low: Tensor
    high: Tensor
    center: Tensor
    scale: Tensor

    @classmethod
    def fit(cls, rows: Rows, *, clip: bool) -> "PlainInputs":
        """See `TableEncoder` for `clip`."""
        features = rows.features
        low, high = (full(len(features.names), bound) for bound in (-math.inf, math.inf))
        if clip:
            numbers = Numbers(features.matrix.numpy(), features.names)
            least, first, last, most = tensor(numbers.quantiles([0, 0.01, 0.99, 1]))
            first, last = where(first < last, first, least), where(first < last, last, most)
            low, high = first - REACH * (last - first), last + REACH * (last - first)
            if ((least < low) | (most > high)).any():
                features = Features(features.matrix.clip(low, high).numpy(), features.names)
        mean, variance, _ = moments_of(features, rows.weights)
        return cls(low, high, mean, (variance > 0) / (variance + (variance == 0)).sqrt())

    @property
    def layout(self) -> tuple[int, dict[str, int]]:
        """How many numbers there are, and how many codes each column of categories has."""
        return len(self.center), {}

    def extended(self, features: Features) -> "PlainInputs":
        """With a scale for each column that has been constant until these rows."""
        is_idle = self.scale == 0
        if not is_idle.any():
            return self
        moves = Design(features.matrix, self.center).dense()
        moves = where(moves.isfinite(), moves, 0.0)
        spread = (moves * moves).mean(axis=0).sqrt()
        wakes = is_idle & (spread > 0)
        if len(features) < _FEW_TO_SCALE:
            spread = spread + abs(self.center).clip(1.0, math.inf)
        return replace(
            self,
            low=where(wakes, -math.inf, self.low),
            high=where(wakes, math.inf, self.high),
            scale=where(wakes, 1 / spread, self.scale),
        )

    def __call__(self, features: Features, dtype: DType) -> Tensor:
        """A gap, or an infinity that is not clipped, becomes the mean."""
        bounds = self.low - self.center, self.high - self.center
        return Design(features.matrix, self.center).standardized(*bounds, self.scale, dtype)


def _is_informative(column: Column) -> bool:
    """Whether it is neither constant nor text that is different on every row."""
    distinct = len(factorize(column)[0])
    return distinct > 1 and (column.type != "text" or distinct < len(column) - column.missing)


@storable("models.EncodedInputs")
@dataclass(frozen=True)
class EncodedInputs:
    """For any other table."""

    encoder: TableEncoder

    @property
    def layout(self) -> tuple[int, dict[str, int]]:
        """See `PlainInputs`."""
        counts = self.encoder.category_counts_.tolist()
        pairs = zip(self.encoder.sources_, counts, strict=True)
        return counts.count(0), {name: count for name, count in pairs if count}

    def extended(self, features: Features) -> "EncodedInputs":
        """The network has no input for a column that was dropped, so this can only warn."""
        dropped = [name for name in features.names if name not in self.encoder.columns_]
        if lost := [name for name in dropped if _is_informative(features.frame[name])]:
            message = (
                f"the network ignores {listing(lost)}, in which its first rows had nothing to "
                "learn; start again with rows that are more varied"
            )
            warnings.warn(message, WorkbenchWarning, stacklevel=2)
        return self

    def __call__(self, features: Features, dtype: DType) -> Tensor:
        """The numbers come first."""
        has_codes = self.encoder.category_counts_ > 0
        order = sorted(range(len(has_codes)), key=has_codes.tolist().__getitem__)
        return tensor(self.encoder.transform(features.frame)).take(order, axis=1).astype(dtype)


Inputs = PlainInputs | EncodedInputs


def fit_inputs(rows: Rows, categorical: set[str], *, clip: bool) -> Inputs:
    """Learn from the training rows. The columns named are categories, even if they are numbers."""
    features = rows.features
    if not categorical and features.are_numbers and is_finite(features.matrix):
        return PlainInputs.fit(rows, clip=clip)
    treatments = {name: "codes" for name in features.names if name in categorical}
    encoder = TableEncoder(output="codes", treatments=treatments, clip=clip, dtype="float32")
    return EncodedInputs(encoder.set_output(transform="default").fit(features.frame))
