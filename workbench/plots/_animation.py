"""Moving points as a GIF, with a clear background so that it suits any theme."""

import base64
import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from workbench.kernels import Animation
from workbench.plots._markup import markup

# The first is the background. The others are Okabe and Ito's, on both light and dark.
_COLOURS = ("#000000", "#2f8fdd", "#e69f00", "#009e73", "#cc79a7", "#d55e00")


def _picture(animation: Animation, points: NDArray[np.float64]) -> Image.Image:
    (left, right), (bottom, top) = animation.extent
    width, height = animation.size
    with np.errstate(invalid="ignore"):
        across = (points[:, 0] - left) / (right - left) * (width - 1)
        down = (top - points[:, 1]) / (top - bottom) * (height - 1)
        is_seen = (across >= 0) & (across < width - 1) & (down >= 0) & (down < height - 1)
    rows, columns = down[is_seen].astype(int), across[is_seen].astype(int)
    pixels = np.zeros((height, width), np.uint8)
    for row, column in np.ndindex(2, 2):
        pixels[rows + row, columns + column] = 1 + animation._groups[is_seen] % (len(_COLOURS) - 1)
    picture = Image.fromarray(pixels)
    picture.putpalette([level for colour in _COLOURS for level in ImageColor.getrgb(colour)])
    return picture


def animation_gif(animation: Animation, frames: slice = slice(None)) -> bytes:
    """It loops for ever."""
    first, *others = (_picture(animation, points) for points in animation._frames[frames])
    file = io.BytesIO()
    timing = {"duration": round(100 / animation.rate) * 10, "loop": 0}
    first.save(
        file, "GIF", save_all=True, append_images=others, transparency=0, disposal=2, **timing
    )
    return file.getvalue()


def animation_view(animation: Animation) -> str:
    """With a switch that shows the last frame instead."""
    moving, last = (
        base64.b64encode(animation_gif(animation, frames)).decode()
        for frames in (slice(None), slice(-1, None))
    )
    scene = {"label": repr(animation), "width": animation.size[0], "moving": moving, "last": last}
    return str(markup("kernel.html", "animation", scene))
