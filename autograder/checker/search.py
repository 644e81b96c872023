"""Tries edits on a replica, and says how near each comes to passing."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from autograder.checker.calls import Outcome
from autograder.checker.expectations import Close
from autograder.checker.replica import MOST_WORK, Overrun, Replica
from autograder.checker.script import Edit, Script
from autograder.checker.suite import Case, Suite, Worked
from autograder.checker.values import conform, entries, is_general

SMALL = 300  # numbers in a case that a wild change cannot make slow
CASES_OF_A_KIND = 4
SLOW_RUN = 400  # units of work in one run
EDITS_AT_ONCE = 48  # edits that are compiled together
NO_RESULT, WRONG_FORM = -2, -1


class Progress(NamedTuple):
    """How near a trial came to passing. The greater is the nearer."""

    passed: int = 0  # cases, before the first that failed
    right: float = NO_RESULT  # the fraction of that one's entries


def tamed(args: list[Any]) -> list[Any]:
    """A huge whole number is a seed, and any will do. An edit might make a size of it."""
    return [arg % 23 if isinstance(arg, int) and arg > 10_000 else arg for arg in args]


def is_small(case: Case) -> bool:
    """Say whether no edit can make a case slow. A whole number may be one of several sizes."""
    parts = (part for arg in tamed(case.args) for part in (arg if isinstance(arg, list) else [arg]))
    return case.size <= SMALL and sum(part for part in parts if isinstance(part, int)) <= 60


def in_order(cases: list[Case], failing: list[Case]) -> list[Case]:
    """Choose the cases to try. Those that most edits fail come first, and slow ones last.

    Failing cases keep the order of their properties, so that one fault of two can show alone.
    """
    failed, kinds = set(map(id, failing)), defaultdict(list)
    for case in cases:
        if case.size <= SMALL:
            kinds[id(case) not in failed, str(case.properties)].append(case)
    for kind in kinds.values():
        kind.sort(key=lambda case: (case.is_corner, not is_general(case.args), case.size))
    chosen = [c for key in sorted(kinds, key=lambda k: k[0]) for c in kinds[key][:CASES_OF_A_KIND]]
    if not any(id(case) in failed for case in chosen):
        chosen.insert(0, min(failing, key=attrgetter("size")))
    small = [case for case in chosen if is_small(case)]
    if not any(id(case) in failed for case in small):
        small = small[:2]
    return list({id(case): case for case in [*small, *chosen]}.values())


def share(outcome: Outcome, close: Close) -> float:
    if outcome.error:
        return NO_RESULT
    if (got := conform(outcome.value, close.value)) is None:
        return WRONG_FORM
    if close.dtype and got.dtype != close.dtype:
        return 0
    return 1 - np.count_nonzero(wrong := close.misses(got)) / wrong.size


class Search:
    def __init__(self, suite: Suite, replica: Replica, script: Script, failing: list[Case]) -> None:
        self.suite, self.replica, self.script = suite, replica, script
        self.cases = in_order(suite.cases, failing)
        self.failing = [case for case in self.cases if any(case is each for each in failing)]
        passing = (case for case in self.cases if not any(case is each for each in failing))
        self.passing = [case for case in passing if len(case.properties) == 1 and is_small(case)]
        self.is_exact = isinstance(self.failing[0].expectation, Close)
        # What each known mistake gives on the first probe.
        signs = (dict(each.signs).get(0) for each in suite.signatures if len(each.mistakes) == 1)
        self.known = [sign for sign in signs if isinstance(sign, Close)]
        self.known_sums = np.array([entries(close.value).sum() for close in self.known])

        self.loads(script.compiled([]))
        lead, before, self.allowed = self.cases[0], replica.meter.work, MOST_WORK
        self.score(lead)
        work = replica.meter.work - before
        # Most edits fail the first case, and some of those would never end.
        self.allowed = 3000 + 60 * lead.size + 3 * work
        self.gate: Case | None = None
        self.start, self.was_recognised = self.progress(), self.is_recognised()
        self.worked, self.has_right_form = self.failing_worked_case()
        # Loops are slow, so let a tiny case turn most edits away.
        tiny = min(
            [lead, *(c for c in failing if c.properties == lead.properties)], key=attrgetter("size")
        )
        self.gate = tiny if work > SLOW_RUN and 3 * tiny.size < lead.size else None

    def loaded(self, edits: Iterable[Edit], beside: Edit | None = None) -> Iterator[Edit]:
        """Yield each edit while the replica has it."""
        waiting = iter(edits)
        while batch := list(itertools.islice(waiting, EDITS_AT_ONCE)):
            try:
                code = self.script.compiled(batch, beside)
            except SyntaxError:  # some edit is not allowed where it stands
                continue
            for at, edit in enumerate(batch):
                if self.loads(code, _edit_=at):
                    yield edit

    def loads(self, code: CodeType, **names: Any) -> bool:
        try:
            self.replica.load([code], **names)
        except (Exception, Overrun):  # a default argument is worked out now
            return False
        return True

    def score(self, case: Case, patience: int = 1) -> float:
        """Return the fraction of a result that is right, or NO_RESULT, or WRONG_FORM."""
        if isinstance(case.expectation, Close):
            return share(self.replica(case.args, patience * self.allowed), case.expectation)

        def call(args: list[Any]) -> Outcome:
            return self.replica(tamed(args), patience * self.allowed)

        if (outcome := call(case.args)).error:
            return NO_RESULT
        return 0 if case.expectation.flaw(outcome, case.args, call) else 1

    def progress(self) -> Progress:
        if self.gate and (right := self.score(self.gate)) < 1:
            return Progress(0, min(right, 0))
        for passed, case in enumerate(self.cases):
            if (right := self.score(case, 10 if passed else 1)) < 1:
                return Progress(passed, right)
        return Progress(len(self.cases), 1)

    def is_nearer(self, progress: Progress) -> bool:
        """Where there is no one right result, an edit may pass one more case by luck."""
        return progress > self.start and (self.is_exact or progress.passed > self.start.passed + 1)

    def spoils_nothing(self) -> bool:
        """An edit that makes the answer do less can come nearer on one case, and fail the rest."""
        return all(self.score(case, 10) == 1 for case in self.passing)

    def is_recognised(self) -> bool:
        """Say whether the replica gives a known mistake's result on the first probe."""
        if not self.known:
            return False
        outcome = self.replica(self.suite.probes[0], self.allowed)
        total = entries(outcome.value).sum()
        near = np.flatnonzero(abs(self.known_sums - total) < 1e-5 * abs(total))
        return any(share(outcome, self.known[at]) == 1 for at in near)

    def failing_worked_case(self) -> tuple[Worked | None, bool]:
        """Return a worked case that the answer fails, and whether its result has the right form."""
        first = self.suite.worked
        for worked in [*first.others, first] if first else ():
            if (score := self.score(worked.case, 10)) < 1 or not self.is_exact:
                return worked, score >= 0
        return None, False
