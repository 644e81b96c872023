"""Runs a function while noting the value of each of its expressions."""

import ast
import copy
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from types import CodeType
from typing import Any

import numpy as np

from autograder.checker.calls import fresh
from autograder.checker.replica import Overrun, Replica, added

MAX_NOTED = 40  # values of one expression
Spot = tuple[str, int, int, int, int]  # a function's name, and where a node starts and ends
Slot = tuple[Any, Any]  # a list and an index, or a node's fields and the name of one
VALUED = (
    *(ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare),
    *(ast.BoolOp, ast.IfExp, ast.ListComp, ast.List, ast.Tuple, ast.Constant),
)


def spot_of(function: str, node: Any) -> Spot:
    return function, node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def slots_in(node: ast.AST) -> Iterator[tuple[Slot, Any]]:
    """Yield each child of a node, after the slot that holds it."""
    for name, value in ast.iter_fields(node):
        if isinstance(value, list):
            yield from (((value, at), v) for at, v in enumerate(value) if isinstance(v, ast.AST))
        elif isinstance(value, ast.AST):
            yield (vars(node), name), value


def is_read(node: Any) -> bool:
    is_loaded = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return isinstance(node, VALUED) and is_loaded and node.lineno > 0


def noting(function: str, node: ast.AST) -> None:
    """Pass each expression under a node through `_note_`."""
    for (holder, key), child in slots_in(node):
        if not isinstance(child, ast.JoinedStr | ast.pattern):
            noting(function, child)
        if is_read(child):
            spot = ast.copy_location(ast.Constant(spot_of(function, child)), child)  # type: ignore[arg-type]
            holder[key] = ast.copy_location(ast.Call(NOTE, [spot, child], []), child)


NOTE = added("_note_").value


class Notes:
    """The values that each expression has had, in the order in which they first had one."""

    def __init__(self) -> None:
        self.values: dict[Spot, list[Any]] = defaultdict(list)
        self.times: dict[Spot, list[int]] = defaultdict(list)  # when it had each of them
        self.clock = count()
        self.latest: dict[Spot, Any] = {}
        self.forced: dict[Spot, Iterator[Any]] = {}  # to be used in place of its own

    def __call__(self, spot: Spot, value: Any) -> Any:
        if spot in self.forced:
            value = fresh(next(self.forced[spot], value))
        self.latest[spot] = value
        if len(self.values[spot]) < MAX_NOTED:
            self.times[spot].append(next(self.clock))
            self.values[spot].append(fresh(value) if type(value) in (list, np.ndarray) else value)
        return value


class Watch:
    def __init__(self, replica: Replica) -> None:
        self.replica = replica
        self.code: dict[str, CodeType] = {}
        for name, definition in replica.suspects.items():
            noted = copy.deepcopy(definition)
            noting(name, noted.tree)
            self.code[name] = noted.compiled()

    def run(self, args: list[Any], notes: Notes) -> Any:
        """Return what the answer returns on these very arguments, or the error that it raises."""
        self.replica.shared["_note_"] = notes
        try:
            self.replica.load(self.code)
            return self.replica.run(args)
        except (Exception, SystemExit, Overrun) as error:
            return error
