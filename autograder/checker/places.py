"""A place in a student's code, and how it is shown."""

import ast
import linecache
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.checker.codec import record

MAX_LINE = 300  # characters


@record
@dataclass
class Place:
    line: int
    text: str  # the whole line, without its indent
    start: int  # of the part of the text that is marked
    end: int
    cell: str = ""  # such as "the cell that defines f", unless it is the answer's own

    def shown(self) -> list[str]:
        lead = f"Look at line {self.line}: "
        marker = " " * (len(lead) + self.start) + "^" * (self.end - self.start)
        return [*([f"In {self.cell}:"] if self.cell else []), lead + self.text, marker]


def text_in(file: str) -> str:
    return "".join(linecache.getlines(file))


@lru_cache(maxsize=32)
def statements_in(text: str) -> list[ast.stmt]:
    """Parse a cell, if it can be parsed. The result is shared, so it must not be changed."""
    try:
        return ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError):
        return []


def position_of(file: str, line: int) -> int | None:
    """Return which of a cell's top-level statements holds a line."""
    ends = (node.end_lineno or 0 for node in statements_in(text_in(file)))
    return next((at for at, end in enumerate(ends) if line <= end), None)


def cell_name(file: str, line: int, own_file: str) -> str:
    """Cells have no numbers that last, so another cell is named for what it defines."""
    if file == own_file:
        return ""
    if Path(file).name.removesuffix(".py").isidentifier():  # a kernel numbers its cells' files
        return Path(file).name
    at = position_of(file, line)
    name = "" if at is None else getattr(statements_in(text_in(file))[at], "name", "")
    return f"the cell that defines {name}" if name else "another cell"


def place_of(node: Any, file: str, own_file: str) -> Place:
    """Return a node's place. Of one that spans several lines, the first is marked."""
    line = linecache.getline(file, node.lineno).rstrip()
    indent = len(line) - len(line.lstrip())
    last = node.end_col_offset if node.end_lineno == node.lineno else None
    # The parser counts bytes, and σ is two of them.
    start, end = (
        min(len(line.encode()[:offset].decode(errors="ignore")) - indent, MAX_LINE)
        for offset in (node.col_offset, last)
    )
    cell = cell_name(file, node.lineno, own_file)
    return Place(node.lineno, line.strip()[:MAX_LINE], start, end, cell)


def has_code_below(file: str, line: int) -> bool:
    """Say whether a function goes on after the `raise` on this line, and so cannot reach it."""
    at = position_of(file, line)
    body = [] if at is None else getattr(statements_in(text_in(file))[at], "body", [])
    return any(isinstance(node, ast.Raise) and node.lineno == line for node in body[:-1])
