"""Writes the grades when `nbgrader export` is used: nbgrader's columns, and then a status."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.api import Assignment, Gradebook, SubmittedAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import ExportPlugin

from autograder.files import write_whole
from autograder.grading.master import is_ours
from autograder.grading.standing import Standing, standings
from autograder.spreadsheet import as_text

COLUMNS = (
    "assignment duedate timestamp student_id last_name first_name email "
    "raw_score late_submission_penalty score max_score status"
)


def scores_and_status(
    submission: SubmittedAssignment | None, standing: Standing | None, handed_in: bool
) -> list[Any]:
    if standing and (standing.result.not_graded or standing.held):
        return [None, None, None, standing.status]
    if standing:
        raw = sum(mark.score or 0 for mark in standing.marks.values())
        scores = (raw, standing.late_penalty, standing.score)
        return [*(round(float(score), 6) for score in scores), standing.status]
    if submission:
        raw, penalty = submission.score, submission.late_submission_penalty
        return [raw, penalty, max(0.0, raw - penalty), "graded"]
    return [None, None, None, "not graded"] if handed_in else [0.0, 0.0, 0.0, "no submission"]


def rows(
    gradebook: Gradebook, course: CourseDirectory, assignment: Assignment
) -> Iterator[list[Any]]:
    name, maximum = assignment.name, assignment.max_score
    known = standings(gradebook, course, name) if is_ours(course, name) else {}
    submissions = {s.student_id: s for s in gradebook.assignment_submissions(name)}
    for student in gradebook.students:
        submission = submissions.get(student.id)
        handed_in = Path(course.format_path(course.submitted_directory, student.id, name)).exists()
        *scores, status = scores_and_status(submission, known.get(student.id), handed_in)
        when = [assignment.duedate, submission and submission.timestamp]
        who = [student.id, student.last_name, student.first_name, student.email]
        yield [name, *when, *who, *scores, maximum, status]


class SafeCsvExport(ExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        path, students = Path(self.to or "grades.csv"), set(map(str, self.student))
        self.log.info("Exporting grades to %s", path)
        table = [
            [as_text(cell) if isinstance(cell, str) else cell for cell in row]
            for assignment in gradebook.assignments
            if not self.assignment or assignment.name in map(str, self.assignment)
            for row in rows(gradebook, self.parent.coursedir, assignment)
            if not students or row[3] in students
        ]
        text = io.StringIO()
        csv.writer(text).writerows([COLUMNS.split(), *table])
        write_whole(path, text.getvalue())
