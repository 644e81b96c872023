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
import pickle
import random
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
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
    r"|minimize|fmin_.*"  # unless it is met by its own name, and so can be guarded
)
# The rest of itertools can go on for ever, where no step is counted.
FINITE = (itertools.pairwise, itertools.product, itertools.accumulate, itertools.chain)
# What a diagnosis may use. Work is counted, and not timed, so that every run gives the same result.
# A unit takes under half a microsecond. The clock only stops what the count cannot see.
TOTAL_WORK, TOTAL_SECONDS = 600_000, 0.33
CHECK_SECONDS, LEAST_SECONDS = 0.42, 0.04  # a check with slow cases leaves less time for this
MOST_WORK = 60_000  # of one run
MOST_COUNT = 50_000
WORK_OF = {ast.Call: 4, ast.BinOp: 1, ast.Subscript: 1, ast.AugAssign: 1}
LOOPS = (ast.For, ast.While)


class CannotCopyError(Exception):
    pass


class Overrun(BaseException):
    """One run went on too long, or its values grew too large."""


class Exhausted(BaseException):
    """All trials together have had their share."""


class Meter:
    def __init__(self, began: float | None = None) -> None:
        self.work, self.start, self.share = 0, time.process_time(), 1.0
        left = CHECK_SECONDS - (self.start - (began or self.start))
        self.seconds = min(max(left, LEAST_SECONDS), TOTAL_SECONDS)
        self.steps = self.allowed = self.stop = 0  # of this run

    @contextlib.contextmanager
    def until(self, share: float) -> Iterator[None]:
        """Leave a block when this share of the whole budget has gone."""
        self.share = share
        with contextlib.suppress(Exhausted):
            yield
        self.share = 1.0

    def charge(self, work: int) -> None:
        self.work += work
        seconds = time.process_time() - self.start
        if max(self.work / TOTAL_WORK, seconds / self.seconds) > self.share:
            raise Exhausted

    def begin_run(self, allowed: int) -> None:
        self.charge(40)
        self.steps, self.allowed, self.stop = 0, allowed, self.work + allowed

    def step(self, work: int) -> bool:
        """Count a turn of a loop, or a call."""
        self.steps += 1
        self.work += work
        if self.work > self.stop:
            raise Overrun
        if self.steps % 16 == 0:
            self.charge(0)
        # A value that doubles at each turn would fill the memory long before the work ran out.
        if 1 < self.steps < 32 or self.steps % 4 == 0:
            for value in sys._getframe(1).f_locals.values():
                kind = type(value)
                if (
                    (kind is np.ndarray and value.size > min(20 * self.allowed, MAX_ENTRIES))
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
    return float(exponent) if isinstance(exponent, int) and exponent > 1000 else exponent


def bounded_count(value: Any) -> Any:
    """Nor is one while NumPy fills an array, whose size an edit may have squared."""
    if isinstance(value, int | np.integer) and abs(int(value)) > MOST_COUNT:
        raise Overrun
    return value


def added(text: str) -> Any:
    """Parse a statement of ours. Line 0 tells its nodes from the student's."""
    return ast.increment_lineno(ast.parse(text).body[0], -1)


def work_in(nodes: Iterable[ast.AST]) -> int:
    """Estimate the work of some code, less that of its loops, which count their own."""
    unlooped = (node for node in nodes if not isinstance(node, LOOPS))
    return sum(
        WORK_OF.get(type(n), 0) + work_in(ast.iter_child_nodes(n)) // (1 + isinstance(n, ast.If))
        for n in unlooped
    )


def count_steps(tree: ast.AST) -> None:
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Pow):
            side = "right" if isinstance(node, ast.BinOp) else "value"
            guard = added("_exponent_(0)").value
            guard.args[0] = getattr(node, side)
            setattr(node, side, guard)
        elif isinstance(node, (*LOOPS, ast.FunctionDef)):
            node.body.insert(0, added(f"_step_({3 + work_in(node.body)})"))
        elif isinstance(node, ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp):
            for loop in node.generators:
                loop.ifs.insert(0, added(f"_step_({3 + work_in([node])})").value)
        elif isinstance(node, ast.Lambda):
            counted = added(f"_step_({3 + work_in([node])}) and 0").value
            counted.values[1], node.body = node.body, counted
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None


def remembering(stand_in: Callable[..., Any], meter: Meter) -> Callable[..., Any]:
    """In the grader a stand-in runs in another process, and most trials ask it the same thing."""
    known: dict[bytes, Any] = {}

    def remembered(*args: Any, **kwargs: Any) -> Any:
        meter.charge(40)
        if (key := pickle.dumps((args, kwargs))) not in known:
            meter.charge(400)
            known[key] = stand_in(*args, **kwargs)
        return fresh(known[key])

    return remembered


def guarded(minimize: Callable[..., Any]) -> Callable[..., Any]:
    """Given a gradient of the wrong length, SciPy's L-BFGS-B writes outside its arrays."""

    def checked(function: Any, gradient_in: Callable[[Any], Any]) -> Callable[..., Any]:
        def call(w: np.ndarray, *data: Any) -> Any:
            if np.size(gradient_in(result := function(w, *data))) != w.size:
                raise ValueError("the gradient has the wrong length")
            return result

        return call

    def call(
        fun: Any, x0: Any, args: Any = (), method: Any = None, jac: Any = None, **rest: Any
    ) -> Any:
        if callable(jac):
            jac = checked(jac, lambda gradient: gradient)
        elif jac is True:
            fun = checked(fun, lambda pair: pair[1])
        return minimize(fun, x0, args, method, jac, **rest)

    return call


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
            "_count_": bounded_count,
            "range": bounded_range,
        }
        self.shared |= dict.fromkeys(["print", "display"], lambda *_, **__: None)
        self.shared |= {name: remembering(each, meter) for name, each in stand_ins.items()}
        self.data: dict[str, Any] = {}
        self.definitions: dict[str, Definition] = {}
        self.code: dict[str, CodeType] = {}
        self.take(name, is_suspect=True)
        if name not in self.definitions:
            raise CannotCopyError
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
        elif member := self.own_member(value):
            self.take_function(name, member.__code__, is_suspect)
        elif is_data(value):
            self.data[name] = value
        elif is_library(value) and value.__name__ == "minimize":
            self.shared[name] = guarded(value)
        elif REACHING.fullmatch(getattr(value, "__name__", "").rpartition(".")[2]):
            raise CannotCopyError
        elif is_library(value):
            self.shared[name] = value
        elif is_given(function):
            self.shared[name] = lambda *a, **k: self.meter.step(200) and value(*a, **k)
        else:
            raise CannotCopyError

    def own_member(self, value: Any) -> FunctionType | None:
        """Return one of the student's functions from a class or a dictionary, if it has one."""
        members = vars(value) if inspect.isclass(value) else value if type(value) is dict else {}
        functions = (each for each in members.values() if isinstance(each, FunctionType))
        return next((each for each in functions if each.__globals__ is self.original), None)

    def take_function(self, name: str, code: CodeType, is_suspect: bool) -> None:
        at = position_of(code.co_filename, code.co_firstlineno)
        if at is None:
            raise CannotCopyError
        match tree := ast.parse(text_in(code.co_filename)).body[at]:
            case (
                ast.FunctionDef(own)
                | ast.ClassDef(own)
                | ast.Assign([ast.Name(own)], ast.Lambda() | ast.Dict())
            ) if own == name:
                require_calculation(tree)
            case _:
                raise CannotCopyError
        found = Definition(tree, code.co_filename, is_suspect)
        used = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
        count_steps(tree)
        self.definitions[name], self.code[name] = found, found.compiled()
        needed = set(global_names(self.code[name]))
        for other in dict.fromkeys(used):
            if other in needed:
                self.take(other, is_suspect)

    @property
    def suspects(self) -> dict[str, Definition]:
        """The answer and its own helpers, in an order in which they can be defined."""
        return {name: each for name, each in reversed(self.definitions.items()) if each.is_suspect}

    def place(self, node: ast.AST, function: str) -> Place:
        return place_of(node, self.definitions[function].file, self.definitions[self.name].file)

    def load(self, suspects: Iterable[CodeType], **names: Any) -> None:
        """Define the functions afresh, the suspects with this code, and these names beside them."""
        self.variables = self.shared | names | (copy.deepcopy(self.data) if self.data else {})
        for name, found in reversed(self.definitions.items()):
            if not found.is_suspect:
                exec(self.code[name], self.variables)
        for code in suspects:
            exec(code, self.variables)

    def run(self, args: list[Any], allowed: int = MOST_WORK) -> Any:
        """Call the answer on these very arguments, and stop it after this much work."""
        self.meter.begin_run(allowed)
        return self.variables[self.name](*args)

    def __call__(self, args: list[Any], allowed: int = MOST_WORK) -> Outcome:
        try:
            result = self.run(fresh(args), allowed)
            outcome = Outcome(plain(result), reused=is_reused(result))
            self.meter.charge(30 + bulk(outcome.value) // 16)
            return outcome
        except (Exception, SystemExit, Overrun) as error:
            return Outcome(error=type(error).__name__)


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
