"""Calls a student's function and records what happened."""

import contextlib
import copy
import io
import linecache
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from autograder.checker.codec import record
from autograder.checker.places import cell_name, has_code_below
from autograder.checker.values import MAX_NESTING, describe, plain

MAX_TEXT = 600  # characters kept of anything a student's code says
CUT = "\n... and more, not shown."
# Why an answer's code could not start. These stand where the name of an exception would.
NO_FUNCTION, OVERWRITTEN, UNREACHED, UNPARSED = (
    "no function",
    "overwritten",
    "unreached",
    "unparsed",
)
UNWRITTEN = (NO_FUNCTION, "NotImplementedError")
UNDEFINED = "It is not defined. Run its cell, and mend any error that the cell shows."


@record
@dataclass
class Outcome:
    value: Any = None
    arguments: list[Any] = field(default_factory=list)  # as the call left them, if it touched them
    error: str = ""
    line: str = ""  # the student's own line that raised the error
    warning: str = ""
    printed: str = ""
    doubt: str = ""  # why a failure may be the grader's own. It completes "It is held, because"
    reused: bool = False  # the result shares an array or a list with the previous call's
    raised: str = ""  # the name of the exception's class, or why the code could not start


# Calls the named function, with some of the student's other functions replaced. This is all that
# differs between a notebook, the browser and the grader.
Runner = Callable[[str, list[Any], Mapping[str, Callable[..., Any]]], Outcome]


class Excerpt(io.StringIO):
    """Keeps the start of what is written to it."""

    def write(self, text: str) -> int:
        room = MAX_TEXT - len(CUT) - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else text[:room] + CUT)
        return len(text)


def fresh(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy("K")
    if isinstance(value, list):
        return [fresh(item) for item in value]
    return copy.copy(value)  # a function that is passed in may keep count of its calls


def identical(before: Any, after: Any) -> bool:
    """Say whether a fresh copy is still bit for bit the same."""
    if type(after) is not type(before):
        return False
    if isinstance(before, list):
        return len(after) == len(before) and all(map(identical, before, after))
    if isinstance(before, np.ndarray):
        alike = after.dtype == before.dtype and after.shape == before.shape
        return alike and after.tobytes() == before.tobytes()
    return callable(before) or bool(after == before)


def failure(error: BaseException, namespace: dict[str, Any]) -> Outcome:
    outcome = Outcome(error=f"{type(error).__name__}: {error}".removesuffix(": ")[:MAX_TEXT])
    outcome.raised = type(error).__name__
    frames = traceback.walk_tb(error.__traceback__)
    if places := [(f.f_code.co_filename, line) for f, line in frames if f.f_globals is namespace]:
        (file, line), (own_file, _) = places[-1], places[0]
        text = linecache.getline(file, line).strip()[:MAX_TEXT]
        outcome.line = f"line {line} of {cell_name(file, line, own_file) or 'its cell'}: {text}"
        if isinstance(error, NotImplementedError) and has_code_below(file, line):
            outcome.raised = UNREACHED
    return outcome


def no_function(name: str, namespace: dict[str, Any]) -> Outcome:
    if name not in namespace:
        return Outcome(error=UNDEFINED, raised=NO_FUNCTION)
    try:
        held = describe(plain(namespace[name]))
    except Exception:
        held = "something else"
    error = (
        f"The name {name} now holds {held}, and not your function. A line such as "
        f"`{name} = {name}(...)` does that. Give that result another name, and run the "
        "function's cell again."
    )
    return Outcome(error=error, raised=OVERWRITTEN)


def unparsed(problem: str) -> Outcome:
    error = f"Its cell has a syntax error, so its code could not be run: {problem}."
    return Outcome(error=error, raised=UNPARSED)


def containers(value: Any, nesting: int = 0) -> list[Any]:
    """Return what a caller could change in place: the lists, and the arrays that own the data."""
    if isinstance(value, np.ndarray):
        while isinstance(value.base, np.ndarray):
            value = value.base
        return [value]
    if not isinstance(value, list | tuple) or nesting == MAX_NESTING:
        return []
    inside = [found for item in value[:100] for found in containers(item, nesting + 1)]
    return [value, *inside] if isinstance(value, list) else inside


previous_result: deque[list[Any]] = deque([[]], maxlen=1)  # kept alive, so that ids stay unique


def is_reused(result: Any) -> bool:
    before, now = set(map(id, previous_result[0])), containers(result)
    previous_result.append(now)
    return not before.isdisjoint(map(id, now))


def is_students(function: Any, namespace: dict[str, Any]) -> bool:
    """Say whether a function was written in the notebook, or in a file beside it."""
    if not isinstance(function, FunctionType):
        return False
    if function.__globals__ is namespace:
        return True
    file = Path(function.__code__.co_filename)
    return file.is_relative_to(Path.cwd()) and "site-packages" not in file.parts


def redirect(*args: Any, stand_in_for_it: Callable[..., Any], **kwargs: Any) -> Any:
    return stand_in_for_it(*args, **kwargs)


@contextlib.contextmanager
def replaced_by(
    stand_in: Callable[..., Any], name: str, namespace: dict[str, Any]
) -> Iterator[None]:
    """Replace a function by name, and its body too: an alias or a default may hold the function."""
    with contextlib.ExitStack() as undo:
        own: Any = namespace.get(name)
        undo.callback(namespace.update, {name: own} if name in namespace else {})
        undo.callback(namespace.pop, name, None)
        namespace[name] = stand_in
        if own is not stand_in and is_students(own, namespace):
            undo.callback(setattr, own, "__code__", own.__code__)
            undo.callback(setattr, own, "__kwdefaults__", own.__kwdefaults__)
            own.__code__ = redirect.__code__.replace(co_freevars=own.__code__.co_freevars)
            own.__kwdefaults__ = {"stand_in_for_it": stand_in}
        yield


def call_in(
    namespace: dict[str, Any],
    name: str,
    args: list[Any],
    stand_ins: Mapping[str, Callable[..., Any]],
    doubt_about: Callable[[BaseException], str] = lambda error: "",
) -> Outcome:
    """Call a function in this process. With a namespace bound, this is a Runner."""
    if not callable(namespace.get(name)):
        return no_function(name, namespace)
    copies, printed = fresh(args), Excerpt()
    # Nothing may reach stderr: nbgrader scores a cell that writes there as 0.
    with (
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(printed),
        warnings.catch_warnings(record=True) as caught,
        np.errstate(all="warn", under="ignore"),
        contextlib.ExitStack() as replacements,
    ):
        warnings.simplefilter("ignore")
        warnings.simplefilter("default", RuntimeWarning)
        warnings.filterwarnings("default", ".*NumPy", DeprecationWarning)
        for helper, stand_in in stand_ins.items():
            replacements.enter_context(replaced_by(stand_in, helper, namespace))
        try:
            result = namespace[name](*copies)
            outcome = Outcome(plain(result), reused=is_reused(result))
            if not identical(args, copies):
                outcome.arguments = [plain(arg) for arg in copies]
        except (Exception, SystemExit) as error:
            outcome = failure(error, namespace)
            outcome.doubt = doubt_about(error)
    outcome.warning = str(caught[0].message)[:MAX_TEXT] if caught else ""
    outcome.printed = printed.getvalue()
    return outcome
