"""How columns relate: the correlation heat map, and the ranking against the target."""

import math

from workbench._wording import MISSING_MARK, listing
from workbench.plots._geometry import Scene
from workbench.profiling import Profile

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


def correlation_scene(profile: Profile, method: str) -> Scene:
    """The heat map of the numeric columns that vary."""
    matrix = profile.correlation(method=method)
    numeric = {
        n: c.summary for n, c in profile._profiles.items() if c.type in ("bool", "int", "float")
    }
    constant = [name for name, summary in numeric.items() if summary.distinct < 2]
    kept = set(sorted(matrix.index, key=lambda name: name != profile.target)[:_MOST_CORRELATED])
    names = [name for name in matrix.index if name in kept]
    notes = ["Each pair uses all the rows on which both columns are present."]
    if constant:
        notes.append(f"Left out for being constant: {listing(constant)}.")
    if len(names) < (varying := len(numeric) - len(constant)):
        notes.append(
            f"Only {len(names)} of {varying:,} numeric columns are drawn; "
            "wb.stats.correlation gives them all."
        )
    if len(names) < 2:
        return {
            "names": [],
            "cells": [],
            "note": "Correlation needs two numeric columns that vary.",
        }
    rows = matrix.loc[names, names].to_numpy().tolist()
    return {
        "names": names,
        "cells": [list(map(_cell, row)) for row in rows],
        "note": " ".join(notes),
    }


def ranking_scene(profile: Profile) -> Scene:
    """The columns by their mutual information with the target."""
    ranking = profile.ranking
    if profile.target is None:
        return {
            "items": [],
            "note": 'Pass target="name" to rank the other columns by what they say about it.',
        }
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
    return {"items": items, "note": note}
