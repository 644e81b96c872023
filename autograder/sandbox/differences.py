"""Holds an answer whose mark could depend on how WebAssembly differs from native Python."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from autograder.checker.calls import Outcome
from autograder.sandbox.imports import Imports
from autograder.sandbox.statements import Statement

# What a mistake raises anywhere. Any other error, such as for want of a thread, is in doubt.
PLAIN_ERRORS = """
    AssertionError AttributeError AxisError EOFError IndexError KeyError LinAlgError MemoryError
    NameError NotImplementedError OverflowError RecursionError StopIteration SystemExit TypeError
    UFuncTypeError UnboundLocalError ValueError ZeroDivisionError
"""
# So is a plain one, if it speaks of the size of an integer, or of something that is missing.
TELLTALE = re.compile(
    r"for u?int32|int64.*int32|C s?size_t|C (unsigned )?(long|int)|index-sized|too big|"
    r"dimension exceeded|not (available|supported on)"
)

# Code is suspect if it has a word from each half of a pair.
WATCHES_FOR_ERRORS = [
    ("errstate seterr", "'raise' 'call' 'log'"),
    ("simplefilter filterwarnings", "'error'"),
    ("catch_warnings", "record"),
]
NEEDS_WIDE_INTEGERS = [
    (
        "arange indices randint iinfo maxsize int_ intp (int) (7)",
        "cumprod prod power left_shift iinfo maxsize << ** large",
    )
]
LARGE = 2**15  # a product of two smaller numbers fits in 32 bits
NO_ERRORS = "it watches for floating-point errors, which WebAssembly does not report."
NARROW = "it may need integers of more than 32 bits, which are not the default in WebAssembly."


def words_in(node: ast.AST) -> Iterator[str]:
    """Yield the names and strings in one node, and a word for each way to overflow an integer."""
    match node:
        case ast.Name(id=word) | ast.Attribute(attr=word) | ast.alias(name=word):
            yield word
        case ast.Constant(value=str(text)):
            yield repr(text)
        case ast.Constant(value=int(number) | float(number)) if number >= LARGE:
            yield "large"
        case ast.LShift():
            yield "<<"
        case ast.BinOp(op=ast.Pow(), right=ast.Constant(value=2 | float())):
            pass  # a square or a root
        case ast.BinOp(op=ast.Pow()) | ast.AugAssign(op=ast.Pow()):
            yield "**"
        case ast.Call(func=function, args=args, keywords=keywords):
            yield from (keyword.arg for keyword in keywords if keyword.arg)
            passed = [*args, *(keyword.value for keyword in keywords)]
            if any(ast.unparse(value) in ("int", "'int'") for value in passed):
                yield "(int)"  # as in astype(int)
            makes_an_array = re.search(r"(array|power|prod)$", ast.unparse(function))
            if makes_an_array and args and re.fullmatch(r"[-\d\s,()\[\]]+", ast.unparse(args[0])):
                yield "(7)"  # as in np.power(7, k)


def vocabulary(trees: Iterable[ast.AST]) -> set[str]:
    return {word for tree in trees for node in ast.walk(tree) for word in words_in(node)}


def has_a_pair(words: set[str], pairs: list[tuple[str, str]]) -> bool:
    return any(all(words.intersection(half.split()) for half in pair) for pair in pairs)


@cache
def vocabulary_of(file: Path) -> set[str]:
    try:
        return vocabulary([ast.parse(file.read_bytes())])
    except (OSError, SyntaxError, ValueError):  # then it did not run
        return set()


class Differences:
    """Knows the code behind each answer, and so whether to trust what a call of it gave."""

    def __init__(
        self, behind: dict[str, list[Statement]], imports: Imports, support: Iterable[str]
    ) -> None:
        self.words = {name: vocabulary(s.node for s in behind[name]) for name in behind}
        self.imports, self.support = imports, set(support)

    def reviewed(self, name: str, outcome: Outcome) -> Outcome:
        own = self.imports.files_run - self.support  # any call may import more of them
        words = self.words[name].union(*(vocabulary_of(self.imports.folder / file) for file in own))
        if has_a_pair(words, WATCHES_FOR_ERRORS):
            # It could pass here and fail natively, and a doubt holds only an answer that fails.
            return Outcome(error=f"It cannot be judged here, because {NO_ERRORS}", doubt=NO_ERRORS)
        is_unusual = outcome.raised[:1].isupper() and outcome.raised not in PLAIN_ERRORS.split()
        if is_unusual or TELLTALE.search(outcome.error):
            doubt = f"its error may come from running in WebAssembly ({outcome.error})."
            outcome.doubt = outcome.doubt or doubt
        elif has_a_pair(words, NEEDS_WIDE_INTEGERS):
            outcome.doubt = outcome.doubt or NARROW
        return outcome
