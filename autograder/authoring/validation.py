"""Finds the slips in an assignment's files that would otherwise pass unnoticed."""

import ast
import builtins
import inspect
import re
from collections.abc import Iterator

import numpy as np

from autograder.authoring import answers, suites
from autograder.authoring.assignment import Assignment
from autograder.authoring.cases import Exercise
from autograder.authoring.mistakes import Mistake
from autograder.authoring.page import SETUP, TEST_PREFIX, WRITTEN
from autograder.checker.codec import encode
from autograder.checker.values import entries
from autograder.errors import CourseError
from autograder.sandbox.statements import Statement
from autograder.sources import sections

KINDS = ("text", "python", "answer", WRITTEN, "downloads")
SETTINGS = {"RUBRIC": str, "MISTAKES": dict, "WORDING": dict, "DATASETS": list, "DRAW": type}
OTHER_CELLS = re.compile(rf"{SETUP}|{WRITTEN}|question|check|({TEST_PREFIX}|points_).*")


def page_faults(assignment: Assignment) -> Iterator[str]:
    kinds = [part.kind for part in assignment.parts]
    for part in assignment.parts:
        if part.kind not in KINDS:
            yield f"line {part.line} uses {{{part.kind}}}, which a notebook cannot show."
        labels = re.findall(r"\]\(#([\w-]+)\)", part.text) if part.kind == "text" else []
        yield from (
            f"the book has no section #{l} to link to." for l in labels if l not in sections()
        )
    if "answer" not in kinds:
        yield "it has no {answer} block."
    elif "python" not in kinds[: kinds.index("answer")]:
        yield "it needs a block of Python, with the imports, above its first {answer}."
    if kinds.count("downloads") != 1 or kinds.count(WRITTEN) > 1:
        yield "it needs one {downloads} block, and may have one {written} block."
    for name in assignment.functions:
        if not (name.isidentifier() and name.isascii()) or OTHER_CELLS.fullmatch(name):
            yield f'"{name}" cannot name an answer.'
        if assignment.functions.count(name) > 1:
            yield f"it asks for {name} twice."
    try:
        ast.parse(assignment.setup)
    except SyntaxError as error:
        yield f"its first block of code is not plain Python ({error.msg})."


def solution_faults(assignment: Assignment) -> Iterator[str]:
    known = answers.names_bound(assignment.setup) | {*assignment.functions, *vars(builtins)}
    for name in assignment.functions:
        function = getattr(assignment.solution, name, None)
        if not inspect.isfunction(function) or function.__name__ != name:
            yield f"it has no function {name}, which the page asks for."
            continue
        node, _ = answers.definition(function)
        if not ast.get_docstring(node) or len(node.body) < 2 or node.body[0].lineno == node.lineno:
            yield f"{name} needs a docstring, which becomes the stub's, and then its code."
        elif node.decorator_list:
            yield f"{name} has a decorator, which its answer cell would not."
        elif unknown := Statement(ast.parse(assignment.solved(name)).body[0], 0).reads - known:
            yield (
                f"{name} uses {min(unknown)}, which its notebook would lack. Put that inside the "
                "function, or in the page's first block of code."
            )


def checks_faults(assignment: Assignment) -> Iterator[str]:
    checks = vars(assignment.checks)
    for name, kind in SETTINGS.items():
        if name in checks and not isinstance(checks[name], kind):
            yield f"{name} must be a {kind.__name__}."
    if any(part.kind == WRITTEN for part in assignment.parts) and not assignment.rubric:
        yield "the page has a written question, so it needs a RUBRIC."
    for name, mistake in checks.get("MISTAKES", {}).items():
        if not isinstance(mistake, Mistake):
            yield f'MISTAKES["{name}"] must be a Mistake("the hint").'
        elif mistake.section and mistake.section not in sections():
            yield f'the book has no section "{mistake.section}", which {name} names.'
    if checks.get("RUBRIC_SECTION", "") not in ("", *sections()):
        yield f'the book has no section "{checks["RUBRIC_SECTION"]}", which RUBRIC_SECTION names.'
    for name in assignment.functions:
        if not isinstance(exercise := checks.get(name), Exercise):
            yield f"it has no @exercise named {name}, which the page asks for."
            continue
        for key, stated in exercise.properties.items():
            match stated:
                case (int(points) | float(points), str()) if points > 0:
                    pass
                case _:
                    yield f'{name}\'s property {key} must be (points above 0, "its words").'
        if len(exercise.points) <= len(exercise.properties):
            yield f"two of {name}'s properties have the same words."
    models = [value.known.model for value in checks.values() if isinstance(value, Exercise)]
    nodes = ast.walk(ast.parse(inspect.getsource(assignment.checks)))
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    for name, value in checks.items():
        is_here = inspect.isfunction(value) and value.__globals__ is checks
        is_model = is_here and [*inspect.signature(value).parameters][:1] == ["pick"]
        if is_model and name not in used and value not in models:
            yield f"the model {name} belongs to no exercise. Put @FUNCTION.mistakes(...) above it."


def validate(assignment: Assignment) -> None:
    """Stop at the first fault, because each check relies on those before it."""
    files = assignment.files
    for path, faults in [
        (files.page, page_faults),
        (files.solution, solution_faults),
        (files.checks, checks_faults),
    ]:
        if fault := next(faults(assignment), ""):
            raise CourseError(f"{assignment.shown(path)}: {fault}")
    if files.is_own:  # ours are put to the same test whenever a notebook is made
        for name in assignment.functions:
            cases, inputs = suites.cases(assignment, name), assignment.exercises[name].inputs
            again = (call.args for call in inputs(assignment.draw(name, None)))
            with assignment.blamed(f"in the cases of {name}, "):
                if any(
                    encode(c.args) != encode(args) for c, args in zip(cases, again, strict=False)
                ):
                    raise ValueError("some numbers differ each time. Take them all from `draw`")
                if any(np.isnan(entries(getattr(c.expectation, "value", []))).any() for c in cases):
                    raise ValueError("the solution returns NaN")
            suites.signatures(assignment, name)
