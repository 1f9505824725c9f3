"""From raw columns to a model's input, with everything learned from the training rows only."""

import copy
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench._arguments import instance_of, one_of, whole_number
from workbench._files import PathLike
from workbench._wording import listing
from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.frames import Column, Feature, Frame, as_column, pack
from workbench.frames._column import about
from workbench.preprocessing._calendar import with_dates_read
from workbench.preprocessing._category_treatments import Codes, Flags, tally
from workbench.preprocessing._choices import OUTPUTS, Choice, asked_for, choose, sentences
from workbench.preprocessing._fitted_columns import conform
from workbench.preprocessing._named_encoder import model_name
from workbench.preprocessing._outcomes import TARGET_TYPES, Outcomes
from workbench.preprocessing._target_means import Folds
from workbench.preprocessing._text_treatment import FreeText
from workbench.preprocessing._transformer import Transformer, as_matrix, fitting, training_frame
from workbench.preprocessing._treatments import (
    Dates,
    Frequency,
    Kept,
    Scaling,
    TargetEncoding,
    Treatment,
)
from workbench.scanning import as_scan, is_in_pieces
from workbench.scanning._mapping import map_rows
from workbench.scanning._sampling import resident_rows
from workbench.scanning._types import types_of
from workbench.stats._summary import Summary, summarize
from workbench.storing import storable


@storable("preprocessing.TableEncoder")
class TableEncoder(Transformer):
    """Prepare a whole table for a model, with a treatment picked for each column.

    ======================  ============  =========  ============
    Column                  "dense"       "codes"    "native"
    ======================  ============  =========  ============
    Numbers and durations   scale         scale      keep
    Datetimes, ISO dates    date          date       date
    A few categories        one-hot       codes      keep
    More categories         target        codes      keep
    Free text               text          text       text
    Constants, identifiers  drop          drop       drop
    ======================  ============  =========  ============

    `fit_transform` target encodes each row, and scores its text, from the other folds alone, so it
    differs from ``fit(X, y).transform(X)``. Without `y`, "frequency" takes the place of "target".

    Parameters
    ----------
    output : {"dense", "codes", "native"}
        "dense" is a finite, standardised matrix, for linear models and networks. "codes" has each
        column of categories as numbers from 1, with 0 for missing and unseen, for embeddings.
        "native" is a table that keeps its categories and gaps, for trees.
    treatments : dict, optional
        Your own choice for some columns, such as ``{"zip": "one-hot"}``.
    max_one_hot : int
        The most categories that are "a few".
    clip : bool
        Clip scaled values that lie outside their middle 98% by over three times its width.
        Otherwise an infinite value counts as missing.
    dtype : {"float64", "float32"}
        That of the matrix.
    text_model : str or path, optional
        An encoder to read free text with, as for `TextEmbedder`. By default its words are hashed.
    target_type, cv, random_state
        As for `TargetEncoder`.

    Attributes
    ----------
    treatments_ : dict
        Each input column's treatment. `describe` adds the reasons.
    columns_ : list of str
        The input columns that were not dropped. A table needs no others.
    sources_ : list of str
        For each output column, the input column that it comes from.
    category_counts_ : array of int
        For each output column, its number of codes, counting 0; or 0 if it holds no codes.

    Examples
    --------
    >>> table = {"size": [1.5, None, 4.0], "colour": ["red", "blue", "red"], "shop": [7, 7, 7]}
    >>> encoder = wb.preprocessing.TableEncoder().fit(table)
    >>> encoder.describe()
             type treatment              reason                 features
    size    float     scale  numbers, 1 missing       size, size_missing
    colour   text   one-hot            2 values  colour_blue, colour_red
    shop      int      drop            constant
    >>> encoder.transform({"colour": ["teal"], "size": [None]}).tolist()
    [[0.0, 1.0, 0.0, 0.0]]
    >>> encoder.fit_transform(table).shape
    (3, 4)
    >>> encoder.explain()[-1]
    'Left out for being constant: "shop".'
    """

    def __init__(
        self,
        *,
        output: str = "dense",
        treatments: Mapping[str, str] | None = None,
        max_one_hot: int = 20,
        clip: bool = True,
        dtype: str = "float64",
        text_model: PathLike | None = None,
        target_type: str = "auto",
        cv: Any = 5,
        random_state: Any = 0,
    ) -> None:
        self.output = output
        self.treatments = treatments
        self.max_one_hot = max_one_hot
        self.clip = clip
        self.dtype = dtype
        self.text_model = text_model
        self.target_type = target_type
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> "TableEncoder":
        """Pick and learn the treatments. To encode the training rows, use `fit_transform`.

        For a scan or a Dask DataFrame, `y` is the name of a column, and they are learned from up
        to 250,000 random rows, as `explain` says.
        """
        if not is_in_pieces(X):
            self._fit(X, y)
            return self
        if not isinstance(y, str | None):
            raise InvalidTypeError("for a table in pieces, y must be the name of its target column")
        scan = as_scan(X)
        sample = scan.sample(resident_rows(len(scan.columns)))
        self._fit(*((sample, None) if y is None else (sample.drop(y), sample[y])))
        if len(sample) < len(scan):
            self._notes_ = [f"Learned from a random {len(sample):,} of {len(scan):,} rows."]
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from the training rows, and encode them without letting their targets leak."""
        if is_in_pieces(X) and y is None:
            return self.fit(X).transform(X)
        return self._encode(X, *self._fit(X, y))

    def transform(self, X: Any) -> Any:
        """Encode new rows. Columns are found by name, or by position in an array.

        A scan gives a scan, and a Dask DataFrame another.
        """
        self._require_fit()
        if is_in_pieces(X):
            return map_rows(X, self.columns_, copy.copy(self)._as_frame)
        return self._encode(X, Frame._wrap(conform(self._find(X, self.columns_), self._types)), {})

    def _as_frame(self, frame: Frame) -> Frame:
        encoded = self.transform(frame)
        if isinstance(encoded, np.ndarray):
            return Frame(dict(zip(self.get_feature_names_out(), encoded.T, strict=True)))
        return Frame(encoded)

    def describe(self) -> pd.DataFrame:
        """A row for each input column: its type, its treatment, the reason, and its features."""
        names = self.get_feature_names_out()
        features: dict[str, list[str]] = {name: [] for name in self._choices}
        for source, name in zip(self.sources_, names, strict=True):
            features[source].append(name)
        table = pd.DataFrame(list(self._choices.values()), index=list(self._choices))
        return table.assign(features=[_abridged(made) for made in features.values()])

    def explain(self) -> list[str]:
        """Sentences on what was done with the columns."""
        self._require_fit()
        scalings = {n: t.scaling if isinstance(t, Dates) else t for n, t in self._fitted.items()}
        filled = [n for n, s in scalings.items() if isinstance(s, Scaling) and s.flag_gaps]
        told = sentences(self._choices, filled, model_name("text_model", self.text_model))
        return [*getattr(self, "_notes_", ()), *told]

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle = super()._repr_mimebundle_(**options)
        if self.__sklearn_is_fitted__():
            table = self.describe().to_html(border=0, justify="left", max_rows=200)
            shown = f'<div class="mathjax_ignore tex2jax_ignore">{table}</div>'
            bundle["text/html"] = bundle.get("text/html", "") + shown
        return bundle

    def _names(self, name: str, label: str) -> list[str]:
        return self._fitted[name].names(label) if name in self._fitted else []

    def _choose(self, frame: Frame, summaries: dict[str, Summary], y: Any) -> dict[str, Choice]:
        output = one_of("output", self.output, OUTPUTS)
        most = whole_number("max_one_hot", self.max_one_hot, least=0)
        choices = {
            n: choose(frame[n], s, output, most, y is not None) for n, s in summaries.items()
        }
        for name, treatment in self._asked().items():
            with about(name):
                choices[name] = asked_for(frame[name], treatment, output)
        if all(choice.treatment == "drop" for choice in choices.values()):
            raise InvalidValueError(_nothing_to_learn(choices, len(frame)))
        return choices

    def _asked(self) -> dict[str, str]:
        given = {} if self.treatments is None else self.treatments
        instance_of("treatments", given, Mapping, '{"zip": "one-hot"}')
        return {str(name): treatment for name, treatment in given.items()}

    @fitting
    def _fit(self, X: Any, y: Any) -> tuple[Frame, dict[str, list[Feature]]]:
        """The training rows, and those of their features that were made out of fold."""
        frame = training_frame(X)
        one_of("dtype", self.dtype, ("float64", "float32"))
        one_of("target_type", self.target_type, TARGET_TYPES)
        asked, model = self._asked(), model_name("text_model", self.text_model)
        frame = frame.assign(
            **{n: with_dates_read(frame[n]) for n in frame if asked.get(n, "date") == "date"}
        )
        summaries = dict(zip(frame, summarize(list(frame._columns.values())), strict=True))
        self._choices = self._choose(frame, summaries, y)

        @functools.cache
        def target() -> tuple[Outcomes, Folds]:
            outcomes = Outcomes.read(y, len(frame), self.target_type)
            return outcomes, outcomes.folds(self.cv, self.random_state)

        self._fitted: dict[str, Treatment] = {}
        out_of_fold = {}
        for name, choice in self._choices.items():
            if choice.treatment == "target":
                self._fitted[name], out_of_fold[name] = TargetEncoding.fit(frame[name], *target())
            elif choice.treatment == "text":
                goal = None if y is None else target()
                self._fitted[name], out_of_fold[name] = FreeText.fit(frame[name], goal, model)
            elif choice.treatment != "drop":
                with about(name):
                    self._fitted[name] = self._learn(choice.treatment, frame[name], summaries[name])
        self._types = types_of(frame.select(self._fitted))
        self.treatments_ = {name: choice.treatment for name, choice in self._choices.items()}
        self.columns_ = list(self._fitted)
        self.sources_ = [name for name in self._fitted for _ in self._names(name, name)]
        sizes = {n: len(t.categories) + 1 for n, t in self._fitted.items() if isinstance(t, Codes)}
        self.category_counts_ = np.array([sizes.get(name, 0) for name in self.sources_], np.int64)
        self._note_inputs(X, frame)
        return frame, out_of_fold

    def _learn(self, treatment: str, column: Column, summary: Summary) -> Treatment:
        match treatment:
            case "scale":
                return Scaling.fit(column, summary, clip=self.clip)
            case "date":
                return Dates.fit(column, summary, scaled=self.output != "native", clip=self.clip)
            case "one-hot":
                counts = tally(column)
                return Flags.fit(
                    column.missing, counts, counts["count"] > 0, 'treat it as "target"'
                )
            case "frequency":
                return Frequency.fit(column)
            case "codes":
                return Codes(tally(column)["value"])
        return Kept()

    def _encode(self, X: Any, frame: Frame, made: dict[str, list[Feature]]) -> Any:
        features = [
            feature
            for name, treatment in self._fitted.items()
            for feature in made.get(name) or treatment.features(frame[name])
        ]
        if self.output == "native":
            return self._as_given(X, [_as_column(feature) for feature in features])
        return pack(features, len(frame), np.dtype(self.dtype)).numpy()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = [self.dtype]
        return tags


def _as_column(feature: Feature) -> Column:
    if feature[1:] == Feature(feature.column)[1:]:
        return feature.column
    return as_column(as_matrix([feature], len(feature.column))[:, 0])


def _abridged(names: list[str]) -> str:
    return ", ".join(names if len(names) <= 4 else [*names[:3], f"{len(names) - 3:,} more"])


def _nothing_to_learn(choices: dict[str, Choice], rows: int) -> str:
    if rows == 1:
        return "there is nothing to learn from 1 sample"
    if all(choice.reason == "constant" for choice in choices.values()):
        verb = "varies" if len(choices) == 1 else "vary"
        return (
            f"there is nothing to learn from: {listing(choices)} never {verb} in the training rows"
        )
    return f"there is nothing to learn from. {' '.join(sentences(choices, []))}"
