"""Lays a student's cells over the trusted notebook: which is which, and what needed repair."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbgrader import utils

from autograder.authoring.page import SETUP, TEST_PREFIX, text_digest
from autograder.grading.answer_key import AnswerKey, grade_id
from autograder.grading.submission import Cell

# A comment, a long string, five words in a row or three in quotes, or a script with no spaces.
PROSE = re.compile(r"#|\"{3}|'{3}|(\b[^\W\d_]+[,.;]? +){4}\w|[^\x00-\x7f]{8}|[\"']\w+( \w+){2}")


@dataclass
class Rebuilt:
    code: list[str] = field(default_factory=list)  # to run, in the student's order
    answers: dict[str, str] = field(default_factory=dict)  # by grade_id
    # The student's own cells, by the position of the trusted cell that they follow.
    own: dict[int, list[Cell]] = field(default_factory=lambda: defaultdict(list))
    written: dict[str, str] = field(default_factory=dict)  # all that may be each written answer
    # For each written answer, the words and pictures that are in its place.
    marked_on: dict[str, list[str]] = field(default_factory=dict)
    prose: list[str] = field(default_factory=list)  # in their own cells: it may be a written answer
    checked_after: dict[str, int] = field(default_factory=dict)  # how much code precedes a check
    repairs: list[str] = field(default_factory=list)


def squeezed(source: str) -> str:
    # An instructor may hand in the source notebook, to see it earn full marks.
    return "".join(re.sub(r"### BEGIN HIDDEN TESTS\n.*\n### END HIDDEN TESTS", "", source).split())


def defines(cell: Cell, name: str) -> bool:
    return cell.is_code and bool(re.search(rf"(?m)^(def +{name}\b|{name} *= *lambda)", cell.source))


def foreignness(cells: list[Cell], answer_key: AnswerKey) -> str:
    """Say why a notebook is not this assignment's, or return "" if it is."""
    code = "\n".join(cell.source for cell in cells if cell.is_code)
    named = re.findall(r"from (\w+)_checks import check\b", code)
    if answer_key.name in named or any(cell.grade_id in answer_key.suites for cell in cells):
        return ""
    if named:
        return f"is the notebook for {named[0]}, not for {answer_key.name}"
    if not any(defines(cell, name) for cell in cells for name in answer_key.suites):
        return f"holds none of the functions of {answer_key.name}"
    return ""


def place(cells: list[Cell], trusted: list[NotebookNode]) -> list[int | None]:
    """Return, for each cell, the position of the trusted cell that it is a copy of."""
    by_name = {grade_id(cell) or cell.get("id"): at for at, cell in enumerate(trusted)}
    by_text = {squeezed(cell.source): at for at, cell in enumerate(trusted)}
    # Text comes before the id, because an added block renumbers the plain cells below it.
    places = [
        by_name.get(cell.grade_id, by_text.get(squeezed(cell.source), by_name.get(cell.cell_id)))
        for cell in cells
    ]
    for at, answer in enumerate(trusted):
        if utils.is_solution(answer) and at not in places:
            # A function is known by its name, and a written answer by the question above it.
            for index in reversed(range(len(cells))):
                is_below = index and places[index - 1] == at - 1 and not cells[index].is_code
                fits = (
                    is_below
                    if answer.cell_type != "code"
                    else defines(cells[index], grade_id(answer))
                )
                if places[index] is None and fits:
                    places[index] = at
                    break
    return places


def rebuild(cells: list[Cell], answer_key: AnswerKey) -> Rebuilt:
    trusted, rebuilt = answer_key.notebook.cells, Rebuilt()
    places = place(cells, trusted)
    rebuilt.code = [cell.source for cell in trusted if grade_id(cell) == SETUP]
    edited, last, pictures = [], 0, defaultdict[int, list[str]](list)
    for cell, at in zip(cells, places, strict=True):
        last = last if at is None else at
        name = "" if at is None else grade_id(trusted[at])
        if name.startswith(TEST_PREFIX):
            rebuilt.checked_after[name.removeprefix(TEST_PREFIX)] = len(rebuilt.code)
        if at is not None and squeezed(cell.source) == squeezed(trusted[at].source):
            # An untouched stub is run, so that it is reported as unwritten and not as missing.
            rebuilt.code += [trusted[at].source] * (name in answer_key.suites)
            continue
        if cell.digest and cell.digest == text_digest(cell.source):
            continue  # our own text, from before the course's points or wording changed
        if name in answer_key.suites and not cell.is_code and re.search(r"(?m)^def ", cell.source):
            rebuilt.repairs.append(f"The cell for {name} had been made a text cell, and was run.")
            cell = Cell(True, cell.source)
        pictures[last] += [cell.picture] * bool(cell.picture)
        if cell.is_code:
            rebuilt.code.append(cell.source)
        is_answer = at is not None and utils.is_solution(trusted[at])
        if is_answer and name not in rebuilt.answers:
            rebuilt.answers[name] = cell.source
        elif cell.source.strip():
            rebuilt.own[last].append(cell)
            edited += [name] * bool(name and not is_answer)
    helpers = trusted_helpers(trusted, "\n".join(rebuilt.code))
    rebuilt.code[1:1] = helpers
    rebuilt.checked_after = {name: at + len(helpers) for name, at in rebuilt.checked_after.items()}
    rebuilt.prose = prose_in([cell for own in rebuilt.own.values() for cell in own], trusted)
    for at, cell in enumerate(trusted):
        if grade_id(cell) in answer_key.written:
            # An answer may have been typed into the question, or into a new cell after it.
            name, nearby = grade_id(cell), rebuilt.own[at - 1] + rebuilt.own[at]
            answer = rebuilt.answers.get(name, "")
            rebuilt.written[name] = "\n\n".join([answer, *(c.source for c in nearby)]).strip()
            alike = (c.source for c in nearby if c.is_code == (cell.cell_type == "code"))
            words = " ".join([answer, *alike]).split() + pictures[at - 1] + pictures[at]
            rebuilt.marked_on[name] = words
    rebuilt.repairs += damage(cells, places, trusted, edited)
    return rebuilt


def code_of(name: str, rebuilt: Rebuilt, answer_key: AnswerKey) -> str:
    """Return the cells of the student's own that define a function."""
    stubs = {cell.source for cell in answer_key.notebook.cells}
    found = [code for code in rebuilt.code if defines(Cell(True, code), name) and code not in stubs]
    return "\n\n".join(dict.fromkeys(found)) or rebuilt.answers.get(name, "")


def prose_in(own: list[Cell], trusted: list[NotebookNode]) -> list[str]:
    """Return the text cells, and the lines of code that hold words in a comment or string."""
    ours = {line for cell in trusted for line in cell.source.split("\n")}
    code = (line for cell in own if cell.is_code for line in cell.source.split("\n"))
    texts = [cell.source + cell.picture for cell in own if not cell.is_code]
    return texts + [line for line in code if line not in ours and PROSE.search(line)]


def trusted_helpers(trusted: list[NotebookNode], code: str) -> list[str]:
    """Return the trusted cells that define a function which the student's code calls."""
    return [
        cell.source
        for cell in trusted
        if cell.cell_type == "code" and not grade_id(cell)
        if any(
            re.search(rf"(?m)^[^#\n]*\b{name}\b *[(),\n]", f"{code}\n")
            and f"def {name}(" not in code
            for name in re.findall(r"(?m)^def (\w+)", cell.source)
        )
    ]


def damage(
    cells: list[Cell], places: list[int | None], trusted: list[NotebookNode], edited: list[str]
) -> list[str]:
    named = {at: grade_id(cell) for at, cell in enumerate(trusted) if grade_id(cell)}
    order = list(dict.fromkeys(at for at in places if at in named))
    labelled = {cell.grade_id for cell in cells}
    findings = {
        "Deleted cells were restored": [named[at] for at in named if at not in order],
        "Cells were duplicated": [named[at] for at in order if places.count(at) > 1],
        "Cells had lost their metadata": [named[at] for at in order if named[at] not in labelled],
        "Locked cells were edited, and their code was kept as the student's own": edited,
    }
    repairs = [f"{finding}: {', '.join(names)}." for finding, names in findings.items() if names]
    return repairs + ["The cells were out of order."] * (order != sorted(order))
