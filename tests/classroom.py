"""Helpers for tests that grade notebooks with the real nbgrader command."""

import csv
import json
import re

from commands import run
from nbgrader.api import Gradebook


def gradebook(course):
    return Gradebook(f"sqlite:///{course / 'gradebook.db'}")


def marks(course, student, assignment="cost"):
    """Return the automatic marks for a student's functions, as the gradebook has them."""
    with gradebook(course) as book:
        grades = book.find_submission_notebook(assignment, assignment, student).grades
        return {g.name[5:]: g.auto_score for g in grades if g.name.startswith("test_")}


def result(course, student, assignment="cost"):
    return json.loads((course / "autograded" / student / assignment / "result.json").read_bytes())


def exported(course, assignment="cost"):
    run("nbgrader", "export", "--assignment", assignment, cwd=course)
    with (course / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def configure(course, **settings):
    path = course / "backprop.toml"
    for name, value in settings.items():
        path.write_text(re.sub(rf"(?m)^{name} = .*", f"{name} = {value}", path.read_text()))


def new_cell(source, kind="code"):
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **extra}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


FULL = {"sigmoid": 1, "one_hot": 1, "forward": 3, "penalty": 2, "cost": 3}
SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"


def sigmoid_after(*lines):
    """Return a right sigmoid that first runs these lines."""
    return SIGMOID.replace("\n", "".join(f"\n    {line}" for line in lines) + "\n")


def give_mark(course, student, question, score, comment=None, assignment="cost"):
    """Mark by hand, as formgrader does."""
    with gradebook(course) as book:
        cell = f"test_{question}" if question in FULL else question
        grade = book.find_grade(cell, assignment, assignment, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment(question, assignment, assignment, student).manual_comment = comment
        book.db.commit()


def hand_marks(course, student, assignment="cost"):
    """Return the marks, and then the comments, that a marker has given."""
    with gradebook(course) as book:
        notebook = book.find_submission_notebook(assignment, assignment, student)
        return (
            {g.name: g.manual_score for g in notebook.grades if g.manual_score is not None},
            {c.name: c.manual_comment for c in notebook.comments if c.manual_comment},
        )


def autograde(course, *options, check=True):
    return run("nbgrader", "autograde", "cost", *options, cwd=course, check=check)


def append(path, text):
    path.write_text(path.read_text() + text)
