"""Runs one function through its cases, and works out which properties it has."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.checker.calls import UNWRITTEN, Outcome
from autograder.checker.expectations import Call, changed_argument
from autograder.checker.suite import UNCHANGED, Case, Suite
from autograder.checker.values import arrays_in


@dataclass
class Miss:
    case: Case
    outcome: Outcome
    flaw: str

    @property
    def size(self) -> int:
        return sum(array.size for array in arrays_in(self.case.args))


@dataclass
class Trial:
    suite: Suite
    failed: set[str] = field(default_factory=set)
    misses: list[Miss] = field(default_factory=list)  # the smallest input first
    mutation: Miss | None = None
    warning: str = ""
    printed: str = ""  # by the first call that printed anything

    @property
    def lost(self) -> set[str]:
        """The properties that earn nothing. Doing no harm counts only beside doing some good."""
        everything = set(self.suite.points)
        return everything if self.failed >= everything - {UNCHANGED} else self.failed

    @property
    def points(self) -> float:
        return sum(points for name, points in self.suite.points.items() if name not in self.lost)

    @property
    def unwritten(self) -> bool:
        raised = {miss.outcome.raised for miss in self.misses}
        lost_all = self.lost == set(self.suite.points)
        return lost_all and len(raised) == 1 and raised <= set(UNWRITTEN)

    @property
    def doubt(self) -> str:
        """Why some property may have failed through no fault of the answer's, if one may have."""
        surely = {miss.case.properties[-1] for miss in self.misses if not miss.outcome.doubt}
        doubted = (miss for miss in self.misses if miss.case.properties[-1] not in surely)
        return next((miss.outcome.doubt for miss in doubted), "")

    def extended(self, cases: Iterable[Case], call: Call) -> "Trial":
        """Return this trial with more cases run."""
        trial = replace(self, failed=set(self.failed), misses=list(self.misses))
        for case in sorted(cases, key=lambda case: len(case.properties)):
            if len(case.properties) == 1 or trial.failed.isdisjoint(case.properties):
                trial.run(case, call)
        trial.misses.sort(key=lambda miss: miss.size)
        return trial

    def run(self, case: Case, call: Call) -> None:
        outcome = call(case.args)
        self.warning = self.warning or outcome.warning
        self.printed = self.printed or outcome.printed

        def call_again(args: list[Any]) -> Outcome:
            again = call(args)
            outcome.doubt = outcome.doubt or again.doubt
            return again

        if flaw := case.expectation.flaw(outcome, case.args, call_again):
            self.failed.add(case.properties[-1])
            self.misses.append(Miss(case, outcome, flaw))
        if not self.mutation and (position := changed_argument(case.args, outcome)) is not None:
            self.failed.add(UNCHANGED)
            self.mutation = Miss(case, outcome, f"It changed {self.suite.parameters[position]}.")
