"""Runs one function through its cases, and works out which properties it has."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from autograder.checker.calls import UNWRITTEN, Outcome
from autograder.checker.expectations import Call, Close, changed_argument
from autograder.checker.suite import UNCHANGED, Case, Suite

CallEach = Callable[[list[list[Any]]], list[Outcome]]
Enough = Callable[["Trial"], bool]


def never(trial: "Trial") -> bool:
    return False


def loses(trial: "Trial") -> bool:
    return bool(trial.lost)


def stands_alone(case: Case) -> bool:
    """Say whether a case is run whatever came before it, and needs no second call."""
    return len(case.properties) == 1 and isinstance(case.expectation, Close)


@dataclass
class Miss:
    case: Case
    outcome: Outcome
    flaw: str


@dataclass
class Trial:
    suite: Suite
    failed: set[str] = field(default_factory=set)
    misses: list[Miss] = field(default_factory=list)  # the smallest input first, and corners last
    mutation: Miss | None = None
    warning: str = ""
    printed: str = ""  # by the first call that printed anything
    waiting: list[Case] = field(default_factory=list)

    @property
    def lost(self) -> set[str]:
        """The properties that earn nothing. Doing no harm counts only beside doing some good."""
        everything = set(self.suite.points)
        return everything if self.failed >= everything - {UNCHANGED} else self.failed

    @property
    def points(self) -> float:
        return sum(points for name, points in self.suite.points.items() if name not in self.lost)

    @property
    def telling(self) -> list[Miss]:
        """The misses that are best to learn from."""
        return [miss for miss in self.misses if not miss.case.is_corner] or self.misses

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

    def extended(self, cases: Iterable[Case]) -> "Trial":
        """Return a copy of this trial, with more cases waiting."""
        waiting = sorted(cases, key=lambda case: len(case.properties))
        return replace(self, failed=set(self.failed), misses=list(self.misses), waiting=waiting)

    def run(self, call: Call, call_each: CallEach | None = None, until: Enough = never) -> "Trial":
        """Run the cases that are waiting, or as many as it takes to make `until` true."""
        while self.waiting and not until(self):
            case = self.waiting[0]
            if call_each and (together := list(takewhile(stands_alone, self.waiting))):
                outcomes = call_each([case.args for case in together])
                for case, outcome in zip(together, outcomes, strict=True):
                    self.note(case, outcome, call)
                del self.waiting[: len(together)]
                continue
            if len(case.properties) == 1 or self.failed.isdisjoint(case.properties):
                self.note(case, call(case.args), call)
            del self.waiting[0]
        self.misses.sort(key=lambda miss: (miss.case.is_corner, miss.case.size))
        return self

    def note(self, case: Case, outcome: Outcome, call: Call) -> None:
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
