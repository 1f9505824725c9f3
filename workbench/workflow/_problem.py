"""A table, read as something to predict and the columns to predict it from."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pandas.api.types import is_list_like

from workbench._arguments import one_or_many
from workbench._wording import counted, listing, quote
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.evaluation import Classes, Target, read_target
from workbench.frames import Column, Frame, as_frame, take
from workbench.preprocessing._named_encoder import model_name
from workbench.split import Folds, Split
from workbench.split._splits import ByGroup, Division
from workbench.tensors import Tensor
from workbench.workflow._estimators import task_of

Names = Iterable[str] | None


def target_name(target: Any) -> str:
    """The `target` argument."""
    if is_list_like(target) and not isinstance(target, tuple):
        raise InvalidTypeError(
            f"target must be the name of one column, not {type(target).__name__}; put the "
            'values in the table, as in table.assign(y=y), and pass "y"'
        )
    return str(target)


def _choose_features(table: Frame, target: str, features: Names, exclude: Names) -> Frame:
    chosen = table.drop(target) if features is None else table.select(features)
    excluded = table.select(dict.fromkeys([] if exclude is None else one_or_many(exclude)))
    chosen = chosen.select(name for name in chosen if name not in excluded)
    if target in chosen:
        raise InvalidValueError(f"the target {quote(target)} cannot also be one of the features")
    if not chosen.columns:
        raise InvalidValueError(f"there are no columns to predict {quote(target)} from")
    return chosen


def _labeled_rows(name: str, target: Column) -> Column:
    usable = abs(target) < math.inf if target.type == "float" else ~target.is_missing()
    rows = usable._true_rows()
    if len(rows) == 0:
        raise InvalidValueError(f"the target {quote(name)} is missing on every row")
    return rows


def _task_note(name: str, target: Target, is_inferred: bool) -> str:
    classes = f" into {len(target.labels):,} classes" if isinstance(target, Classes) else ""
    remedy = "; task= overrides that" if is_inferred else ""
    return f"Predicting {quote(name)} is a {target.task}{classes}{remedy}."


@dataclass(frozen=True)
class Problem:
    """Wherever rows are passed around, they are positions in `table`."""

    table: Frame
    name: str
    target: Target
    features: Frame
    rows: Column
    """Those that take part."""
    unlabeled_rows: int
    notes: tuple[str, ...]
    has_chosen_features: bool
    text_model: str | None = field(default=None, kw_only=True)

    @classmethod
    def read(
        cls, table: Any, target: str, features: Names, exclude: Names, task: str | None, model: Any
    ) -> "Problem":
        """Check the arguments. The problem keeps a copy of whatever the caller could still edit."""
        name, settled = target_name(target), task_of(model, task)
        frame = as_frame(table, copy=True)._require_data("train on")
        return cls.of(frame, frame, name, features, exclude, settled)

    @classmethod
    def of(
        cls,
        frame: Frame,
        columns: Frame,
        name: str,
        features: Names,
        exclude: Names,
        settled: str | None,
    ) -> "Problem":
        """`frame` has the target, and the features are chosen from `columns`."""
        rows = _labeled_rows(name, frame[name])
        inputs = _choose_features(columns, name, features, exclude)
        goal = read_target(name, take([frame[name]], rows)[0], settled)
        notes = [_task_note(name, goal, is_inferred=settled is None)]
        if unlabeled := len(frame) - len(rows):
            notes.append(f"{counted(unlabeled, 'row')} lacked a target, and took no part.")
        return cls(frame, name, goal, inputs, rows, unlabeled, tuple(notes), features is not None)

    def read_by(self, text_model: Any) -> "Problem":
        """With the encoder that free text is to be embedded by, if any."""
        return replace(self, text_model=model_name("text_model", text_model))

    def under(self, rule: Split) -> "Problem":
        """Without the rows that `rule` has no place for, or a column that it makes useless."""
        problem, names = self, listing(rule.columns, conjunction="or")
        if self.name in rule.columns:
            raise InvalidValueError(
                f"the rows cannot be split by the target {quote(self.name)}, since the model would "
                "never see the values that it is scored on; split by another column"
            )
        if (is_placed := rule._placed(self.keys(rule, self.rows))) is not None:
            (rows,) = take([self.rows], is_placed._true_rows())
            if len(rows) == 0:
                raise InvalidValueError(f"every row with a target lacks {names}")
            note = f"{counted(len(self.rows) - len(rows), 'row')} lacked {names}, and took no part."
            problem = replace(problem, rows=rows, notes=(*problem.notes, note))
        if self._merely_names_groups(rule):
            note = f"Left out for naming the groups, all of them new when held out: {names}."
            features = self.features.drop(rule.columns)
            problem = replace(problem, features=features, notes=(*problem.notes, note))
        return problem

    def _merely_names_groups(self, rule: Split) -> bool:
        return (
            isinstance(rule, ByGroup)
            and not (self.has_chosen_features or rule.per or len(rule.columns) > 1)
            and rule.columns[0] in self.features
            and len(self.features.columns) > 1
        )

    @property
    def is_classification(self) -> bool:
        """Whether the target is classes."""
        return isinstance(self.target, Classes)

    @property
    def shape(self) -> tuple[int, int]:
        """How many rows take part, and how many features there are."""
        return len(self.rows), len(self.features.columns)

    @property
    def columns(self) -> list[str]:
        """All those of the table."""
        return self.table.columns

    def resident(self, rows: Column) -> Column:
        """As many of some rows as can be in memory at once."""
        return rows

    def resident_share(self, rows: Column) -> float:
        """The largest share of some rows that is sure to be `resident`."""
        return 1.0

    def inputs(self, rows: Column, names: Names = None) -> Frame:
        """The features, or some of them, on rows that are `resident`."""
        return self.features.select(self.features if names is None else names)._take(rows)

    def prepared(self, rows: Column, prepare: Callable[[Frame], Any], resident: Any) -> Any:
        """What an estimator learns some rows from, given what `prepare` made of the resident."""
        return resident

    def outputs(self, rows: Column, model: Callable[[Frame], Tensor]) -> Tensor:
        """What `model` makes of any number of rows."""
        return model(self.inputs(rows))

    def in_memory(self, division: Division) -> "Loaded":
        """The resident rows of each side."""
        return Loaded(self, division, division.held_out)

    def sampling_notes(self, division: Division) -> list[str]:
        """What has only the resident rows, if those are not all."""
        return []

    def actual(self, rows: Column) -> Column:
        """The target on some rows."""
        return take([self.table[self.name]], rows)[0]

    def keys(self, rule: Split, rows: Column) -> Frame:
        """The columns that `rule` goes by, on some rows."""
        return self.table.select(rule.columns)._take(rows)

    def _strata(self, rows: Column) -> Column | None:
        return self.actual(rows) if self.is_classification else None

    def divide(self, split: Split, rows: Column, seed: int) -> Division:
        """Hold out some of `rows`. With too few of them, a side comes out empty."""
        keys = self.keys(split, rows)
        return split._divide(keys, len(rows), self._strata(rows), seed).within(rows)

    def hold_out(self, split: Split, seed: int) -> Division:
        """Set aside the rows for the final scores."""
        division = self.divide(split, self.rows, seed)
        if len(division.kept) < 2 or len(division.held_out) == 0:
            raise InvalidValueError(
                f"{counted(len(self.rows), 'row')} with a target cannot be split by {split!r} into "
                f"rows to train on and rows to score on; the table needs more {split._unit}s"
            )
        return division

    def fold(self, folds: Folds, rows: Column, seed: int) -> list[Division]:
        """Hold out some of `rows`, once for each fold."""
        divisions = folds._divide(self.keys(folds.rule, rows), len(rows), self._strata(rows), seed)
        if any(len(kept) < 2 or len(held_out) == 0 for kept, held_out in divisions):
            raise InvalidValueError(
                f"{counted(len(rows), 'row')} are too few for {folds!r} to leave each fold rows "
                "to train on and rows to score on"
            )
        return [division.within(rows) for division in divisions]


class Loaded(NamedTuple):
    """A problem whose table is in memory, and how its rows are divided."""

    problem: Problem
    division: Division
    positions: Column
    """Where its held-out rows are in the table that it came from."""
