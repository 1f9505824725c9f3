"""The view of a language model's reading: tokens, the odds of the next one, and attention."""

import base64
import io
import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from workbench._wording import counted, figure, file_size
from workbench.plots._markup import markup
from workbench.text import Inspection

_CANDIDATES = 6
# A token with this probability or less gets the darkest shade.
_MOST_SURPRISING = 1e-5
# One blue, more or less opaque, suits light and dark pages alike.
_BLUE = (33, 134, 235)
_MARKS = {" ": "·", "\n": "↵", "\t": "→"}


def _visible(piece: str) -> str:
    shown = (_MARKS.get(each, each if each.isprintable() else repr(each)[1:-1]) for each in piece)
    return "".join(shown) or "∅"


def _percent(share: float) -> str:
    """Always with one decimal, so that a column of them lines up."""
    return "<0.1%" if share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def _shares(row: "pd.Series[Any]") -> list[dict[str, Any]]:
    shares = row.filter(like="probability").fillna(0)
    return [{"text": _percent(share), "width": f"{share:.1%}"} for share in shares]


def _heat_map(weights: NDArray[np.float32]) -> str:
    """A PNG with a pixel for each weight. The root keeps small ones visible beside a large one."""
    pixels = np.empty((*weights.shape, 4), np.uint8)
    pixels[..., :3] = _BLUE
    pixels[..., 3] = np.rint(255 * np.sqrt(np.nan_to_num(weights).clip(0, 1)))
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


def _next_tokens(
    inspection: Inspection, tokens: pd.DataFrame, position: int
) -> list[dict[str, Any]]:
    """The likeliest, and the one that did come next even if it was not among them."""
    actual = tokens.iloc[position + 1 : position + 2]
    listed = pd.concat([inspection.candidates(position, count=_CANDIDATES), actual])
    return [
        {
            "piece": _visible(row.piece),
            "shares": _shares(row),
            "is_actual": row.token in set(actual.token),
        }
        for _, row in listed.drop_duplicates("token").iterrows()
    ]


def _token(inspection: Inspection, tokens: pd.DataFrame, position: int) -> dict[str, Any]:
    probability = tokens.probability[position]
    is_scored = not math.isnan(probability)
    surprise = math.log(max(probability, _MOST_SURPRISING), _MOST_SURPRISING) if is_scored else 0
    by_layer = inspection._attention[:, position, : position + 1]
    return {
        "piece": _visible(tokens.piece[position]),
        "probability": _percent(probability) if is_scored else "first",
        "surprise": f"{abs(surprise):.2f}",
        "next": _next_tokens(inspection, tokens, position),
        "heat_map": _heat_map(by_layer.T.numpy()),
        "attended": [_percent(share) for share in by_layer.mean(axis=0).tolist()],
    }


def inspection_view(inspection: Inspection) -> str:
    """As HTML that needs no kernel, so that it works in a saved notebook too."""
    tokens = inspection.tokens
    scene = {
        "name": inspection._name,
        "count": counted(len(tokens), "token"),
        "layers": len(inspection._attention),
        "models": [
            {
                "label": reading.label,
                "facts": f"{file_size(reading.nbytes)}, perplexity {figure(reading.perplexity)}",
            }
            for reading in inspection._readings
        ],
        "tokens": [_token(inspection, tokens, position) for position in range(len(tokens))],
    }
    return str(markup("inspection.html", "inspection", scene))
