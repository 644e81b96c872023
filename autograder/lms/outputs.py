"""Makes the plain CSV and feedback.zip."""

import csv
import io
import zipfile

from autograder.course.settings import Settings
from autograder.grading.grades import StudentGrade
from autograder.lms import CANVAS
from autograder.lms.record import Record, Student
from autograder.reports.feedback import Feedback
from autograder.spreadsheet import as_text


def plain_csv(grades: dict[str, StudentGrade], names: dict[str, str], late: set[str]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student_id", "name", "score", "max_score", "late", "status"])
    for id_, student_grade in sorted(grades.items()):
        points = [f"{round(value, 2):g}" for value in (student_grade.score, student_grade.maximum)]
        if not student_grade.is_final:
            points = ["", "" if student_grade.result.not_graded else points[1]]
        who = [as_text(id_), as_text(names.get(id_, ""))]
        writer.writerow([*who, *points, "yes" if id_ in late else "", student_grade.status])
    return text.getvalue().encode("utf-8-sig", "replace")  # without a BOM, Excel garbles accents


def feedback_zip(
    assignment: str, grades: dict[str, StudentGrade], record: Record, settings: Settings
) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for id_, student_grade in sorted(grades.items()):
            student = record.students.get(id_, Student(id_))
            if student.feedback or student.system != CANVAS:
                page = Feedback(assignment, student_grade, settings).page()
                archive.writestr(student.feedback or f"{id_}_feedback.html", page)
    return data.getvalue()
