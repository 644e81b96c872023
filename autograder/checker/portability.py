"""Warns a student of what an answer needs and the grader may lack, and stamps the checked code."""

import dis
import hashlib
import inspect
import io
import re
import sys
import tokenize
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from autograder.checker.calls import is_students

ON_THE_GRADER = {"numpy", "scipy", "matplotlib", "IPython", "__main__", *sys.stdlib_module_names}
# Names that a NumPy which the course allows still has, and a later one does not.
LEFT_NUMPY = """
    float_ complex_ Inf Infinity infty NINF PINF NaN NAN mat product cumproduct round_ alltrue
    sometrue asfarray row_stack trapz in1d math
"""


def squeezed_code(source: str) -> str:
    return re.sub(r"#.*|\s+", "", source)


def stamp_of(squeezed: str) -> str:
    return f"{len(squeezed)}:{hashlib.sha256(squeezed.encode(errors='replace')).hexdigest()[:16]}"


def source_of(function: Any) -> str:
    try:
        return inspect.getsource(function)
    except (OSError, TypeError, SyntaxError, tokenize.TokenError):
        return ""


def stamp(function: Any) -> str:
    """Return what tells this function's text from any other, or "" if its text is not known."""
    source = source_of(function)
    as_typed = source.startswith("def ") and "get_ipython()" not in source
    return stamp_of(squeezed_code(source)) if as_typed else ""


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from instructions(constant)


def home(value: Any) -> str:
    """Return the name of the module that a value is, or comes from."""
    if inspect.ismodule(value):
        return value.__name__
    return str(getattr(value, "__module__", None) or type(value).__module__)


def nests_quotes(source: str) -> bool:
    """Say whether an f-string holds its own kind of quote, as only Python 3.12 and later allow."""
    enclosing: list[str] = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        kind, text = tokenize.tok_name[token.type], token.string.lstrip("fFrRbBuU")
        if kind in ("STRING", "FSTRING_START") and text.startswith(tuple(enclosing)):
            return True
        if kind == "FSTRING_START":
            enclosing.append(text)
        elif kind == "FSTRING_END":
            enclosing.pop()
    return False


def needs(function: FunctionType, namespace: dict[str, Any], seen: list[Any]) -> Iterator[str]:
    """Yield what a function and the student's helpers use, which may not reach the grader."""
    seen.append(function)
    used, modules, previous = [*(function.__defaults__ or ())], [function.__module__], None
    for step in instructions(function.__code__):
        is_attribute = step.opname in ("LOAD_ATTR", "LOAD_METHOD")
        if is_attribute and home(previous) == "numpy" and step.argval in LEFT_NUMPY.split():
            yield f"np.{step.argval}, which newer versions of NumPy lack"
        previous = function.__globals__.get(step.argval) if step.opname == "LOAD_GLOBAL" else None
        used.append(previous)
        modules += [step.argval] * (step.opname == "IMPORT_NAME")
    for package in {str(module).partition(".")[0] for module in [*modules, *map(home, used)]}:
        if package in ON_THE_GRADER or package in ("None", __name__.partition(".")[0]):
            continue
        if Path(f"{package}.py").exists() or Path(package).is_dir():
            yield f"your own {package}, so hand that in with the notebook"
        else:
            yield f"{package}, which the grader may not have"
    if sys.version_info >= (3, 12) and nests_quotes(source_of(function)):
        yield "an f-string that holds its own kind of quote, which Python 3.11 cannot read"
    for helper in used:
        if is_students(helper, namespace) and not any(helper is other for other in seen):
            yield from needs(helper, namespace, seen)


def portability_advice(name: str, namespace: dict[str, Any], answers: list[str]) -> list[str]:
    function: Any = namespace.get(name)
    if not is_students(function, namespace):
        return []
    others = [namespace.get(answer) for answer in answers]  # each has a check of its own
    return [
        f"Before you hand in: it uses {need}. An answer that the grader cannot run has to wait "
        "for your instructor."
        for need in sorted(set(needs(function, namespace, others)))
    ]
