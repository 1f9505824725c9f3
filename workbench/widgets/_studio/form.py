"""The form: what has been chosen, what is known that bears on it, and what can be done to it."""

import copy
from functools import partial
from typing import Literal

from workbench._arguments import one_of
from workbench._wording import figure, quote
from workbench.errors import ColumnNotFoundError, StateError
from workbench.exploring import Selection
from workbench.frames import Frame
from workbench.training import RateSearch
from workbench.widgets._model_names import typed_model
from workbench.widgets._studio.choices import Choices
from workbench.widgets._studio.jobs import Job, Jobs
from workbench.widgets._studio.plan import Plan
from workbench.widgets._studio.settings import MODELS, SCHEDULES
from workbench.widgets._studio.source import Source
from workbench.widgets._studio.survey import Goal, Survey, read_problem
from workbench.widgets._view import REFRESH_SECONDS, Handlers
from workbench.workflow import SplitAdvice
from workbench.workflow._advise import kind_of


class Form:
    """Its methods are called with the view's lock held. Long work goes to `jobs`."""

    def __init__(self, source: Source, jobs: Jobs) -> None:
        self.source, self.jobs = source, jobs
        self.choices = Choices()
        self.search = ""
        self.goal: Goal | None = None
        self.survey: Survey | None = None
        self.advice: SplitAdvice | None = None
        self.rate_search: RateSearch | None = None
        self._advised_on: object = None
        if source.target is not None:
            self.choose_target(source.target)

    def actions(self) -> Handlers:
        """What the browser may ask."""
        return {
            "choose_target": self.choose_target,
            "choose_task": self._choose_task,
            "survey": self.look_again,
            "search": self._search,
            "tick": self._tick,
            "tick_all": self._tick_all,
            "choose_split": self._choose_split,
            "add_key": self._add_key,
            "remove_key": self._remove_key,
            "adopt_split": self._adopt_split,
            "advise": self._advise,
            "choose_model": self._choose_model,
            "choose_text_model": self._choose_text_model,
            "choose_schedule": self._choose_schedule,
            "type": self._type,
            "type_setting": self._type_setting,
            "find_rate": self._find_rate,
            "adopt_rate": self._adopt_rate,
        }

    def features(self) -> list[str]:
        """The ticked columns."""
        return self.choices.features(self.source.table, self.survey.leaks if self.survey else ())

    def texts(self) -> list[str]:
        """Those of them that are free text."""
        return [name for name in self.features() if name in self.source.explorer._table["texts"]]

    def matches(self) -> list[str]:
        """The columns on offer that answer to the search, with the suspects first."""
        suspects, sought = self.survey.leaks if self.survey else {}, self.search.casefold()
        names = [
            n for n in self.source.table if n != self.choices.target and sought in n.casefold()
        ]
        places = {name: place for place, name in enumerate(suspects)}
        return sorted(names, key=lambda name: places.get(name, len(places)))

    def circumstances(self) -> object:
        """All that the advisor's scores depend on."""
        return self.source.selection.code, self.features(), self.choices.seed

    @property
    def is_advice_current(self) -> bool:
        """Whether the advisor saw the rows and the columns that are chosen now."""
        return self._advised_on == self.circumstances()

    def planner(self) -> "partial[Plan]":
        """The choices and the selection of this moment. Call the result from a job."""
        if self.choices.target is None:
            raise StateError("choose the column to predict first")
        choices = copy.deepcopy(self.choices)
        # Its field shows only beside a column that it would read.
        choices.text_model = choices.text_model if self.texts() else None
        return partial(self._plan, self.source.selection, choices)

    def _plan(self, selection: Selection, choices: Choices) -> Plan:
        """It waits for the search for leaks, or a quick hand would train on them."""
        self.jobs.wait("survey")
        goal, survey = self.goal, self.survey
        if goal is None or survey is None or choices.target is None:
            raise StateError("the search for leaks was cancelled; look again, and then train")
        features = choices.features(selection.table.frame, survey.leaks)
        return Plan(
            selection.snapshot(), self.source.loading, choices, choices.target, goal.task, features
        )

    def _column(self, name: str) -> str:
        if name not in self.source.table:
            raise ColumnNotFoundError(f"the table has no column {quote(name)}")
        return name

    def choose_target(self, value: str | None) -> None:
        """What was ticked for one target says nothing about another."""
        choices = self.choices
        choices.target = None if value is None else self._column(value)
        choices.task, choices.ticks = None, {}
        self.look_again()

    def _choose_task(self, value: Literal["classification", "regression"]) -> None:
        self.choices.task = value
        self.look_again()

    def forget(self) -> None:
        """Drop all that was found out about the target and the table, and any work on them."""
        self.jobs.cancel("survey", "advise", "find_rate", "train")
        self.goal = self.survey = self.advice = self.rate_search = None

    def look_again(self) -> None:
        """Start afresh, as the target or the table has changed."""
        self.forget()
        choices, table = self.choices, self.source.table
        choices.keys = [name for name in choices.keys if name in table and name != choices.target]
        if choices.target not in table:
            choices.target = None
        if choices.target is not None:
            work = partial(self._survey, table, choices.target, choices.task)
            self.jobs.start("survey", "Looking for leaks", work, partial(setattr, self, "survey"))

    def _survey(self, table: Frame, target: str, task: str | None, job: Job) -> Survey:
        problem = read_problem(table, target, task, [])
        with job.showing():
            self.goal = Goal.of(problem)
        return Survey.of(problem)

    def _search(self, value: str) -> None:
        self.search = value

    def _tick(self, name: str, value: bool) -> None:
        self.choices.ticks[self._column(name)] = value

    def _tick_all(self, value: bool) -> None:
        """Of those that answer to the search. A suspect is only ever ticked on its own."""
        ticks = self.choices.ticks
        for name in self.matches():
            if not value:
                ticks[name] = False
            elif ticks.get(name) is False:
                del ticks[name]

    def _choose_split(self, value: Literal["random", "time", "group"]) -> None:
        choices = self.choices
        choices.split_kind, choices.keys, choices.period = value, [], None
        spotted = self.survey.splits if self.survey else []
        if rule := next((rule for rule in spotted if kind_of(rule) == value), None):
            choices.adopt(rule)

    def _add_key(self, value: str) -> None:
        self.choices.keys = list(dict.fromkeys([*self.choices.keys, self._column(value)]))
        self.choices.period = None

    def _remove_key(self, name: str) -> None:
        self.choices.keys = [key for key in self.choices.keys if key != name]
        self.choices.period = None

    def _adopt_split(self, code: str) -> None:
        """A split is named by the way that it prints, which is looked up and never run."""
        offered = [*(self.survey.splits if self.survey else [])]
        offered += [rule for rule, _, _ in self.advice._plan] if self.advice else []
        known = {repr(rule): rule for rule in offered}
        if code not in known:
            raise StateError("that split is no longer on offer")
        self.choices.adopt(known[code])
        if self.advice:  # Its score is that of its own share.
            self.choices.percent = f"{100 * known[code].share:g}"

    def _advise(self) -> None:
        planner, self.advice, self._advised_on = self.planner(), None, self.circumstances()

        def work(job: Job) -> None:
            advice = planner().advice()
            try:
                while True:
                    has_ended = advice._steering.ended.wait(REFRESH_SECONDS)
                    with job.showing(advice._done() / advice._planned):
                        self.advice = advice
                    if has_ended:
                        advice.wait()
                        return
            finally:
                advice.stop()

        self.jobs.start("advise", "Comparing splits", work)

    def _choose_model(self, value: str) -> None:
        self.choices.model = one_of("model", value, MODELS)

    def _choose_text_model(self, value: str) -> None:
        self.choices.text_model = typed_model(value)

    def _choose_schedule(self, value: str) -> None:
        self.choices.schedule = one_of("schedule", value, SCHEDULES)

    def _type(self, name: Literal["percent", "folds", "seed"], value: str) -> None:
        setattr(self.choices, name, value.strip())

    def _type_setting(self, model: str, name: str, value: str) -> None:
        settings = MODELS[one_of("model", model, MODELS)].settings
        self.choices.typed[model, one_of("setting", name, settings)] = value.strip()

    def _find_rate(self) -> None:
        if self.choices.model != "mlp":
            raise StateError("the search for a learning rate is for the network")
        planner, self.rate_search = self.planner(), None
        keep = partial(setattr, self, "rate_search")
        self.jobs.start("find_rate", "Trying rates", lambda _: planner().rate_search(), keep)

    def _adopt_rate(self) -> None:
        if self.rate_search is None or self.rate_search.suggestion is None:
            raise StateError("no learning rate has been found")
        self.choices.typed["mlp", "learning_rate"] = figure(self.rate_search.suggestion, digits=2)
