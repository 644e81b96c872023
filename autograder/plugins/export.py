"""Writes the grades when `nbgrader export` is used: nbgrader's columns, and then a status."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.api import Assignment, Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import ExportPlugin

from autograder.files import write_whole
from autograder.reports.term import AssignmentColumn, State, roster_of
from autograder.spreadsheet import as_csv

COLUMNS = (
    "assignment duedate timestamp student_id last_name first_name email "
    "raw_score late_submission_penalty score max_score status"
)


def scores_and_status(column: AssignmentColumn, student: str) -> list[Any]:
    cell = column.cell(student)
    grade, submission = cell.detail, column.submissions.get(student)
    if column.is_dropped:
        return [None, None, None, "dropped"]
    if cell.state in (State.EXCUSED, State.NOT_DUE):
        return [None, None, None, cell.state]
    if cell.state is State.MISSING:
        return [0.0, 0.0, 0.0, "no submission"]
    if grade and (grade.result.not_graded or grade.held):
        return [None, None, None, grade.status]
    if grade:
        scores = (grade.earned, grade.late_penalty, grade.score)
        return [*(round(float(score), 6) for score in scores), grade.status]
    if submission:
        raw, penalty = submission.score, submission.late_submission_penalty
        status = "graded" if cell.state is State.GRADED else "awaits marking"
        return [raw, penalty, max(0.0, raw - penalty), status]
    return [None, None, None, "not graded"]


def rows(
    gradebook: Gradebook, course: CourseDirectory, assignment: Assignment
) -> Iterator[list[Any]]:
    column = AssignmentColumn(gradebook, course, assignment)
    known = {student.id: student for student in gradebook.students}
    for id_, name in roster_of(gradebook, [column]).items():
        entry, submission = known.get(id_), column.submissions.get(column.deadlines.work_of(id_))
        *scores, status = scores_and_status(column, id_)
        when = [
            column.deadlines.due(id_) or assignment.duedate,
            submission and submission.timestamp,
        ]
        who = [entry.last_name, entry.first_name, entry.email] if entry else [name, None, None]
        yield [assignment.name, *when, id_, *who, *scores, column.maximum, status]


class SafeCsvExport(ExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        path, students = Path(self.to or "grades.csv"), set(map(str, self.student))
        self.log.info("Exporting grades to %s", path)
        table = [
            row
            for assignment in gradebook.assignments
            if not self.assignment or assignment.name in map(str, self.assignment)
            for row in rows(gradebook, self.parent.coursedir, assignment)
            if not students or row[3] in students
        ]
        write_whole(path, as_csv([COLUMNS.split(), *table], for_excel=False))
