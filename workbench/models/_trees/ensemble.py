"""What a tree model has learned, and all that can be read from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import Handle, lib
from workbench.errors import InvalidValueError
from workbench.models._rows import Features
from workbench.models._trees.binning import Binning, Cuts
from workbench.models._trees.packing import Packed, pack, unpack
from workbench.storing import storable
from workbench.tensors import Tensor, tensor


def add_trees(trees: Sequence[Handle], bins: Handle, scores: NDArray[np.float64]) -> None:
    """Add to `scores`, which has a row for each of the table's."""
    outputs = scores.shape[1]
    native.call(lib.wb_trees_predict, trees, len(trees), bins, outputs, native.pointer(scores))


@storable("models.Ensemble")
@dataclass(eq=False, repr=False)
class Ensemble:
    """Boosted trees add to the `baseline`. The others are averaged, and replace it.

    A round is one tree, or in boosting a tree for each output. Training only ever adds or drops
    whole rounds, in one step, so another thread may read meanwhile.
    """

    binning: Binning
    baseline: NDArray[np.float64]
    is_boosted: bool
    seed: int
    trees: list[Handle] = field(default_factory=list)

    @property
    def outputs(self) -> int:
        """One, or one for each of more than two classes."""
        return len(self.baseline)

    @property
    def trees_per_round(self) -> int:
        """See the class."""
        return self.outputs if self.is_boosted else 1

    @property
    def rounds(self) -> int:
        """How many there are so far."""
        return len(self.trees) // self.trees_per_round

    def starting_totals(self, rows: int) -> NDArray[np.float64]:
        """What the trees are added to."""
        return np.full((rows, self.outputs), self.baseline if self.is_boosted else 0.0)

    def scores_from(self, totals: NDArray[np.float64], trees: int) -> Tensor:
        """The scores, once that many trees have been added to the starting totals."""
        if self.is_boosted or trees == 1:
            return tensor(totals)
        return tensor(totals) / trees if trees else tensor(totals) + tensor(self.baseline)

    def scores(self, features: Features) -> Tensor:
        """A row for each of theirs, with a column for each output."""
        trees, totals = self.trees[:], self.starting_totals(len(features))
        with self.binning.reading(features) as source:
            arguments = (source, self.binning.handle, self.outputs, native.pointer(totals))
            native.call(lib.wb_trees_predict_source, trees, len(trees), *arguments)
        return self.scores_from(totals, len(trees))

    def probabilities_from(self, scores: Tensor) -> Tensor:
        """A classifier's scores are log-odds if boosted, and else shares."""
        if self.is_boosted:
            return (scores * tensor([0.0, 1.0]) if self.outputs == 1 else scores).softmax()
        return scores * tensor([-1.0, 1.0]) + tensor([1.0, 0.0]) if self.outputs == 1 else scores

    def contributions(self, features: Features) -> NDArray[np.float64]:
        """Rows by outputs by features, with the mean score after the last feature."""
        trees, bins = self.trees[:], self.binning.bins(features)
        parts = np.zeros((len(features), self.outputs, len(self.binning) + 1))
        if self.is_boosted or not trees:
            parts[..., -1] = self.baseline
        pointer = native.pointer(parts)
        native.call(lib.wb_trees_explain, trees, len(trees), bins, self.outputs, pointer)
        return parts if self.is_boosted or not trees else (tensor(parts) / len(trees)).numpy()

    def importances(self) -> NDArray[np.float64]:
        """Each feature's share of what all splits gained. They are all zero if none gained."""
        trees, gains = self.trees[:], np.zeros(len(self.binning))
        native.call(lib.wb_trees_gains, trees, len(trees), len(gains), native.pointer(gains))
        return (tensor(gains) / (float(tensor(gains).sum()) or 1.0)).numpy()

    def load_trees(self, packed: Packed) -> None:
        """Take these trees instead, if they are whole rounds for these features and outputs."""
        trees = unpack(packed)
        outputs = self.outputs // self.trees_per_round
        if len(trees) % self.trees_per_round or any(
            tree.outputs != outputs or tree.features > len(self.binning) for tree in trees
        ):
            raise InvalidValueError("the trees do not match the model's features and outputs")
        self.trees = trees

    def _to_state(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("baseline", "is_boosted", "seed")}
        return {"cuts": self.binning.cuts, **plain, "trees": pack(self.trees[:])}

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> "Ensemble":
        cuts, baseline = state["cuts"], state["baseline"]
        if baseline.dtype != np.float64 or baseline.ndim != 1 or not len(baseline):
            raise InvalidValueError("the baseline must be a vector of float64")
        if not all(isinstance(cut, Cuts) for cut in cuts):
            raise InvalidValueError("each feature needs its cuts")
        ensemble = cls(Binning(cuts), baseline, bool(state["is_boosted"]), state["seed"])
        ensemble.load_trees(state["trees"])
        return ensemble

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_state, (self._to_state(),)
