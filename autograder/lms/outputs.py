"""Makes the plain CSV and feedback.zip."""

import csv
import io
import zipfile

from autograder.grading.standing import Standing
from autograder.lms import CANVAS
from autograder.lms.record import Record, Student
from autograder.pages.feedback import feedback_page
from autograder.spreadsheet import as_text


def plain_csv(standings: dict[str, Standing], names: dict[str, str], late: set[str]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student_id", "name", "score", "max_score", "late", "status"])
    for id_, standing in sorted(standings.items()):
        points = [f"{round(value, 2):g}" for value in (standing.score, standing.maximum)]
        if not standing.is_final:
            points = ["", "" if standing.result.not_graded else points[1]]
        who = [as_text(id_), as_text(names.get(id_, ""))]
        writer.writerow([*who, *points, "yes" if id_ in late else "", standing.status])
    return text.getvalue().encode("utf-8-sig", "replace")  # without a BOM, Excel garbles accents


def feedback_zip(assignment: str, standings: dict[str, Standing], record: Record) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for id_, standing in sorted(standings.items()):
            student = record.students.get(id_, Student(id_))
            if student.feedback or student.system != CANVAS:
                page = feedback_page(assignment, standing).encode(errors="replace")
                archive.writestr(student.feedback or f"{id_}_feedback.html", page)
    return data.getvalue()
