"""A figure that shows in a notebook whether or not pyplot has been set up."""

import io

from matplotlib.figure import Figure


class NotebookFigure(Figure):
    """An ordinary matplotlib figure."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()
