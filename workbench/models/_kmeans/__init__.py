"""k-means."""

from workbench.models._kmeans.model import KMeans

__all__ = ["KMeans"]
