"""The small changes that are tried on a student's code. They know Python and NumPy, and no more.

Each has a rank. The lower it is, the likelier that a change which works has found the fault, and
has not just made up for it somewhere else.
"""

import ast
import copy
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations, product
from typing import Any

import numpy as np

from autograder.checker.replica import Replica, added, guard_power
from autograder.checker.watch import Notes, Slot, is_read, slots_in, spot_of

SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.Pow: "**"},
    **{ast.FloorDiv: "//", ast.Mod: "%", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
}
CONFUSED = ["+ - * /", "* @", "/ //", "& |", "< <= > >= == !=", "^ **", "* **"]
SIMILAR = [
    "sum mean max min prod",
    "maximum minimum max min",
    "log log1p exp log10 log2 expm1",
    "zeros ones empty eye",
    "zeros_like ones_like",
    "dot multiply outer matmul",
    "hstack vstack column_stack concatenate array stack",
    "append extend",
    "any all",
    "isnan isinf isfinite",
    "sqrt square abs",
    "uniform normal",
    "rand randn",
]
REDUCING = "sum mean max min amax amin norm concatenate insert append delete reduce logsumexp"
# What may be missing around a value, by its sort: the rank, the kind of fault, and the change.
MISSING = {
    "whole": [(1, "count", "X + 1"), (1, "count", "X - 1")],
    "number": [(2, "sign", "-X"), (2, "step", "X ** 2"), (2, "step", "_np_.sqrt(X)")],
    "list": [
        *((1, "part", f"X[{part}]") for part in ("1:", ":-1", "0", "-1")),
        (1, "order", "X[::-1]"),
        (1, "storage", "list(X)"),
    ],
    "array": [
        *((1, "shape", f"X{end}") for end in (".T", "[:, None]", ".ravel()")),
        *((1, "part", f"X[{part}]") for part in (":, 1:", "1:")),
        *((2, "step", form) for form in ("1 - X", "X ** 2", "abs(X)", "X.sum()", "_np_.log(X)")),
        *((2, "step", form) for form in ("_np_.exp(X)", "X * (1 - X)")),
        (2, "sign", "-X"),
        (2, "storage", "X.astype(float)"),
    ],
}
Change = tuple[int, str, Any]  # the rank, the kind of fault, and the new code as text or as nodes


@dataclass
class Edit:
    function: str
    node: ast.AST  # what is marked
    slots: list[Slot]
    rank: int
    kind: str
    new: Any

    def make(self) -> list[Any]:
        """Change the tree, and return what `undo` needs."""
        old = [holder[key] for holder, key in self.slots]
        for holder, key in self.slots:
            holder[key] = self.new
            if isinstance(self.new, str):
                made: Any = ast.parse(self.new).body[0]
                holder[key] = made.value if isinstance(self.node, ast.expr) else made
                holder[key].is_edit = True
        return old

    def undo(self, old: list[Any]) -> None:
        for (holder, key), node in zip(self.slots, old, strict=True):
            holder[key] = node


def sort_of(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return "array"
    if isinstance(value, int | np.integer):
        return "whole"
    if isinstance(value, float | np.floating | np.ndarray):
        return "number"
    return "list" if isinstance(value, list) else "other"


def code(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def varied(node: Any, **fields: Any) -> Any:
    """Return a node like this one, with the same children, but for some fields."""
    other = copy.copy(node)
    vars(other).update(fields)
    guard_power(other)
    return other


def others_like(word: str, families: list[str]) -> list[str]:
    found = (other for family in map(str.split, families) if word in family for other in family)
    return [other for other in dict.fromkeys(found) if other != word]


def other_operators(op: ast.AST) -> list[Any]:
    symbols = others_like(SYMBOLS.get(type(op), ""), CONFUSED)
    return [kind() for kind, symbol in SYMBOLS.items() if symbol in symbols]


def operation_changes(node: ast.BinOp) -> Iterator[Change]:
    left, right = node.left, node.right
    for op in other_operators(node.op):
        yield 0, "operator", varied(node, op=op)
    if not isinstance(node.op, ast.Add | ast.Mult | ast.Pow):
        yield 0, "order", varied(node, left=right, right=left)
    yield 0, "extra", left
    yield 0, "extra", right
    if isinstance(node.op, ast.Mult | ast.MatMult):
        for form in ("{0}.T @ {1}", "{0} @ {1}.T", "{1}.T @ {0}", "_np_.outer({0}, {1})"):
            yield 2, "product", form.format(code(left), code(right))
    if isinstance(left, ast.BinOp):
        yield 0, "brackets", varied(left, right=varied(node, left=left.right))
    if isinstance(right, ast.BinOp):
        yield 0, "brackets", varied(right, left=varied(node, right=right.left))
    if isinstance(left, ast.UnaryOp):
        yield 0, "brackets", varied(left, operand=varied(node, left=left.operand))
    for side, call in (("left", left), ("right", right)):
        if isinstance(call, ast.Call) and call.args:
            inside = varied(node, **{side: call.args[0]})
            yield 0, "brackets", varied(call, args=[inside, *call.args[1:]])


def call_changes(node: ast.Call) -> Iterator[Change]:
    args, keywords = node.args, node.keywords
    name = getattr(node.func, "attr", getattr(node.func, "id", ""))
    for kept in [*args[:2], *([node.func.value] if isinstance(node.func, ast.Attribute) else [])]:
        yield 0, "call", kept
    for other in others_like(name, SIMILAR):
        is_method = isinstance(node.func, ast.Attribute)
        function = varied(node.func, attr=other) if is_method else added(f"_np_.{other}").value
        yield 0, "function", varied(node, func=function)
    if isinstance(node.func, ast.Name) and hasattr(np, name):
        yield 1, "function", varied(node, func=added(f"_np_.{name}").value)
    for at in range(len(args) - 1):
        yield 0, "order", varied(node, args=[*args[:at], args[at + 1], args[at], *args[at + 2 :]])
    for at in range(len(args) if len(args) > 1 else 0):
        yield 1, "arguments", varied(node, args=args[:at] + args[at + 1 :])
    for keyword in keywords:
        yield 0, "arguments", varied(node, keywords=[k for k in keywords if k is not keyword])
    if name in REDUCING.split():
        for more in ("axis=0", "axis=1", "keepdims=True", "axis=1, keepdims=True"):
            yield 0, "axis", varied(node, keywords=keywords + added(f"f({more})").value.keywords)
    if args and isinstance(inside := args[0], ast.BinOp):
        for side in ("left", "right"):
            call = varied(node, args=[getattr(inside, side), *args[1:]])
            yield 0, "brackets", varied(inside, **{side: call})
    if len(args) == 1 and isinstance(inside := args[0], ast.Call) and len(inside.args) == 1:
        yield 1, "order", varied(inside, args=[varied(node, args=inside.args)])
    if name == "range" and len(args) == 1:
        yield 1, "count", f"range(1, {code(args[0])})"
    if name == "len" and args:
        yield from ((1, "count", code(args[0]) + end) for end in (".size", ".shape[1]"))
    if name == "append" and len(args) == 1 and isinstance(node.func, ast.Attribute):
        yield 1, "order", f"{code(node.func.value)}.insert(0, {code(args[0])})"
    if name.endswith("_like") and args:
        yield 1, "storage", f"_np_.zeros(_np_.shape({code(args[0])}))"


def expression_changes(node: ast.AST) -> Iterator[Change]:
    """Yield the changes that follow from an expression's form."""
    match node:
        case ast.BinOp():
            yield from operation_changes(node)
        case ast.Call():
            yield from call_changes(node)
        case ast.UnaryOp(op, operand):
            yield 0, "sign" if isinstance(op, ast.USub) else "condition", operand
            if isinstance(operand, ast.BinOp):
                yield 0, "brackets", varied(operand, left=varied(node, operand=operand.left))
        case ast.Compare(ops=[op]):
            yield from ((0, "condition", varied(node, ops=[o])) for o in other_operators(op))
        case ast.BoolOp(op, values):
            yield 0, "condition", varied(node, op=ast.Or() if type(op) is ast.And else ast.And())
            yield from ((0, "condition", value) for value in values)
        case ast.IfExp(_, body, orelse):
            yield 0, "order", varied(node, body=orelse, orelse=body)
            yield from ((1, "condition", value) for value in (body, orelse))
        case ast.Constant(bool(value)):
            yield 0, "constant", str(not value)
        case ast.Constant(int(value) | float(value)):
            near = [value + 1, value - 1, -value, 0, 1, 2, -1]
            yield from ((0, "constant", str(n)) for n in dict.fromkeys(near) if n != value)
            yield from ((2, "constant", n) for n in (f"{value:.1f}", "0.5", "100", "-_np_.inf"))
        case ast.Attribute(value, "T"):
            yield 0, "shape", value
        case ast.Attribute(value, "size"):
            yield 0, "count", f"len({code(value)})"
        case ast.Attribute(_, "inf" | "nan"):
            yield from ((1, "constant", n) for n in ("0.0", "_np_.inf", "-_np_.inf"))
        case ast.Tuple(items) | ast.List(items) if 1 < len(items) <= 4:
            for order in list(permutations(items))[1:]:
                yield int(len(items) > 2), "order", varied(node, elts=list(order))
            yield from ((1, "shape", kept) for kept in items if len(items) == 2)


def part_changes(node: ast.Subscript, wholes: list[str]) -> Iterator[Change]:
    """Yield the changes to which part of an array is read, or written."""
    # Without its brackets, np.r_ is a sequence with no end, which NumPy would try to read.
    if is_read(node) and not isinstance(node.value, ast.Attribute):
        yield 0, "part", node.value
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    texts = [ast.unparse(part) for part in parts]
    forms = [[":", *texts], texts[::-1], texts[:1], texts[1:]]
    for at, text in enumerate(texts):
        others = [":", "1:", ":-1", "0", "-1", *wholes] if ":" in text else [":", f"{text}:", "-1"]
        forms += [[*texts[:at], other, *texts[at + 1 :]] for other in others]
    for form in dict.fromkeys(", ".join(form) for form in forms if form and form != texts):
        yield 1, "part", varied(node, slice=added(f"x[{form}]").value.slice)


def statement_changes(node: ast.stmt) -> Iterator[Change]:
    if not isinstance(node, ast.Return | ast.FunctionDef):
        yield 0, "statement", "pass"
    match node:
        case ast.AugAssign(target, op, value):
            yield from ((0, "operator", varied(node, op=o)) for o in other_operators(op))
            name, symbol = ast.unparse(target), SYMBOLS.get(type(op), "+")
            yield 0, "update", f"{name} = {code(value)}"
            yield 1, "storage", f"{name} = {name} {symbol} {code(value)}"
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            yield from ((0, "update", f"{ast.unparse(target)} {o}= {code(value)}") for o in "+-")
        case ast.Expr(ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [value])):
            yield 0, "operator", f"{ast.unparse(target)} = {code(value)}"
        case ast.Expr(value):
            names = [name.id for name in ast.walk(value) if isinstance(name, ast.Name)]
            for lead in ["return", *(f"{name} =" for name in dict.fromkeys(names))]:
                yield 1, "unused", f"{lead} {code(value)}"


def moves(block: list[Any]) -> Iterator[tuple[ast.stmt, list[Any]]]:
    """Yield a statement, and the block as it would be if that stood elsewhere."""
    for at, node in enumerate(block):
        before, after = block[:at], block[at + 1 :]
        if after and node.lineno:
            yield node, [*before, after[0], node, *after[1:]]
        if isinstance(node, ast.For | ast.While):
            step, *body = node.body
            for inner in body:
                rest = varied(node, body=[step, *(s for s in body if s is not inner)])
                yield inner, [*before, rest, inner, *after]
                yield inner, [*before, inner, rest, *after]
            if after:
                yield after[0], [*before, varied(node, body=[*node.body, after[0]]), *after[1:]]
            if before and before[-1].lineno:
                longer = varied(node, body=[step, before[-1], *body])
                yield before[-1], [*before[:-1], longer, *after]


class Editor:
    """Lists the edits to one function, leaving out those that its values show to be pointless."""

    def __init__(self, replica: Replica, function: str, notes: Notes) -> None:
        self.function, self.tree = function, replica.definitions[function].tree
        self.latest, nodes = notes.latest, list(ast.walk(self.tree))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        bound = [node.arg for node in nodes if isinstance(node, ast.arg)]
        bound += [node.id for node in names if isinstance(node.ctx, ast.Store)]
        self.variables = dict.fromkeys(bound, "")  # and the sort of each, if it is known
        self.variables |= {n.id: self.sort(n) for n in names if n.id in bound and self.sort(n)}
        # A value that is never used was probably meant to be.
        self.unread = set(bound) - {node.id for node in names if is_read(node)}
        self.helpers = [name for name in replica.definitions if name != replica.name]

    def sort(self, node: ast.AST) -> str:
        spot = spot_of(self.function, node)
        return sort_of(self.latest[spot]) if spot in self.latest else ""

    def variables_of(self, sort: str) -> list[str]:
        return [name for name, its in self.variables.items() if its == sort]

    def variables_like(self, sort: str) -> list[str]:
        alike = {sort, ""} | ({"whole", "number"} if sort in ("whole", "number") else set())
        return [name for name, its in self.variables.items() if not sort or its in alike]

    def value_changes(self, node: Any, parent: ast.AST) -> Iterator[Change]:
        """Yield the changes that follow from the sort of an expression's value."""
        sort, is_name = self.sort(node), isinstance(node, ast.Name)
        value = self.latest.get(spot_of(self.function, node), ...)
        match node:
            case ast.Call(ast.Attribute(owner)) if value is None and not isinstance(
                parent, ast.Expr
            ):
                yield 0, "none", f"({code(node)}, {code(owner)})[1]"
            case ast.Attribute() if callable(value) and node is not getattr(parent, "func", None):
                yield 0, "uncalled", f"{code(node)}()"
        if is_name and node.id not in self.variables and (sort == "other" or not sort):
            if isinstance(parent, ast.Attribute) or node is getattr(parent, "func", None):
                return  # a module or a function
        elif node is getattr(parent, "func", None) or (sort == "other" and not is_name):
            return
        text = code(node)
        for name in self.variables_like(sort):
            if text != f"({name})":
                rank = (1 if is_name else 2) - (name in self.unread)
                yield rank, "variable" if is_name else "value", name
        if isinstance(node, ast.Constant):
            return
        for each in [sort] if sort else ["array", "whole"]:
            yield from ((r, kind, new.replace("X", text)) for r, kind, new in MISSING.get(each, []))
        if sort in ("whole", "number"):
            yield from ((2, "factor", new) for new in (f"{text} * 2", f"{text} / 2", "1"))
        if isinstance(parent, ast.For | ast.comprehension) and node is parent.iter:
            yield 1, "count", f"range(len({text}))"
            yield 1, "order", f"list({text})[::-1]"
        if sort == "array" and is_name:
            lists, wholes = (self.variables_of(each) for each in ("list", "whole"))
            for whole, at in product([*lists, text], ["-1", *wholes]):
                yield 2, "value", f"{whole}[{at}]"
        if sort == "array":
            for other in self.variables_of("array") if isinstance(parent, ast.stmt) else []:
                yield 1, "shape", f"{text}.reshape({other}.shape)"
            yield from ((2, "step", f"{helper}({text})") for helper in self.helpers)
        if sort in ("array", "number") and isinstance(parent, ast.stmt | ast.Call):
            yield from ((3, "factor", f"{text} {op} 2") for op in "*/")
            for name in self.variables:
                forms = ("/ {}", "* {}", "+ {}", "- {}", "/ len({})", "* (1 - {})")
                rank = 2 if name in self.unread else 3
                yield from ((rank, "step", f"{text} {form.format(name)}") for form in forms)

    def under(self, parent: Any) -> Iterator[Edit]:
        for slot, node in slots_in(parent):
            if hasattr(node, "is_edit") or isinstance(node, ast.JoinedStr) or is_idle(node):
                continue
            changes: list[Change] = []
            if isinstance(node, ast.stmt):
                changes += statement_changes(node)
            elif is_read(node) and not is_index(node, parent):
                changes += [*expression_changes(node), *self.value_changes(node, parent)]
            elif isinstance(node, ast.Tuple) and not is_read(node):  # as in `a, b = pair`
                changes += expression_changes(node)
            if isinstance(node, ast.Subscript):
                changes += part_changes(node, self.variables_of("whole"))
            yield from (Edit(self.function, node, [slot], *change) for change in changes)
            yield from self.under(node)
        if isinstance(block := getattr(parent, "body", None), list):
            slots = [(vars(parent), "body")]
            for node, new in moves(block):
                yield Edit(self.function, node, slots, 1, "position", new)
            if isinstance(parent, ast.FunctionDef) and not isinstance(block[-1], ast.Return):
                for name in self.variables:
                    new = [*block, added(f"return {name}")]
                    yield Edit(self.function, block[-1], slots, 0, "unused", new)

    def self_storing(self) -> set[tuple[ast.AST, str]]:
        """Return the swaps that could put a list inside itself, which NumPy would read for ever."""
        found = set()
        for statement in ast.walk(self.tree):
            match statement:
                case ast.Expr() | ast.AugAssign() | ast.Assign([ast.Subscript()]):
                    nodes = list(ast.walk(statement))
                    names = {node.id for node in nodes if isinstance(node, ast.Name)}
                    lists = [name for name in names if self.variables.get(name) in ("list", "")]
                    found |= set(product(nodes, lists))
        return found

    def edits(self) -> list[Edit]:
        """Return each edit, and each again for all the places that have the same code."""
        risky = self.self_storing()
        found = [
            e
            for e in self.under(self.tree)
            if not (isinstance(e.new, str) and (e.node, e.new) in risky)
        ]
        alike = defaultdict(list)
        for edit in found:
            if edit.rank < 2 and isinstance(edit.node, ast.Constant | ast.Name):
                alike[getattr(edit.node, "id", None) or ast.dump(edit.node), edit.new].append(edit)
        repeated = (edits for edits in alike.values() if 1 < len(edits) <= 4)
        return found + [
            replace(edits[0], slots=[edit.slots[0] for edit in edits], rank=edits[0].rank + 1)
            for edits in repeated
        ]


def is_index(node: ast.AST, parent: ast.AST) -> bool:
    """Say whether a node is the `:, 0` of `x[:, 0]`, which is no expression by itself."""
    return isinstance(node, ast.Tuple) and node is getattr(parent, "slice", None)


def is_idle(node: Any) -> bool:
    """Say whether a node is a docstring, a print or our own count of steps."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Call(ast.Name("print" | "_step_")):
            return True
    return isinstance(node, ast.Expr) and is_idle(node.value)
