"""A problem whose features stay in a scan.

The target and the split's columns are loaded, so rows are divided just as they would be in memory.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench.frames import Column, Frame, concat, locate
from workbench.models._scanned import ScannedFeatures, some_of
from workbench.scanning import Scan, as_scan
from workbench.scanning._aligning import pinned, taken
from workbench.scanning._mapping import map_rows
from workbench.scanning._sampling import resident_rows
from workbench.scanning._types import no_rows
from workbench.split import Split
from workbench.split._splits import Division
from workbench.tensors import Tensor, tensor
from workbench.workflow._estimators import task_of
from workbench.workflow._problem import Loaded, Names, Problem, target_name


def _as_array(model: Callable[[Frame], Tensor], piece: Frame) -> NDArray[Any]:
    return model(piece).numpy()


@dataclass(frozen=True)
class ScannedProblem(Problem):
    """`table` has only the loaded columns, and `features` has no rows."""

    scan: Scan
    _loaded: list[tuple[Division, Loaded]] = field(default_factory=list)
    """The checks before a run and the scores after it share one pass."""

    @classmethod
    def open(
        cls,
        table: Any,
        target: str,
        features: Names,
        exclude: Names,
        task: str | None,
        model: Any,
        split: Split,
    ) -> "ScannedProblem":
        """Check the arguments, and make one pass over the columns to load."""
        name, settled, scan = target_name(target), task_of(model, task), as_scan(table)
        scan, keys = pinned(scan, list(dict.fromkeys([name, *split.columns])))
        columns = no_rows(scan._types)
        plain = Problem.of(
            keys._require_data("train on"), columns, name, features, exclude, settled
        )
        return cls(**vars(plain), scan=scan)

    @property
    def columns(self) -> list[str]:
        return self.scan.columns

    @property
    def _most_rows(self) -> int:
        return resident_rows(len(self.columns))

    def resident(self, rows: Column) -> Column:
        return some_of(rows, self._most_rows, seed=0)

    def resident_share(self, rows: Column) -> float:
        # A split only comes near to the share that it is asked for.
        return 0.99 * self._most_rows / len(rows)

    def inputs(self, rows: Column, names: Names = None) -> Frame:
        return taken(self.scan.select(self.features if names is None else names), rows).collect()

    def prepared(self, rows: Column, prepare: Callable[[Frame], Any], resident: Any) -> Any:
        pieces = map_rows(taken(self.scan, rows), self.features.columns, prepare)
        return ScannedFeatures(pieces, resident)

    def outputs(self, rows: Column, model: Callable[[Frame], Tensor]) -> Tensor:
        pieces = taken(self.scan.select(self.features), rows)._each(partial(_as_array, model))
        with native.showing_progress("Scoring"):
            return tensor(np.concatenate(list(pieces)))

    def in_memory(self, division: Division) -> Loaded:
        for earlier, loaded in self._loaded:
            if earlier is division:
                return loaded
        kept, held_out = map(self.resident, division)
        rows = concat([{"row": kept}, {"row": held_out}]).sort("row")["row"]
        table = taken(self.scan, rows).collect()
        shared = {each.name: getattr(self, each.name) for each in fields(Problem)}
        own = replace(Problem(**shared), table=table, features=table.select(self.features))
        loaded = Loaded(own, Division(locate(kept, rows), locate(held_out, rows)), held_out)
        self._loaded.append((division, loaded))
        return loaded

    def sampling_notes(self, division: Division) -> list[str]:
        kept, held_out = map(len, self.in_memory(division).division)
        notes = [
            f"The checks for leaks and copies, and the record for drift, had a random {kept:,} of "
            "the rows that were not held out."
        ] * (kept < len(division.kept))
        return notes + [
            f"The scores are of every held-out row, and diagnostics of a random {held_out:,}."
        ] * (held_out < len(division.held_out))
