"""Puts answers before the checker, in this process, as the grader would."""

import linecache
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.optimize import minimize

from autograder.authoring import suites
from autograder.authoring.assignment import load
from autograder.authoring.catalogue import catalogue
from autograder.checker.calls import call_in
from autograder.checker.judge import Judge
from autograder.checker.notebook import Check
from autograder.checker.report import Report
from autograder.checker.suite import Case, Suite
from autograder.course.settings import Settings
from autograder.exercises.training_given import cost_and_gradients

from . import right

SEEDS = range(20)
ASSIGNMENT = {name: assignment for assignment in catalogue() for name in load(assignment).functions}


@cache
def visible(assignment: str) -> dict[str, Suite]:
    loaded = load(assignment)
    return {name: suites.suite(loaded, name, Settings()) for name in loaded.functions}


@cache
def hidden(assignment: str, seed: int) -> dict[str, list[Case]]:
    return {name: suites.cases(load(assignment), name, seed) for name in visible(assignment)}


def notebook(**answers: str) -> dict[str, Any]:
    """Run these answers as cells, with a plain right answer for each other function."""
    namespace = {"np": np, "pairwise": pairwise, "minimize": minimize}
    namespace["cost_and_gradients"] = cost_and_gradients
    for name in visible(ASSIGNMENT[next(iter(answers))]):
        source, cell = answers.get(name) or right(name)[0], f"<cell of {name}>"
        linecache.cache[cell] = (
            len(source),
            None,
            source.splitlines(True),
            cell,
        )  # as IPython does
        exec(compile(source, cell, "exec"), namespace)
    return namespace


def checked(name: str, namespace: dict[str, Any]) -> Report:
    """Return what the student's own check says, but for the faulty place, which is slow to find."""
    return Judge(visible(ASSIGNMENT[name]), partial(call_in, namespace)).check(name)


def diagnosed(name: str, namespace: dict[str, Any]) -> Report:
    """Return what it says in full, with the search for the faulty place."""
    return Check(ASSIGNMENT[name], visible(ASSIGNMENT[name]), 0).report(name, namespace)


def graded(
    name: str, namespace: dict[str, Any], seeds: range = range(1), stand_ins: bool = True
) -> list[Report]:
    """Return the grader's report in the course of each seed.

    Where the earlier answers are right, doing without stand-ins gives the same reports sooner.
    """
    assignment, reports = ASSIGNMENT[name], []
    known = visible(assignment)
    right_ones = load(assignment).references if stand_ins else None
    judge = Judge(known, partial(call_in, namespace), None, right_ones)
    check = judge.check(name)
    on_visible = dict(judge.trials)  # the same in every course, so they are run once
    for seed in seeds:
        judge.hidden, judge.trials = hidden(assignment, seed), dict(on_visible)
        reports.append(judge.grade(Report(**vars(check) | {"remarks": [*check.remarks]})))
    return reports
