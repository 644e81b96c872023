"""Makes the plain CSV and feedback.zip."""

import io
import zipfile
from collections.abc import Callable
from pathlib import PurePosixPath

from autograder.grading.grades import StudentGrade
from autograder.lms.moodle import Moodle
from autograder.lms.record import Record
from autograder.reports.feedback import Feedback
from autograder.spreadsheet import as_csv


def plain_csv(grades: dict[str, StudentGrade], names: dict[str, str], late: set[str]) -> bytes:
    rows = [["student_id", "name", "score", "max_score", "late", "status"]]
    for id_, student_grade in sorted(grades.items()):
        points = [f"{round(value, 2):g}" for value in (student_grade.score, student_grade.maximum)]
        if not student_grade.is_final:
            points = ["", "" if student_grade.result.not_graded else points[1]]
        is_late = "yes" if id_ in late else ""
        rows.append([id_, names.get(id_, ""), *points, is_late, student_grade.status])
    return as_csv(rows)


def zipped(files: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


# What opens under a name with each ending, the best first.
FORMS: dict[str, Callable[[Feedback], bytes]] = {
    ".ipynb": Feedback.notebook,
    ".html": Feedback.page,
    ".htm": Feedback.page,
    ".zip": lambda feedback: zipped({"feedback.html": feedback.page()}),
    **dict.fromkeys([".txt", ".md", ".py", ""], Feedback.text),
    ".json": Feedback.notebook,
}


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def name_for_upload(id_: str, record: Record) -> str:
    """Return what the LMS wants a student's feedback to be called, or "" if it would take none."""
    entry, student = record.roster.get(id_), record.students.get(id_)
    if student and student.system == Moodle.name and not record.had_sheet:
        return ""  # it may be a group, and Moodle would give the page to whoever has its number
    if entry and entry.work_of:
        return entry.feedback
    return student.feedback if student else ""


def feedback_zip(feedback: dict[str, Feedback], record: Record) -> bytes:
    files = {}
    for id_, each in feedback.items():
        name = name_for_upload(id_, record) or f"{id_}_feedback.html"
        files[name] = FORMS[suffix_of(name)](each)
    return zipped(files)
