"""Where the book's sources are, and what its sections are called."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

PACKAGE = Path(__file__).parent
# A wheel carries the sources inside the package. A checkout has them beside it.
BOOK = PACKAGE / "book_source" if (PACKAGE / "book_source").is_dir() else PACKAGE.parent
CHAPTERS = BOOK / "chapters"


@dataclass
class Section:
    number: str
    title: str
    chapter: str
    address: str  # from the root of the built book


@cache
def sections() -> dict[str, Section]:
    """Return the chapters' labelled sections, by label."""
    found = {}
    for page in CHAPTERS.glob("[0-9][0-9]-*.md"):
        text = page.read_text(encoding="utf-8")
        lines = text.split("\n")
        tokens = MarkdownIt().parse(text)
        starts = [t.map[0] for t in tokens if t.markup == "##" and t.map and not t.level]
        chapter = next(line for line in lines if line.startswith("# ")).removeprefix("# ")
        for count, start in enumerate(starts, 1):
            if label := re.fullmatch(r"\((.+)\)=", lines[start - 1]):
                title = lines[start].removeprefix("## ")
                address = f"chapters/{page.stem}.html#{label[1]}"
                found[label[1]] = Section(f"{int(page.stem[:2])}.{count}", title, chapter, address)
    return found
