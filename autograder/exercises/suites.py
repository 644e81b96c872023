"""Runs the reference answers to turn cases and mistakes into the data that the checker reads."""

import inspect
import tomllib
from collections.abc import Callable
from functools import cache
from importlib import import_module, resources
from typing import Any

from autograder.checker.codec import encode
from autograder.checker.expectations import Close, Expectation, Fails, Fresh
from autograder.checker.suite import MUTATES, Case, Hint, Signature, Suite
from autograder.checker.values import describe, plain
from autograder.exercises.cases import Exercise
from autograder.exercises.draw import Draw
from autograder.exercises.mistakes import RIGHT, Mistakes
from autograder.exercises.references import references
from autograder.settings import Settings
from autograder.sources import sections


@cache
def hints() -> dict[str, dict[str, str]]:
    table = resources.files("autograder.exercises.mistakes") / "hints.toml"
    return tomllib.loads(table.read_text(encoding="utf-8"))


def hint(mistake: str, settings: Settings) -> Hint:
    entry = hints()[mistake]
    section = sections()[entry["section"]]
    address = settings.link(section.address) or section.address
    return Hint(entry["hint"], f'See section {section.number}, "{section.title}": {address}')


def exercise(assignment: str, name: str) -> Exercise:
    return getattr(import_module(f"autograder.exercises.cases.{assignment}"), name)


def points(assignment: str, name: str, settings: Settings) -> dict[str, float]:
    """Return the points for each property, scaled to the total that the course sets."""
    standard = exercise(assignment, name).points
    total = sum(standard.values())
    scale = settings.points.get(assignment, {}).get(name, total) / total
    return {text: worth * scale for text, worth in standard.items()}


def cases(assignment: str, name: str, seed: int | None = None) -> list[Case]:
    """Return the visible cases or, given a course's seed, the hidden ones."""
    declared, reference = exercise(assignment, name), references(assignment, [name])[name]
    found = [
        Case(
            [declared.properties[key][1] for key in call.tests],
            call.args,
            call.expect or Close(plain(reference(*call.args)), **call.tolerance),
        )
        for call in declared.inputs(Draw(name, seed))
    ]
    first, sign = found[0], found[0].expectation
    # A number cannot be changed in place, so only arrays and lists need to be new on each call.
    is_number = isinstance(sign, Close) and describe(sign.value) == "a number"
    if seed is None and not is_number:
        found.append(Case(first.properties, first.args, Fresh()))
    return found


@cache
def signatures(assignment: str, name: str) -> tuple[list[list[Any]], list[Signature]]:
    """Return the probes, and the signatures that refer to them."""
    module = import_module(f"autograder.exercises.mistakes.{assignment}")
    known: Mistakes = getattr(module, name, Mistakes())
    reference = references(assignment, [name])[name]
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
    return list(probes.values()), found


def resolve(sign: Expectation | str, reference: Callable[..., Any], args: list[Any]) -> Expectation:
    if not isinstance(sign, str):
        return sign
    right = Close(plain(reference(*args)), rtol=1e-5)
    return right if sign == RIGHT else Fails(right)


def suite(assignment: str, name: str, settings: Settings) -> Suite:
    declared, reference = exercise(assignment, name), references(assignment, [name])[name]
    probes, known = signatures(assignment, name)
    mistakes = [*(mistake for signature in known for mistake in signature.mistakes), MUTATES]
    return Suite(
        name=name,
        parameters=list(inspect.signature(reference).parameters),
        elementwise=declared.elementwise,
        points=points(assignment, name, settings),
        cases=cases(assignment, name),
        probes=probes,
        signatures=known,
        hints={mistake: hint(mistake, settings) for mistake in dict.fromkeys(mistakes)},
    )
