"""`wb.diagnose`, and the questions that its result answers."""

from collections.abc import Iterable, Mapping
from typing import Any

from workbench._arguments import one_of, one_or_many, random_seed, real_number, whole_number
from workbench._display import Pictured, render
from workbench._wording import quote, suggestion
from workbench.diagnostics import _subjects
from workbench.diagnostics._confusion import Confusion
from workbench.diagnostics._contributions import Contributions
from workbench.diagnostics._curves import Calibration, PrecisionRecall, Roc
from workbench.diagnostics._dependence import PartialDependence, given_values, usual_values
from workbench.diagnostics._importance import Importance
from workbench.diagnostics._residuals import Residuals
from workbench.diagnostics._scored import Scored
from workbench.diagnostics._slices import Slices
from workbench.errors import ColumnNotFoundError, InvalidValueError
from workbench.frames import Frame
from workbench.training import Run

Names = str | Iterable[str]

# Enough for every hour of a day, and for every month.
_POINTS = {1: 24, 2: 12}


class Diagnosis(Pictured):
    """A model on rows whose target is known. Make one with `wb.diagnose`.

    Each method measures every row, and returns a result with a pandas `table` and a `plot()`. In a
    notebook a result shows as its figure, and the diagnosis as an overview.

    Where a method takes a `label`, that names one class. By default it is the later of two, or
    each of more against the rest.

    Examples
    --------
    >>> diagnosis = wb.train(wb.datasets.penguins(), "sex", model="linear").diagnose()
    >>> diagnosis.task, diagnosis.rows().columns[:3]
    ('classification', ['row', 'actual', 'predicted'])
    >>> diagnosis.roc().auc > 0.9, diagnosis.precision_recall().average_precision > 0.9
    (True, True)
    >>> diagnosis.calibration(bins=2).table["rows"].tolist()
    [33, 34]
    >>> diagnosis.confusion(threshold=0.3).table
    predicted  female  male
    actual
    female         27     6
    male            0    34
    >>> diagnosis.importance().table.index[0]
    'body_mass_g'
    >>> len(diagnosis.partial_dependence("body_mass_g", points=5).table)
    5
    >>> figure, board = diagnosis.plot(), diagnosis.view()
    >>> board.close()
    """

    def __init__(self, scored: Scored) -> None:
        self._scored = scored

    @property
    def task(self) -> str:
        """Either "classification" or "regression"."""
        return "regression" if self._scored.model.labels is None else "classification"

    def rows(self) -> Frame:
        """All the rows, after their position, target and prediction."""
        return self._scored.opened(self._scored.everything())

    def view(self) -> Any:
        """An interactive board of these diagnostics, on which a click opens a mistake's rows."""
        return render("diagnostics board", self)

    def roc(self, *, label: Any = None) -> Roc:
        """The false and true positive rates at every threshold, with the `auc`."""
        return Roc(self._scored, label)

    def precision_recall(self, *, label: Any = None) -> PrecisionRecall:
        """The recall and precision at every threshold, with the `average_precision`."""
        return PrecisionRecall(self._scored, label)

    def calibration(
        self, *, bins: int = 10, strategy: str = "uniform", label: Any = None
    ) -> Calibration:
        """Predicted probability beside the share observed and its 95% interval, with the `error`.

        Parameters
        ----------
        bins : int
        strategy : {"uniform", "quantile"}
            Bins of equal width, or for a rare class of equal count. Empty ones are left out.
        label : optional
        """
        bins = whole_number("bins", bins, most=1000)
        strategy = one_of("strategy", strategy, ("uniform", "quantile"))
        return Calibration(self._scored, label, bins, strategy)

    def confusion(self, *, threshold: float | None = None, label: Any = None) -> Confusion:
        """The rows of each actual class, down, by predicted class, across.

        Parameters
        ----------
        threshold : float, optional
            Predict `label` where its probability is at least this, and otherwise the likeliest
            other class. By default the model decides.
        label : optional
        """
        if threshold is not None and (threshold := real_number("threshold", threshold)) > 1:
            raise InvalidValueError(f"threshold must be from 0 to 1, not {threshold:g}")
        return Confusion(self._scored, threshold, label)

    def residuals(self) -> Residuals:
        """Each row's actual value less its prediction, for a regression.

        Examples
        --------
        >>> run = wb.train(wb.datasets.penguins(), "body_mass_g", model="linear")
        >>> run.diagnose().residuals().table.columns.tolist()
        ['actual', 'predicted', 'residual']
        """
        return Residuals(self._scored)

    def importance(
        self,
        columns: Names | None = None,
        *,
        metric: str | None = None,
        repeats: int = 5,
        seed: int = 0,
    ) -> Importance:
        """How much worse the score gets when each column is shuffled, largest first.

        Parameters
        ----------
        columns : list of str, optional
            By default all of the model's.
        metric : str, optional
            "auc" (the default), "average_precision", "log_loss" or "accuracy" for classes;
            "r2" (the default), "rmse" or "mae" for a quantity.
        repeats : int
            Shuffles of each column. Each costs one prediction of all rows.
        seed : int
        """
        names = self._scored.model.features if columns is None else self._features(columns)
        repeats = whole_number("repeats", repeats, most=10_000)
        return Importance(self._scored, names, metric, repeats, random_seed(seed))

    def partial_dependence(
        self, columns: Names, *, values: Any = None, points: int | None = None, label: Any = None
    ) -> PartialDependence:
        """The mean prediction when every row is given each of a column's values in turn.

        Parameters
        ----------
        columns : str, or a list of two
        values : list or dict, optional
            The values to try, or ``{column: values}``. By default they are the column's own.
        points : int, optional
            The most of those: 24 for one column, and 12 each for two.
        label : optional
        """
        names = self._features(columns)
        if len(names) > 2:
            raise InvalidValueError(f"name one column or two, not {len(names)}")
        points = _POINTS[len(names)] if points is None else whole_number("points", points, least=2)
        if values is not None and not isinstance(values, Mapping):
            if len(names) > 1:
                raise InvalidValueError("for two columns, values must be {column: values}")
            values = {names[0]: values}
        given = {one_of("a key of values", str(n), names): v for n, v in (values or {}).items()}
        table = self._scored.table
        grids = {
            name: given_values(name, table[name], given[name])
            if name in given
            else usual_values(name, table[name], points)
            for name in names
        }
        if len(names) == 2 and len(self._scored.outputs) > 2 and label is None:
            raise InvalidValueError("for two columns, label= must name one of the classes")
        return PartialDependence(self._scored, grids, label)

    def contributions(self, *, label: Any = None) -> Contributions:
        """For a tree model, what each column adds to each row's prediction.

        With the last column, the baseline, a row adds up to the value; or to the log-odds for
        boosting, and the probability for a forest or a tree. More than two classes need a `label`.

        Examples
        --------
        >>> run = wb.train(wb.datasets.penguins(), "body_mass_g", features=["sex"], epochs=10)
        >>> run.diagnose().contributions().table.columns.tolist()
        ['sex', 'baseline']
        """
        return Contributions(self._scored, label)

    def slices(
        self,
        columns: Names | None = None,
        *,
        metric: str | None = None,
        min_rows: int = 20,
        limit: int = 10,
    ) -> Slices:
        """Conditions on one or two columns under which the model does worst, worst first.

        Only slices that chance does not explain are listed: if the errors have nothing to do with
        the columns, the table is empty at least 19 times in 20.

        Parameters
        ----------
        columns : list of str, optional
            Any of the table's. By default the model's.
        metric : str, optional
            "error_rate" (the default) or "log_loss" for classes; "mae" (the default) or "mse" for
            a quantity.
        min_rows : int
            The smallest slice to try.
        limit : int
            The most slices to list.

        Examples
        --------
        >>> run = wb.train(wb.datasets.penguins(), "body_mass_g", features=["year"], epochs=10)
        >>> wb.diagnose(run, wb.datasets.penguins()).slices("species").table["slice"].tolist()
        ['species = Gentoo']
        """
        scored = self._scored
        names = scored.model.features if columns is None else scored.table.select(columns).columns
        min_rows = whole_number("min_rows", min_rows, least=2)
        return Slices(scored, names, metric, min_rows, whole_number("limit", limit))

    def _features(self, columns: Names) -> list[str]:
        features = self._scored.model.features
        names = list(dict.fromkeys(map(str, one_or_many(columns))))
        if not names:
            raise InvalidValueError("name at least one column")
        for name in names:
            if name not in features:
                raise ColumnNotFoundError(
                    f"the model uses no column {quote(name)}; {suggestion(name, features)}"
                )
        return names

    def __repr__(self) -> str:
        return f"Diagnosis of {quote(self._scored.name)} on {self._scored.description}"


def diagnose(model: Any, table: Any = None, target: Any = None) -> Diagnosis:
    """Examine a model: its curves, its mistakes, the columns it leans on, and its weakest slices.

    Parameters
    ----------
    model
        A run, its model, or any fitted classifier or regressor that has scikit-learn's `predict`.
    table : optional
        Rows that the model was not trained on. By default, those that the run held out.
    target : str or sequence, optional
        The name of the target's column, or its values. A run and its model know the name. Rows
        that lack a target are left out.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> table = wb.Frame({"x": [1.0, 2.0, 3.0, 4.0], "y": [2.0, 4.0, 6.0, 9.0]}).to_pandas()
    >>> model = LinearRegression().fit(table[["x"]][:2], table["y"][:2])
    >>> wb.diagnose(model, table[2:], "y").residuals()
    Residuals: RMSE 0.707, MAE 0.5 and R² 0.778 on 2 rows
    """
    if table is not None:
        return Diagnosis(_subjects.of_table(model, table, target))
    if not isinstance(model, Run) or target is not None:
        raise InvalidValueError(
            "pass a run of wb.train alone, or a fitted model with a table and its target"
        )
    return Diagnosis(_subjects.of_run(model))
