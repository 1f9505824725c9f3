"""One choice of columns, model and settings, and the fit that follows from it."""

from dataclasses import dataclass
from typing import Any

from workbench._wording import counted, listing, quote
from workbench.plots._boundary import Boundary
from workbench.plots._geometry import Scene
from workbench.widgets._playground.columns import Columns
from workbench.widgets._playground.dials import MODELS, caption, written
from workbench.workflow._problem import Problem
from workbench.workflow._stepwise import Stepwise

_SEEDS = range(5)


@dataclass(frozen=True)
class Choices:
    """`names` has the columns that are "x", "y" and "target"."""

    names: dict[str, str]
    model: str
    settings: dict[str, Any]
    seed: int

    def offers(self, columns: Columns) -> dict[str, dict[str, Any]]:
        """For each choice, the values that the view lists, by their text. It lists the one made."""
        axes = [name for name in columns.axes if name != self.names["target"]]
        on_axes = (self.names["x"], self.names["y"])
        values: dict[str, list[Any]] = {
            "x": axes,
            "y": axes,
            "target": [name for name in columns.targets if name not in on_axes],
            "seed": [*_SEEDS, self.seed],
            "model": list(MODELS),
        }
        for name, dial in MODELS[self.model].dials.items():
            values[name] = [*dial.values, self.settings[name]]
        return {name: {written(value): value for value in each} for name, each in values.items()}

    def form(self, columns: Columns) -> list[list[Scene]]:
        """The fields that concern the rows, and those that concern the model."""
        offers = self.offers(columns)
        chosen = self.names | {"seed": self.seed, "model": self.model} | self.settings
        of_rows = {
            "x": ("Across", "A column of numbers"),
            "y": ("Up", "Another column of numbers"),
            "target": ("Target", "The classes to tell apart"),
            "seed": caption("seed"),
        }
        of_model = {"model": ("Model", "Changing anything starts the training again")}
        return [
            [
                {
                    "name": name,
                    "label": label,
                    "hint": hint,
                    "options": list(offers[name]),
                    "chosen": written(chosen[name]),
                }
                for name, (label, hint) in group.items()
            ]
            for group in (of_rows, of_model | {name: caption(name) for name in self.settings})
        ]


class Trial:
    """`chart` is the fit as it was when `draw` was last called, after `rounds_drawn` rounds."""

    def __init__(self, columns: Columns, choices: Choices) -> None:
        self.choices = choices
        x, y, target = (choices.names[role] for role in ("x", "y", "target"))
        rows, self.preamble = columns.drawable(x, y, target)
        offer = MODELS[choices.model]
        estimator = offer.make(**choices.settings)
        problem = Problem.read(rows, target, [x, y], None, None, estimator)
        self.title = f"{offer.title} for {quote(target)}"
        self.fit = Stepwise(problem, estimator, choices.seed)
        self._boundary = Boundary(self.fit)
        self.notes = self._notes(len(columns.frame) - len(rows), len(rows))
        self.draw()

    def _notes(self, left_out: int, kept: int) -> list[str]:
        notes, names = self.fit.notes[:], self.fit.problem.features.columns
        if unused := [name for name in names if name not in self.fit.live_model.features]:
            notes.append(f"The model leaves out {listing(unused)}, as a constant or an identifier.")
        if left_out:
            notes.append(f"Left out for a gap or an infinity: {counted(left_out, 'row')}.")
        if (drawn := self._boundary.rows_drawn) < kept:
            notes.append(
                f"A random {drawn:,} of the {kept:,} rows are drawn. The model and the scores "
                "take in all of them."
            )
        return notes

    def draw(self) -> None:
        """Bring the chart up to date. It is for the thread that trains to call."""
        chart = self._boundary.scene(self._boundary.regions(), self.fit.history)
        self.chart, self.rounds_drawn = chart, self.fit.rounds
