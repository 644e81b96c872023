"""Turns a reference function into an answer cell: a stub, or a solution that stands alone."""

import ast
import inspect
import symtable
import textwrap
from collections.abc import Callable, Collection
from typing import Any

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def definition(function: Callable[..., Any]) -> tuple[ast.FunctionDef, list[str]]:
    source = inspect.getsource(function)
    node = ast.parse(source).body[0]
    assert isinstance(node, ast.FunctionDef)
    return node, source.rstrip().split("\n")


def header_and_body(function: Callable[..., Any]) -> tuple[str, str]:
    """Split after the docstring. Annotations are dropped, so that a stub needs no import."""
    node, lines = definition(function)
    docstring = node.body[0]
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    signature = f"def {node.name}({ast.unparse(node.args)}):"
    header = [signature, *lines[docstring.lineno - 1 : docstring.end_lineno]]
    return "\n".join(header), "\n".join(lines[docstring.end_lineno :])


def helpers(function: Callable[..., Any], provided: Collection[str]) -> list[Callable[..., Any]]:
    """Return the other reference functions that this one needs, beyond those provided."""
    found, waiting = {}, [function]
    while waiting:
        caller = waiting.pop()
        for node in ast.walk(definition(caller)[0]):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                name = node.func.id
                callee = caller.__globals__.get(name)
                packages = (function.__module__.partition(".")[0], "solutions")
                ours = (
                    inspect.isfunction(callee) and callee.__module__.partition(".")[0] in packages
                )
                if callee and ours and name not in found and name not in provided:
                    found[name] = callee
                    waiting.append(callee)
    return list(found.values())


def stub(function: Callable[..., Any]) -> str:
    return f"{header_and_body(function)[0]}\n{textwrap.indent(STUB, '    ')}"


def solution(function: Callable[..., Any], provided: Collection[str]) -> str:
    """Return the answer with its helpers nested inside it, between nbgrader's markers."""
    header, body = header_and_body(function)
    nested = [textwrap.indent(inspect.getsource(f), "    ") for f in helpers(function, provided)]
    return "\n".join([header, "    ### BEGIN SOLUTION", *nested, body, "    ### END SOLUTION"])


def names_bound(source: str) -> set[str]:
    """Return the global names that some code defines or imports."""
    symbols = symtable.symtable(source, "", "exec").get_symbols()
    return {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
