"""How columns differ between two tables, of which at least one is read in pieces."""

import math
from collections.abc import Callable

import numpy as np

from workbench.frames import Column, concat
from workbench.frames._combining import common_type
from workbench.profiling._drift import (
    PSI_CATEGORIES,
    Measured,
    Novelty,
    Overlay,
    Sides,
    assess,
    at_deciles,
    decile_ranks,
)
from workbench.scanning import Scan
from workbench.scanning._jobs import each_of
from workbench.scanning._types import family
from workbench.stats._binning import Binning
from workbench.stats._pieces.bins import Totals, as_bins, binning_of, counting
from workbench.stats._pieces.counts import Counts
from workbench.stats._pieces.sketch import Sketch, sketch


def _distance(a: Counts, b: Counts) -> float:
    """Kolmogorov and Smirnov's."""
    if not (a.total and b.total):
        return math.nan
    steps = concat(
        [a.frame.assign(count=a.rows / a.total), b.frame.assign(count=-b.rows / b.total)]
    )
    changes = steps.group_by("value").agg(count=("count", "sum"))["count"].to_numpy()
    return min(1.0, float(np.abs(np.cumsum(changes)).max()))


def _median(counts: Counts) -> object:
    if not counts.total:
        return None
    middle = Column(counts.at_ranks([(counts.total - 1) // 2, counts.total // 2]))
    return Column._wrap(middle._handle, counts.values._type).median()


def _overlay(binning: Binning, a: Totals, b: Totals) -> Overlay:
    first, second = ([item.rows for item in as_bins(totals)] for totals in (a, b))
    shown = binning.shown(lambda index: first[index] + second[index])
    labels, kinds = ([binning.places[index][field] for index in shown] for field in (0, 1))
    rows = ([side[index] for index in shown] for side in (first, second))
    return Overlay(labels, kinds, next(rows), next(rows), binning.ends(kinds))


def _binnings(a: Sketch, b: Sketch) -> dict[str, Binning]:
    pooled, values = a.merged(b), a.counts.values
    if values.type in ("text", "bool"):
        coarse = binning_of(pooled, categories=PSI_CATEGORIES)
    else:
        ranks = decile_ranks(a.counts.total)
        coarse = at_deciles(values, a.counts.at_ranks(ranks) if ranks else [])
    return {"coarse": coarse, "fine": binning_of(pooled)}


def _measured(a: Sketch, b: Sketch, overlay: Callable[[str], Overlay]) -> Measured:
    kind = a.counts.values.type
    sides = Sides(*((each.summary.count, each.summary.missing) for each in (a, b)))
    is_category = kind in ("text", "bool")
    # What is new cannot be told without all the values of both.
    is_whole = a.counts.is_exact and b.counts.is_exact
    novelty = None
    if kind == "text" and is_whole:
        ranked = b.counts.ranked()
        new = ranked.filter(~ranked["value"].is_in(a.counts.values))
        novelty = Novelty(new, (a.counts.rows == 1).sum())
    return assess(
        kind,
        sides,
        None if is_category else _distance(a.counts, b.counts),
        (overlay("coarse"), overlay("fine")),
        novelty,
        (None, None) if is_category else (_median(a.counts), _median(b.counts)),
    )._replace(error=a.counts.error + b.counts.error)


def measure_scans(first: Scan, second: Scan) -> dict[str, Measured]:
    """The columns that both have, if they can be brought to one type."""
    types = {}
    for name in (name for name in first.columns if name in second):
        kinds = [first._types[name], second._types[name]]
        if family(kinds[0]) == family(kinds[1]):
            types[name] = common_type(kinds)
    if not types:
        return {}
    scans = first._as(types), second._as(types)
    a, b = map(sketch, scans)
    binnings = {name: _binnings(a[name], b[name]) for name in types}
    job = each_of(
        {
            name: each_of({use: counting(name, binning) for use, binning in both.items()})
            for name, both in binnings.items()
        }
    )
    totals = [scan._fold(*job) for scan in scans]
    return {
        name: _measured(
            a[name],
            b[name],
            lambda use: _overlay(binnings[name][use], *(side[name][use] for side in totals)),  # noqa: B023
        )
        for name in types
    }
