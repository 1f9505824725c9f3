"""A filled-in form and the selected rows, as the things that can be done with them."""

from dataclasses import dataclass, replace
from functools import cached_property

from workbench.errors import InvalidValueError
from workbench.exploring import Snapshot
from workbench.training import NetworkLearner, RateSearch, Run
from workbench.training._rate_search import search_rates_of
from workbench.widgets._studio.choices import Choices
from workbench.widgets._studio.survey import read_problem
from workbench.workflow import CrossValidation, SplitAdvice, advise_split, cross_validate
from workbench.workflow._code import Script
from workbench.workflow._fitting import Fitting
from workbench.workflow._problem import Problem
from workbench.workflow._screening import screen
from workbench.workflow._train import Call, prepare_run


@dataclass(frozen=True)
class Plan:
    """Nothing that is chosen or selected later changes it."""

    selection: Snapshot
    loading: str
    choices: Choices
    target: str
    task: str
    features: list[str]

    def _unticked(self) -> list[str]:
        """Given as an exclusion, so that a column which only names the groups is left out too."""
        if len(self.selection.frame) == 0:
            raise InvalidValueError("no rows are selected; remove a filter in the explorer")
        if not self.features:
            raise InvalidValueError("tick at least one column to predict from")
        kept = {self.target, *self.features}
        return [name for name in self.selection.frame if name not in kept]

    @cached_property
    def _problem(self) -> Problem:
        problem = read_problem(self.selection.frame, self.target, self.task, self._unticked())
        problem = problem.read_by(self.choices.text_model)
        # The code is to list the columns that are used, rather than those that are not.
        return replace(problem.under(self.choices.split()), has_chosen_features=True)

    @property
    def _preamble(self) -> str:
        return f"{self.loading}\n{self.selection.code}".strip()

    def run(self) -> Run:
        """The run that `wb.train` would make, not yet started. Its code selects the rows too."""
        problem, rule, seed = self._problem, self.choices.split(), self.choices.random_seed()
        estimator = self.choices.estimator(problem.is_classification, problem.shape)
        call = Call.of(problem.table, problem, model=estimator, split=rule, seed=seed)
        if len(self.selection.frame) < len(self.selection.table):
            note = f"The explorer's selection was used: {self.selection.description}."
            problem = replace(problem, notes=(note, *problem.notes))
        division = problem.hold_out(rule, seed)
        call = replace(call, preamble=self._preamble)
        return prepare_run(problem, estimator, rule, division, screen(problem, division), call)

    def cross_validation(self) -> tuple[CrossValidation, str]:
        """Begin scoring the model fold by fold. With it comes the code that repeats that."""
        problem, folds, seed = self._problem, self.choices.folding(), self.choices.random_seed()
        estimator = self.choices.estimator(problem.is_classification, problem.shape)
        options = Call.of(problem.table, problem, model=estimator, folds=folds, seed=seed).options
        head = "result = wb.cross_validate"
        code = Script().call(None, self.target, options, self._preamble, head=head)
        return cross_validate(self.selection.frame, self.target, **options, background=True), code

    def rate_search(self) -> RateSearch:
        """Try rising rates on the rows that the run would train on, whatever rate was typed."""
        problem, rule, seed = self._problem, self.choices.split(), self.choices.random_seed()
        self.choices.typed.pop(("mlp", "learning_rate"), None)
        estimator = self.choices.estimator(problem.is_classification, problem.shape)
        fitting = Fitting(problem, estimator, rule, problem.hold_out(rule, seed).kept, seed)
        assert isinstance(fitting.learner, NetworkLearner)
        return search_rates_of(fitting.learner)

    def advice(self) -> SplitAdvice:
        """Begin scoring the ticked columns under each split that the selection suggests."""
        frame, seed = self.selection.frame, self.choices.random_seed()
        return advise_split(
            frame, self.target, exclude=self._unticked(), task=self.task, seed=seed, background=True
        )
