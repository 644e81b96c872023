"""The small changes that follow from how some code is written. They know only Python and NumPy.

Each has a rank. The lower it is, the likelier that a change which works has found the fault, and
has not just made up for it somewhere else.
"""

import ast
from collections.abc import Container, Iterator
from itertools import permutations
from typing import Any

import numpy as np

from autograder.checker.script import Script, called
from autograder.checker.watch import is_read

SYMBOLS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.Pow: "**"},
    **{ast.FloorDiv: "//", ast.Mod: "%", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.Is: "is"},
}
CONFUSED = ["+ - * /", "* @", "/ //", "& |", "< <= > >= == !=", "^ **", "* **", "is =="]
SIMILAR = [
    "sum mean max min prod",
    "maximum minimum max min",
    "max argmax",
    "slice arange",
    "uniform normal",
    "log log1p exp log10 log2 expm1",
    "zeros ones empty eye",
    "zeros_like ones_like",
    "dot multiply outer matmul",
    "hstack vstack column_stack concatenate array stack",
    "append extend",
    "any all",
    "isnan isinf isfinite",
    "sqrt square abs",
    "rand randn",
]
REDUCING = "sum mean max min amax amin norm concatenate insert append delete reduce logsumexp"
PRODUCTS = ("{0}.T @ {1}", "{0} @ {1}.T", "{1}.T @ {0}", "_np_.outer({0}, {1})")
Change = tuple[int, str, str]  # the rank, the kind of fault, and the new code


def others_like(word: str, families: list[str]) -> list[str]:
    found = (other for family in map(str.split, families) if word in family for other in family)
    return [other for other in dict.fromkeys(found) if other != word]


def other_operators(op: ast.AST) -> list[str]:
    return others_like(SYMBOLS.get(type(op), ""), CONFUSED)


def operation(left: str, op: Any, right: str) -> str:
    symbol = SYMBOLS.get(type(op), op)
    return f"({left} ** _exponent_({right}))" if symbol == "**" else f"({left} {symbol} {right})"


def swaps(items: list[str]) -> list[list[str]]:
    return [
        [*items[:at], items[at + 1], items[at], *items[at + 2 :]] for at in range(len(items) - 1)
    ]


class Forms:
    """The changes that follow from how some code is written."""

    def __init__(self, script: Script) -> None:
        self.script, self.term = script, script.term

    def swapped(self, node: ast.AST, part: ast.AST, new: str) -> str:
        """Return a node's text, with other text in place of one part."""
        (start, end), (first, last) = self.script.spans[node], self.script.spans[part]
        text = self.script.text
        return f"{text[start:first].decode()}{new}{text[last:end].decode()}"

    def of_operation(self, node: ast.BinOp) -> Iterator[Change]:
        term, op = self.term, node.op
        left, right = term(node.left), term(node.right)
        yield from ((0, "operator", operation(left, o, right)) for o in other_operators(op))
        if not isinstance(op, ast.Mult | ast.Pow):
            yield 0, "order", operation(right, op, left)
        yield 0, "extra", left
        yield 0, "extra", right
        if isinstance(op, ast.Mult | ast.MatMult):
            yield from ((2, "product", form.format(left, right)) for form in PRODUCTS)
        if isinstance(op, ast.Mult) and isinstance(node.left, ast.List):
            yield 0, "storage", f"[each for _ in range({right}) for each in {left}]"
        match node.left:
            case ast.BinOp(a, inner, b):
                yield 0, "brackets", operation(term(a), inner, operation(term(b), op, right))
            case ast.UnaryOp(ast.USub(), a):
                yield 0, "brackets", "-" + operation(term(a), op, right)
            case ast.Call(_, [a, *_]) if is_read(a):
                yield 0, "brackets", self.swapped(node.left, a, operation(term(a), op, right))
        match node.left, node.right:
            case ast.Call(_, [a]), ast.Call(_, [b]) if is_read(a) and is_read(b):
                if called(node.left) == called(node.right):
                    yield 1, "brackets", self.swapped(node.left, a, operation(term(a), op, term(b)))
        match node.right:
            case ast.BinOp(a, inner, b):
                yield 0, "brackets", operation(operation(left, op, term(a)), inner, term(b))
            case ast.Call(_, [a, *_]) if is_read(a):
                yield 0, "brackets", self.swapped(node.right, a, operation(left, op, term(a)))

    def of_call(self, node: ast.Call) -> Iterator[Change]:
        script, term, name = self.script, self.term, called(node)
        args, keywords = ([script[part] for part in parts] for parts in (node.args, node.keywords))
        owner = getattr(node.func, "value", None) if isinstance(node.func, ast.Attribute) else None
        values = [term(arg) for arg in node.args if not isinstance(arg, ast.Starred)]

        def call(*parts: str, function: str = term(node.func)) -> str:
            return f"{function}({', '.join(parts)})"

        yield from ((0, "call", kept) for kept in values[:3] + ([term(owner)] if owner else []))
        others = others_like(name, SIMILAR) + [name] * (not owner and hasattr(np, name))
        for other in others:
            function = f"{term(owner) if owner else '_np_'}.{other}"
            yield 0, "function", call(*args, *keywords, function=function)
        for order in list(permutations(args))[1:] if len(args) < 4 else swaps(args):
            yield int(len(args) > 2), "order", call(*order, *keywords)
        parts = args + keywords
        for at in range(len(parts) if len(parts) > 1 or keywords else 0):
            yield int(at < len(args)), "arguments", call(*parts[:at], *parts[at + 1 :])
        if name in REDUCING.split():
            for more in (["axis=0"], ["axis=1"], ["keepdims=True"], ["axis=1", "keepdims=True"]):
                if not {new.split("=")[0] for new in more} & {k.arg for k in node.keywords}:
                    yield 0, "axis", call(*parts, *more)
        match node.args:
            case [ast.BinOp(a, op, b), *_]:
                yield 0, "brackets", operation(call(term(a), *parts[1:]), op, term(b))
                yield 0, "brackets", operation(term(a), op, call(term(b), *parts[1:]))
            case [ast.Call(_, [a]) as inside] if is_read(a):
                yield 1, "order", self.swapped(inside, a, call(term(a), *keywords))
        match name, values:
            case "range", [end]:
                yield 1, "count", f"range(1, {end})"
            case "reshape", _ if owner:
                yield 0, "function", f"{term(owner)}.T"
            case "copy", _ if owner:
                yield 1, "function", f"{call(*parts)} * 0"
            case "len", [array]:
                yield 1, "count", f"{array}.size"
            case "append", [item] if owner:
                yield 1, "order", f"{term(owner)}.insert(0, {item})"
            case "insert", [_, item] if owner:
                yield 1, "order", f"{term(owner)}.append({item})"
            case "dot" | "outer" | "matmul" | "multiply", [*_]:
                factors = [term(owner), *values][-2:] if owner else values
                for form in ("{0} * {1}", *PRODUCTS) if len(factors) == 2 else ():
                    yield 1, "product", form.format(*factors)
            case "zeros_like" | "ones_like" | "empty_like", [array, *_]:
                yield 1, "storage", f"_np_.zeros(_np_.shape({array}))"

    def of_part(self, node: ast.Subscript, wholes: list[str]) -> Iterator[Change]:
        """Yield the changes to which part of an array is read, or written."""
        whole = self.term(node.value)
        # Without its brackets, np.r_ is a sequence with no end, which NumPy would try to read.
        if not isinstance(node.value, ast.Attribute):
            yield 0, "part", whole
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        texts = [self.script[part] for part in parts]
        forms = [[":", *texts], texts[::-1], texts[:1], texts[1:]]
        for at, text in enumerate(texts):
            others = [":", "1:", ":-1", "0", *wholes] if ":" in text else [":", f"{text}:"]
            forms += [[*texts[:at], other, *texts[at + 1 :]] for other in [*others, "-1"]]
        for form in dict.fromkeys(", ".join(form) for form in forms if form and form != texts):
            yield 1, "part", f"{whole}[{form}]"

    def of_expression(self, node: ast.AST, wholes: list[str]) -> Iterator[Change]:
        term = self.term
        match node:
            case ast.BinOp():
                yield from self.of_operation(node)
            case ast.Call():
                yield from self.of_call(node)
            case ast.Subscript():
                yield from self.of_part(node, wholes)
            case ast.UnaryOp(op, operand):
                yield 0, "sign" if isinstance(op, ast.USub) else "condition", term(operand)
                match operand:
                    case ast.BinOp(a, inner, b):
                        yield 0, "brackets", operation(f"(-{term(a)})", inner, term(b))
                    case ast.Call(_, [a]) if is_read(a):
                        yield 0, "brackets", self.swapped(operand, a, f"-{term(a)}")
            case ast.Compare(a, [op], [b]):
                for other in other_operators(op):
                    yield 0, "condition", operation(term(a), other, term(b))
            case ast.BoolOp(op, values):
                word = " or " if isinstance(op, ast.And) else " and "
                yield 0, "condition", word.join(map(term, values))
                yield from ((0, "condition", term(value)) for value in values)
                match values:
                    case [ast.Compare(a, [ast.Eq()], [b]), ast.Constant() as c]:
                        yield 0, "condition", f"{term(a)} in ({term(b)}, {term(c)})"
            case ast.IfExp(test, body, orelse):
                yield 0, "order", f"{term(orelse)} if {term(test)} else {term(body)}"
                yield from ((1, "condition", term(value)) for value in (body, orelse))
            case ast.Constant(bool(value)):
                yield 0, "constant", str(not value)
            case ast.Constant(int(value) | float(value)):
                near = [value + 1, value - 1, -value, 0, 1, 2, -1]
                yield from ((0, "constant", str(n)) for n in dict.fromkeys(near) if n != value)
                yield from ((2, "constant", n) for n in ("0.5", "-_np_.inf"))
                yield 2 - isinstance(self.script.parent[node], ast.stmt), "constant", f"{value:.1f}"
                if isinstance(value, float) and value % 1:
                    yield from ((1, "constant", f"{value * n:g}") for n in (10, 0.1))
                if isinstance(self.script.parent[node], ast.Dict | ast.keyword):  # such as a limit
                    yield 2, "constant", "100"
            case ast.Attribute(value, "T"):
                yield 0, "shape", term(value)
            case ast.Attribute(value, "size"):
                yield 0, "count", f"len({term(value)})"
            case ast.Attribute(_, "inf" | "nan"):
                yield from ((1, "constant", n) for n in ("0.0", "_np_.inf", "-_np_.inf"))
            case ast.Tuple(items) | ast.List(items) if 1 < len(items) <= 4:
                form = "[{}]" if isinstance(node, ast.List) else "({})"
                for order in list(permutations(self.script[item] for item in items))[1:]:
                    yield int(len(items) > 2), "order", form.format(", ".join(order))
                yield from ((1, "shape", term(kept)) for kept in items if is_read(kept))

    def of_statement(self, node: Any, own: Container[str]) -> Iterator[Change]:
        script = self.script
        if not isinstance(node, ast.Return | ast.Global | ast.Nonlocal):
            yield -1, "statement", "pass"
        match node:
            case ast.Break() | ast.Continue():
                yield 0, "statement", "continue" if isinstance(node, ast.Break) else "break"
            case ast.AugAssign(target, op, value):
                name, amount = script[target], script.term(value)
                for other in other_operators(op):
                    yield 0, "operator", f"{name} = {operation(name, other, amount)}"
                yield 0, "update", f"{name} = {amount}"
                yield 1, "storage", f"{name} = {operation(name, op, amount)}"
            case ast.Assign([ast.Tuple(names)], value) if len(names) <= 4:
                for order in list(permutations(script[name] for name in names))[1:]:
                    yield 0, "order", f"{', '.join(order)}, = {script[value]}"
                if isinstance(value, ast.Tuple):
                    pairs = zip(names, value.elts, strict=False)
                    yield 0, "at once", "\n".join(f"{script[a]} = {script[b]}" for a, b in pairs)
            case ast.Assign([_, _, *_] as names, value):
                yield 0, "storage", "\n".join(f"{script[a]} = {script[value]}" for a in names)
            case ast.Assign([ast.Name() | ast.Subscript() as target], value):
                yield from ((0, "update", f"{script[target]} {o}= {script[value]}") for o in "+-")
            case ast.Expr(ast.Compare(ast.Name() | ast.Subscript() as name, [ast.Eq()], [value])):
                yield 0, "operator", f"{script[name]} = {script[value]}"
            case ast.Expr(value):
                read = [n.id for n in ast.walk(value) if isinstance(n, ast.Name) and n.id in own]
                for lead in ["return", *(f"{name} =" for name in dict.fromkeys(read))]:
                    yield 0, "unused", f"{lead} {script[value]}"
