"""The slices on which a model is weakest, and the columns that it leans on."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from workbench._wording import percent
from workbench.diagnostics import Importance, Slices
from workbench.plots._geometry import Scale, Scene, shortened

_MOST_COLUMNS = 30


def slices_scene(slices: Slices) -> Scene:
    """Each slice's loss and its interval, on a scale with that of all rows."""
    written = percent if slices.metric == "error_rate" else partial(shortened, digits=3)
    scale = Scale(0, max([slices.overall, *slices.table["high"]]) or 1)
    items = [
        {
            "label": row["slice"],
            "count": f"{row['rows']:,}",
            "loss": written(row[slices.metric]),
            "at": scale.across(row[slices.metric]),
            "span": [scale.across(row[end]) for end in ("low", "high")],
            "interval": f"{written(row['low'])} to {written(row['high'])}",
        }
        for row in slices.table.to_dict("records")
    ]
    return {
        "rows": items,
        "metric": slices._metric_name,
        "overall": written(slices.overall),
        "at": scale.across(slices.overall),
        "note": " ".join([f"{slices._summary.capitalize()}.", *slices.notes]),
    }


def importance_scene(parts: Sequence[Importance]) -> Scene:
    """The columns that have been shuffled so far, largest first."""
    table = pd.concat([part.table for part in parts])
    table = table.sort_values("importance", ascending=False, kind="stable")
    scale = Scale(0, max(0.0, table["importance"].max()) or 1)
    items = [
        {
            "name": name,
            "size": scale.across(cost),
            "text": f"{cost:z.4f}",
            "spread": f"{spread:.4f}",
        }
        for name, cost, spread in table.head(_MOST_COLUMNS).itertuples()
    ]
    return {"rows": items, "cost": parts[0]._cost, "omitted": len(table) - len(items)}
