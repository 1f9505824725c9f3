"""Pictures of the views, for the docs."""

import io
from pathlib import Path

from PIL import Image

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SETTLING_MS = 500
GAP = 14


def photograph(view, width, height=1400):
    """In a window of that width, with nothing pointed at."""
    view.page.set_viewport_size({"width": width, "height": height})
    view.page.mouse.move(0, 0)
    view.page.wait_for_timeout(SETTLING_MS)
    return Image.open(io.BytesIO(view.screenshot())).convert("RGB")


def side_by_side(left, right):
    size = left.width + GAP + right.width, max(left.height, right.height)
    both = Image.new("RGB", size, "white")
    both.paste(left, (0, 0))
    both.paste(right, (left.width + GAP, 0))
    return both


def keep(name, picture):
    """With a palette, which makes it a third of the size."""
    picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(IMAGES / f"{name}.png", optimize=True)
