"""Looks for one change, or two, after which a replica passes every visible case."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from autograder.checker.calls import Outcome
from autograder.checker.edits import Edit, Editor
from autograder.checker.expectations import Close
from autograder.checker.replica import Exhausted, Overrun, Replica
from autograder.checker.suite import Case, Suite
from autograder.checker.values import bulk, conform, entries, is_general
from autograder.checker.watch import Notes

SMALL = 300  # numbers in a case that a wild change cannot make slow


class Progress(NamedTuple):
    """How near a trial came to passing. The greater is the nearer."""

    passed: int = 0  # cases, before the first that failed
    is_named: bool = False  # what is left is a known mistake
    right: float = -2  # the fraction of entries, or -1 for the wrong form, or -2 for an error


@dataclass
class Search:
    suite: Suite
    replica: Replica
    notes: Notes
    failing: list[Case]

    def __post_init__(self) -> None:
        self.cases = in_order(self.suite.cases, self.failing)
        # What each known mistake gives on the first probe, which is the worked case.
        signs = (dict(signature.signs).get(0) for signature in self.suite.signatures)
        self.known = [sign for sign in signs if isinstance(sign, Close) and self.suite.worked]
        self.known_sums = np.array([entries(close.value).sum() for close in self.known])
        self.leads: list[tuple[Progress, Edit]] = []
        self.start = self.progress(set())
        self.edits = self.all_edits()

    def all_edits(self) -> list[Edit]:
        editors = (Editor(self.replica, name, self.notes) for name in self.replica.suspects)
        return [edit for editor in editors for edit in editor.edits()]

    def progress(self, functions: set[str]) -> Progress:
        """Run the replica as it now stands, given which of its functions have been changed."""
        self.replica.meter.charge(30)
        try:
            self.replica.load({f: self.replica.definitions[f].compiled() for f in functions})
        except (Exception, Overrun):
            return Progress()
        for passed, case in enumerate(self.cases):
            outcome = self.replica(case.args)
            if case.expectation.flaw(outcome, case.args, self.replica):
                right = share(outcome, case)
                return Progress(passed, not passed and right >= 0 and self.is_named(), right)
        return Progress(len(self.cases))

    def is_named(self) -> bool:
        if not self.known:
            return False
        outcome = self.replica(self.suite.probes[0])
        total = entries(outcome.value).sum()
        near = np.flatnonzero(abs(self.known_sums - total) < 1e-5 * abs(total))
        return any(not self.known[at].flaw(outcome, [], self.replica) for at in near)

    def tried(self, edits: Iterable[Edit], functions: set[str]) -> Iterator[tuple[Progress, Edit]]:
        for edit in edits:
            with applied(edit):
                progress = self.progress({edit.function, *functions})
            yield progress, edit

    def moves(self) -> list[Edit]:
        return self.singles([edit for edit in self.edits if edit.kind == "position"])

    def singles(self, edits: list[Edit]) -> list[Edit]:
        """Return the edits that pass: the first such on each line."""
        found: dict[tuple[str, int], Edit] = {}
        untried = (edit for edit in edits if line_of(edit) not in found)
        try:
            for progress, edit in self.tried(untried, set()):
                if progress.passed == len(self.cases):
                    found[line_of(edit)] = edit
                elif progress > self.start or progress.right > self.start.right:
                    self.leads.append((progress, edit))
        except Exhausted:
            if not found:
                raise
        return list(found.values())

    def pair(self, rank: int) -> list[Edit]:
        """Try a second edit after each of those that came nearest."""
        nearest = sorted(self.leads, key=lambda lead: lead[0], reverse=True)[:2]
        nearest += sorted(self.leads, key=lambda lead: (-lead[0].passed, -lead[0].right))[:1]
        for first in {id(edit): edit for _, edit in nearest}.values():
            with applied(first):
                edits = [edit for edit in self.all_edits() if edit.rank == rank]
                for progress, second in self.tried(edits, {first.function}):
                    if progress.passed == len(self.cases):
                        return [first, second]
        return []

    def repairs(self) -> list[list[Edit]]:
        """Return the simplest ways to pass, each as the edits that it takes."""
        if self.start.passed == len(self.cases):
            return []  # the fault lies in something that the replica does not share
        with contextlib.suppress(Exhausted):
            for rank in range(4):
                if found := self.singles([edit for edit in self.edits if edit.rank == rank]):
                    return [[edit] for edit in found]
                if rank and (both := self.pair(rank - 1)):
                    return [both]
        return []

    def partial_repair(self) -> Edit | None:
        """Return the one simple edit that mends several cases, though another fault remains."""
        most = max((progress.passed for progress, _ in self.leads), default=0)
        best = {line_of(e): e for p, e in reversed(self.leads) if p.passed == most and e.rank < 2}
        mended = [case for case in self.cases[:most] if any(case is c for c in self.failing)]
        telling = (is_general(case.args) for case in mended)
        return best.popitem()[1] if len(best) == 1 and len(mended) > 1 and any(telling) else None

    def gets_further_elsewhere(self, line: tuple[str, int]) -> bool:
        """Say whether a simple edit to another line does better than any edit to this one."""
        here = max((p for p, edit in self.leads if line_of(edit) == line), default=self.start)
        return any(p > max(here, Progress(right=0)) and e.rank < 2 for p, e in self.leads)


def in_order(cases: list[Case], failing: list[Case]) -> list[Case]:
    """Put first the cases that most changes fail, and last those that a wild one could make slow.

    Failing cases keep the order of their properties, so that one fault of two can show alone.
    """
    failed = set(map(id, failing))
    small = [case for case in cases if bulk(case.args) <= SMALL]
    large = sorted((c for c in cases if bulk(c.args) > SMALL), key=lambda case: bulk(case.args))
    lead = [case for case in small if id(case) in failed]
    lead = [case for case in lead if case.properties == lead[0].properties] + lead
    lead = lead or [*small[-3:], *[case for case in large if id(case) in failed][:1]]
    return list({id(case): case for case in [*lead, *small, *large]}.values())


def line_of(edit: Edit) -> tuple[str, int]:
    return edit.function, getattr(edit.node, "lineno", 0)


@contextlib.contextmanager
def applied(edit: Edit) -> Iterator[None]:
    old = edit.make()
    try:
        yield
    finally:
        edit.undo(old)


def share(outcome: Outcome, case: Case) -> float:
    if outcome.error:
        return -2
    if not isinstance(close := case.expectation, Close):
        return -1
    got = conform(outcome.value, close.value)
    return -1 if got is None else 1 - np.count_nonzero(wrong := close.misses(got)) / wrong.size
