"""Makes an assignment's notebook: the student's or, given a seed, the instructor's source."""

import re
import tomllib
from importlib import resources
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.checker import given
from autograder.checker.codec import pack
from autograder.exercises import suites
from autograder.exercises.references import references
from autograder.notebooks import answers
from autograder.notebooks.page import WRITTEN, functions, parts, support_name, text_digest
from autograder.notebooks.support import support_file
from autograder.settings import Settings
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
    rows = [f"| {text} | {worth:.3g} |" for text, worth in points.items()]
    return "\n".join(["| Graded on | Points |", "|:--|--:|", *rows])


def hidden_file(assignment: str, seed: int) -> tuple[str, str]:
    """Return the name and text of the file of hidden cases.

    It is a notebook in a folder of its own, because nbgrader neither releases nor copies those.
    """
    cases = {name: pack(suites.cases(assignment, name, seed)) for name in functions(assignment)}
    note = new_markdown_cell("The hidden cases are in this notebook's metadata.", id="note")
    text = nbformat.writes(new_notebook(cells=[note], metadata={"cases": cases})) + "\n"
    return f"hidden/{assignment}.ipynb", text


def answer_cells(assignment: str, name: str, settings: Settings) -> list[NotebookNode]:
    reference = references(assignment, [name])[name]
    points = suites.points(assignment, name, settings)
    answer, test = answers.stub(reference), [f"from {support_name(assignment)} import check"]
    if settings.seed is not None:
        answer = answers.solution(reference, [*functions(assignment), *vars(given)])
        use_hidden = f'check = check.with_hidden_cases("{name}")'
        test += ["### BEGIN HIDDEN TESTS", use_hidden, "### END HIDDEN TESTS"]
    test += ["", f'check("{name}", globals())']
    total = round(sum(points.values()), 2)
    return [
        new_markdown_cell(points_table(points), id=f"points_{name}"),
        for_nbgrader(new_code_cell(answer), name, solution=True),
        for_nbgrader(
            new_code_cell("\n".join(test)), f"test_{name}", grade=True, locked=True, points=total
        ),
    ]


def question(text: str, assignment: str, settings: Settings) -> str:
    points = settings.written_points(assignment)
    worth = f"{points:g} points, marked by hand" if points else "for practice, and not marked"
    return f"**Written question** ({worth}). {text}"


def written_cells(assignment: str, text: str, settings: Settings) -> list[NotebookNode]:
    points, answer = settings.written_points(assignment), BLANK_ANSWER
    if settings.seed is not None:
        rubrics = resources.files("autograder.exercises") / "rubrics.toml"
        rubric = tomllib.loads(rubrics.read_text(encoding="utf-8"))[assignment]
        answer = f"=== BEGIN SOLUTION ===\n\n{rubric}\n=== END SOLUTION ==="
    return [
        new_markdown_cell(question(text, assignment, settings), id="question"),
        for_nbgrader(new_markdown_cell(answer), WRITTEN, grade=True, solution=True, points=points),
    ]


def notebook(assignment: str, settings: Settings) -> NotebookNode:
    cells = []
    for number, part in enumerate(parts(assignment)):
        if part.kind == "text":
            cells.append(
                new_markdown_cell(with_book_links(part.text, settings), id=f"text_{number}")
            )
        elif part.kind == "python":
            cells.append(new_code_cell(part.text, id=f"code_{number}"))
        elif part.kind == "answer":
            cells += answer_cells(assignment, part.text, settings)
        elif part.kind == WRITTEN:
            cells += written_cells(assignment, part.text, settings)
        elif part.kind == "downloads":
            cells.append(new_markdown_cell(how_to_work(assignment), id="how_to_work"))
        else:
            raise ValueError(f"{assignment}.md uses {{{part.kind}}}, which a notebook cannot show")
    for cell in cells:
        if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.metadata.given = text_digest(cell.source)
    setup = next(cell for cell in cells if cell.cell_type == "code")
    for_nbgrader(setup, "setup", locked=True)
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def how_to_work(assignment: str) -> str:
    return (
        f"Keep `{support_name(assignment)}.py` in the same folder as this notebook. In Colab, "
        "upload it through the Files panel. Replace each `raise NotImplementedError()` with your "
        "answer, run that cell, then run the check below it. You may add cells, imports and "
        "helper functions. Grading uses these checks, and more cases of the same kinds."
    )


def files(assignment: str, settings: Settings) -> dict[str, str]:
    """Return the text of the notebook, its support file and any hidden cases, by file name."""
    hidden = [] if settings.seed is None else [hidden_file(assignment, settings.seed)]
    return dict(hidden) | {
        f"{assignment}.ipynb": nbformat.writes(notebook(assignment, settings)) + "\n",
        f"{support_name(assignment)}.py": support_file(assignment, settings),
    }
