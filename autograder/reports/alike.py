"""Finds work that is the same, word for word, as ours or as another student's.

Short right answers coincide honestly, so only long matches count. Nothing here changes a grade.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from autograder.checker.portability import squeezed_code
from autograder.grading.answer_key import AnswerKey
from autograder.grading.result import Result
from autograder.reports.attention import Kind, Notice
from autograder.sources import CHAPTERS

RUN = 15  # words in a row
TELLING_LINE = 25  # characters, not counting spaces
TELLING_CODE = 120  # characters of such lines, in one function
TELLING_NOTEBOOK = 500  # characters of a student's own code
LISTED = 5


def runs(text: str) -> set[str]:
    words = re.findall(r"\w+", text.casefold())
    return {" ".join(words[at : at + RUN]) for at in range(len(words) - RUN + 1)}


@cache
def runs_in_the_book() -> set[str]:
    return runs("\n".join(path.read_text(encoding="utf-8") for path in CHAPTERS.glob("*.md")))


def lines_of(code: str) -> set[str]:
    return {"".join(line.split()) for line in code.split("\n")}


def like_our_code(result: Result, key: AnswerKey, released: set[str]) -> Iterator[str]:
    for name, solved in zip(key.suites, key.solved[1:], strict=True):
        shared = (lines_of(solved) - released) & lines_of(result.code.get(name, ""))
        if sum(len(line) for line in shared if len(line) >= TELLING_LINE) >= TELLING_CODE:
            yield name


def others(students: list[str], but: str) -> str:
    rest = [student for student in students[: LISTED + 1] if student != but][:LISTED]
    more = len(students) - 1 - len(rest)
    return ", ".join(rest) + (f" and {more} more" if more else "")


def alike(results: dict[str, Result], key: AnswerKey, rubrics: dict[str, str]) -> list[Notice]:
    given = "\n".join(cell.source for cell in key.notebook.cells)
    released, quotable, found = lines_of(given), runs(given), []
    model = runs("\n".join(rubrics.values()))
    with_run, with_code = defaultdict(list), defaultdict(list)
    for id_, result in sorted(results.items()):
        if names := ", ".join(like_our_code(result, key, released)):
            found.append(Notice(Kind.ALIKE, id_, f"Lines of our solution are in {names}."))
        own = runs("\n".join(result.answers.get(name, "") for name in result.to_mark)) - quotable
        if own and (own := own - runs_in_the_book()) & model:
            found.append(Notice(Kind.ALIKE, id_, f'From our model answer: "{min(own & model)}".'))
        for run in own - model:
            with_run[run].append(id_)
        code = "\n".join(result.code.values())
        if len(squeezed_code("\n".join(lines_of(code) - released))) >= TELLING_NOTEBOOK:
            with_code[code].append(id_)
    for students in (group for group in with_code.values() if len(group) > 1):
        said = "All their code is the same as that of {}."
        found += [Notice(Kind.ALIKE, id_, said.format(others(students, id_))) for id_ in students]
    told = set()
    for run, students in sorted(with_run.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        for id_ in (id_ for id_ in students if len(students) > 1 and id_ not in told):
            said = f'Their written answer shares words with {others(students, id_)}: "{run}".'
            found.append(Notice(Kind.ALIKE, id_, said))
            told.add(id_)
    return found
