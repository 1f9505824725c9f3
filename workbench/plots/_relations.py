"""How columns relate: the correlation heat map, and the ranking against the target."""

import math
from collections.abc import Sequence

import pandas as pd

from workbench._wording import MISSING_MARK, listing
from workbench.plots._geometry import Scene
from workbench.profiling import Profile
from workbench.stats._clustering import clustered, most_related

_MOST_CORRELATED = 40
_MOST_RANKED = 100


def _cell(value: float) -> Scene:
    if math.isnan(value):
        return {"text": MISSING_MARK, "exact": "undefined", "tone": "none", "strength": 0}
    return {
        "text": f"{round(value, 2) + 0.0:.2f}".replace("0.", ".")
        .replace("1.00", "1")
        .replace("-", "−"),
        "exact": f"{value:.4f}".replace("-", "−"),
        "tone": "negative" if value < 0 else "positive",
        "strength": round(100 * abs(value)),
    }


def heatmap_scene(matrix: pd.DataFrame, target: str | None, notes: Sequence[str]) -> Scene:
    """The columns of a matrix that have the strongest ties, with those alike side by side."""
    names = clustered(matrix, most_related(matrix, _MOST_CORRELATED, keeping=target))
    rows = matrix.loc[names, names].to_numpy().tolist()
    return {
        "names": names,
        "cells": [list(map(_cell, row)) for row in rows],
        "note": " ".join(
            ["Each pair uses all the rows on which both are present.", *_roughness(matrix), *notes]
        ),
    }


def _roughness(result: "pd.DataFrame | pd.Series[float]") -> list[str]:
    names = result.attrs.get("approximate")
    return [f"Approximate for {listing(names)}."] if names else []


def omission(drawn: int, among: int, what: str, call: str) -> list[str]:
    """The note of a heat map that has no room for some of the columns, if it has not."""
    drawn = min(drawn, _MOST_CORRELATED)
    note = f"Only {drawn} of {among:,} {what} are drawn; wb.stats.{call} gives them all."
    return [note] * (drawn < among)


def constancy(names: Sequence[str]) -> list[str]:
    """The note of a heat map that leaves out constant columns, if there are any."""
    return [f"Left out for being constant: {listing(names)}."] if names else []


def no_heatmap(note: str) -> Scene:
    """A sentence in the place of a heat map."""
    return {"names": [], "cells": [], "note": note}


def correlation_scene(profile: Profile, method: str) -> Scene:
    """The heat map of a profile's numeric columns that vary."""
    matrix = profile.correlation(method=method)
    if len(matrix) < 2:
        return no_heatmap("Correlation needs two numeric columns that vary.")
    numeric = {
        n: c.summary for n, c in profile._profiles.items() if c.type in ("bool", "int", "float")
    }
    constant = [name for name, summary in numeric.items() if summary.distinct < 2]
    omitted = omission(len(matrix), len(numeric) - len(constant), "numeric columns", "correlation")
    return heatmap_scene(matrix, profile.target, [*constancy(constant), *omitted])


def ranking_scene(profile: Profile) -> Scene:
    """The columns by their mutual information with the target."""
    if profile.target is None:
        return {
            "items": [],
            "note": 'Pass target="name" to rank the other columns by what they say about it.',
        }
    return scores_scene(profile.ranking)


def scores_scene(ranking: "pd.Series[float] | None") -> Scene:
    """The first columns of a ranking, as bars."""
    if ranking is None or ranking.empty:
        return {
            "items": [],
            "note": "There is nothing to rank: no other column, or no row with a target.",
        }
    best = ranking.iloc[0] or 1.0
    items = [
        {"name": name, "text": f"{score:.4f}", "size": round(100 * score / best, 2)}
        for name, score in ranking.head(_MOST_RANKED).items()
    ]
    note = "Mutual information in nats, less what chance alone would score."
    if len(ranking) > len(items):
        note += f" These are the first {len(items)} of {len(ranking):,} columns."
    return {"items": items, "note": " ".join([note, *_roughness(ranking)])}
