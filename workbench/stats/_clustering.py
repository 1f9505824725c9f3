"""Choosing and ordering the columns of a matrix of correlations or associations."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def _strengths(matrix: pd.DataFrame) -> NDArray[np.float64]:
    """Sizes from 0 to 1, with 0 on the diagonal and wherever there is no figure."""
    strengths: NDArray[np.float64] = np.nan_to_num(abs(matrix.to_numpy(float))).clip(0, 1)
    np.fill_diagonal(strengths, 0)
    return strengths


def most_related(matrix: pd.DataFrame, most: int, *, keeping: str | None = None) -> list[str]:
    """The columns whose closest tie is strongest, in their own order."""
    closest = dict(zip(matrix.index, _strengths(matrix).max(axis=1, initial=0), strict=True))
    kept = set(sorted(closest, key=lambda name: (name != keeping, -closest[name]))[:most])
    return [name for name in matrix.index if name in kept]


def strongest_pair(matrix: pd.DataFrame) -> tuple[str, str]:
    """The two columns most closely tied, of at least two."""
    above = np.triu_indices(len(matrix), 1)
    at = _strengths(matrix)[above].argmax()
    return matrix.index[above[0][at]], matrix.index[above[1][at]]


def clustered(matrix: pd.DataFrame, names: list[str]) -> list[str]:
    """`names` as the leaves of an average-linkage tree, turned so that neighbours are closest."""
    from scipy.cluster import hierarchy

    if len(names) < 3:
        return names
    distances = 1 - _strengths(matrix.loc[names, names])[np.triu_indices(len(names), 1)]
    tree = hierarchy.linkage(distances, "average", optimal_ordering=True)
    return [names[leaf] for leaf in hierarchy.leaves_list(tree)]
