"""A copy of a student's answer that can be changed and run, out of reach of their notebook.

It has its own variables, and counts its steps. Code that might reach further, to a file or a
window, is not copied at all.
"""

import ast
import builtins
import contextlib
import copy
import inspect
import itertools
import random
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from autograder.checker.calls import Outcome, fresh, is_reused
from autograder.checker.places import Place, place_of, position_of, text_in
from autograder.checker.portability import home
from autograder.checker.values import MAX_ENTRIES, bulk, plain

CALCULATING = "numpy scipy math functools operator copy collections random typing"
REACHING = re.compile(
    r"_.*|(save|dump|load|set_|sete|setb).*|.*(file|open|memmap).*|io|lib|ctypes.*|datasets"
    r"|exec|eval|compile|input|globals|vars|[gs]etattr|help|breakpoint|exit|quit|get_ipython"
)
# The rest of itertools can go on for ever, where no step is counted.
FINITE = (itertools.pairwise, itertools.product, itertools.accumulate, itertools.chain)
# What the search may use, and what is kept for afterwards. A step is a turn of a loop, or a call.
TOTAL_STEPS, RESERVED_STEPS = 150_000, 30_000
TOTAL_SECONDS, RESERVED_SECONDS = 0.33, 0.07  # of CPU time, for steps that are slow


class CannotCopyError(Exception):
    pass


class Overrun(BaseException):
    """One run went on too long, or its values grew too large."""


class Exhausted(BaseException):
    """All trials together have had their share."""


class Meter:
    def __init__(self) -> None:
        self.left, self.deadline = TOTAL_STEPS, time.process_time() + TOTAL_SECONDS
        self.steps = self.allowed = 0  # in this run

    def use_reserve(self) -> None:
        self.left = max(self.left, 0) + RESERVED_STEPS
        self.deadline += RESERVED_SECONDS

    def charge(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0 or time.process_time() > self.deadline:
            raise Exhausted

    def step(self) -> bool:
        self.steps += 1
        if self.steps > self.allowed:
            raise Overrun
        # A value that doubles at each turn would fill the memory long before the steps ran out.
        if self.steps < 32 or self.steps % 4 == 0:
            self.charge(1 if self.steps < 32 else 4)
            for value in sys._getframe(1).f_locals.values():
                kind = type(value)
                if (
                    (kind is np.ndarray and value.size > 4 * MAX_ENTRIES)
                    or (kind in (list, tuple, str) and len(value) > MAX_ENTRIES)
                    or (kind is list and id(value) in map(id, value[-4:]))
                    or (kind is int and value.bit_length() > 256)
                ):
                    raise Overrun
        return True


def bounded_range(*args: int) -> range:
    """No step is counted while `sum` or NumPy reads a range."""
    if range(*args)[MAX_ENTRIES:]:
        raise Overrun
    return range(*args)


def bounded_exponent(exponent: Any) -> Any:
    """Nor is one while Python works out a power of whole numbers, which can take years."""
    if isinstance(exponent, int) and exponent > 1000:
        raise Overrun
    return exponent


def guard_power(node: Any) -> None:
    if isinstance(getattr(node, "op", None), ast.Pow):
        side, guard = "right" if isinstance(node, ast.BinOp) else "value", added("_exponent_(0)")
        guard.value.args[0] = getattr(node, side)
        setattr(node, side, guard.value)


def added(text: str) -> Any:
    """Parse a statement of ours. Line 0 tells its nodes from the student's."""
    return ast.increment_lineno(ast.parse(text).body[0], -1)


def count_steps(tree: ast.AST) -> None:
    for node in list(ast.walk(tree)):
        guard_power(node)
        if isinstance(node, ast.For | ast.While | ast.FunctionDef):
            node.body.insert(0, added("_step_()"))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, added("_step_()").value)
        elif isinstance(node, ast.Lambda):
            counted = added("_step_() and 0").value
            counted.values[1], node.body = node.body, counted
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None


def is_calculating(module: str) -> bool:
    return module.partition(".")[0].lstrip("_") in CALCULATING.split()


def is_library(value: Any) -> bool:
    """Say whether a value is a module, class or function that calculates, and holds no state."""
    if isinstance(value, np.ufunc) or any(value is each for each in FINITE):
        return True
    owner = getattr(value, "__self__", None)
    is_function = inspect.isroutine(inspect.unwrap(value) if callable(value) else value)
    is_code = is_function or inspect.ismodule(value) or inspect.isclass(value)
    return is_code and (owner is None or inspect.ismodule(owner)) and is_calculating(home(value))


def is_data(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(is_data, value.values()))
    if isinstance(value, list | tuple | set):
        return all(map(is_data, value))
    if isinstance(value, np.ndarray):
        return value.dtype != object and value.size <= MAX_ENTRIES
    is_generator = home(value).startswith("numpy.random") and not inspect.ismodule(value)
    simple = isinstance(value, int | float | str | np.generic | None)
    return simple or (is_generator and not callable(value))


def require_calculation(tree: ast.AST) -> None:
    for node in ast.walk(tree):
        modules, names = [], []
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [part for alias in node.names for part in alias.name.split(".")]
            modules = [str(getattr(node, "module", alias.name)) for alias in node.names]
        elif isinstance(node, ast.Attribute):
            names = [node.attr]
        if any(map(REACHING.fullmatch, names)) or not all(map(is_calculating, modules)):
            raise CannotCopyError


@dataclass
class Definition:
    """The statement that defines one of the student's functions."""

    tree: Any
    file: str
    is_suspect: bool  # not if it is an earlier answer, which has a check of its own

    def compiled(self) -> CodeType:
        return compile(ast.Module([self.tree], []), self.file, "exec", dont_inherit=True)


class Replica:
    def __init__(
        self,
        namespace: Mapping[str, Any],
        name: str,
        earlier: list[str],
        stand_ins: Mapping[str, Callable[..., Any]],
        meter: Meter,
    ) -> None:
        self.original, self.name, self.earlier, self.meter = namespace, name, earlier, meter
        self.shared: dict[str, Any] = {"__builtins__": vars(builtins), "__name__": "__main__"}
        self.shared |= {
            "_step_": meter.step,
            "_np_": np,
            "_exponent_": bounded_exponent,
            "range": bounded_range,
        }
        self.shared |= dict.fromkeys(["print", "display"], lambda *_, **__: None)
        self.shared |= stand_ins
        self.data: dict[str, Any] = {}
        self.definitions: dict[str, Definition] = {}
        self.take(name, is_suspect=True)
        if name not in self.definitions:
            raise CannotCopyError
        self.code = {each: found.compiled() for each, found in self.definitions.items()}
        self.variables: dict[str, Any] = {}

    def take(self, name: str, is_suspect: bool) -> None:
        """Copy what a global name holds, and all that it needs."""
        if name in self.shared | self.data | self.definitions:
            return
        if name not in self.original:  # it is built in, or misspelt
            if hasattr(builtins, name) and REACHING.fullmatch(name):
                raise CannotCopyError
            return
        value = self.original[name]
        function = inspect.unwrap(value) if callable(value) else None
        if isinstance(function, FunctionType) and function.__globals__ is self.original:
            self.take_function(name, function.__code__, is_suspect and name not in self.earlier)
        elif is_data(value):
            self.data[name] = value
        elif REACHING.fullmatch(getattr(value, "__name__", "").rpartition(".")[2]):
            raise CannotCopyError
        elif is_library(value) or is_given(function):
            self.shared[name] = value
        else:
            raise CannotCopyError

    def take_function(self, name: str, code: CodeType, is_suspect: bool) -> None:
        at = position_of(code.co_filename, code.co_firstlineno)
        if at is None:
            raise CannotCopyError
        match tree := ast.parse(text_in(code.co_filename)).body[at]:
            case ast.FunctionDef(own) | ast.Assign([ast.Name(own)], ast.Lambda()) if own == name:
                require_calculation(tree)
            case _:
                raise CannotCopyError
        found = Definition(tree, code.co_filename, is_suspect)
        used = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
        count_steps(tree)
        self.definitions[name] = found
        needed = set(global_names(found.compiled()))
        for other in dict.fromkeys(used):
            if other in needed:
                self.take(other, is_suspect)

    @property
    def suspects(self) -> dict[str, Definition]:
        return {name: found for name, found in self.definitions.items() if found.is_suspect}

    def place(self, node: ast.AST, function: str) -> Place:
        return place_of(node, self.definitions[function].file, self.definitions[self.name].file)

    def load(self, changed: Mapping[str, CodeType]) -> None:
        """Define the functions afresh, some of them with other code."""
        self.variables = self.shared | copy.deepcopy(self.data)
        for code in reversed((self.code | dict(changed)).values()):
            exec(code, self.variables)

    def run(self, args: list[Any]) -> Any:
        """Call the answer on these very arguments."""
        self.meter.charge(8)
        self.meter.steps, self.meter.allowed = 0, 1000 + 50 * bulk(args)
        return self.variables[self.name](*args)

    def __call__(self, args: list[Any]) -> Outcome:
        try:
            result = self.run(fresh(args))
            return Outcome(plain(result), reused=is_reused(result))
        except (Exception, SystemExit, Overrun) as error:
            return Outcome(error=f"{type(error).__name__}: {error}")


def global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from global_names(constant)


def is_given(function: Any) -> bool:
    """Say whether a function came with the assignment."""
    # Given code is joined to the checker, so it has the checker's names about it.
    return isinstance(function, FunctionType) and Outcome.__name__ in function.__globals__


@contextlib.contextmanager
def generators_kept() -> Iterator[None]:
    """A trial may seed or use the global random generators, which the notebook shares."""
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        if legacy := sys.modules.get("numpy.random"):
            undo.callback(legacy.set_state, legacy.get_state())
        yield
