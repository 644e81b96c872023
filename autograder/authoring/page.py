"""Reads an exercise page as a sequence of parts, and names the cells that are made from them."""

import hashlib
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

WRITTEN = "written"
SETUP = "setup"
TEST_PREFIX = "test_"
SUPPORT_OPENING = '"""Checks your answers in '
DIGEST_KEY = "given"  # in a text cell's metadata: a digest of the text that it was released with


@dataclass(frozen=True)
class Part:
    kind: str  # "text", "python", or a directive: "answer", "written" or "downloads"
    text: str  # for an answer, the function's name
    line: int


def without_demos(source: str) -> str:
    """Blank out the blocks that are for the book alone, so that no cell's number changes."""
    lines = source.split("\n")
    for token in MarkdownIt().parse(source):
        if token.map and token.level == 0 and token.info.strip() == "{demo}":
            lines[slice(*token.map)] = [""] * (token.map[1] - token.map[0])
    return "\n".join(lines)


@cache
def parts_of(source: str) -> list[Part]:
    source = without_demos(source)
    lines, found, done = source.split("\n"), [], 0
    for token in MarkdownIt().parse(source):
        kind, _, argument = token.info.strip().partition(" ")
        if token.map and token.level == 0 and (kind == "python" or kind.startswith("{")):
            found.append(Part("text", "\n".join(lines[done : token.map[0]]).strip(), done + 1))
            text = argument.strip() or token.content.strip()
            found.append(Part(kind.strip("{}"), text, token.map[0] + 1))
            done = token.map[1]
    found.append(Part("text", "\n".join(lines[done:]).strip(), done + 1))
    return [part for part in found if part.text or part.kind != "text"]


def functions_in(parts: list[Part]) -> list[str]:
    return [part.text for part in parts if part.kind == "answer"]


def cell_testing(function: str) -> str:
    """Return the grade_id of a function's test cell."""
    return TEST_PREFIX + function


def text_digest(source: str) -> str:
    """Kept with each text cell, to tell it from the student's words in any later release."""
    return hashlib.sha256("".join(source.split()).encode()).hexdigest()[:16]


def support_name(assignment: str) -> str:
    """Return the name of the module that stands beside the notebook."""
    return f"{assignment}_checks"
