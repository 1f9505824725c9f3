"""Rows with a known target, and what a model makes of them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench._wording import counted, listing, quote, unique_names
from workbench.diagnostics._models import Model
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Frame, as_column, factorize, locate, take


def require_finite(outputs: list[Column]) -> list[Column]:
    """`outputs`, unless the model has broken down on some rows."""
    for column in outputs:
        if broken := len(column) - ((abs(column) < math.inf).sum() or 0):
            raise InvalidValueError(
                f"the model gives NaN or infinity on {counted(broken, 'row')}; "
                "mend those rows or leave them out"
            )
    return outputs


@dataclass(frozen=True, eq=False)
class Scored:
    """Every diagnostic starts from this."""

    model: Model
    table: Frame
    """These rows, with all their columns."""
    positions: Column
    """Where they are in the table that they came from."""
    name: str
    actual: Column
    outputs: list[Column]
    predicted: Column
    description: str
    """Such as "69 held-out rows"."""

    def classes(self, purpose: str) -> list[Any]:
        """The labels, in the order of the outputs."""
        if self.model.labels is None:
            raise InvalidTypeError(
                f"{purpose} needs classes, but {quote(self.name)} is a quantity; try residuals()"
            )
        return self.model.labels.to_list()

    def event(self, label: Any) -> str:
        """Such as "late = True"."""
        return f"{self.name} = {label}"

    def coded(self, labels: Column) -> Column:
        """The position of each label among the classes."""
        assert self.model.labels is not None
        known = self.model.labels
        codes = locate(labels, known) if _are_comparable(labels, known) else None
        if codes is None or codes.missing:
            strange = (
                labels if codes is None else take([labels], codes.is_missing()._true_rows())[0]
            )
            raise InvalidValueError(
                f"{quote(self.name)} holds {listing(factorize(strange)[0])}, but the model knows "
                f"only {listing(known)}; leave those rows out, or relabel them"
            )
        return codes

    @cached_property
    def codes(self) -> Column:
        """The position of each row's actual class."""
        return self.coded(self.actual)

    def position_of(self, label: Any, parameter: str) -> int:
        """That of a class that the caller named."""
        classes = self.classes(parameter)
        label = label.item() if isinstance(label, np.generic) else label
        if np.ndim(label) or label not in classes:
            allowed = listing(classes, conjunction="or", most=12)
            raise InvalidValueError(f"{parameter} must be {allowed}, not {quote(label)}")
        return classes.index(label)

    def chosen(self, label: Any, purpose: str) -> list[int]:
        """The positions of the class named; by default of the later of two, or of all of more."""
        count = len(self.classes(purpose))
        if label is not None:
            return [self.position_of(label, "label")]
        return list(range(count == 2, count))

    def require_probabilities(self, purpose: str) -> None:
        """Fail for a model that only ranks or decides."""
        self.classes(purpose)
        if not self.model.has_probabilities:
            raise InvalidTypeError(
                f"{purpose} needs probabilities, which this model does not give; wrap it in "
                "scikit-learn's CalibratedClassifierCV"
            )

    def opened(self, mask: Column, *, predicted: Column | None = None) -> Frame:
        """Some rows: their position, target and prediction, and then the table's other columns."""
        added = {
            "row": self.positions,
            "actual": self.actual,
            "predicted": self.predicted if predicted is None else predicted,
        }
        if self.model.labels is None:
            added["residual"] = self.actual - self.predicted
        elif self.model.has_probabilities:
            classes = self.classes("")
            added |= {f"P({classes[at]})": self.outputs[at] for at in self.chosen(None, "")}
        # The table's own columns keep their names.
        names = unique_names([*self.table, *added])[len(self.table.columns) :]
        return Frame(dict(zip(names, added.values(), strict=True)) | self.table._columns).filter(
            mask
        )

    def everything(self) -> Column:
        """A mask of all rows."""
        return as_column(np.ones(len(self.actual), dtype=bool))


def _are_comparable(first: Column, second: Column) -> bool:
    return first.type == second.type or (first._type.is_numeric and second._type.is_numeric)
