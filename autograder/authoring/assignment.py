"""An assignment, and the one loader of ours and an instructor's."""

import contextlib
import importlib
import linecache
import re
import sys
import tomllib
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.authoring import answers
from autograder.authoring.cases import Exercise
from autograder.authoring.catalogue import AssignmentFiles, catalogue
from autograder.authoring.draw import Draw
from autograder.authoring.mistakes import Mistake
from autograder.authoring.page import WRITTEN, Part, functions_in, parts_of
from autograder.errors import CourseError
from autograder.sources import PACKAGE


@cache
def our_mistakes() -> dict[str, Mistake]:
    table = tomllib.loads((PACKAGE / "exercises" / "hints.toml").read_text(encoding="utf-8"))
    return {name: Mistake(**entry) for name, entry in table.items()}


@dataclass(eq=False)
class Assignment:
    """A page, a solution module and a checks file."""

    files: AssignmentFiles
    parts: list[Part]
    solution: ModuleType
    checks: ModuleType
    given: str  # the source of the code that students receive beside the checker

    @property
    def name(self) -> str:
        return self.files.name

    @property
    def functions(self) -> list[str]:
        return functions_in(self.parts)

    @property
    def setup(self) -> str:
        """The page's first block of code."""
        return next(part.text for part in self.parts if part.kind == "python")

    @property
    def references(self) -> dict[str, Callable[..., Any]]:
        return {name: getattr(self.solution, name) for name in self.functions}

    @property
    def exercises(self) -> dict[str, Exercise]:
        return {name: getattr(self.checks, name) for name in self.functions}

    @property
    def rubric(self) -> str:
        return getattr(self.checks, "RUBRIC", "").strip()

    @property
    def mistakes(self) -> dict[str, Mistake]:
        return our_mistakes() | getattr(self.checks, "MISTAKES", {})

    @property
    def wording(self) -> dict[str, str]:
        return getattr(self.checks, "WORDING", {})

    @property
    def datasets(self) -> list[Callable[[], Any]]:
        """Functions whose results students receive, under the same names."""
        return getattr(self.checks, "DATASETS", [])

    @property
    def reading(self) -> dict[str, str]:
        """For each question, the section to read again: the first that its own text links to."""
        found, labels = {WRITTEN: getattr(self.checks, "RUBRIC_SECTION", "")}, list[str]()
        for part in self.parts:
            if part.kind == "text":
                labels = re.findall(r"\]\(#([\w-]+)\)", part.text.rpartition("\n## ")[2]) or labels
            elif part.kind == "answer" and labels:
                found[part.text] = labels[0]
        return found

    def draw(self, function: str, seed: int | None) -> Draw:
        return getattr(self.checks, "DRAW", Draw)(function, seed)

    def solved(self, function: str) -> str:
        """Return the text of the answer cell in the instructor's notebook."""
        provided = answers.names_bound(self.setup) | set(self.functions)
        return answers.solution(self.references[function], provided)

    def shown(self, path: Path) -> str:
        return shown(self.files, path)

    def blamed(self, subject: str) -> contextlib.AbstractContextManager[None]:
        return blamed(self.files, self.files.checks, subject)


def shown(files: AssignmentFiles, path: Path) -> str:
    """Return a file's path from the course's folder, or from the project's."""
    return Path(*path.parts[-3 if files.is_own else -2 :]).as_posix()


@contextlib.contextmanager
def blamed(files: AssignmentFiles, likeliest: Path, subject: str = "") -> Iterator[None]:
    """Turn an error in an assignment's code into one that names the file, line and cause."""
    try:
        yield
    except CourseError:
        raise
    except Exception as error:
        places = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno or 0))
            cause = f"SyntaxError: {error.msg}"
        own = {str(path) for path in (files.solution, files.checks, files.given)}
        named = [f"{shown(files, Path(file))}, line {line}" for file, line in places if file in own]
        where = named[-1] if named else shown(files, likeliest)
        raise CourseError(f"{where}: {subject}{cause if named else error}") from None


def text_of(files: AssignmentFiles, path: Path) -> str:
    if not path.is_file():
        raise CourseError(f"{shown(files, path)} is missing.")
    with blamed(files, path, "save it as UTF-8, because "):
        return path.read_text(encoding="utf-8-sig")


def run_own_code(files: AssignmentFiles) -> tuple[ModuleType, ModuleType]:
    """Run the files afresh, as a package, so that the checks can say `from . import solution`."""
    name = f"own_assignment_{files.name}"
    package = sys.modules[name] = ModuleType(name)
    package.__path__ = []
    for path in (files.solution, files.given, files.checks):
        if path is files.given and not path.exists():
            continue
        module = sys.modules[f"{name}.{path.stem}"] = ModuleType(f"{name}.{path.stem}")
        module.__package__, module.__file__ = name, str(path)
        setattr(package, path.stem, module)
        text = text_of(files, path)
        linecache.cache[str(path)] = (len(text), None, text.splitlines(True), str(path))
        with blamed(files, path):
            exec(compile(text, path, "exec"), vars(module))
    return package.solution, package.checks


def read(files: AssignmentFiles) -> Assignment:
    from autograder.authoring.validation import validate  # which imports this module

    parts = parts_of(text_of(files, files.page))
    if files.is_own:
        solution, checks = run_own_code(files)
    else:
        packages = ("solutions", "autograder.exercises")
        solution, checks = (importlib.import_module(f"{p}.{files.name}") for p in packages)
    given = text_of(files, files.given) if files.given.exists() else ""
    assignment = Assignment(files, parts, solution, checks, given)
    validate(assignment)
    return assignment


@cache
def read_unless_changed(files: AssignmentFiles, contents: tuple[bytes, ...]) -> Assignment:
    return read(files)


def load(name: str, course: Path | None = None) -> Assignment:
    """Return the course's own assignment of this name or, if it has none, ours."""
    files = catalogue(course)[name]
    paths = (files.page, files.solution, files.checks, files.given)
    return read_unless_changed(files, tuple(p.read_bytes() for p in paths if p.is_file()))
