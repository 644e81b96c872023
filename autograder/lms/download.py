"""What a download holds, whichever system made it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import takewhile

from autograder.grading.submission import is_notebook
from autograder.lms.archive import File, Files, is_zip
from autograder.lms.who import Who

FOLDERS = r"(?:[^/]*/)*?"  # any that the download was unpacked into
Matches = list[re.Match[str]]


@dataclass
class Attempt:
    system: str
    who: Who
    files: Files
    order: str = ""  # sorts after that of the student's earlier attempts, where it is known
    time: str = ""  # when it was handed in, by the LMS's clock, where that is known
    late: bool | None = None  # None where the system does not say
    partners: list[Who] | None = None  # who else it counts for; None where that is not known
    notes: list[str] = field(default_factory=list)
    boilerplate: list[File] = field(default_factory=list)  # the system's own, and not work


@dataclass
class Download:
    """The files, and what helps to tell whose they are."""

    files: Files
    title: str
    assignment: str


def may_be_work(name: str, file: File) -> bool:
    return is_zip(name) or is_notebook(name, file.path)


def unused(files: Files, attempts: list[Attempt]) -> list[str]:
    used = {id(file) for attempt in attempts for file in attempt.files.values()}
    return [name for name, file in files.items() if id(file) not in used]


def grouped(matches: Matches, *fields: str) -> list[Matches]:
    groups = defaultdict(list)
    for match in matches:
        groups[match.group(*fields)].append(match)
    return list(groups.values())


def shared_start(names: list[str], separator: str) -> str:
    """Return the longest start, ending in the separator, that all the names have."""
    parts = zip(*(name.split(separator)[:-1] for name in names), strict=False)
    return "".join(same[0] + separator for same in takewhile(lambda p: len(set(p)) == 1, parts))
