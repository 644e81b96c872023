"""Runs the reader's code. The site ships this file, and chapters/_static/live/worker.js calls it.

It imports nothing from the rest of the package, which the browser does not have.
"""

import ast
import contextlib
import contextvars
import copy
import io
import json
import linecache
import re
import symtable
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy  # noqa: F401  (the slowest part of loading, so do it while progress is shown)

MAX_PRINTED = 20_000  # characters
AVAILABLE = "The page has NumPy, mpmath, worked.plot for drawing, and a stand-in for minimize."

Namespace = dict[str, Any]
Answers = list[tuple[str, str]]  # each one's name and code, in the page's order


post: Callable[[str], object] = print  # the worker puts its postMessage here


def send(kind: str, content: Any) -> None:
    """Tell the page of some output now, while the code is still running."""
    text = json.dumps({"kind": kind, "content": content}, default=lambda array: array.tolist())
    post(json.dumps(json.loads(text, parse_constant=lambda _: None)))  # JSON has no NaN or inf


class Printout(io.TextIOBase):
    """Sends only the start, so that a loop that prints for ever cannot fill the memory."""

    def __init__(self, room: int) -> None:
        self.room = room

    def write(self, text: str) -> int:
        if self.room > 0 and text:
            more = "\n… and more, not shown." * (len(text) >= self.room)
            send("text", text[: self.room] + more)
            self.room -= len(text)
        return len(text)


def describe(error: BaseException) -> str:
    """Return a traceback that starts at the reader's own code."""
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith("<"):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    if isinstance(error, ImportError):
        # Pyodide's own note recommends an installer that the book does not ship.
        text = text.partition(str(error))[0] + f"{error}\n{AVAILABLE}\n"
    return text[-MAX_PRINTED:]


def execute(source: str, name: str, namespace: Namespace, quietly: bool = False) -> str:
    """Run code as a notebook does, showing the value of a last expression. Return any error."""
    file = f"<{name}>"
    # Tracebacks and the checker quote lines from this cache.
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    stream: Any = Printout(0 if quietly else MAX_PRINTED)
    with contextlib.redirect_stdout(stream), contextlib.redirect_stderr(stream):
        try:
            body = ast.parse(source, file).body
            last = [body.pop()] if body and isinstance(body[-1], ast.Expr) else []
            exec(compile(ast.Module(body, []), file, "exec"), namespace)
            exec(compile(ast.Interactive(last), file, "single"), namespace)
        except BaseException as raised:
            return describe(raised)
    return ""


@dataclass
class State:
    """What a chapter's cell left behind. NumPy keeps its settings in the context."""

    source: str = ""
    names: Namespace = field(default_factory=lambda: {"__name__": "__main__"})
    context: contextvars.Context = field(default_factory=contextvars.Context)


history: list[State] = []  # one for each cell, from the top, that has run without an error
chapter: Namespace = {}  # always the same dict, because the cells' functions refer to it


def copied(names: Namespace) -> Namespace:
    copies, memo = dict(names), dict[int, Any]()
    for name, value in names.items():
        if not name.startswith("__"):
            with contextlib.suppress(Exception):  # modules, for example, cannot be copied
                copies[name] = copy.deepcopy(value, memo)
    return copies


def first_to_run(sources: list[str]) -> int:
    """Return where to start, in order to run the last of these cells."""
    for index, source in enumerate(sources[:-1]):
        if index == len(history) or history[index].source != source:
            return index
    return len(sources) - 1


def resume(state: State) -> contextvars.Context:
    chapter.clear()
    chapter.update(copied(state.names))
    # An earlier run may have changed these modules' arrays in place.
    for name in [name for name in sys.modules if name.startswith("worked.")]:
        del sys.modules[name]
    return state.context.copy()


def quoted(expression: str) -> str | None:
    """Return a number as the prose quotes it, or None if the reader's code no longer gives it."""
    try:
        return str(eval(expression, chapter))
    except Exception:
        return None


def run_cell(index: int, source: str, expressions: list[str]) -> dict[str, Any]:
    """Run a cell on a copy of what the one above left, so that the order of clicks is no matter."""
    del history[index:]
    context = resume(history[-1] if history else State())
    if error := context.run(execute, source, f"cell {index + 1}", chapter):
        return {"error": error}
    history.append(State(source, dict(chapter), context))
    return {"values": [context.run(quoted, expression) for expression in expressions]}


def follow(index: int, expression: str) -> dict[str, str]:
    """Send the page each item that an expression yields, in the state that a cell left."""
    code = f"for item in {expression}: __import__('in_browser').send('item', item)"
    return {"error": resume(history[index]).run(execute, code, "the controls", chapter)}


def mentions(source: str, name: str) -> bool:
    return name in re.findall(r"\w+", source)


def set_up(assignment: dict[str, str]) -> tuple[Namespace, set[str]]:
    """Return the names that the notebook's first cell sets, and those that the page lacks."""
    name = f"{assignment['name']}_checks"
    if name not in sys.modules:
        sys.modules[name] = ModuleType(name)
        exec(compile(assignment["checks"], name, "exec"), vars(sys.modules[name]))
    cells = json.loads(assignment["notebook"])["cells"]
    setup = next("".join(cell["source"]) for cell in cells if cell["id"] == "setup")
    namespace, lacking = State().names, set()
    for statement in map(ast.unparse, ast.parse(setup).body):
        try:
            exec(statement, namespace)
        except ImportError:
            symbols = symtable.symtable(statement, "", "exec").get_symbols()
            lacking |= {symbol.get_name() for symbol in symbols if symbol.is_imported()}
    return namespace, lacking


def excuses(lacking: set[str], source: str) -> list[str]:
    return [
        f"The page cannot import {name}, so run this in the notebook. {AVAILABLE}"
        for name in sorted(lacking)
        if mentions(source, name)
    ]


def laid_out(report: Any) -> dict[str, Any]:
    """Return a checker's Report as the parts that feedback.js shows."""
    return {
        "headline": report.headline,
        "points": report.points,
        "passed": not report.lost,
        "properties": report.properties,
        "hints": [{"name": name, **vars(hint)} for name, hint in report.mistakes.items()],
        "remarks": report.remarks,
        "evidence": "\n".join(report.evidence),
    }


def names_defined(source: str) -> set[str]:
    try:
        symbols = symtable.symtable(source, "", "exec").get_symbols()
    except (SyntaxError, ValueError):
        return set()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}


def clashes(answers: dict[str, str], name: str) -> Iterator[str]:
    own = names_defined(answers[name])
    for other, source in answers.items():
        for shared in sorted(own & names_defined(source)) if other != name else []:
            yield (
                f"The code for {other} defines {shared} too. As in a notebook, the lower one "
                "replaces the upper one for every answer, so rename one if they differ."
            )


def check(assignment: dict[str, str], answers: Answers, name: str) -> dict[str, Any]:
    """Run the answers in a new namespace, and check one of them."""
    namespace, lacking = set_up(assignment)
    checker = namespace["check"]
    errors = {each: execute(source, each, namespace, each != name) for each, source in answers}
    if errors[name]:
        return {"error": errors[name]}
    report = checker.report(name, namespace)
    if report.raised == "NameError":
        broken = [other for other, error in errors.items() if error]
        report.remarks += [f"The code for {other} does not run. Check it." for other in broken]
        report.remarks += excuses(lacking, dict(answers)[name])
    if report.lost:
        report.remarks += clashes(dict(answers), name)
    return {"report": laid_out(report)}


def try_out(assignment: dict[str, str], answers: Answers, source: str) -> dict[str, str]:
    """Run a demonstration or the scratch cell, after all the answers."""
    namespace, lacking = set_up(assignment)
    for name, answer in answers:
        # An answer that does not run is no obstacle, until this code turns out to need it.
        if (error := execute(answer, name, namespace, quietly=True)) and mentions(source, name):
            return {"error": f"The code for {name} must run first, and it failed.\n{error}"}
    error = execute(source, "this cell", namespace)
    if error.endswith("\nNotImplementedError\n"):
        unwritten = re.findall(r'File "<(\w+)>"', error)[-1:]
        error = f"Write {unwritten[0]} first: this cell calls it." if unwritten else error
    elif "\nNameError: " in error:
        error += "\n".join(excuses(lacking, source))
    return {"error": error}


def respond(request: str) -> str:
    call = json.loads(request)
    # In a context of its own, so that NumPy settings made by one call do not reach the next.
    return json.dumps(contextvars.Context().run(globals()[call["name"]], *call["args"]))
