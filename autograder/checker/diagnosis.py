"""Finds where a wrong answer goes wrong, by trials on a replica. No point depends on this."""

import ast
import contextlib
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checker.calls import Excerpt, fresh, identical
from autograder.checker.codec import record
from autograder.checker.edits import Edit
from autograder.checker.milestones import Milestones
from autograder.checker.operands import crash_on, explained
from autograder.checker.places import Place
from autograder.checker.replica import Exhausted, Meter, Overrun, Replica, generators_kept
from autograder.checker.search import Search
from autograder.checker.suite import Suite
from autograder.checker.watch import Notes, Spot, Watch, spot_of

EITHER = "A change at either of these two places would be enough."
# What is said under a marked expression. It gives the kind of fault, and never the repair.
FAULTS = {
    "operator": "An operator here is not the right one.",
    "product": "This is not the right kind of product for these two.",
    "order": "Something here is in the wrong order.",
    "extra": "A term or a factor here does not belong.",
    "brackets": "Check what the brackets here enclose, and what is worked out first.",
    "call": "This call does something that is not wanted here.",
    "function": "This is not the right function.",
    "arguments": "Check the arguments of this call.",
    "axis": "Check which axis this works along, and the shape that it gives.",
    "count": "This count, index or range is off.",
    "storage": "Check the type of this array, and whether it shares its numbers with another.",
    "sign": "A sign here is wrong.",
    "condition": "This condition does not pick out the right cases.",
    "constant": "This constant is not the right one.",
    "shape": "Check the shape of this value, and which way round it lies.",
    "part": "Check which part of it is taken.",
    "statement": "This statement does something that is not wanted here.",
    "update": "Check what becomes of the value that was there before.",
    "unused": "A result is worked out, and then it is neither kept nor returned.",
    "none": "This call changes something in place, and its own result is None.",
    "uncalled": "This is a method, and not the result of calling it.",
    "position": "This runs at the wrong time. Check its indent, and what comes before it.",
    "variable": "This is not the right variable.",
    "value": "This is not the value that is needed here.",
    "factor": "This is off by a factor.",
    "step": "Something still has to be done to this value.",
    "first wrong": "This is the first value that is not right.",
    "raises": "This is what raises the error.",
    "mutation": "This is where an argument is changed.",
}


@record
@dataclass
class Question:
    """What is to be found out. A case is given by its position among the visible ones."""

    earlier: list[str]  # the answers above this one
    failing: list[int]  # if the fault is to be searched for
    raising: int | None  # if its error is to be explained
    mutating: int | None  # if the line that changes an argument is to be found
    is_named: bool = False  # if so, the search is only for a statement in the wrong place


@record
@dataclass
class Fault:
    kind: str  # a key of FAULTS
    place: Place


@record
@dataclass
class Diagnosis:
    faults: list[Fault] = field(default_factory=list)
    either: bool = False  # whether the faults are rivals, of which one change is enough
    right: str = ""  # a sentence on the last value that is known to be right
    operands: str = ""  # a sentence on what raised the error

    def shown(self) -> list[str]:
        lines = [self.right] if self.right else []
        if self.either:
            lines.append(EITHER)
        for fault in self.faults:
            lines += [*fault.place.shown(), FAULTS[fault.kind], ""]
        return lines


StandIns = Mapping[str, Callable[..., Any]]
# Like a Runner, this is all that differs between a notebook and the grader.
Diagnoser = Callable[[Suite, Question, StandIns], Diagnosis]


class Culprit(Notes):
    """Notes the last expression to be worked out while the arguments were as they came."""

    def __init__(self, before: list[Any], args: list[Any]) -> None:
        super().__init__()
        self.before, self.args = before, args
        self.spot: Spot | None = None

    def __call__(self, spot: Spot, value: Any) -> Any:
        self.spot = spot if identical(self.before, self.args) else self.spot
        return value


class Examination:
    """Fills in a diagnosis, the cheapest parts first, so that it can be stopped at any point."""

    def __init__(self, suite: Suite, replica: Replica, diagnosis: Diagnosis) -> None:
        self.suite, self.replica, self.diagnosis = suite, replica, diagnosis
        self.watch = Watch(replica)
        self.raised: tuple[str, ast.AST] | None = None
        self.is_misspelt = False

    def fault(self, kind: str, function: str, node: ast.AST) -> Fault:
        return Fault(kind, self.replica.place(node, function))

    def explain_error(self, args: list[Any]) -> None:
        if crash := crash_on(args, self.watch):
            self.diagnosis.operands = explained(crash, self.suite, self.watch)
            self.raised = crash.function, crash.node
            self.is_misspelt = isinstance(crash.error, NameError | AttributeError)

    def find_mutation(self, args: list[Any]) -> list[Fault]:
        culprit = Culprit(args, fresh(args))
        self.watch.run(culprit.args, culprit)
        if not culprit.spot or identical(args, culprit.args):
            return []
        function, line, *_ = culprit.spot
        for node in ast.walk(self.replica.definitions[function].tree):
            is_simple = isinstance(node, ast.stmt) and not hasattr(node, "body")
            if is_simple and spot_of(function, node)[1] <= line <= spot_of(function, node)[3]:
                return [self.fault("mutation", function, node)]
        return []

    def find_fault(self, failing: list[int], is_named: bool) -> None:
        diagnosis, cases = self.diagnosis, [self.suite.cases[at] for at in failing]
        if self.raised and self.is_misspelt:
            diagnosis.faults = [self.fault("raises", *self.raised)]
            return
        self.watch.run(fresh(cases[0].args), notes := Notes())
        search = Search(self.suite, self.replica, notes, cases)
        if is_named:
            diagnosis.faults = [self.fault(e.kind, e.function, e.node) for e in search.moves()[:1]]
            return
        repairs = search.repairs()
        self.replica.meter.use_reserve()
        if len(repairs) != 1:
            repairs = self.by_values(search, repairs)
        if len(repairs) <= 2:
            edits = sorted((e for r in repairs for e in r), key=lambda e: spot_of("", e.node))
            diagnosis.faults += [self.fault(e.kind, e.function, e.node) for e in edits]
            diagnosis.either = len(repairs) > 1

    def by_values(self, search: Search, rivals: list[list[Edit]]) -> list[list[Edit]]:
        """Where there is not just one repair, let the values choose one, or place the fault."""
        milestones = Milestones(self.suite.worked, self.watch) if self.suite.worked else None
        if rivals:
            return (likeliest(rivals, milestones) or rivals) if milestones else rivals
        if edit := search.partial_repair():
            return [[edit]]
        right = wrong = None
        with contextlib.suppress(Exhausted):
            right, wrong = milestones.first_wrong() if milestones else (None, None)
        if wrong:
            self.diagnosis.faults = [self.fault("first wrong", wrong.function, wrong.value)]
            if right:
                name = ast.unparse(right.statement.targets[0])
                self.diagnosis.right = f"`{name}` on line {right.statement.lineno} is right."
        elif self.raised:
            function, node = self.raised
            reads_right = not milestones or milestones.reads_right(function, node, 1)
            tree = self.replica.definitions[function].tree
            is_sure = reads_right and not has_computed_slice(node, tree)
            if is_sure and not search.gets_further_elsewhere(spot_of(function, node)[:2]):
                self.diagnosis.faults = [self.fault("raises", function, node)]
        return []


def has_computed_slice(node: ast.AST, tree: ast.AST) -> bool:
    """Say whether a slice's ends were worked out elsewhere. No right value can vouch for those."""
    ends = (part for cut in ast.walk(node) if isinstance(cut, ast.Slice) for part in ast.walk(cut))
    kept = (s.targets[0] for s in ast.walk(tree) if isinstance(s, ast.Assign))
    return not {getattr(end, "id", "") for end in ends}.isdisjoint(map(ast.unparse, kept))


def likeliest(rivals: list[list[Edit]], milestones: Milestones) -> list[list[Edit]]:
    """Leave out the repairs that spoil a right value, to make up for a fault that comes later."""
    right = [step for step in milestones.steps if milestones.is_right(step)]
    spared = {node for step in right for node in ast.walk(step.statement)}
    return [repair for repair in rivals if repair[0].node not in spared]


def diagnose_in(
    namespace: dict[str, Any], suite: Suite, question: Question, stand_ins: StandIns
) -> Diagnosis:
    """Diagnose a function in this process. With a namespace bound, this is a Diagnoser."""
    diagnosis, mutations = Diagnosis(), []
    with (
        # Students write anything, and a diagnosis that fails must not take the report with it.
        contextlib.suppress(Exception, Exhausted, Overrun),
        contextlib.redirect_stdout(Excerpt()),
        contextlib.redirect_stderr(Excerpt()),
        warnings.catch_warnings(),
        np.errstate(all="ignore"),
        generators_kept(),
    ):
        warnings.simplefilter("ignore")
        replica = Replica(namespace, suite.name, question.earlier, stand_ins, Meter())
        examination = Examination(suite, replica, diagnosis)
        if question.raising is not None:
            examination.explain_error(suite.cases[question.raising].args)
        if question.mutating is not None:
            mutations = examination.find_mutation(suite.cases[question.mutating].args)
        if question.failing:
            examination.find_fault(question.failing, question.is_named)
    placed = [(fault.place.line, fault.place.cell) for fault in diagnosis.faults]
    if not diagnosis.either:
        diagnosis.faults += [m for m in mutations if (m.place.line, m.place.cell) not in placed]
    return diagnosis
