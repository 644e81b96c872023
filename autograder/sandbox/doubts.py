"""Tells the errors that another machine might not have raised from those that any would."""

import ast
import contextlib
import inspect
import linecache
import re
import textwrap
from collections.abc import Callable
from types import FrameType

import numpy as np

from autograder.checker.portability import LEFT_NUMPY
from autograder.sandbox.imports import Absent, summary

# How libraries speak of what an earlier or later version of theirs accepts.
OF_VERSIONS = re.compile(r"deprecated|was removed|no longer|NumPy \d|unexpected keyword argument")
NOT_A_SCALAR = "only 0-dimensional arrays can be converted"


def converts_one_entry(frame: FrameType, instruction: int) -> bool:
    """Say whether the code took an array of one entry for a number, as NumPy once allowed."""
    first, last, start, end = list(frame.f_code.co_positions())[instruction // 2]
    assert first and last
    lines = linecache.getlines(frame.f_code.co_filename)[first - 1 : last]
    source = "".join(lines)
    with contextlib.suppress(Exception):
        cut = len(source.encode()) - len(lines[-1].encode()) + (end or 0)
        node = ast.parse(f"({source.encode()[start:cut].decode()})", mode="eval").body
        if isinstance(node, ast.Subscript):  # the target of an assignment
            statement = ast.parse(textwrap.dedent(source)).body[0]
            operands = [statement.value]  # type: ignore[attr-defined]
        else:
            operands = node.args if isinstance(node, ast.Call) else [*ast.walk(node)][1:]
        for operand in (o for o in operands if isinstance(o, ast.expr)):
            value = eval(ast.unparse(operand), frame.f_globals | dict(frame.f_locals))
            if isinstance(value, np.ndarray) and value.ndim:
                return value.size == 1
        return False
    return True  # there is no telling


def doubt_about(error: BaseException, is_students: Callable[[FrameType], bool]) -> str:
    """Say why an error may be this machine's doing, or return "" if it cannot be."""
    if isinstance(error, OSError | ImportError) or Absent.__name__ in str(error):
        return f"it needs something that it cannot reach here ({summary(error)})."
    other_version = f"it may need another version of a library ({summary(error)})."
    if OF_VERSIONS.search(str(error)):
        return other_version
    if isinstance(error, AttributeError) and inspect.ismodule(error.obj):
        # We know what NumPy has lost, so with a recent one any other name is only misspelt.
        is_known = error.obj is np and np.lib.NumpyVersion(np.__version__) >= "2.4.0"
        return "" if is_known and error.name not in LEFT_NUMPY.split() else other_version
    if NOT_A_SCALAR in f"{error} {error.__cause__}":
        place, step = None, error.__traceback__
        while step:
            place = (step.tb_frame, step.tb_lasti) if is_students(step.tb_frame) else place
            step = step.tb_next
        return other_version if place and converts_one_entry(*place) else ""
    return ""
