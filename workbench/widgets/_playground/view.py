"""The playground's widget, and the thread that trains at a pace that can be watched."""

import time
from functools import partial
from typing import Any

import pandas as pd

from workbench._arguments import one_of, random_seed, whole_number
from workbench._wording import counted, listing
from workbench.errors import StateError
from workbench.plots import markup
from workbench.widgets._playground.columns import Columns
from workbench.widgets._playground.dials import settings_of
from workbench.widgets._playground.trial import Choices, Trial
from workbench.widgets._studio.jobs import Job
from workbench.widgets._studio.page import Page
from workbench.widgets._view import REFRESH_SECONDS, Handlers, built
from workbench.workflow import TableModel

_JOB = "training"

# Play ends by itself, so that a page that was left does not keep a core busy.
_ROUNDS_PER_PLAY = 200

# The first rounds change the most. So a stretch is one round, and one more for every so many done.
_SLOW_ROUNDS = 20


class Playground(Page):
    """A classifier's boundary forming on two columns, as an ipywidget.

    `wb.playground` makes one. Its methods do what its controls do.

    Examples
    --------
    >>> view = wb.playground(wb.datasets.penguins(), model="boosting")
    >>> view.step(3)
    >>> view.history["round"].tolist()
    [0, 1, 2, 3]
    >>> view.rounds, view.model.features, "wb.train(" in view.code
    (3, ['bill_length_mm', 'bill_depth_mm'], True)
    >>> view.play()
    >>> view.pause()
    >>> view.reset()
    >>> view.choose(y="flipper_length_mm", max_leaves=2)
    >>> view
    Playground: Boosting for "species" over "bill_length_mm" and "flipper_length_mm", after 0 rounds
    """

    _esm = built("playground.js")

    def __init__(
        self,
        table: Any,
        x: str | None = None,
        y: str | None = None,
        *,
        target: str | None = None,
        model: str = "mlp",
        seed: int = 0,
        **settings: Any,
    ) -> None:
        self._columns = Columns(table)
        names = self._columns.settle(x, y, target)
        self._begin(Choices(names, model, settings_of(model, settings), random_seed(seed)))
        super().__init__()

    def _begin(self, choices: Choices) -> None:
        """If the choices are refused, nothing has changed."""
        self._trial = Trial(self._columns, choices)
        self._form = choices.form(self._columns)
        # The round that training is to reach, and the one that ends the stretch under way.
        self._goal = self._stretch_end = 0
        self._is_playing = self._has_trainer = False

    @property
    def rounds(self) -> int:
        """How many epochs, iterations or rounds of trees have been trained."""
        return self._trial.fit.rounds

    @property
    def history(self) -> pd.DataFrame:
        """The scores on the training rows, and as ``held_out_...``, by `round`.

        It has every round up to 20, then about one in every 5%, and each where training halted.
        """
        return pd.DataFrame(self._trial.fit.history[:])

    @property
    def model(self) -> TableModel:
        """A copy of the model as it is now, which predicts from tables and can be saved."""
        return self._trial.fit.copy_model()

    @property
    def code(self) -> str:
        """Python that trains the same model from the table `frame`, and leaves it in `run`.

        Before the first round, it is the code of what Play would train.
        """
        return self._code_after(self.rounds)

    def _code_after(self, rounds: int) -> str:
        return self._trial.fit.code(rounds or _ROUNDS_PER_PLAY, self._trial.preamble)

    def choose(self, **choices: Any) -> None:
        """Change any of the arguments of `wb.playground` but the table, and start again.

        Another model starts with its own settings. If it was playing, it goes on playing.
        """
        with self._lock:
            self._require_open()
            old, was_playing = self._trial.choices, self._state() == "running"
            roles = {role: choices.pop(role, name) for role, name in old.names.items()}
            model, seed = choices.pop("model", old.model), choices.pop("seed", old.seed)
            kept = old.settings if model == old.model else {}
            settings = settings_of(model, kept | choices)
            self._begin(Choices(self._columns.settle(**roles), model, settings, random_seed(seed)))
            self._jobs.cancel(_JOB)
            if was_playing:
                self.play()
            self._refresh()

    def play(self) -> None:
        """Train 200 more rounds in the background, slowly enough to watch. Returns at once."""
        self._head_for(_ROUNDS_PER_PLAY, is_playing=True)

    def pause(self) -> None:
        """Stop playing, and wait for the rounds that are under way."""
        self._hold()
        self._jobs.wait(_JOB)

    def step(self, rounds: int = 1) -> None:
        """Train that many more rounds at full speed, or until the model converges, and wait."""
        self._head_for(whole_number("rounds", rounds), is_playing=False)
        try:
            self._jobs.wait(_JOB)
        except KeyboardInterrupt:
            self._hold()
            raise

    def reset(self) -> None:
        """Go back to before the first round, with the same choices."""
        self._hold()
        self.choose()

    def _require_open(self) -> None:
        if self.comm is None:
            raise StateError("this playground is closed; make another with wb.playground")

    def _hold(self) -> None:
        with self._lock:
            self._goal, self._is_playing = self._stretch_end, False
            self._refresh()

    def _head_for(self, more: int, *, is_playing: bool) -> None:
        with self._lock:
            self._require_open()
            if self._failure():
                raise StateError("the training has failed; reset it, or change a setting")
            self._goal = (self._stretch_end if self._is_playing else self._goal) + more
            self._is_playing = is_playing
            if not self._has_trainer:
                self._has_trainer = True
                self._jobs.start(_JOB, "Training", partial(self._train, self._trial))
            self._refresh()

    def _next_stretch(self, job: Job) -> int | None:
        """The round to train to next. With None, the thread has been dismissed."""
        with self._lock:
            job.check()
            done = self.rounds
            is_there = done >= self._goal or self._trial.fit.is_over
            if is_there and self._trial.rounds_drawn == done:
                self._goal = self._stretch_end = done
                self._is_playing = self._has_trainer = False
                return None
            self._stretch_end = min(self._goal, done + 1 + done // _SLOW_ROUNDS)
            return self._stretch_end

    def _train(self, trial: Trial, job: Job) -> None:
        due = time.monotonic()
        while end := self._next_stretch(job):
            trial.fit.advance(end)
            is_last = end >= self._goal or trial.fit.is_over
            if self._is_playing:
                time.sleep(max(0, due - time.monotonic()))
            elif time.monotonic() < due and not is_last:
                continue
            due = time.monotonic() + REFRESH_SECONDS
            trial.draw()
            self._refresh()

    def _failure(self) -> str | None:
        failure: str | None = self._jobs.scene()["errors"].get(_JOB)
        return failure

    def _state(self) -> str:
        if self._failure():
            return "failed"
        if self._trial.fit.is_over:
            return "finished"
        return "running" if self._is_playing else "paused" if self.rounds else "ready"

    def _standing(self) -> dict[str, Any]:
        trial, state = self._trial, self._state()
        done = counted(trial.rounds_drawn, trial.fit.round_name)
        statuses = {"ready": "Untrained", "finished": f"{done}, and it can go no further"}
        left = (self._goal - trial.rounds_drawn) / _ROUNDS_PER_PLAY
        return {
            "title": trial.title,
            "state": state,
            "status": statuses.get(state, done),
            "progress": max(0, round(100 * (1 - left), 1)) if state == "running" else 0,
            "failure": self._failure(),
            "chart": trial.chart,
            "notes": trial.notes,
        }

    def _draw(self) -> dict[str, Any]:
        scene = self._standing()
        self._drawn = scene, self._form, self._code_after(self._trial.rounds_drawn)
        return {name: scene[name] for name in ("title", "state", "status", "progress")} | {
            "form": markup("playground.html", "form", self._form),
            "stage": markup("playground.html", "stage", scene),
            "code": self._drawn[-1],
        }

    def _still(self) -> str:
        return markup("playground.html", "still", *self._drawn)

    def _handlers(self) -> Handlers:
        """None of them waits for training, which would keep the kernel from the next."""
        return {
            "refresh": self._resend,
            "play": self.play,
            "pause": self._hold,
            "step": lambda: self._head_for(1, is_playing=False),
            "reset": self.reset,
            "choose": self._pick,
        }

    def _pick(self, name: str, value: str) -> None:
        """Only what is listed can be picked. Picking the other axis's column swaps the two."""
        with self._lock:
            choices = self._trial.choices
            offers = choices.offers(self._columns)
            listed = offers[one_of("a choice", name, offers)]
            changes = {name: listed[one_of(name, value, listed)]}
            if (other := {"x": "y", "y": "x"}.get(name)) and choices.names[other] == value:
                changes[other] = choices.names[name]
            self.choose(**changes)

    def __repr__(self) -> str:
        fit = self._trial.fit
        progress = f"after {counted(fit.rounds, fit.round_name)}"
        return (
            f"Playground: {self._trial.title} over {listing(fit.problem.features)}, "
            f"{'playing' if self._state() == 'running' else progress}"
        )


def playground(
    table: Any,
    x: str | None = None,
    y: str | None = None,
    *,
    target: str | None = None,
    model: str = "mlp",
    seed: int = 0,
    **settings: Any,
) -> Playground:
    """Watch a classifier's decision boundary form on two of a table's columns.

    A random fifth of the rows is held out, as in `wb.train`, and scored beside the rest as the
    model learns. The view can change each of the arguments but the table.

    Parameters
    ----------
    table
        A Frame, or anything that `wb.Frame` takes.
    x, y : str, optional
        Two columns of numbers, to draw across and up. By default the first that suit.
    target : str, optional
        A column with 2 to 8 classes. By default the first that suits.
    model : {"mlp", "linear", "boosting", "forest"}
    seed : int
        Fixes the split, and whatever the model leaves to chance.
    **settings
        For "mlp": `hidden`, `activation`, `learning_rate` and `weight_decay`. For "linear": `C`.
        For "boosting": `max_leaves`, `min_samples_leaf` and `learning_rate`. For "forest":
        `max_depth` and `min_samples_leaf`. Each means what it does in `wb.models`.

    Returns
    -------
    Playground
        A widget with `play`, `pause`, `step`, `reset` and `choose`, and the `history`, `model` and
        `code` of what it shows.

    Examples
    --------
    >>> penguins = wb.datasets.penguins()
    >>> view = wb.playground(penguins, "bill_length_mm", "bill_depth_mm", target="species")
    >>> view.step(50)
    >>> float(view.history["held_out_accuracy"].iloc[-1]) > 0.9
    True
    >>> view.model.predict({"bill_length_mm": 48.0, "bill_depth_mm": 14.5})
    array(['Gentoo'], dtype=object)
    """
    return Playground(table, x, y, target=target, model=model, seed=seed, **settings)
