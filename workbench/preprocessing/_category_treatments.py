"""The ways in which one column of categories becomes features without a target."""

from dataclasses import dataclass

from workbench.errors import InvalidValueError
from workbench.frames import Column, Feature, Frame, locate, take
from workbench.storing import storable

MAX_ONE_HOT_COLUMNS = 10_000


def tally(column: Column) -> Frame:
    """Each value that is present and its count, in the order of the values."""
    counts = Frame({"value": column}).group_by("value").agg(count=("value", "size"))
    return counts.drop_missing("value")


@storable("preprocessing.Flags")
@dataclass(frozen=True)
class Flags:
    """The categories of one column that get a flag each, those that share one, and if gaps do."""

    common: Column
    rare: Column
    has_gaps: bool

    @classmethod
    def fit(cls, missing: int, counts: Frame, is_common: Column, remedy: str) -> "Flags":
        """`counts` is the column's `tally`, and `remedy` says how to get fewer flags."""
        common, rare = (counts.filter(mask)["value"] for mask in (is_common, ~is_common))
        if len(common) > MAX_ONE_HOT_COLUMNS:
            raise InvalidValueError(
                f"{len(common):,} categories would each need a column; {remedy}"
            )
        return cls(common, rare, missing > 0)

    def features(self, column: Column) -> list[Feature]:
        """An unseen category sets no flag."""
        codes = locate(column, self.common)
        flags = [codes == code for code in range(len(self.common))]
        flags += [column.is_in(self.rare)] if len(self.rare) else []
        flags += [column.is_missing()] if self.has_gaps else []
        return [Feature(flag, fill=0.0) for flag in flags]

    def names(self, label: str) -> list[str]:
        """A name for each feature."""
        others = ["infrequent"] * (len(self.rare) > 0) + ["missing"] * bool(self.has_gaps)
        return [f"{label}_{ending}" for ending in (*self.common, *others)]


@storable("preprocessing.Shares")
@dataclass(frozen=True)
class Shares:
    """How common each category was in training, and how common gaps were."""

    categories: Column
    shares: Column
    missing: float

    @classmethod
    def fit(cls, missing: int, counts: Frame, total: int) -> "Shares":
        """A column's `tally`, divided by `total`."""
        return cls(counts["value"], counts["count"] / total, missing / total)

    def apply(self, column: Column) -> Column:
        """Each row's share, which is 0 for an unseen category."""
        (found,) = take([self.shares], locate(column, self.categories))
        return found.fill_missing(0.0).where(~column.is_missing(), self.missing)


@storable("preprocessing.Codes")
@dataclass(frozen=True)
class Codes:
    """Categories numbered from 1, which leaves 0 for missing and unseen values."""

    categories: Column

    def features(self, column: Column) -> list[Feature]:
        """The codes."""
        return [Feature(locate(column, self.categories) + 1, fill=0.0)]

    def names(self, label: str) -> list[str]:
        """A name for each feature."""
        return [label]
