"""Makes an assignment's notebook: the student's or, given a seed, the instructor's source."""

import re
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.authoring import answers, suites
from autograder.authoring.assignment import Assignment
from autograder.authoring.grading_data import GradingData, MadeCell
from autograder.authoring.page import (
    DIGEST_KEY,
    SETUP,
    WRITTEN,
    cell_testing,
    support_name,
    text_digest,
)
from autograder.authoring.support import support_file
from autograder.checker.codec import pack
from autograder.checker.notebook import HIDDEN_FILE
from autograder.course.settings import Settings
from autograder.sources import sections

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
BLANK_ANSWER = "YOUR ANSWER HERE"


def for_nbgrader(cell: NotebookNode, grade_id: str, **roles: Any) -> NotebookNode:
    flags = {"grade": False, "locked": False, "solution": False, "task": False} | roles
    cell.metadata.update(nbgrader={"grade_id": grade_id, "schema_version": 3, **flags})
    cell.metadata.deletable = False
    if flags["locked"]:
        cell.metadata.editable = False
    cell.id = grade_id
    return cell


def with_book_links(text: str, settings: Settings) -> str:
    """Rewrite links that work only inside the book."""

    def rewrite(link: re.Match[str]) -> str:
        words, label, page = link.groups()
        if label:
            words = f"{words} (section {sections()[label].number})"
        url = settings.link(sections()[label].address if label else f"chapters/{page}.html")
        return f"[{words}]({url})" if url else words

    return re.sub(r"\[([^\[\]]+)\]\((?:#([\w-]+)|\.\./([\w-]+)\.md)\)", rewrite, text)


def points_table(points: dict[str, float]) -> str:
    if not any(points.values()):
        return "\n".join(["| For practice, checked on |", "|:--|", *(f"| {t} |" for t in points)])
    rows = [f"| {text} | {worth:.3g} |" for text, worth in points.items()]
    return "\n".join(["| Graded on | Points |", "|:--|--:|", *rows])


def answer_cells(assignment: Assignment, name: str, settings: Settings) -> list[NotebookNode]:
    points = suites.points(assignment, name, settings)
    answer = answers.stub(assignment.references[name])
    test = [f"from {support_name(assignment.name)} import check"]
    if settings.seed is not None:
        answer, use_hidden = assignment.solved(name), f'check = check.with_hidden_cases("{name}")'
        test += ["### BEGIN HIDDEN TESTS", use_hidden, "### END HIDDEN TESTS"]
    test += ["", f'check("{name}", globals())']
    roles = {"grade": True, "locked": True, "points": round(sum(points.values()), 2)}
    return [
        new_markdown_cell(points_table(points), id=f"points_{name}"),
        for_nbgrader(new_code_cell(answer), name, solution=True),
        for_nbgrader(new_code_cell("\n".join(test)), cell_testing(name), **roles),
    ]


def question(text: str, assignment: str, settings: Settings) -> str:
    points = settings.written_points(assignment)
    worth = f"{points:g} points, marked by hand" if points else "for practice, and not marked"
    return f"**Written question** ({worth}). {text}"


def written_cells(assignment: Assignment, text: str, settings: Settings) -> list[NotebookNode]:
    points, answer = settings.written_points(assignment.name), BLANK_ANSWER
    if settings.seed is not None:
        answer = f"=== BEGIN SOLUTION ===\n\n{assignment.rubric}\n\n=== END SOLUTION ==="
    return [
        new_markdown_cell(question(text, assignment.name, settings), id="question"),
        for_nbgrader(new_markdown_cell(answer), WRITTEN, grade=True, solution=True, points=points),
    ]


def notebook(assignment: Assignment, settings: Settings) -> NotebookNode:
    cells = []
    for number, part in enumerate(assignment.parts):
        if part.kind == "text":
            text = with_book_links(part.text, settings)
            cells.append(new_markdown_cell(text, id=f"text_{number}"))
        elif part.kind == "python":
            cells.append(new_code_cell(part.text, id=f"code_{number}"))
        elif part.kind == "answer":
            cells += answer_cells(assignment, part.text, settings)
        elif part.kind == WRITTEN:
            cells += written_cells(assignment, part.text, settings)
        else:
            cells.append(new_markdown_cell(how_to_work(assignment.name), id="how_to_work"))
    for cell in cells:
        if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.metadata[DIGEST_KEY] = text_digest(cell.source)
    for_nbgrader(next(cell for cell in cells if cell.cell_type == "code"), SETUP, locked=True)
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def how_to_work(assignment: str) -> str:
    return (
        f"Keep `{support_name(assignment)}.py` in the same folder as this notebook. In Colab, "
        "upload it through the Files panel. Replace each `raise NotImplementedError()` with your "
        "answer, run that cell, then run the check below it. You may add cells, imports and "
        "helper functions. Grading uses these checks, and more cases of the same kinds."
    )


def files(assignment: Assignment, settings: Settings) -> dict[str, str]:
    """Return the text of the notebook, its support file and any hidden cases, by file name."""
    name, made = assignment.name, notebook(assignment, settings)
    packed = suites.packed_suites(assignment, settings)
    support = support_file(assignment, packed, settings)
    texts = {f"{name}.ipynb": nbformat.writes(made) + "\n", f"{support_name(name)}.py": support}
    if settings.seed is not None:
        texts[HIDDEN_FILE.format(name)] = GradingData(
            suites=packed,
            cases={f: pack(suites.cases(assignment, f, settings.seed)) for f in packed},
            given=assignment.given,
            solved=[cell.source for cell in made.cells if cell.id in (SETUP, *packed)],
            cells={cell.id: MadeCell.of(cell) for cell in made.cells},
            points=settings.points.get(name, {}),
            reading=assignment.reading,
            support=text_digest(support),
        ).text()
    return texts
