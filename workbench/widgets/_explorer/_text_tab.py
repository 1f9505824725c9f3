"""The browser's requests about a column of free text. A `model` is a name that was typed in."""

from typing import TYPE_CHECKING

from workbench._arguments import whole_number
from workbench._wording import quote
from workbench.errors import InvalidTypeError, InvalidValueError, StateError
from workbench.exploring import Box, Region
from workbench.exploring._text_map import ACROSS, UP
from workbench.frames import Column, take
from workbench.plots._geometry import Scene
from workbench.plots.explorer import _texts as scenes
from workbench.widgets._explorer._gestures import Gestures
from workbench.widgets._explorer._panels import PANEL_PATIENCE
from workbench.widgets._model_names import typed_model
from workbench.widgets._view import Handlers

if TYPE_CHECKING:
    from workbench.widgets._explorer._widget import Explorer


class TextTab:
    """Each request is about the selection as it was asked for."""

    def __init__(self, view: "Explorer") -> None:
        self._view, self._texts, self._selection = view, view._texts, view._history.current
        self._caveat = view._panels().caveat

    def handlers(self) -> Handlers:
        """By the kind of request."""
        slow = (self.words, self.ground, self.lit, self.texts, self.similar, self.surprising)
        jobs = self._view._jobs
        return {
            **{
                f"text.{work.__name__}": jobs.handler(work, patience=PANEL_PATIENCE)
                for work in slow
            },
            "text.brush": self.brush,
            "text.pick": self.pick,
        }

    def _column(self, name: str) -> Column:
        column = self._selection.table.frame[name]
        if column.type != "text":
            raise InvalidTypeError(f"only text has words, and {quote(name)} is {column.type}")
        return column

    def _qualified(self, scene: Scene) -> Scene:
        return scene | {"note": f"{scene['note']} {self._caveat}".strip()}

    def words(self, column: str) -> Scene:
        """For the column's card."""
        self._column(column)
        return scenes.words_scene(self._selection, column, is_sampled=bool(self._caveat))

    def ground(self, column: str, model: str) -> Scene:
        """The map of all the rows, which is the long work."""
        text_map = self._texts.map(self._column(column), typed_model(model))
        return self._qualified(scenes.ground_scene(text_map))

    def lit(self, column: str, model: str) -> Scene:
        """The selected rows on that."""
        text_map = self._texts.map(self._column(column), typed_model(model))
        return scenes.lit_scene(self._selection, column, text_map)

    def texts(self, column: str) -> Scene:
        """The first of the selected ones."""
        self._column(column)
        return scenes.texts_scene(self._selection, column)

    def similar(self, column: str, model: str, to: str | int) -> Scene:
        """The selected texts most like one that was typed in, or like that of a row."""
        values = self._column(column)
        if isinstance(to, int):
            row = whole_number("a row", to, least=0, most=len(values) - 1)
            to = take([values], Column([row]))[0].to_list()[0] or ""
        similarities = self._texts.similarities(values, typed_model(model), str(to))
        return self._qualified(scenes.similar_scene(self._selection, column, str(to), similarities))

    def surprising(self, column: str, model: str) -> Scene:
        """The selected texts that a language model expected least."""
        self._column(column)
        if (name := typed_model(model)) is None:
            raise InvalidValueError("name a language model to score the texts with")
        rows = scenes.selected_texts(self._selection, column)
        perplexities = self._texts.perplexities(rows["text"], name)
        return self._qualified(scenes.surprising_scene(self._selection, rows, perplexities))

    def brush(
        self,
        edition: int,
        column: str,
        model: str,
        box: tuple[int, int, int, int] | None,
        gesture: str | None = None,
    ) -> None:
        """Keep the rows in some cells of a map. No box removes the column's filter."""
        Gestures(self._view).require(edition)
        region = None
        if box is not None:
            text_map = self._texts.drawn_map(self._column(column), typed_model(model))
            if text_map is None:
                raise StateError("that map is no longer kept; choose its column or model again")
            left, bottom, right, top = box
            if not (0 <= left <= right < ACROSS and 0 <= bottom <= top < UP):
                raise InvalidValueError(f"the box {list(box)} is not on the map")
            region = Region(map=text_map, box=Box(*box))
        self._view._do(self._view._steps.filtered(column, region), gesture)

    def pick(self, edition: int, column: str, rows: list[int], label: str) -> None:
        """Show the selected rows that have the texts of these."""
        Gestures(self._view).require(edition)
        values, table = self._column(column), self._selection.table
        whole_number("the number of rows", len(rows), most=scenes.MOST_LISTED)
        listed = [whole_number("a row", row, least=0, most=len(values) - 1) for row in rows]
        texts = scenes.selected_texts(self._selection, column)
        found = texts.filter(texts["text"].is_in(*take([values], Column(listed))))["row"]
        self._view._do(self._view._steps.picked(table.origins_of(found), f"{column} {label}"))
