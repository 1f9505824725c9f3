"""How a `TableEncoder` turns free text into a few features, which suit any model."""

from dataclasses import dataclass

from workbench import _native as native
from workbench.frames import Column, Feature, as_column, as_tensor, take
from workbench.preprocessing._outcomes import Outcomes
from workbench.preprocessing._projections import Projection, predictive, principal
from workbench.preprocessing._readers import Reader, fit_reader
from workbench.preprocessing._target_means import Folds
from workbench.preprocessing._treatments import Scaling
from workbench.stats._summary import summarize
from workbench.stats._words import first_copies
from workbench.storing import storable
from workbench.tensors import Tensor, concatenate

_TOPICS_BESIDE_SCORES = 16
_TOPICS_ALONE = 64


def _log_length(column: Column) -> Column:
    return as_column(as_tensor(column.text.length().cast("float")).log1p().numpy())


@storable("preprocessing.FreeText")
@dataclass(frozen=True)
class FreeText:
    """A text's score for each outcome, its place among the main topics, and its length.

    Thousands of words that each tell a little would swamp a tree or a small network. So a linear
    model reads them all, and hands on its verdict as target encoding hands on a category's mean.
    """

    reader: Reader
    projection: Projection
    scores: int
    """How many of the features, from the first, are scores."""
    scales: list[float]
    endings: list[str]
    length: Scaling

    @classmethod
    def fit(
        cls, column: Column, target: tuple[Outcomes, Folds] | None, model: str | None
    ) -> tuple["FreeText", list[Feature]]:
        """The treatment, and the training rows' features, whose scores are made out of fold."""
        with native.showing_progress("Reading text"):
            reader, vectors = fit_reader(column, model)
            parts, endings = [], []
            if target is not None:
                outcomes, folds = target
                # A copy in another fold would give a row's target away.
                folds = folds._replace(of_row=take([folds.of_row], first_copies(column))[0])
                parts = [predictive(vectors, outcome, folds) for outcome in outcomes.columns]
                endings = [f"_score{ending}" for ending in outcomes.endings]
            topics = principal(vectors, _TOPICS_BESIDE_SCORES if parts else _TOPICS_ALONE).trimmed()
            parts.append((topics, topics(vectors)))
        endings += [f"_topic_{number + 1}" for number in range(len(topics.center))]
        values = concatenate([values for _, values in parts], axis=1)
        lengths = _log_length(column)
        treatment = cls(
            reader,
            Projection.joined([projection for projection, _ in parts]),
            len(parts) - 1,
            [scale or 1.0 for scale in values.std(axis=0).tolist()],
            endings,
            Scaling.fit(lengths, *summarize([lengths]), clip=True),
        )
        return treatment, treatment._features(values, lengths)

    def features(self, column: Column) -> list[Feature]:
        """New rows are scored from all of the training rows."""
        return self._features(self.projection(self.reader.vectors(column)), _log_length(column))

    def names(self, label: str) -> list[str]:
        """A name for each feature."""
        lengths = [f"{label}_length", *[f"{label}_missing"] * self.length.flag_gaps]
        return [label + ending for ending in self.endings] + lengths

    def _features(self, values: Tensor, lengths: Column) -> list[Feature]:
        pairs = zip(values.T.astype("float64").copy().numpy(), self.scales, strict=True)
        scaled = [Feature(as_column(each), scale=scale) for each, scale in pairs]
        return scaled + self.length.features(lengths)
