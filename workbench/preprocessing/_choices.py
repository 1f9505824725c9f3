"""Which treatment a `TableEncoder` gives a column, and how it says so."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from workbench._arguments import one_of
from workbench._wording import counted, listing, quote
from workbench.errors import InvalidTypeError
from workbench.frames import Column
from workbench.stats._summary import Summary
from workbench.stats._words import is_free_text
from workbench.storing import storable

OUTPUTS = ("dense", "codes", "native")

_SENTENCES = {
    "scale": "Standardised",
    "keep": "Used as they are",
    "date": "Split into a timestamp and the parts that recur",
    "one-hot": "One-hot encoded",
    "target": "Target encoded, out of fold",
    "frequency": "Replaced by their category's share of the rows",
    "codes": "Numbered by category",
    "text": "Read as free text",
}
TREATMENTS = (*_SENTENCES, "drop")

_CONSTANT, _IDENTIFIER, _ASKED = "constant", "different on every row", "asked for"

_LEFT_OUT = {
    _CONSTANT: "Left out for being constant",
    _IDENTIFIER: "Left out for being different on every row",
    _ASKED: "Left out on request",
}


@storable("preprocessing.Choice")
class Choice(NamedTuple):
    """A column's type, the name of its treatment, and why it got that."""

    type: str
    treatment: str
    reason: str


def choose(
    column: Column, summary: Summary, output: str, max_one_hot: int, has_target: bool
) -> Choice:
    """The treatment that suits a column's type and its number of distinct values."""
    kind, distinct = column.type, summary.distinct
    if distinct + (summary.missing > 0) < 2:
        return Choice(kind, "drop", _CONSTANT)
    if kind == "datetime":
        return Choice(kind, "date", "dates")
    if kind != "text" and not isinstance(column._type.origin, pd.CategoricalDtype):
        gaps = f", {summary.missing:,} missing" * (summary.missing > 0)
        return Choice(kind, "keep" if output == "native" else "scale", f"numbers{gaps}")
    if distinct > max_one_hot and is_free_text(column):
        return Choice(kind, "text", "free text")
    if distinct == len(column) > max_one_hot:
        return Choice(kind, "drop", _IDENTIFIER)
    reason = counted(distinct, "value")
    if output != "dense":
        return Choice(kind, "keep" if output == "native" else "codes", reason)
    if distinct <= max_one_hot:
        return Choice(kind, "one-hot", reason)
    if has_target:
        return Choice(kind, "target", reason)
    return Choice(kind, "frequency", f"{reason}, and no target")


def asked_for(column: Column, treatment: str, output: str) -> Choice:
    """The caller's own choice, if the column can take it."""
    one_of("a treatment", treatment, TREATMENTS)
    needs_numbers = treatment == "scale" or (treatment == "keep" and output != "native")
    if column.type == "text" and needs_numbers:
        raise InvalidTypeError(f"the treatment {quote(treatment)} needs numbers, not text")
    if treatment == "text" and column.type != "text":
        raise InvalidTypeError(f'the treatment "text" needs text, not {column.type}')
    if treatment == "date" and column.type != "datetime":
        raise InvalidTypeError(
            f'the treatment "date" needs datetimes, not {column.type}; cast("datetime") reads text'
        )
    return Choice(column.type, treatment, _ASKED)


def sentences(
    choices: Mapping[str, Choice], filled: list[str], text_model: str | None = None
) -> list[str]:
    """One for each treatment that was used. `filled` are the columns whose gaps were filled."""
    embedded = {} if text_model is None else {"text": f"Embedded by {quote(text_model)}"}
    groups = {
        text: [name for name, choice in choices.items() if choice.treatment == treatment]
        for treatment, text in (_SENTENCES | embedded).items()
    }
    groups["Gaps filled with the median, and flagged"] = filled
    for reason, text in _LEFT_OUT.items():
        groups[text] = [name for name, choice in choices.items() if choice[1:] == ("drop", reason)]
    told = [f"{text}: {listing(names, most=12)}." for text, names in groups.items() if names]
    if embedded and not groups[embedded["text"]]:
        told.append("No column is free text, so the text model was not used.")
    return told
