"""How columns relate: the correlation heat map, and the ranking against the target."""

import math

from workbench._wording import MISSING_MARK, listing
from workbench.plots._geometry import Scene
from workbench.profiling import Profile
from workbench.stats import correlation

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
    frame = profile.frame
    numeric = [name for name in frame if frame[name]._type.is_numeric]
    constant = [name for name in numeric if profile._summaries[name].distinct < 2]
    names = [name for name in numeric if profile._summaries[name].distinct >= 2]
    notes = ["Each pair uses all the rows on which both columns are present."]
    if constant:
        notes.append(f"Left out for being constant: {listing(constant)}.")
    if len(names) > _MOST_CORRELATED:
        notes.append(
            f"Only {_MOST_CORRELATED} of {len(names):,} numeric columns are drawn; "
            "wb.stats.correlation gives them all."
        )
        kept = set(sorted(names, key=lambda name: name != profile.target)[:_MOST_CORRELATED])
        names = [name for name in names if name in kept]
    if len(names) < 2:
        return {
            "names": [],
            "cells": [],
            "note": "Correlation needs two numeric columns that vary.",
        }
    matrix = correlation(frame.select(names), method=method).to_numpy().tolist()
    return {
        "names": names,
        "cells": [list(map(_cell, row)) for row in matrix],
        "note": " ".join(notes),
    }


def ranking_scene(profile: Profile) -> Scene:
    """The columns by their mutual information with the target."""
    ranking = profile.ranking
    if ranking is None or ranking.empty:
        note = 'Pass target="name" to rank the other columns by what they say about it.'
        return {
            "items": [],
            "note": note if ranking is None else "There are no other columns to rank.",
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
