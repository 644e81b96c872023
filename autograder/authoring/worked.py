"""Records the values that a right answer passes through on one small case. No code goes along."""

import ast
import re
from collections import defaultdict
from typing import Any

import numpy as np

from autograder.authoring.assignment import Assignment
from autograder.authoring.mistakes import Pick
from autograder.checker.calls import fresh
from autograder.checker.codec import encode
from autograder.checker.expectations import Close
from autograder.checker.suite import Case, Worked
from autograder.checker.values import bulk, plain
from autograder.checker.watch import MAX_NOTED, Notes, noting

MAX_BULK = 150  # numbers in the case
MAX_RECORDED = 700  # numbers in all the values, because students download them


def worked(assignment: Assignment, name: str, args: list[Any]) -> Worked | None:
    if bulk(args) > MAX_BULK:
        return None
    notes, functions = Notes(), assignment.functions
    namespace = vars(assignment.solution) | {"_note_": notes}
    # A student may do here what the solution leaves to an earlier answer.
    for function in functions[: functions.index(name) + 1]:
        # An empty array holds whatever was in memory, which must not reach students' files.
        source = re.sub(r"\.empty(_like)?\(", r".zeros\1(", assignment.solved(function))
        noting(function, tree := ast.parse(source))
        exec(compile(tree, function, "exec"), namespace)
    with np.errstate(all="ignore"):
        result = plain(namespace[name](*fresh(args)))
    # The model of mistakes often takes the textbook's route, where the solution takes a neater one.
    known, survey, by_place = assignment.exercises[name].known, Pick(), defaultdict(list)
    if known.model:
        known.run(survey, fresh(args))
    for slips, right in zip(survey.places, survey.rights, strict=True):
        by_place[str(slips)].append(right)
    runs, room = {}, MAX_RECORDED
    for values in [*notes.values.values(), *by_place.values()]:
        is_real = all(isinstance(v, np.ndarray | float) and np.any(v % 1) for v in values)
        run = [plain(value) for value in values] if is_real and len(values) < MAX_NOTED else []
        if 0 < bulk(run) <= room and encode(run) not in runs:
            runs[encode(run)], room = run, room - bulk(run)
    return Worked(Case([], args, Close(result, rtol=1e-5)), list(runs.values()))
