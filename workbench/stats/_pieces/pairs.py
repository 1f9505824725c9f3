"""Correlations, from co-moments."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench import _native as native
from workbench._native import ffi, lib
from workbench.errors import InvalidValueError
from workbench.frames import Frame, handles
from workbench.scanning import Scan
from workbench.scanning._jobs import Job
from workbench.scanning._reading import Place
from workbench.stats._pieces.counts import Counts
from workbench.stats._pieces.sketch import Sketches, sketch
from workbench.stats._results import empty_matrix, square, tagged

Comoments = NDArray[np.uint8]

_ENTRY_BYTES = ffi.sizeof("wb_comoments")


def _entries(pairs: Comoments) -> native.Handle:
    return ffi.from_buffer("wb_comoments[]", pairs)


def _take(
    names: Sequence[str], ranks: Mapping[str, Counts], frame: Frame, place: Place
) -> Comoments:
    columns = [ranks[n].shares_below(frame[n]) if n in ranks else frame[n] for n in names]
    pairs = np.zeros(len(names) * (len(names) + 1) // 2 * _ENTRY_BYTES, np.uint8)
    native.call(lib.wb_comoments_take, handles(columns), len(columns), _entries(pairs))
    return pairs


def _merge(first: Comoments, second: Comoments) -> Comoments:
    pairs = first.copy()
    lib.wb_comoments_merge(_entries(pairs), _entries(second), len(pairs) // _ENTRY_BYTES)
    return pairs


def pairing(names: Sequence[str], sketches: Sketches | None = None) -> Job[Comoments]:
    """Of the values, or with `sketches` of their ranks."""
    ranks = {n: sketches[n].counts for n in names if sketches[n].counts.total} if sketches else {}
    return Job(partial(_take, names, ranks), _merge)


def as_matrix(pairs: Comoments, names: Sequence[str], sketches: Sketches | None) -> pd.DataFrame:
    """Spearman's is exact only where the ranks are, and both columns have every row."""
    matrix = empty_matrix(len(names))
    lib.wb_comoments_correlate(_entries(pairs), len(names), native.pointer(matrix))
    summaries = {name: sketches[name].summary for name in names} if sketches else {}
    rough = [n for n, s in summaries.items() if s.rank_error or s.missing or s.infinite]
    title = "Pearson correlation" if sketches is None else "Spearman correlation"
    return tagged(square(matrix, names), "correlation", title, approximate=rough)


def correlate(scan: Scan, method: str) -> pd.DataFrame:
    """See `correlation`."""
    if method == "kendall":
        raise InvalidValueError(
            'Kendall\'s tau cannot be merged from pieces; use "spearman", or a sample()'
        )
    names = [name for name, kind in scan._types.items() if kind.is_numeric]
    if not names:
        return as_matrix(np.zeros(0, np.uint8), names, None if method == "pearson" else {})
    scan = scan.select(names)
    sketches = sketch(scan) if method == "spearman" else None
    return as_matrix(scan._fold(*pairing(names, sketches)), names, sketches)
