"""The grader's Diagnoser. Its trials run in a process that is never graded.

That process is told of visible cases alone, and has limits of its own. So whatever a trial does
to it, the worst that can follow is that no place is shown.
"""

import contextlib
from dataclasses import replace
from typing import Any

from autograder.checker.diagnosis import FAULTS, Diagnosis, Fault, Question, StandIns
from autograder.checker.places import MAX_LINE, Place
from autograder.checker.suite import Suite
from autograder.errors import NotGradedError
from autograder.sandbox.remote import RemoteCode, printable
from autograder.sandbox.watchdog import StoppedError, Usage
from autograder.sandbox.wire import message

SECONDS = 2  # of CPU time, for a process that does not keep to the search's own limit
MAX_FAULTS = 3
# One notebook's, by the code and the question, so that another reading need not search again.
Diagnoses = dict[str, Diagnosis]


def well_formed_diagnosis(reply: list[Any]) -> Diagnosis:
    """Rebuild a diagnosis from an untrusted process, keeping only what is of the right kind."""
    match reply:
        case ["diagnosis", Diagnosis(list(sent), str(right), str(operands), bool(is_belied))]:
            faults = filter(None, map(well_formed_fault, sent[:MAX_FAULTS]))
            return Diagnosis(list(faults), printable(right), printable(operands), is_belied)
    return Diagnosis()


def well_formed_fault(sent: Any) -> Fault | None:
    match sent:
        case Fault(str(kind), Place(int(line), str(text), int(start), int(end), str(cell))):
            if kind in FAULTS and 0 <= start <= end <= MAX_LINE and 0 < line < 10**6:
                return Fault(kind, Place(line, printable(text), start, end, printable(cell)))
    return None


class RemoteDiagnoser:
    """Starts its process on first use, so that a right answer costs nothing."""

    def __init__(self, graded: RemoteCode, known: Diagnoses) -> None:
        self.graded, self.known = graded, known
        self.code: RemoteCode | None = None

    def close(self) -> None:
        if self.code:
            self.code.close()

    def __call__(self, suite: Suite, question: Question, stand_ins: StandIns) -> Diagnosis:
        assert self.graded.loaded
        work = self.graded.loaded.work[suite.name]
        key = repr([suite.name, work, question, *stand_ins])
        if key not in self.known:
            self.known[key] = Diagnosis()
            with contextlib.suppress(StoppedError, NotGradedError):
                self.known[key] = self.asked(suite, question, stand_ins)
        return self.known[key]

    def asked(self, suite: Suite, question: Question, stand_ins: StandIns) -> Diagnosis:
        if not self.code:
            graded, limits = self.graded, replace(self.graded.limits, seconds=SECONDS)
            self.code = RemoteCode(graded.launcher, limits, graded.program, recall=graded.recall)
            self.code.skipped = dict(graded.skipped)
        try:
            self.code.start()
            assert self.code.watchdog
            self.code.watchdog.usage = Usage()
            request = message([suite.name, question, list(stand_ins)])
            reply = self.code.ask(request, [], stand_ins)
            self.code.watchdog.usage = None
        except BaseException:
            self.close()
            raise
        return well_formed_diagnosis(reply)
