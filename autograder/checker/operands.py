"""Explains an error by the shapes of what the failing operation was given."""

import ast
from collections import defaultdict
from typing import Any

import numpy as np

from autograder.checker.edits import SYMBOLS
from autograder.checker.replica import Replica
from autograder.checker.suite import Suite
from autograder.checker.watch import Notes, spot_of


def size_terms(suite: Suite, args: list[Any]) -> dict[int, str]:
    """Return the assignment's letter for each size that can be nothing else in this call."""
    meanings: dict[int, set[str]] = defaultdict(set)
    for name, arg in zip(suite.parameters, args, strict=False):
        for at, array in enumerate(arg if isinstance(arg, list) else [arg]):
            keys = [f"{name}[{at}]", f"{name}[{at - len(arg)}]"] if isinstance(arg, list) else []
            stated = [suite.axes[key].split() for key in [*keys, name] if key in suite.axes]
            for axis, size in enumerate(getattr(array, "shape", ())):
                letters = {terms[axis] for terms in stated if axis < len(terms)} - {"_"}
                meanings[size] |= letters or {"_"}
    sure = {size: min(terms) for size, terms in meanings.items() if len(terms) == 1}
    return {size: term for size, term in sure.items() if size > 1 and term != "_"}


def raising_node(error: BaseException, replica: Replica) -> tuple[str, ast.AST] | None:
    """Return the innermost of the suspects' operations that an error passed through."""
    found, step = None, error.__traceback__
    while step:
        code = step.tb_frame.f_code
        line, last, start, end = list(code.co_positions())[step.tb_lasti // 2]
        for name, definition in replica.suspects.items():
            nodes = ast.walk(definition.tree) if definition.file == code.co_filename else ()
            for node in (node for node in nodes if isinstance(node, ast.expr | ast.stmt)):
                # A call of a method is placed from the method's name, if it spans several lines.
                _, first, column, *ending = spot_of(name, node)
                if ending == [last, end] and ((first, column) == (line, start) or first != last):
                    found = name, node
        step = step.tb_next
    return found


def operands_of(node: ast.AST, tree: ast.AST) -> list[Any]:
    match node:
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            return [left, right]
        case ast.AugAssign(target, _, value):
            return [target, value]
        case ast.Call(function, args):
            parts = [part for arg in args for part in getattr(arg, "elts", [arg])]
            return [getattr(function, "value", function), *parts]
        case ast.Subscript(value, index, ast.Load()):
            return [value, *getattr(index, "elts", [index])]
        case ast.Subscript():
            stored = (s.value for s in ast.walk(tree) if node in getattr(s, "targets", []))  # type: ignore[attr-defined]
            return [node.value, *stored]
        case ast.If(value) | ast.IfExp(value) | ast.Attribute(value):
            return [value]
    return []


def form_of(value: Any, terms: dict[int, str]) -> str:
    if isinstance(value, np.ndarray):
        sizes = ", ".join(terms.get(size, str(size)) for size in value.shape)
        return f"({sizes}{',' * (value.ndim == 1)})" if value.ndim else "one number"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    if isinstance(value, int | np.integer | None):
        return str(value)
    return "one number" if isinstance(value, float | np.floating) else ""


def explained(
    function: str, node: ast.AST, error: BaseException, found: tuple[Replica, Notes], terms: Any
) -> str:
    replica, notes = found
    forms, sizes = {}, []
    for operand in operands_of(node, replica.definitions[function].tree):
        value = notes.latest.get(spot_of(function, operand), ...)
        if isinstance(node, ast.AugAssign) and operand is node.target:
            value = updated_value(operand, error)
        text = ast.unparse(operand).replace(" if _step_()", "")
        if (form := form_of(value, terms)) and form != text:
            forms[text if len(text) <= 50 else f"{text[:47]}..."] = form
            sizes.append(getattr(value, "shape", ()))
    if not forms:
        return ""
    *others, last = (f"`{text}` is {form}" for text, form in forms.items())
    sentence = f"{', '.join(others)} and {last}" if others else last
    symbol = SYMBOLS.get(type(getattr(node, "op", None)))
    if symbol and isinstance(error, ValueError) and len(sizes) == 2 and all(sizes):
        sentence += f", so `{symbol}{'=' * isinstance(node, ast.stmt)}` cannot pair them"
    used = [f"{term} = {size}" for size, term in terms.items() if any(size in s for s in sizes)]
    return f"{sentence}." + (f" Here {' and '.join(used)}." if used else "")


def updated_value(target: ast.expr, error: BaseException) -> Any:
    """Return what the left side of `+=` held. It is written to, so it was never noted."""
    step = error.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    try:
        assert step
        return eval(ast.unparse(target), step.tb_frame.f_globals | dict(step.tb_frame.f_locals))
    except Exception:
        return ...
