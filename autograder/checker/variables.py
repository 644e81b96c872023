"""The small changes that follow from what a function's variables and expressions hold."""

import ast
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from autograder.checker.forms import Change
from autograder.checker.script import Script, called, expressions_in, is_idle
from autograder.checker.watch import Notes, is_read, spot_of

# What may be missing around a value, by its sort: the rank, the kind of fault, and the changes.
MISSING = {
    "whole": [(1, "count", "{0} + 1; {0} - 1"), (2, "factor", "{0} * 2; {0} / 2; 1")],
    "number": [
        (2, "sign", "-{0}"),
        (2, "step", "{0} ** 2; _np_.sqrt({0}); 1 - {0}; _np_.log({0}); _np_.exp({0}); abs({0})"),
        (2, "factor", "{0} * 2; {0} / 2; 1"),
    ],
    "list": [
        (1, "part", "{0}[1:]; {0}[:-1]; {0}[0]; {0}[-1]"),
        (1, "order", "{0}[::-1]"),
        (1, "storage", "list({0}); _np_.array({0})"),
        (2, "shape", "[{0}]"),
        (2, "step", "sum({0}); _np_.cumsum({0}); _np_.concatenate({0})"),
    ],
    "array": [
        (1, "shape", "{0}.T; {0}[:, None]; {0}.ravel()"),
        (1, "part", "{0}[:, 1:]; {0}[1:]"),
        (2, "step", "1 - {0}; {0} ** 2; abs({0}); _np_.log({0}); _np_.exp({0}); {0} * (1 - {0})"),
        (2, "step", "{0}.sum(); {0}.mean(); {0}.sum(0); {0}.sum(1); _np_.linalg.norm({0})"),
        (2, "sign", "-{0}"),
        (2, "value", "{0} * 0"),
        (1, "storage", "{0}.astype(float)"),
        (3, "factor", "{0} * 2; {0} / 2"),
    ],
}
# The same with another variable, by whether the value is a whole number, and by the other's sort.
ARITHMETIC = "{0} + {1}; {0} - {1}; {0} * {1}; {0} / {1}"
WITH_VARIABLE = {
    (True, "whole"): "{0} + {1}; {0} * {1}",
    (False, "whole"): ARITHMETIC,
    (False, "number"): ARITHMETIC,
    (False, "array"): ARITHMETIC + "; {0} / len({1}); {0} * (1 - {1}); {0}[{1}]",
}


def sort_of(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return "array"
    if isinstance(value, int | np.integer):
        return "whole"
    if isinstance(value, float | np.floating | np.ndarray):
        return "number"
    return "list" if isinstance(value, list) else "other"


class Variables:
    def __init__(self, script: Script, tree: Any, notes: Notes) -> None:
        self.script, self.latest, nodes = script, notes.latest, list(ast.walk(tree))
        self.statements = [n for n in nodes if isinstance(n, ast.stmt) and not is_idle(n)]
        self.uses = [node for node in nodes if isinstance(node, ast.Name)]
        bound = [node.arg for node in nodes if isinstance(node, ast.arg)]
        bound += [node.id for node in self.uses if isinstance(node.ctx, ast.Store)]
        held = {node.id: self.value(node) for node in self.uses if self.sort(node)}
        for statement in self.statements:
            match statement:
                case ast.Assign([ast.Name(name)], value) if self.sort(value):
                    held.setdefault(name, self.value(value))
        # A variable's sort is "" if it was never seen.
        self.sorts = {name: sort_of(held[name]) if name in held else "" for name in bound}
        # A value that is never used was probably meant to be.
        used = (node for node in self.uses if not is_idle(script.statement_of(node)))
        self.unread = set(bound) - {node.id for node in used if is_read(node)}
        # The arrays in a dictionary, such as an optimiser's result, count as variables too.
        for name in [name for name in self.sorts if isinstance(held.get(name), dict)]:
            fields = [f"{name}[{key!r}]" for key, v in held[name].items() if sort_of(v) == "array"]
            self.sorts |= dict.fromkeys(fields[:5], "array")
            self.unread |= set(fields if name in self.unread else ())
        self.wholes = [name for name, sort in self.sorts.items() if sort in ("whole", "")]
        items = (n for n in nodes if isinstance(n, ast.Subscript) and self.sort(n.value) == "list")
        self.arrays = [name for name, sort in self.sorts.items() if sort == "array"]
        self.arrays += dict.fromkeys(script[item] for item in items if self.sort(item) == "array")

    def value(self, node: ast.AST) -> Any:
        """Return an expression's last value, or ... if it was never worked out."""
        return self.latest.get(spot_of(self.script.function[node], node), ...)

    def sort(self, node: ast.AST) -> str:
        return "" if (value := self.value(node)) is ... else sort_of(value)

    def set_before(self, loop: Any) -> list[str]:
        """Return the variables that a loop uses, and that its function sets before it starts."""
        script, function = self.script, self.script.function_of(loop)
        own = [use for use in self.uses if script.function_of(use) is function]
        earlier = (use for use in own if not is_read(use) and 0 < use.lineno < loop.lineno)
        known = {use.id for use in earlier if isinstance(script.statement_of(use), ast.Assign)}
        inside = [use for use in own if script.holds(loop, use)]
        changed = {use.id for use in inside if not is_read(use)}
        known |= changed & {arg.arg for arg in function.args.args} if function else set()
        return [name for name in dict.fromkeys(use.id for use in inside) if name in known]

    def only_source(self, reads: list[Any]) -> Any:
        """Return the statement that sets a variable, if that and these are its only uses."""
        uses = (node for node in self.uses if node.id == getattr(reads[0], "id", None))
        match [self.script.parent[use] for use in uses if use not in reads]:
            case [ast.Assign([ast.Name(name)]) as source] if name == reads[0].id:
                return source
        return None

    def ignoring(self) -> list[ast.stmt]:
        """Return the statements that drop a result, or do without a value that they should use."""
        found: list[ast.stmt] = []
        for statement in self.statements:
            match statement:
                case ast.Expr(ast.Call() as call):
                    found += [statement] if isinstance(self.value(call), np.ndarray | dict) else []
                case ast.Assign([ast.Name(name)], ast.Call()) if name in self.unread:
                    block = self.script.function_of(statement).body
                    found += [each for each in block if isinstance(each, ast.Return)]
                case ast.FunctionDef(_, ast.arguments(args=[only]), body):
                    if not any(getattr(node, "id", "") == only.arg for node in ast.walk(statement)):
                        found += [each for each in body if not is_idle(each)][:1]
        return found

    def like(self, sort: str, node: ast.AST) -> list[str]:
        """Return the variables of a sort that could stand at a node."""
        alike = {sort, ""} | ({"whole", "number"} if sort in ("whole", "number") else set())
        found = [name for name, its in self.sorts.items() if sort in ("", "other") or its in alike]
        match statement := self.script.statement_of(node):
            # A list must not be put inside itself, which NumPy would read for ever.
            case ast.Expr() | ast.AugAssign() | ast.Assign([ast.Subscript()]):
                named = {getattr(part, "id", "") for part in ast.walk(statement)}
                return [n for n in found if n not in named or self.sorts[n] not in ("list", "")]
        return found

    def is_data(self, node: ast.AST) -> bool:
        """Say whether an expression is a value of the answer's, and not a module or a function."""
        parent = self.script.parent[node]
        if node is getattr(parent, "func", None):
            return False
        if isinstance(node, ast.Name):
            return node.id in self.sorts or not isinstance(parent, ast.Attribute)
        return isinstance(node, ast.Constant) or self.sort(node) != "other"

    def with_argument(self, call: ast.Call, more: str) -> str:
        return f"{self.script[call][:-1]}{', ' * bool(call.args)}{more})"

    def misuses(self, node: Any) -> Iterator[Change]:
        """Yield the changes to how a call, a method or a loop's range is used."""
        parent, text, value = self.script.parent[node], self.script.term(node), self.value(node)
        match node:
            case ast.Call(ast.Attribute(owner)) if value is None:
                if not isinstance(parent, ast.Expr):
                    yield 0, "none", f"({text}, {self.script[owner]})[1]"
            case ast.Call(function, _, []):
                yield from ((1, "arguments", self.with_argument(node, n)) for n in ("0", "1", "-1"))
                for name in self.sorts if isinstance(function, ast.Name) else ():
                    yield 2, "arguments", self.with_argument(node, name)
            case ast.Attribute() if callable(value) and node is not getattr(parent, "func", None):
                yield 0, "uncalled", f"{text}()"
        if isinstance(parent, ast.For | ast.comprehension) and node is parent.iter:
            yield 1, "count", f"range(len({text}))"
            yield 1, "order", f"list({text})[::-1]"

    def replacements(self, node: Any) -> Iterator[Change]:
        """Yield the changes that put another of the function's values in an expression's place."""
        script, sort = self.script, self.sort(node)
        kind = "variable" if isinstance(node, ast.Name) else "value"
        rank = 1 if isinstance(node, ast.Name | ast.Constant | ast.Attribute) else 2
        for name in (name for name in self.like(sort, node) if name != script[node]):
            is_own_part = name.startswith(f"{script[node]}[")
            yield rank - (name in self.unread), "part" if is_own_part else kind, name
        if sort == "whole" and not isinstance(node, ast.Constant | ast.BinOp):
            for array, axis in product(self.arrays, ["0", "1", *self.wholes[:3]]):
                yield 1 + (array not in script[node]) * 2, "count", f"{array}.shape[{axis}]"
        match node:
            case ast.Constant() if isinstance(script.parent[node], ast.BinOp):
                others = expressions_in(script.statement_of(node))
                parts = (n for n in others if isinstance(n, ast.Subscript | ast.Call))
                texts = dict.fromkeys(script[part] for part in parts if self.sort(part) == "array")
                yield from ((1, kind, text) for text in texts)
            case ast.Call() if called(node) in ("zeros", "ones"):
                for name in self.like("array", node):
                    yield from ((1, kind, name + end) for end in ("[:, :1]", " * 1.0"))
            case ast.List([]):
                yield from ((1, kind, f"[{name}]") for name in self.like("array", node))
            case ast.Name(own) if sort == "array":
                for whole in [*(name for name, its in self.sorts.items() if its == "list"), own]:
                    yield from ((2, "value", f"{whole}[{at}]") for at in ["-1", *self.wholes])

    def additions(self, node: Any, rank: int, helpers: list[str]) -> Iterator[Change]:
        """Yield the changes of one rank that add a step around an expression."""
        parent, text, sort = self.script.parent[node], self.script.term(node), self.sort(node)
        for each in [sort] if sort else ["array", "whole"]:
            for _, kind, forms in (row for row in MISSING.get(each, []) if row[0] == rank):
                yield from ((rank, kind, form) for form in forms.format(text).split("; "))
        if rank == 1 and sort == "array" and isinstance(parent, ast.stmt):
            for other in self.like("array", node):
                yield 1, "shape", f"{text}.reshape({other}.shape)"
        if rank == 2 and sort in ("array", "number"):
            yield from ((2, "step", f"{helper}({text})") for helper in helpers)
        if sort in ("array", "number", "whole") and isinstance(parent, ast.stmt | ast.Call):
            for name, its in self.sorts.items():
                forms = WITH_VARIABLE.get((sort == "whole", its), "")
                if forms and rank == (2 if name in self.unread or sort == "whole" else 3):
                    yield from ((rank, "step", new) for new in forms.format(text, name).split("; "))
