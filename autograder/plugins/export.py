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
from autograder.grading.answer_key import is_ours
from autograder.grading.grades import StudentGrade, class_grades
from autograder.spreadsheet import as_text

COLUMNS = (
    "assignment duedate timestamp student_id last_name first_name email "
    "raw_score late_submission_penalty score max_score status"
)


def scores_and_status(
    submission: SubmittedAssignment | None, student_grade: StudentGrade | None, handed_in: bool
) -> list[Any]:
    if student_grade and (student_grade.result.not_graded or student_grade.held):
        return [None, None, None, student_grade.status]
    if student_grade:
        raw = sum(mark.score or 0 for mark in student_grade.marks.values())
        scores = (raw, student_grade.late_penalty, student_grade.score)
        return [*(round(float(score), 6) for score in scores), student_grade.status]
    if submission:
        raw, penalty = submission.score, submission.late_submission_penalty
        return [raw, penalty, max(0.0, raw - penalty), "graded"]
    return [None, None, None, "not graded"] if handed_in else [0.0, 0.0, 0.0, "no submission"]


def rows(
    gradebook: Gradebook, course: CourseDirectory, assignment: Assignment
) -> Iterator[list[Any]]:
    name, maximum = assignment.name, assignment.max_score
    known = class_grades(gradebook, course, name) if is_ours(course, name) else {}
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
