"""Lists the edits to each statement of one function."""

import ast
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, takewhile
from typing import Any

from autograder.checker.flow import kept_by, written_by
from autograder.checker.forms import Change, Forms
from autograder.checker.replica import LOOPS
from autograder.checker.script import Edit, Script, called, expressions_in
from autograder.checker.variables import Variables

RANKS = range(-1, 4)
BOUND_TO_PLACE = (ast.Break, ast.Continue, ast.Global, ast.Nonlocal)
TOKEN = re.compile(r"\w+|[^\w\s()]")


def is_simple(node: Any) -> bool:
    return isinstance(node, ast.stmt) and not hasattr(node, "body") and not hasattr(node, "cases")


class Editor:
    def __init__(self, script: Script, variables: Variables, helpers: list[str]) -> None:
        self.script, self.variables, self.helpers = script, variables, helpers
        self.forms = Forms(script)
        self.listed: dict[Any, list[Edit]] = {}

    def edits(self, statement: Any, rank: int) -> list[Edit]:
        """Return the edits of one rank to a statement, but not to the statements inside it."""
        if rank not in RANKS:
            return []
        if statement not in self.listed:
            self.listed[statement] = [*self.of_expressions(statement), *self.of_whole(statement)]
            self.script.meter.charge(100 + 6 * len(self.listed[statement]))
        if (statement, rank) not in self.listed:  # additions are many, so they wait until needed
            found = [edit for edit in self.listed[statement] if edit.rank == rank]
            for node in expressions_in(statement) if rank > 0 else ():
                if self.variables.is_data(node) and not isinstance(node, ast.Constant):
                    found += self.at(node, self.variables.additions(node, rank, self.helpers))
            # If a term should go, that says more than that a constant in it could be 0.
            self.listed[statement, rank] = sorted(found, key=lambda edit: edit.kind != "extra")
            self.script.meter.charge(3 * len(found))
        return self.listed[statement, rank]

    def at(self, node: Any, changes: Iterable[Change]) -> Iterator[Edit]:
        may_count = isinstance(node, ast.expr) and self.variables.sort(node) in ("whole", "")
        for rank, kind, new in changes:
            marked = self.changed_part(node, new)
            yield Edit(rank, kind, marked, {node: f"_count_({new})" if may_count else new})

    def changed_part(self, node: Any, new: str) -> Any:
        """Only one line is shown, so of a call that spans several, mark the argument that goes."""
        if node.lineno == node.end_lineno or not isinstance(node, ast.Call):
            return node
        gone = [part for part in [*node.args, *node.keywords] if self.script[part] not in new]
        return gone[0] if len(gone) == 1 else node

    def of_expressions(self, statement: Any) -> Iterator[Edit]:
        for node in expressions_in(statement):
            yield from self.at(node, self.forms.of_expression(node, self.variables.wholes))
            yield from self.at(node, self.variables.misuses(node))
            if self.variables.is_data(node):
                yield from self.at(node, self.variables.replacements(node))

    def of_whole(self, statement: Any) -> Iterator[Edit]:
        if isinstance(statement, ast.FunctionDef):
            yield from self.of_function(statement)
        elif statement in self.script.parent:
            yield from self.of_target(statement)
            yield from self.exchanges(statement)
            if is_simple(statement):
                yield from self.at(
                    statement, self.forms.of_statement(statement, self.variables.sorts)
                )
            elif isinstance(statement, ast.If):
                yield from self.of_branch(statement)
            yield from self.moves(statement)
            yield from self.between_turns(statement)

    def of_function(self, function: ast.FunctionDef) -> Iterator[Edit]:
        """Yield the edits that add a missing `return`, or make a default afresh for each call."""
        script, first, last = self.script, function.body[0], function.body[-1]
        if is_simple(last) and not isinstance(last, ast.Return):
            marked = [statement for statement in function.body if statement.lineno][-1]
            for name in self.variables.sorts:
                yield Edit(0, "unused", marked, {last: f"{script[last]}\nreturn {name}"})
        for arg, default in zip(
            function.args.args[::-1], function.args.defaults[::-1], strict=False
        ):
            if isinstance(default, ast.List | ast.Dict):
                anew = f"{script[first]}\n{arg.arg} = {arg.arg} or {script[default]}"
                yield Edit(0, "default", default, {first: anew})

    def of_target(self, node: Any) -> Iterator[Edit]:
        """Yield the edits to where a statement puts its value."""
        wholes = self.variables.wholes
        match node:
            case ast.Assign([target]) | ast.AugAssign(target) if not isinstance(target, ast.Tuple):
                changes = [(1, "part", f"{self.script[target]}[{at}]") for at in wholes]
                if isinstance(target, ast.Subscript):
                    changes += self.forms.of_part(target, wholes)
                elif isinstance(target, ast.Name):
                    changes += [(2, "variable", name) for name in self.variables.sorts]
                for rank, kind, new in changes:
                    yield Edit(rank, kind, target, {node: self.forms.swapped(node, target, new)})
            case ast.For(ast.Tuple([_, _]) as target, pairs):
                turned = f"[pair[::-1] for pair in {self.script.term(pairs)} if _step_(1)]"
                yield Edit(0, "order", target, {pairs: turned})

    def of_branch(self, branch: ast.If) -> Iterator[Edit]:
        yield from self.at(branch.test, [(1, "condition", "True"), (1, "condition", "False")])
        block, last = self.script.block_of(branch), branch.body[-1]
        match branch.orelse:
            case [ast.If(test, body, []) as other] if all(map(is_simple, [last, *body])):
                steps = "; ".join(self.script[each] for each in body)
                also = f"{self.script[last]}\nif {self.script.term(test)}: {steps}"
                yield Edit(1, "condition", other.test, {last: also})
        # An `if` that should be an `elif`. Our own `pass` stands between it and the one before.
        match block[: block.index(branch)]:
            case [*_, ast.If(test, _, []), _] if branch.orelse and all(
                map(is_simple, branch.orelse)
            ):
                unless = f"if not {self.script.term(test)}: "
                yield Edit(
                    1, "condition", branch.test, {s: unless + self.script[s] for s in branch.orelse}
                )

    def exchanges(self, statement: Any) -> Iterator[Edit]:
        """Yield the edits in which two variables of one sort change places."""
        uses, sorts = defaultdict(list), self.variables.sorts
        for node in expressions_in(statement):
            if isinstance(node, ast.Name) and sorts.get(node.id, "") not in ("list", ""):
                uses[node.id].append(node)
        for a, b in (pair for pair in combinations(uses, 2) if sorts[pair[0]] == sorts[pair[1]]):
            new = dict.fromkeys(uses[a], b) | dict.fromkeys(uses[b], a)
            yield Edit(1, "order", getattr(statement, "value", None) or uses[a][0], new)

    def between_turns(self, statement: Any) -> Iterator[Edit]:
        """Yield the edits to what one turn of a loop leaves for the next."""
        script, variables, kept = self.script, self.variables, kept_by(statement)
        around = takewhile(lambda n: not isinstance(n, ast.FunctionDef), script.around(statement))
        loop = next((node for node in around if isinstance(node, LOOPS)), None)
        if not loop or not kept or not is_simple(statement):
            return
        written = dict(written_by(statement))
        for name in variables.set_before(loop):
            if name in written and isinstance(loop, ast.For):
                saved = f"(_before_ := {name} * 1, {script.term(loop.iter)})[1]"
                put_back = f"{script[loop.body[0]]}\n{name} = _before_ * 1"
                yield Edit(0, "left over", statement, {loop.iter: saved, loop.body[0]: put_back})
            elif variables.sorts[name] == variables.sort(kept) != "list":
                yield Edit(1, "passed on", kept, {kept: f"{name} := {script.term(kept)}"})

    def destinations(self, statement: Any) -> list[Any]:
        """Return what a statement could follow: the next, or an edge of a loop that is near."""
        script, block = self.script, self.script.block_of(statement)
        at = block.index(statement)
        found = [each for each in block[at + 1 :] if is_simple(each) and each.lineno][:1]
        for loop in [*block[max(at - 3, 0) : at + 4], *script.around(statement)]:
            if isinstance(loop, LOOPS) and loop is not statement:
                beside = script.block_of(loop)
                place = beside.index(loop)
                found += [*beside[max(place - 1, 0) : place + 2], loop.body[0], loop.body[-1]]
        here = block[max(at - 1, 0) : at + 1]
        return [each for each in dict.fromkeys(found) if is_simple(each) and each not in here]

    def moves(self, statement: Any) -> Iterator[Edit]:
        script, text = self.script, self.script[statement]
        if any(isinstance(node, BOUND_TO_PLACE) for node in ast.walk(statement)):
            return
        match statement:
            case ast.For(iter=head, orelse=[]) | ast.While(head, _, []) | ast.If(head, _, []):
                removal = {head: "()"}
                text = textwrap.dedent(" " * script.depth(statement) + text)
            case _:
                removal = {statement: "pass"} if is_simple(statement) else {}
        for other in self.destinations(statement) if removal and text[:5] != "elif " else ():
            # The commonest slip is one indent too many, at the end of a loop.
            is_unindent = isinstance(other, ast.Pass) and script.depth(other) < script.depth(
                statement
            )
            rank = 0 if is_unindent and statement is script.block_of(statement)[-1] else 1
            yield Edit(rank, "position", statement, removal | {other: f"{script[other]}\n{text}"})


def alike(edits: Iterable[Edit], script: Script) -> list[list[Edit]]:
    """Group the edits that make the same change in several places, as a habit would have."""
    groups: dict[Any, dict[Any, Edit]] = defaultdict(dict)
    for edit in (edit for edit in edits if len(edit.new) == 1 and edit.rank >= 0):
        [(node, new)] = edit.new.items()
        tokens, parent = Counter(TOKEN.findall(script[node])), script.parent[node]
        tokens.subtract(TOKEN.findall(new))
        change = frozenset(item for item in tokens.items() if item[1])
        setting = () if edit.kind == "variable" else (type(parent), called(parent))
        groups[edit.kind, change, setting].setdefault(node, edit)
    found = [list(group.values()) for group in groups.values() if 1 < len(group) <= 4]
    return found + [list(two) for each in found if len(each) > 2 for two in combinations(each, 2)]
