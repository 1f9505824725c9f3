"""Principal component analysis."""

from workbench.models._pca.model import PCA

__all__ = ["PCA"]
