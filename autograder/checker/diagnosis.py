"""Finds where a wrong answer goes wrong, by trials on a replica. No point depends on this."""

import ast
import contextlib
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checker.blame import Blame
from autograder.checker.calls import Excerpt, fresh, identical
from autograder.checker.codec import record
from autograder.checker.edits import is_simple
from autograder.checker.expectations import Close
from autograder.checker.operands import crash_on, explained
from autograder.checker.places import Place
from autograder.checker.replica import (
    Exhausted,
    Meter,
    Overrun,
    Replica,
    generators_kept,
)
from autograder.checker.suite import Suite
from autograder.checker.watch import Notes, Spot, Watch, spot_of

UNSURE = "\nThe cause may lie on another line."  # if no edit has shown that it lies on this one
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
    "at once": "The whole right-hand side is worked out before anything is stored.",
    "left over": "What this does is still in place on the next turn of the loop.",
    "passed on": "Check what the next turn of the loop starts from.",
    "default": "A default is made only once, so every call shares it.",
    "variable": "This is not the right variable.",
    "value": "This is not the value that is needed here.",
    "factor": "This is off by a factor.",
    "step": "Something still has to be done to this value.",
    "first wrong": f"This is the first value that does not look right.{UNSURE}",
    "replaced": f"With other values here, the result would be right.{UNSURE}",
    "built": f"This is the last change to the result, and does not leave it right.{UNSURE}",
    "ignored": "Look here for a result or a parameter that should be used, and is not.",
    "nearer": f"A change here brings the result nearer, but does not put it right.{UNSURE}",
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
    names: list[str] = field(default_factory=list)  # of mistakes, which the code may belie


@record
@dataclass
class Fault:
    kind: str  # a key of FAULTS
    place: Place


@record
@dataclass
class Diagnosis:
    faults: list[Fault] = field(default_factory=list)
    right: str = ""  # a sentence on the last value that is known to be right
    operands: str = ""  # a sentence on what raised the error
    is_belied: bool = False  # whether the code shows that the names in the question are false

    def shown(self) -> list[str]:
        lines = [self.right] if self.right else []
        for fault in self.faults:
            lines += [*fault.place.shown(), *FAULTS[fault.kind].splitlines(), ""]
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
            if is_simple(node) and spot_of(function, node)[1] <= line <= spot_of(function, node)[3]:
                return [self.fault("mutation", function, node)]
        return []

    def lacks_code_for(self, names: list[str]) -> bool:
        """Say whether a mistake is named for something that is nowhere in the code."""
        text = "\n".join(ast.unparse(found.tree) for found in self.replica.suspects.values())
        return not all(re.search(self.suite.needs.get(name, ""), text) for name in names)

    def find_fault(self, failing: list[int], names: list[str]) -> None:
        diagnosis, suite = self.diagnosis, self.suite
        if self.lacks_code_for(names):
            diagnosis.is_belied, names = True, []
        if len(names) == 1 and names[0] not in suite.mimicked:
            return
        if self.raised and self.is_misspelt and not names:
            diagnosis.faults = [self.fault("raises", *self.raised)]
            return
        cases = [suite.cases[at] for at in failing]
        blame = Blame(suite, self.watch, cases, self.raised[1] if self.raised else None)
        if not names:
            found = blame.found()
        elif len(names) == 1 and is_modelled(names, suite):
            found = blame.moved_statement()
        else:  # one small slip is likelier than two, or than what a symptom suggests
            found = blame.simplest_repair()
        for edit in sorted(found, key=lambda edit: edit.node.lineno):
            function = blame.script.function[edit.node]
            diagnosis.faults.append(self.fault(edit.kind, function, edit.node))
            diagnosis.right = blame.last_right(edit)
            diagnosis.is_belied |= bool(names)


def is_modelled(names: list[str], suite: Suite) -> bool:
    """Say whether a mistake is told by its exact results, and not by a symptom."""
    signs = (sign for each in suite.signatures if each.mistakes == names for _, sign in each.signs)
    return all(isinstance(sign, Close) for sign in signs)


def diagnose_in(
    namespace: dict[str, Any],
    suite: Suite,
    question: Question,
    stand_ins: StandIns,
    began: float | None = None,
) -> Diagnosis:
    """Diagnose a function in this process. With a namespace bound, this is a Diagnoser.

    `began` is the CPU time at which the check began, if someone is waiting for it.
    """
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
        replica = Replica(namespace, suite.name, question.earlier, stand_ins, Meter(began))
        examination = Examination(suite, replica, diagnosis)
        if question.raising is not None:
            examination.explain_error(suite.cases[question.raising].args)
        if question.mutating is not None:
            mutations = examination.find_mutation(suite.cases[question.mutating].args)
        if question.failing:
            examination.find_fault(question.failing, question.names)
    diagnosis.faults = diagnosis.faults or mutations
    return diagnosis
