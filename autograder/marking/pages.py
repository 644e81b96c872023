"""Writes the pages on which answers are marked."""

import base64
import hashlib
from pathlib import Path

from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.grading.answer_key import read_notebook
from autograder.grading.batch import RELEASE
from autograder.lms.classroom import Classroom
from autograder.marking.items import Item, item, item_id
from autograder.marking.questions import question
from autograder.reports import templates
from autograder.sources import PACKAGE


def items_to_mark(classroom: Classroom, again: bool) -> list[Item]:
    grades, key = classroom.grades(), classroom.answer_key()
    assignment, found = classroom.assignment, []
    if not grades or any(g.result.is_stale or g.result.release != RELEASE for g in grades.values()):
        raise CourseError(f"Some work has not been graded. Run `nbgrader autograde {assignment}`.")
    for student, grade in grades.items():
        for name, mark in grade.marks.items():
            if mark.score is None or (again and mark.by_hand):
                id_ = item_id(classroom.settings.seed, assignment, student, name)
                found.append(item(id_, name, grade, classroom.submitted(student), key))
    # By question, so that one rubric is in mind at a time, and then in no order of names.
    return sorted(found, key=lambda each: (each.question in key.suites, each.question, each.id))


def write_pages(classroom: Classroom, out: Path, shares: int, again: bool) -> dict[Path, int]:
    """Return each page that was written, with its number of answers."""
    items, key = items_to_mark(classroom, again), classroom.answer_key()
    source = read_notebook(classroom.source / f"{key.name}.ipynb")
    questions = {name: vars(question(name, key, source)) for name in {i.question for i in items}}
    script = (PACKAGE / "reports" / "marking.js").read_text(encoding="utf-8")
    for old in [*out.glob("marking.html"), *out.glob("marking-[0-9]*.html")]:
        old.unlink()  # or it could be handed out again. Marks are in browsers, and not in the page
    written = {}
    for number in range(min(shares, len(items))):
        own = items[number::shares]
        path = out / (f"marking-{number + 1}.html" if shares > 1 else "marking.html")
        page = templates.get_template("marking.html").render(
            course=classroom.settings.title,
            assignment=key.name,
            share=f"{number + 1} of {shares}" if shares > 1 else "",
            data={"assignment": key.name, "questions": questions, "items": list(map(vars, own))},
            script=script,
            script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        write_whole(path, page)
        written[path] = len(own)
    return written
