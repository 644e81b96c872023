"""Records the values that a right answer passes through on some small cases. No code goes along."""

import ast
import contextlib
import inspect
import re
import textwrap
from collections import defaultdict
from dataclasses import replace
from functools import cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from autograder.authoring.assignment import Assignment
from autograder.authoring.mistakes import Pick
from autograder.checker.calls import fresh
from autograder.checker.codec import encode
from autograder.checker.expectations import Close
from autograder.checker.suite import Case, Worked
from autograder.checker.values import bulk, entries, is_general, plain
from autograder.checker.watch import Notes, noting

# Students download all this, so it is kept small.
MAX_CASES, MAX_BULK = 10, 80  # beside the probe, and the numbers in each
MAX_RECORDED = 600  # numbers in all the values of one case
MAX_TURNS = 40  # values of one expression


@cache
def noted(source: str, is_model: bool = False) -> CodeType:
    # An empty array holds whatever was in memory, which must not reach students' files.
    tree: Any = ast.parse(textwrap.dedent(re.sub(r"\.empty(_like)?\(", r".zeros\1(", source)))
    if is_model:
        tree.body[0].decorator_list = []  # which would declare it again
    # A model's slips are in dictionaries, and they are wrong.
    noting(source, tree, unless=ast.Dict if is_model else ())
    return compile(tree, "<worked>", "exec")


def noted_model(function: Any, notes: Notes) -> Any:
    """Return a model that notes its values, as do the functions to which it passes its Pick."""
    if not isinstance(function, FunctionType) or function.__closure__:
        return function
    if function.__name__ == "<lambda>" or "pick" not in inspect.signature(function).parameters:
        return function
    namespace = function.__globals__ | {"_note_": notes}
    for name in set(function.__code__.co_names) & set(namespace) - {function.__name__}:
        namespace[name] = noted_model(namespace[name], notes)
    exec(noted(inspect.getsource(function), is_model=True), namespace)
    return namespace[function.__name__]


def recordable(values: list[Any]) -> list[np.ndarray]:
    """Return an expression's values as arrays, if they are numbers, and not too many."""
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    are_numbers = all(isinstance(v, np.ndarray | np.number | float | int) for v in values)
    return [np.array(value) for value in values] if are_numbers and len(values) < MAX_TURNS else []


def is_whole(run: list[np.ndarray]) -> bool:
    return bool((entries(run) == entries(run).round()).all())


def blurred(value: Any, generator: np.random.Generator) -> Any:
    """Change the fractions' seventh digits. Sums of numbers with few digits agree by chance."""
    if isinstance(value, list):
        return [blurred(item, generator) for item in value]
    if not isinstance(value, np.ndarray) or value.dtype != float:
        return value
    return np.where(value == value.round(), value, value * generator.normal(1, 2e-7, value.shape))


def worked_on(assignment: Assignment, name: str, args: list[Any], alone: bool = False) -> Worked:
    # A solution may insist on the exact numbers.
    with contextlib.suppress(Exception), np.errstate(all="ignore"):
        assignment.references[name](*fresh(near := blurred(args, np.random.default_rng(0))))
        args = near
    notes, functions = Notes(), assignment.functions
    namespace = vars(assignment.solution) | {"_note_": notes}
    # A student may do here what the solution leaves to an earlier answer.
    for function in [name] if alone else functions[: functions.index(name) + 1]:
        exec(noted(assignment.solved(function)), namespace)
    with np.errstate(all="ignore"):
        result = plain(namespace[name](*fresh(args)))
    # The model of mistakes often takes the textbook's route, where the solution takes a neater one.
    known, ours = assignment.exercises[name].known, Notes()
    with contextlib.suppress(Exception):  # a model, if there is one, need only work on its probes
        modelled = replace(known, model=noted_model(known.model, ours)).run(Pick(), fresh(args))
        if modelled and np.allclose(entries(modelled.value).sum(), entries(result).sum()):
            notes.log += ours.log
    by_spot = defaultdict(list)
    for spot, value in notes.log:
        by_spot[spot].append(value)
    runs: dict[bytes, list[np.ndarray]] = {}
    room = MAX_RECORDED
    known_already = {encode(recordable([arg])) for arg in args}
    # Fractions first, since whole numbers tell less.
    for run in sorted(map(recordable, by_spot.values()), key=is_whole):
        if 0 < bulk(run) <= room and encode(run) not in {*runs, *known_already}:
            runs[encode(run)], room = run, room - bulk(run)
    return Worked(Case([], args, Close(result, rtol=1e-5)), list(runs.values()))


def without_arrays(assignment: Assignment, name: str, case: Case) -> Worked | None:
    """Where there is no one right result, keep the single numbers that do not vary on the way."""
    first, second = (worked_on(assignment, name, case.args, alone=True).values for _ in range(2))
    runs = [run for run in first if not run[0].ndim and encode(run) in map(encode, second)]
    return None if all(map(is_whole, runs)) else Worked(case, runs)


def worked(assignment: Assignment, name: str, cases: list[Case], probe: list[Any]) -> Worked | None:
    """Work a probe, and a case or two of each property, since an answer may fail only one."""
    if not isinstance(cases[0].expectation, Close):
        return without_arrays(assignment, name, cases[0])
    if bulk(probe) > 2 * MAX_BULK:
        return None
    kinds = defaultdict(list)
    for case in cases:
        is_small = bulk(case.args) <= MAX_BULK and not case.is_corner
        if is_small and isinstance(case.expectation, Close) and not case.expectation.dtype:
            kinds[case.properties[-1]].append(case)
    best = [[case for case in kind if is_general(case.args)] or kind for kind in kinds.values()]
    chosen = {id(kind[at]): kind[at] for at in (0, -1) for kind in best}
    others = [worked_on(assignment, name, case.args) for case in [*chosen.values()][:MAX_CASES]]
    return replace(worked_on(assignment, name, probe), others=others)
