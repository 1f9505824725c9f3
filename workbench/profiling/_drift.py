"""How one column differs between two tables."""

import math
from typing import Any, NamedTuple

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.frames import Column, Frame, sequence
from workbench.frames._combining import concatenate
from workbench.frames._kernels import gather, span
from workbench.stats._binning import Binning, between, choose_binning
from workbench.stats._edges import Edges
from workbench.stats._histogram import count_bins
from workbench.stats._outcomes import Outcome
from workbench.stats._summary import summarize

_PSI_BINS = 10
PSI_CATEGORIES = 20
_SHOWN_CATEGORIES = 5


class Overlay(NamedTuple):
    """The same bins for both tables, with each one's rows."""

    labels: list[str]
    kinds: list[str]
    rows_a: list[int]
    rows_b: list[int]
    ends: tuple[str, str] | None


class Drift(NamedTuple):
    """One row of a comparison."""

    type: str
    ks: float
    ks_p_value: float
    psi: float
    psi_p_value: float
    new_categories: int
    new_share: float
    missing_a: float
    missing_b: float


class Measured(NamedTuple):
    """A column's drift, with what is needed to explain and to draw it."""

    drift: Drift
    overlay: Overlay
    new_examples: list[Any]
    usual_new_share: float
    """The share of new values that the first table's own rare ones would lead one to expect."""
    new_p_value: float
    """The chance of so many rows with new values, were both tables drawn from one source."""
    medians: tuple[Any, Any]
    error: float = 0.0
    """For scans, how far sketches can have moved the KS distance."""


class Sides(NamedTuple):
    """Of each table: the rows that have a value, and those that have none."""

    a: tuple[int, int]
    b: tuple[int, int]


class Novelty(NamedTuple):
    """The texts that only the second table has, with their counts, commonest first."""

    new: Frame
    singles: int
    """How many the first table has just once."""


def _overlay(pooled: Column, is_second: Column, binning: Binning) -> Overlay:
    """Taking "is from the second table" as a target splits each bin between the two."""
    bins, ends = count_bins(pooled, binning, Outcome(is_second, False, "", 0))
    second = [round(item.rows * item.target) if item.rows else 0 for item in bins]
    first = [item.rows - rows for item, rows in zip(bins, second, strict=True)]
    return Overlay([item.label for item in bins], [item.kind for item in bins], first, second, ends)


def _stability(overlay: Overlay) -> tuple[float, float]:
    """The population stability index of the values present, and the chance of one so large.

    An empty bin counts as half a row. Without drift the index, over 1/n + 1/m, is chi-squared.
    """
    from scipy import special

    counts = [
        (a, b)
        for a, b, kind in zip(overlay.rows_a, overlay.rows_b, overlay.kinds, strict=True)
        if kind != "missing" and a + b
    ]
    n, m = (sum(side) for side in zip(*counts or [(0, 0)], strict=True))
    if not (n and m):
        return math.nan, math.nan
    shares = [(max(a, 0.5) / n, max(b, 0.5) / m) for a, b in counts]
    index = sum((q - p) * math.log(q / p) for p, q in shares)
    return index, float(special.chdtrc(max(1, len(counts) - 1), index / (1 / n + 1 / m)))


def _chance_of_new(rows: int, singles: int, share: float) -> float:
    """Without drift, values that the first table has once or never split as all the rows do."""
    from scipy import special

    return float(special.betainc(rows, singles + 1, share)) if rows else 1.0


def decile_ranks(rows: int) -> list[int]:
    """Their places among that many sorted values."""
    return [rows * step // _PSI_BINS for step in range(1, _PSI_BINS)] if rows else []


def at_deciles(column: Column, values: list[Any]) -> Binning:
    """Cut just above values that occur, so that one which fills a decile has its own bin."""
    repeated = [value for value in values if values.count(value) > 1]
    above = [
        math.nextafter(v, math.inf) if isinstance(v, float) else min(v + 1, 2**63 - 1)
        for v in repeated
    ]
    edges = sorted({*values, *above})
    return between(column, Edges(edges, list(map(str, edges))))


def _deciles(column: Column) -> Binning:
    present = Frame({"x": Column._wrap(column._handle)}).drop_missing().sort("x")
    rows = decile_ranks(len(present))
    return at_deciles(column, present.take(rows)["x"].to_list() if rows else [])


def _distance(a: Column, b: Column) -> float:
    out = ffi.new("double *")
    native.call(lib.wb_stats_distance, a._handle, b._handle, out)
    return float(out[0])


def assess(
    kind: str,
    sides: Sides,
    distance: float | None,
    overlays: tuple[Overlay, Overlay],
    novelty: Novelty | None,
    medians: tuple[Any, Any],
) -> Measured:
    """From the KS `distance`, and the coarse bins of the index with the fine ones to draw."""
    from scipy import special

    (n, gaps_a), (m, gaps_b) = sides
    ks = math.nan if distance is None else distance
    new, singles = novelty or (Frame({"value": []}).assign(count=0), 0)
    rows = new["count"].sum()
    drift = Drift(
        kind,
        ks,
        float(special.kolmogorov(ks * math.sqrt(n * m / max(1, n + m)))),
        *_stability(overlays[0]),
        len(new),
        rows / max(1, m),
        gaps_a / max(1, n + gaps_a),
        gaps_b / max(1, m + gaps_b),
    )
    examples = new.head(_SHOWN_CATEGORIES)["value"].to_list()
    chance = _chance_of_new(rows, singles, m / max(1, n + m))
    # Good and Turing's estimate of the chance of an unseen value.
    return Measured(drift, overlays[1], examples, singles / max(1, n), chance, medians)


def measure(first: Column, second: Column) -> Measured:
    """Raises if the two cannot be brought to one type."""
    if {first.type, second.type} == {"int", "float"}:
        first, second = first * 1.0, second * 1.0
    pooled = Column._of(concatenate([first._operand, second._operand]))
    a = Column._of(gather(pooled._operand, span(0, len(first))))
    b = Column._of(gather(pooled._operand, span(len(first), len(second))))
    is_second = sequence(0, len(pooled)) >= len(a)
    (summary,) = summarize([pooled])
    is_category = pooled.type in ("text", "bool")
    coarse = (
        choose_binning(pooled, summary, categories=PSI_CATEGORIES) if is_category else _deciles(a)
    )
    novelty = None
    if pooled.type == "text":
        known = Frame({"value": a}).drop_missing().value_counts("value")
        new = Frame({"value": b}).filter(~b.is_in(a)).value_counts("value")
        novelty = Novelty(new, (known["count"] == 1).sum())
    fine = choose_binning(pooled, summary)
    return assess(
        pooled.type,
        Sides(*((len(side) - side.missing, side.missing) for side in (a, b))),
        None if is_category else _distance(a, b),
        (_overlay(pooled, is_second, coarse), _overlay(pooled, is_second, fine)),
        novelty,
        (None, None) if is_category else (a.median(), b.median()),
    )
