"""Follows a student's values through one small case, to see where they part from the right ones.

A value that the right answer never has may only be on another route. It counts against its line
only if the end depends on it, and nothing that is known has come of it.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checker.likeness import Likeness, RightValues
from autograder.checker.script import Script, called
from autograder.checker.watch import Notes, is_read

MAX_EVENTS = 400


@dataclass(eq=False)
class Event:
    """One run of one statement."""

    statement: Any
    likeness: Likeness = Likeness.PLAIN
    reads: list[tuple[Any, "Event"]] = field(default_factory=list)  # each node, and its source
    is_total: bool = False  # it stands for a value that was built up in parts
    is_sound: bool = False  # something that is known has come of it

    @property
    def inputs(self) -> list["Event"]:
        return [source for _, source in self.reads]


def ancestry(events: Iterable[Event]) -> set[Event]:
    found, waiting = set(), list(events)
    while waiting:
        if (event := waiting.pop()) not in found:
            found.add(event)
            waiting += event.inputs
    return found


def vouch_for(events: Iterable[Event]) -> None:
    waiting = list(events)
    while waiting:
        if not (event := waiting.pop()).is_sound:
            event.is_sound = True
            waiting += event.inputs


def kept_by(statement: ast.AST) -> Any:
    """Return the expression whose value a statement keeps, or loops over."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(), [*_, value])) if is_read(value):
            return value
        case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.Return(value):
            return value
        case ast.For(iter=value) | ast.AnnAssign(value=value):
            return value
    return None


def written_by(statement: Any) -> Iterator[tuple[str, bool]]:
    """Yield each variable that a statement sets, and whether its old value is gone."""
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    if isinstance(statement, ast.Expr):
        targets = [getattr(statement.value, "func", None)]
    for target in (part for each in targets for part in getattr(each, "elts", [each])):
        is_replaced = isinstance(target, ast.Name) and not isinstance(statement, ast.AugAssign)
        while isinstance(target, ast.Subscript | ast.Attribute | ast.Starred):
            target = target.value
        if isinstance(target, ast.Name):
            yield target.id, is_replaced


def is_selection(node: ast.AST) -> bool:
    """Any part of a right value is made of right numbers, so that says nothing for the choice."""
    return isinstance(node, ast.Name | ast.Subscript | ast.Attribute)


class Flow:
    def __init__(self, script: Script, notes: Notes, right: RightValues) -> None:
        self.script, self.right = script, right
        self.events: list[Event] = []
        self.runs: dict[Any, list[Event]] = defaultdict(list)  # of each statement
        self.values: dict[Any, list[Any]] = defaultdict(list)  # that each statement kept
        self.unfinished: dict[Any, Event] = {}
        self.sources: dict[tuple[str, str], list[Event]] = defaultdict(list)  # of each variable
        self.returned: list[Event] = []
        followed = {spot for spot in notes.latest if self.is_followed(script.nodes[spot])}
        for spot, value in notes.log:
            if spot in followed and len(self.events) < MAX_EVENTS:
                self.follow(script.nodes[spot], value)
        self.is_whole = len(self.events) < MAX_EVENTS and not notes.is_full
        for statement in (each for each in self.runs if isinstance(each, ast.AugAssign)):
            self.judge_totals(statement)
        self.strange = self.strange_events()

    def strange_events(self) -> list[Event]:
        ends, function_of = list(self.unfinished.values()), self.script.function_of
        # A helper that has given a right value was probably given a wrong one this time.
        right = (event.statement for event in self.events if event.likeness == Likeness.RIGHT)
        excused = {function_of(each) for each in right if isinstance(each, ast.Return)}
        for last in self.events[-1:]:
            excused.discard(function_of(last.statement))
            ends.append(last)
            for name, _ in written_by(last.statement):  # it may have raised as it wrote
                ends += self.sources[self.script.function[last.statement], name]
        needed = ancestry(ends)
        found = (e for e in self.events if e.likeness <= Likeness.PARTLY and not e.is_sound)
        return [e for e in found if e in needed and function_of(e.statement) not in excused]

    def is_followed(self, node: Any) -> bool:
        """Say whether an expression is worked out as part of what its statement keeps."""
        kept = kept_by(self.script.statement_of(node))
        is_deferred = any(isinstance(each, ast.Lambda) for each in self.script.around(node))
        return bool(kept) and self.script.holds(kept, node) and not is_deferred

    def follow(self, node: Any, value: Any) -> None:
        script, function = self.script, self.script.function[node]
        statement = script.statement_of(node)
        kept = kept_by(statement)
        event = self.unfinished.get(statement) or Event(statement)
        self.unfinished[statement] = event
        if isinstance(node, ast.Name):
            event.reads += [(node, source) for source in self.read(node, value, statement)]
        elif isinstance(node, ast.Call) and self.returned:
            event.reads += [(node, source) for source in self.returned]
            self.returned.clear()
        if node is kept:
            self.finish(self.unfinished.pop(statement), value)
            self.values[statement].append(value)
            for name, is_replaced in written_by(statement):
                earlier = [] if is_replaced else self.sources[function, name]
                self.sources[function, name] = [*earlier, event]
            if isinstance(statement, ast.Return):
                self.returned.append(event)
        elif isinstance(node, ast.Call | ast.BinOp):
            inside = [e for at, e in event.reads if not e.is_sound and script.holds(node, at)]
            is_doubted = any(e.likeness <= Likeness.PARTLY for e in inside)
            if is_doubted and self.right.likeness(value) == Likeness.RIGHT:
                vouch_for(inside)

    def read(self, node: ast.Name, value: Any, statement: Any) -> list[Event]:
        """Return the events that a variable's value comes from."""
        function = self.script.function[node]
        if (function, node.id) not in self.sources:  # it may be a helper's parameter
            callers = (e for s, e in self.unfinished.items() if self.script.function[s] != function)
            return [source for caller in callers for source in caller.inputs]
        sources = self.sources[function, node.id]
        if len(sources) > 1 and node.id not in dict(written_by(statement)):
            # A value that was built up in parts is the work of the last statement to add one.
            parts = [(node, each) for each in sources]
            sources[:] = [Event(sources[-1].statement, reads=parts, is_total=True)]
            self.finish(sources[0], value)
        return sources

    def finish(self, event: Event, value: Any) -> None:
        kept = kept_by(event.statement)
        # An empty array, or an infinity that a maximum starts from, is no result.
        is_blank = called(kept).startswith("empty") or self.script[kept].endswith(".inf")
        event.likeness = Likeness.PLAIN if is_blank else self.right.likeness(value)
        if event.likeness in (Likeness.RIGHT, Likeness.RELATED):
            vouch_for(event.inputs)
        self.events.append(event)
        self.runs[event.statement].append(event)

    def judge_totals(self, statement: ast.AugAssign) -> None:
        """Terms that are added up one by one are right if their total is."""
        totals: dict[Any, Any] = defaultdict(float)
        for term in self.values[statement]:
            if isinstance(term, np.ndarray | float) and np.asarray(term).dtype == float:
                totals[np.shape(term)] += term
        if self.right.likeness(list(totals.values())) in (Likeness.RIGHT, Likeness.RELATED):
            vouch_for(event for event in self.runs[statement] if not event.is_total)

    def likeness(self, statement: Any) -> Likeness:
        """Return the least likeness of the values that a statement works out."""
        found = (e.likeness for e in self.runs[statement] if not is_selection(kept_by(statement)))
        return min(found, default=Likeness.PLAIN)

    def is_blank(self, statement: Any) -> bool:
        """Say whether a statement only makes room for a result."""
        return called(kept_by(statement)).startswith(("zeros", "empty"))

    def maker_of(self, statement: Any) -> Any:
        """A statement that only returns a variable is not at fault, but the last to change it."""
        match statement, self.runs[statement]:
            case ast.Return(ast.expr() as value), [*_, Event(reads=[(_, source), *_])]:
                if re.fullmatch(r"\w+(\.reshape\(\w+\.shape\))?", self.script[value]):
                    return source.statement
        return statement

    def neighbours(self, statement: Any) -> set[Any]:
        """Return a statement, those whose values it reads, and those that read its own."""
        pairs = ({e.statement, source.statement} for e in self.events for source in e.inputs)
        return {statement}.union(*(pair for pair in pairs if statement in pair))

    def is_sound(self, statement: Any) -> bool:
        return bool(runs := self.runs[statement]) and all(event.is_sound for event in runs)
