"""The confusion matrix, and the rows in each of its cells."""

from typing import Any

import pandas as pd

from workbench import metrics
from workbench._wording import percent, quote
from workbench.diagnostics._result import Diagnostic
from workbench.diagnostics._scored import Scored
from workbench.errors import InvalidValueError
from workbench.frames import Column, Frame, sequence, take


def _decide(scored: Scored, threshold: float, label: Any) -> tuple[Column, int]:
    """The class named where its probability reaches the threshold, else the likeliest other."""
    scored.require_probabilities("a threshold")
    position, *more = scored.chosen(label, "a threshold")
    if more:
        raise InvalidValueError(
            f"with {len(scored.outputs)} classes, a threshold needs label= to say whose it is"
        )
    first, *others = (at for at in range(len(scored.outputs)) if at != position)
    choice, best = sequence(first, len(scored.actual), step=0), scored.outputs[first]
    for at in others:
        stands = best >= scored.outputs[at]
        choice, best = choice.where(stands, at), best.where(stands, scored.outputs[at])
    return choice.where(scored.outputs[position] < threshold, position), position


class Confusion(Diagnostic):
    """See `Diagnosis.confusion`.

    Attributes
    ----------
    threshold : float or None
    accuracy : float
    scores : pandas.DataFrame
        Each class's precision, recall, F1 and rows.

    Examples
    --------
    >>> confusion = wb.train(wb.datasets.penguins(), "sex", model="linear").diagnose().confusion()
    >>> round(confusion.accuracy, 2), len(confusion.rows("female", "male"))
    (0.91, 3)
    """

    def __init__(self, scored: Scored, threshold: float | None, label: Any) -> None:
        classes = scored.classes("a confusion matrix")
        self._scored, self.threshold = scored, threshold
        rule = ""
        if threshold is not None:
            self._decided, position = _decide(scored, threshold, label)
            rule = f", calling {quote(classes[position])} from {threshold:g}"
        elif label is not None:
            raise InvalidValueError("label says whose threshold it is, so pass a threshold too")
        else:
            self._decided = scored.coded(scored.predicted)
        table = metrics.confusion_matrix(
            scored.codes, self._decided, labels=list(range(len(classes)))
        )
        table.index = pd.Index(classes, name="actual")
        table.columns = pd.Index(classes, name="predicted")
        right = pd.Series(table.to_numpy().diagonal(), index=table.index)
        actual, called = table.sum(axis="columns"), table.sum().to_numpy()
        self.scores = pd.DataFrame(
            {
                "precision": right / called,
                "recall": right / actual,
                "f1": 2 * right / (actual + called),
                "rows": actual,
            }
        ).rename_axis("class")
        self.accuracy = float(right.sum() / actual.sum())
        summary = f"{percent(self.accuracy)} right on {scored.description}{rule}"
        super().__init__(table, "Confusion matrix", summary)

    def rows(self, actual: Any, predicted: Any) -> Frame:
        """The rows in one cell, after their position, target and prediction."""
        scored = self._scored
        assert scored.model.labels is not None
        mask = (scored.codes == scored.position_of(actual, "actual")) & (
            self._decided == scored.position_of(predicted, "predicted")
        )
        return scored.opened(mask, predicted=take([scored.model.labels], self._decided)[0])
