"""Finds each assignment's files, ours and an instructor's, without running any of them."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError
from autograder.sources import CHAPTERS, PACKAGE

OWN_FOLDER = "assignments"


@dataclass(frozen=True)
class AssignmentFiles:
    name: str
    page: Path
    solution: Path
    checks: Path
    given: Path  # code that students receive beside the checker. Few assignments have this file
    is_own: bool


def require_good_name(name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise CourseError(
            f'"{name}" cannot name an assignment. Start with a letter, and use up to 40 lower-case '
            "letters, digits and underscores."
        )


def catalogue(course: Path | None = None) -> dict[str, AssignmentFiles]:
    """Return our assignments and the course's own. Its own takes the place of ours of that name."""
    found, content = {}, PACKAGE / "exercises"
    for page in sorted((CHAPTERS / "exercises").glob("*.md")):
        name = page.stem
        code = PACKAGE.parent / "solutions" / f"{name}.py", content / f"{name}.py"
        found[name] = AssignmentFiles(name, page, *code, content / f"{name}_given.py", False)
    for folder in sorted((course / OWN_FOLDER).glob("[!._]*")) if course else []:
        if folder.is_dir():
            require_good_name(folder.name)
            page, solution, checks, given = (
                folder / file for file in ("page.md", "solution.py", "checks.py", "given.py")
            )
            found[folder.name] = AssignmentFiles(folder.name, page, solution, checks, given, True)
    return found
