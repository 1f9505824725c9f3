"""A close look at how a language model reads one short text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench._arguments import whole_number
from workbench._display import render
from workbench._wording import counted
from workbench.tensors import Tensor
from workbench.text._tokenizer import Tokenizer


class Reading(NamedTuple):
    """What one model made of the text. `log_odds` has a row for what could follow each token."""

    label: str
    nbytes: int
    perplexity: float
    log_odds: Tensor


class Inspection:
    """A text's tokens, what a model expected after each, and what each attended to.

    Make one with `LanguageModel.inspect`. In a notebook it shows as a view, in which a click or the
    arrow keys choose a token. The view needs no kernel, so it works in a saved notebook too.

    Examples
    --------
    >>> name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    >>> model, small = (wb.text.LanguageModel.load(name, quantize=kind) for kind in (None, "int8"))
    >>> inspection = model.inspect("the flight was late", beside=small)
    >>> inspection.tokens.piece.tolist()
    ['the', ' flight', ' was', ' late']
    >>> inspection.candidates(2, count=3).columns.tolist()
    ['token', 'piece', 'probability', 'probability_beside']
    """

    def __init__(
        self,
        name: str,
        tokenizer: Tokenizer,
        tokens: list[int],
        readings: list[Reading],
        attention: Tensor,
    ) -> None:
        self._name = name
        self._tokenizer = tokenizer
        self._tokens = tokens
        self._readings = readings
        self._attention = attention

    @property
    def tokens(self) -> pd.DataFrame:
        """A row for each token, with the probability that it had, given those before it."""
        return self._table(self._tokens, range(-1, len(self._tokens) - 1))

    def candidates(self, position: int = -1, *, count: int = 5) -> pd.DataFrame:
        """The likeliest tokens to follow one of the text's, likeliest first.

        Parameters
        ----------
        position : int
            Which token they would follow. By default, the last.
        count : int
        """
        length = len(self._tokens)
        position = whole_number("position", position, least=-length, most=length - 1) % length
        odds = self._readings[0].log_odds[position].numpy()
        likeliest = np.argsort(-odds, kind="stable")[: whole_number("count", count)].tolist()
        return self._table(likeliest, [position] * len(likeliest))

    def __repr__(self) -> str:
        return f"Inspection({counted(len(self._tokens), 'token')})"

    def _repr_html_(self) -> str:
        return str(render("inspection", self))

    def _table(self, tokens: list[int], positions: Sequence[int]) -> pd.DataFrame:
        """Each token's probability after its position. Nothing comes before position zero."""
        table = pd.DataFrame({"token": tokens, "piece": [*map(self._tokenizer._piece, tokens)]})
        after = np.array(positions)
        for name, reading in zip(
            ("probability", "probability_beside"), self._readings, strict=False
        ):
            chosen = reading.log_odds[after, np.array(tokens)].astype("float64").exp()
            table[name] = np.where(after < 0, np.nan, chosen.numpy())
        return table
