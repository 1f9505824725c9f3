"""Target encoding as a scikit-learn transformer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench._arguments import real_number
from workbench.frames import Column, Feature
from workbench.preprocessing._censuses import means_of_scan
from workbench.preprocessing._encoder import Encoder
from workbench.preprocessing._outcomes import Outcomes
from workbench.preprocessing._target_means import EMPIRICAL_BAYES, TargetMeans
from workbench.preprocessing._transformer import as_matrix, fitting, training_frame
from workbench.scanning import as_scan, is_in_pieces
from workbench.storing import storable


@storable("preprocessing.TargetEncoder")
class TargetEncoder(Encoder):
    """Replace each category by its mean target, shrunk towards the overall mean.

    `fit_transform` is cross-fitted: each row is encoded from the other folds alone, the overall
    mean included, so its own target never leaks into its features. It therefore differs from
    ``fit(X, y).transform(X)``. Given the same folds, the results equal scikit-learn's.

    Missing is a category of its own, and an unseen category gets the overall mean. Rows of `X` and
    `y` are matched by position.

    Parameters
    ----------
    target_type : {"auto", "continuous", "binary", "multiclass"}
        "auto" decides as `wb.train` does. Multiclass gives a column for each class.
    smooth : "auto" or float
        How many rows' weight the overall mean gets. "auto" is an empirical Bayes estimate.
    cv : int, splitter or list of (train, test) positions
        A number gives shuffled folds, stratified for classes.
    random_state : int, RandomState or None
        Seeds those folds.

    Attributes
    ----------
    categories_, encodings_ : list of arrays
        The sorted categories of each input column, and the encodings of each output column.
    target_mean_ : float or array
    target_type_ : str
    classes_ : array or None

    Examples
    --------
    >>> encoder = wb.preprocessing.TargetEncoder(smooth=0)
    >>> encoder = encoder.fit({"city": ["Oslo", "Oslo", "Rome", "Rome"]}, [0, 1, 1, 1])
    >>> encoder.transform({"city": ["Oslo", "Rome", "Lima"]}).ravel()
    array([0.5 , 1.  , 0.75])
    """

    def __init__(
        self,
        *,
        target_type: str = "auto",
        smooth: str | float = "auto",
        cv: Any = 5,
        random_state: Any = 0,
    ) -> None:
        self.target_type = target_type
        self.smooth = smooth
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "TargetEncoder":
        """Learn the encodings from all rows. To encode the training rows, use `fit_transform`.

        For a scan or a Dask DataFrame, `y` is the name of one of its columns.
        """
        self._fit(X, y, cross_fit=False)
        return self

    def fit_transform(self, X: Any, y: Any) -> NDArray[np.float64]:  # type: ignore[override]
        """Learn the encodings, and encode each training row out of fold.

        Examples
        --------
        >>> encoder = wb.preprocessing.TargetEncoder(smooth=0, cv=2)
        >>> encoder.fit_transform({"id": ["a", "b", "c", "d"]}, [0, 1, 0, 1]).ravel()
        array([0.5, 0.5, 0.5, 0.5])
        """
        encoded = self._fit(X, y, cross_fit=True)
        return as_matrix([Feature(column) for column in encoded], len(encoded[0]))

    def _features(self, name: str, column: Column) -> list[Feature]:
        return [Feature(values) for values in self._means[name].apply(column)]

    def _names(self, name: str, label: str) -> list[str]:
        return [label + ending for ending in self._endings]

    @fitting
    def _fit(self, X: Any, y: Any, *, cross_fit: bool) -> list[Column]:
        smoothing = EMPIRICAL_BAYES if self.smooth == "auto" else real_number("smooth", self.smooth)
        encoded: list[Column] = []
        if is_in_pieces(X) and not cross_fit:
            target, self._means = means_of_scan(as_scan(X), y, self.target_type, smoothing)
        else:
            frame, self._means = training_frame(X), {}
            target = Outcomes.read(y, len(frame), self.target_type)
            folds = target.folds(self.cv, self.random_state) if cross_fit else None
            for name in frame:
                self._means[name], own = TargetMeans.fit(
                    frame[name], target.columns, smoothing, folds
                )
                encoded += own
        self._endings = target.endings
        self.target_type_ = target.kind
        self.classes_ = None if target.classes is None else target.classes.to_numpy()
        self._end_fit(X, {name: means.categories for name, means in self._means.items()})
        tables = [table for means in self._means.values() for table in means.encodings]
        priors = np.array([table[-1] for table in tables[: len(target.columns)]])
        self.target_mean_ = priors if len(priors) > 1 else float(priors[0])
        self.encodings_ = [table[:-2] for table in tables]
        return encoded

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
