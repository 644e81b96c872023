"""The support files in a format 1 course import this, under stock nbgrader."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any


def references(assignment: str, names: Iterable[str]) -> dict[str, Callable[..., Any]]:
    module = import_module(f"solutions.{assignment}")
    return {name: getattr(module, name) for name in names}
