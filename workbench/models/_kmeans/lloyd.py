"""Lloyd's iterations from several starts, as a run asks for them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._native import ffi, lib
from workbench.models._design import doubles, matrix_from, unusable
from workbench.models._rows import Rows
from workbench.tensors import Tensor
from workbench.training import Learner, State, digest


@dataclass(frozen=True)
class Clustering:
    """Some centres, how the rows fall among them, and where an iteration would move them."""

    centers: Tensor
    labels: NDArray[np.int32]
    inertia: float
    empty: int
    """How many clusters have no weight, and no row that could be given to them."""
    following: Tensor
    movement: float
    is_refilling: bool
    is_settled: bool

    @classmethod
    def of(cls, rows: Rows, centers: Tensor, earlier: "Clustering | None" = None) -> "Clustering":
        """It is settled if its rows fall as they did in `earlier`."""
        labels, found = np.empty(len(rows), np.int32), ffi.new("wb_clustering *")
        before = ffi.NULL if earlier is None else ffi.from_buffer("int32_t[]", earlier.labels)
        arguments = rows.weights, centers, before, ffi.from_buffer("int32_t[]", labels), found
        following = matrix_from(lib.wb_clusters_improve, rows.features.matrix, *arguments)
        if not math.isfinite(found.inertia):
            raise unusable(rows.features)
        is_refilling = found.refilled > 0
        is_settled = found.changed == 0 and not is_refilling
        figures = found.inertia, found.empty - found.refilled
        return cls(centers, labels, *figures, following, found.movement, is_refilling, is_settled)


def _total_weight(rows: Rows) -> float:
    return float(len(rows) if rows.weights is None else rows.weights.sum())


class Lloyd(Learner):
    """In a round, each start that has not settled takes an iteration. The best is the model.

    A start settles when no row changes cluster, or its centres move by `tolerance` or less.
    """

    round_name = "iteration"

    def __init__(
        self,
        training: Rows,
        validation: Rows | None,
        starts: list[Tensor],
        rounds: int,
        tolerance: float,
        publish: Callable[[Clustering, int], None],
    ) -> None:
        self._training, self._validation, self._publish = training, validation, publish
        self._first_centers, self._tolerance = starts, tolerance
        self._weight = _total_weight(training)
        self.epochs = rounds
        self.metric_names = ["loss", *["val_loss"] * bool(validation)]
        self._reach([Clustering.of(training, centers) for centers in starts], 0)

    def _reach(self, starts: list[Clustering], step: int) -> None:
        self._starts, self._step = starts, step
        self.converged = all(start.is_settled for start in starts)
        self._publish(self.best, step)

    @property
    def best(self) -> Clustering:
        """The start with the least inertia."""
        return min(self._starts, key=lambda start: start.inertia)

    def _improved(self, start: Clustering) -> Clustering:
        if start.is_settled:
            return start
        moved = Clustering.of(self._training, start.following, start)
        is_still = start.movement <= self._tolerance and not moved.is_refilling
        return replace(moved, is_settled=True) if is_still else moved

    @property
    def step(self) -> int:
        """Rounds."""
        return self._step

    def advance(self, seconds: float, stop: int) -> None:
        """One round."""
        self._reach([self._improved(start) for start in self._starts], self._step + 1)

    def progress(self) -> dict[str, float]:
        """The loss is the mean squared distance from a row to its centre."""
        return {"loss": self.best.inertia / self._weight}

    def validate(self) -> dict[str, float]:
        """The same, for the validation rows."""
        if (rows := self._validation) is None:
            return {}
        return {"val_loss": Clustering.of(rows, self.best.centers).inertia / _total_weight(rows)}

    def snapshot(self) -> State:
        """The rest follows from the centres."""
        return {"starts": [[start.centers, start.is_settled] for start in self._starts]}

    def restore(self, snapshot: State) -> None:
        """It takes a pass over the rows for each start."""
        starts = [
            replace(Clustering.of(self._training, doubles(centers).copy()), is_settled=is_settled)
            for centers, is_settled in snapshot["starts"]
        ]
        self._reach(starts, self._step)

    def fingerprint(self) -> dict[str, Any]:
        """The first centres stand for the number of clusters, the starts and the seed."""
        centers = digest(*self._first_centers)
        return {"training data": self._training.digest(), "first centers": centers}

    def state(self) -> State:
        """See `snapshot`."""
        return self.snapshot() | {"step": self._step}

    def load_state(self, state: State) -> None:
        """See `restore`."""
        self._step = state["step"]
        self.restore(state)
