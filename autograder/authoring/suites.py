"""Runs the reference answers to turn cases and mistakes into the data that the checker reads."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from autograder.authoring.assignment import Assignment
from autograder.authoring.cases import Corner, Input, scaled
from autograder.authoring.mistakes import RIGHT, Mistake
from autograder.authoring.worked import worked
from autograder.checker.calls import fresh, identical
from autograder.checker.codec import RECORDS, encode, pack
from autograder.checker.expectations import Close, Expectation, Fails, Fresh
from autograder.checker.suite import MUTATES, Case, Hint, Signature, Suite, Worked
from autograder.checker.values import Opaque, describe, plain
from autograder.course.settings import Settings
from autograder.sources import sections


def hint(mistake: Mistake, settings: Settings) -> Hint:
    if not mistake.section:
        return Hint(mistake.hint, "")
    section = sections()[mistake.section]
    reading = f'See section {section.number}, "{section.title}"'
    address = settings.link(section.address) or section.address
    return Hint(mistake.hint, reading, mistake.section, address)


def points(assignment: Assignment, name: str, settings: Settings) -> dict[str, float]:
    """Return the points for each property, scaled to the total that the course sets."""
    standard = assignment.exercises[name].points
    chosen = settings.points.get(assignment.name, {})
    return scaled(standard, chosen.get(name, sum(standard.values())))


def is_numbers(value: Any) -> bool:
    return all(map(is_numbers, value)) if isinstance(value, list) else not isinstance(value, Opaque)


def expected(reference: Callable[..., Any], call: Input) -> Expectation:
    for arg in call.args:
        if not (type(arg).__name__ in RECORDS or isinstance(arg, str) or is_numbers(plain(arg))):
            raise ValueError(f"an argument is {describe(plain(arg))}, and not numbers or text")
    if call.expect:
        return call.expect
    copies = fresh(call.args)
    result = plain(reference(*copies))
    if not is_numbers(result):
        raise ValueError(f"the solution returns {describe(result)}, which is not made of numbers")
    if not identical(call.args, copies):
        raise ValueError("the solution changes its arguments")
    return Close(result, **call.tolerance)


@cache
def cases(assignment: Assignment, name: str, seed: int | None = None) -> list[Case]:
    """Return the visible cases or, given a course's seed, the hidden ones."""
    declared, reference = assignment.exercises[name], assignment.references[name]
    with assignment.blamed(f"in the cases of {name}, "):
        calls = list(declared.inputs(assignment.draw(name, seed)))
        if unknown := {key for call in calls for key in call.tests} - set(declared.properties):
            raise ValueError(f'"{min(unknown)}" is not one of its properties')
        if untested := set(declared.properties) - {call.tests[-1] for call in calls}:
            raise ValueError(f'no Input tests the property "{min(untested)}"')
        found = [
            Case(
                [declared.properties[key][1] for key in call.tests],
                call.args,
                expected(reference, call),
                is_corner=isinstance(call, Corner),
            )
            for call in calls
            if seed is None or not isinstance(call, Corner)
        ]
    if seed is not None:
        return found
    first, sign = found[0], found[0].expectation
    # A number cannot be changed in place, so only arrays and lists need to be new on each call.
    is_number = isinstance(sign, Close) and describe(sign.value) == "a number"
    if not is_number:
        found.append(Case(first.properties, first.args, Fresh()))
    return found


@cache
def signatures(assignment: Assignment, name: str) -> tuple[list[list[Any]], list[Signature]]:
    """Return the probes, and the signatures that refer to them."""
    known, reference = assignment.exercises[name].known, assignment.references[name]
    with assignment.blamed(f"in the mistakes of {name}, "):
        if known.model and not known.probes:
            raise ValueError("the model needs a probe: a list of arguments to run it on")
        probes = {encode(args): args for args in known.probes}
        found = [
            Signature(names, [(at, result) for at, result in enumerate(results) if result])
            for names, results in known.variants()
        ]
        for mistake, signs in known.symptoms:
            probes |= {encode(args): list(args) for args, _ in signs}
            placed = [
                (list(probes).index(encode(args)), resolve(sign, reference, list(args)))
                for args, sign in signs
            ]
            found.append(Signature(mistake.split("+"), placed))
        if unknown := {m for each in found for m in each.mistakes} - set(assignment.mistakes):
            raise ValueError(f'"{min(unknown)}" has no hint. Add it to MISTAKES')
    return list(probes.values()), found


def resolve(sign: Expectation | str, reference: Callable[..., Any], args: list[Any]) -> Expectation:
    if not isinstance(sign, str):
        return sign
    right = Close(plain(reference(*args)), rtol=1e-5)
    return right if sign == RIGHT else Fails(right)


@cache
def worked_case(assignment: Assignment, name: str) -> Worked | None:
    """Work the first probe, which is made to show mistakes, or else the first case."""
    first, *_ = visible = cases(assignment, name)
    with assignment.blamed(f"in the mistakes of {name}, "):
        return worked(assignment, name, visible, [*signatures(assignment, name)[0], first.args][0])


def suite(assignment: Assignment, name: str, settings: Settings) -> Suite:
    probes, known = signatures(assignment, name)
    named = [*(mistake for signature in known for mistake in signature.mistakes), MUTATES]
    mistakes = assignment.mistakes
    return Suite(
        name=name,
        parameters=list(inspect.signature(assignment.references[name]).parameters),
        elementwise=assignment.exercises[name].elementwise,
        points=points(assignment, name, settings),
        cases=cases(assignment, name),
        probes=probes,
        signatures=known,
        hints={mistake: hint(mistakes[mistake], settings) for mistake in dict.fromkeys(named)},
        wording=assignment.wording,
        axes=getattr(assignment.checks, "AXES", {}),
        worked=worked_case(assignment, name),
        mimicked=[mistake for mistake in dict.fromkeys(named) if mistakes[mistake].mimicked],
        needs={mistake: mistakes[mistake].needs for mistake in named if mistakes[mistake].needs},
    )


def packed_suites(assignment: Assignment, settings: Settings) -> dict[str, str]:
    return {name: pack(suite(assignment, name, settings)) for name in assignment.functions}
