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
import sys
import traceback
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy  # noqa: F401  (the slowest part of loading, so do it while progress is shown)

MAX_PRINTED = 20_000  # characters

Namespace = dict[str, Any]


class Printout(io.StringIO):
    """Keeps only the start, so that a loop that prints for ever cannot fill the memory."""

    def write(self, text: str) -> int:
        room = MAX_PRINTED - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else f"{text[:room]}\n… and more, not shown.")
        return len(text)


def describe(error: BaseException) -> str:
    """Return a traceback that starts at the reader's own code."""
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith("<"):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    if isinstance(error, ModuleNotFoundError):
        # Pyodide's own note recommends an installer that the book does not ship.
        text = text.partition(str(error))[0] + f"{error}\nThis page has only NumPy and mpmath.\n"
    return text[-MAX_PRINTED:]


def execute(source: str, name: str, namespace: Namespace) -> dict[str, str]:
    """Run code as a notebook does, showing the value of a last expression."""
    file, printed, error = f"<{name}>", Printout(), ""
    # Tracebacks and the checker quote lines from this cache.
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        try:
            body = ast.parse(source, file).body
            last = [body.pop()] if body and isinstance(body[-1], ast.Expr) else []
            exec(compile(ast.Module(body, []), file, "exec"), namespace)
            exec(compile(ast.Interactive(last), file, "single"), namespace)
        except BaseException as raised:
            error = describe(raised)
    return {"printed": printed.getvalue(), "error": error}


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


def run_cell(index: int, source: str) -> dict[str, str]:
    """Run a cell on a copy of what the one above left, so that the order of clicks is no matter."""
    del history[index:]
    before = history[-1] if history else State()
    chapter.clear()
    chapter.update(copied(before.names))
    # An earlier run may have changed these modules' arrays in place.
    for name in [name for name in sys.modules if name.startswith("worked.")]:
        del sys.modules[name]
    context = before.context.copy()
    result = context.run(execute, source, f"cell {index + 1}", chapter)
    if not result["error"]:
        history.append(State(source, dict(chapter), context))
    return result


def set_up(assignment: dict[str, str]) -> Namespace:
    """Return a namespace as the notebook's first cell leaves it, less matplotlib and SciPy."""
    name = f"{assignment['name']}_checks"
    if name not in sys.modules:
        sys.modules[name] = ModuleType(name)
        exec(compile(assignment["checks"], name, "exec"), vars(sys.modules[name]))
    cells = json.loads(assignment["notebook"])["cells"]
    setup = next("".join(cell["source"]) for cell in cells if cell["id"] == "setup")
    namespace = State().names
    for statement in ast.parse(setup).body:
        with contextlib.suppress(ModuleNotFoundError):
            exec(ast.unparse(statement), namespace)
    return namespace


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


def check(assignment: dict[str, str], answers: list[list[str]]) -> dict[str, Any]:
    """Run the answers, each a name and its code, in a new namespace. Check the last."""
    namespace = set_up(assignment)
    checker = namespace["check"]
    results = {name: execute(source, name, namespace) for name, source in answers}
    name, own = results.popitem()
    if own["error"]:
        return own
    report = checker.report(name, namespace)
    if report.raised == "NameError":
        broken = [earlier for earlier, result in results.items() if result["error"]]
        report.remarks += [f"The code for {b}, above, does not run. Check it." for b in broken]
    return {**own, "report": laid_out(report)}


def respond(request: str) -> str:
    call = json.loads(request)
    # In a context of its own, so that NumPy settings made by one call do not reach the next.
    return json.dumps(contextvars.Context().run(globals()[call["name"]], *call["args"]))
