"""One assignment's part of nbgrader's gradebook."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from nbgrader.api import (
    Comment,
    Grade,
    Gradebook,
    MissingEntry,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
)

from autograder.authoring.page import cell_testing
from autograder.errors import CourseError
from autograder.grading.history import EarlierMark, History, is_same, rescaled
from autograder.grading.result import Result


def name_of(student: Student) -> str:
    return " ".join(filter(None, [student.first_name, student.last_name]))


@dataclass
class Entry:
    """A student's rows for one question. A function's grade is on its test cell."""

    question: str
    grade: Grade
    comment: Comment | None
    maximum: float

    @property
    def is_marked(self) -> bool:
        numbers = (self.grade.manual_score, self.grade.extra_credit)
        return numbers != (None, None) or bool(self.comment and self.comment.manual_comment)

    def set_aside(self, history: History) -> None:
        """Move what the marker gave to the student's history."""
        mark = EarlierMark(
            self.question,
            history.answers.get(self.question, ""),
            history.work.get(self.question, ""),
            self.grade.manual_score,
            self.grade.extra_credit,
            self.maximum,
            self.comment and self.comment.manual_comment,
        )
        history.earlier += [mark] * (mark not in history.earlier)  # a killed run may have added it
        self.grade.manual_score = self.grade.extra_credit = None
        if self.comment:
            self.comment.manual_comment = None

    def take_back(self, history: History, result: Result) -> None:
        """Restore the last mark that was given to this very answer, if there is one."""
        for mark in reversed(history.earlier):
            if mark.question == self.question and is_same(
                mark.work, mark.answer, self.question, result
            ):
                history.earlier.remove(mark)
                if mark.score is not None:
                    self.grade.manual_score = rescaled(mark.score, mark.maximum, self.maximum)
                    self.grade.needs_manual_grade = False
                self.grade.extra_credit = mark.extra_credit
                if self.comment:
                    self.comment.manual_comment = mark.comment
                return


class AssignmentGradebook:
    def __init__(self, gradebook: Gradebook, assignment: str) -> None:
        self.gradebook, self.assignment = gradebook, assignment
        # Otherwise each student's commit makes the assignment and its cells be read again.
        gradebook.db().expire_on_commit = False
        try:
            notebooks = gradebook.find_assignment(assignment).notebooks
        except MissingEntry:
            notebooks = []
        if not notebooks:
            raise CourseError(f"The gradebook lacks {assignment}. Run `backprop update` first.")
        if [notebook.name for notebook in notebooks] != [assignment]:
            raise CourseError(
                f"{assignment} must hold {assignment}.ipynb alone. Give other notebooks an "
                "assignment of their own."
            )
        self.notebook = notebooks[0]
        graded = [*notebooks[0].grade_cells, *notebooks[0].task_cells]
        self.points = {cell.name: cell.max_score for cell in graded}
        self.names = {cell.id: cell.name for cell in [*graded, *notebooks[0].solution_cells]}
        answers = {cell.name for cell in notebooks[0].solution_cells}
        tested = {cell_testing(name): name for name in answers}
        self.questions = {cell: tested.get(cell, cell) for cell in self.points}

    @cached_property
    def submissions(self) -> dict[str, SubmittedAssignment]:
        return {s.student_id: s for s in self.gradebook.assignment_submissions(self.assignment)}

    @cached_property
    def enrolled(self) -> set[str]:
        return {student.id for student in self.gradebook.students}

    def rows(self, kind: type, submission: SubmittedAssignment) -> dict[str, Grade | Comment]:
        # Naming the cells lets the database use its index, so that time stays linear in the class.
        query = self.gradebook.db.query(kind).filter_by(notebook_id=submission.notebooks[0].id)
        rows = query.filter(kind.cell_id.in_(self.names))  # type: ignore[attr-defined]
        return {self.names[row.cell_id]: row for row in rows}

    def entries(self, submission: SubmittedAssignment) -> list[Entry]:
        return self.paired(self.rows(Grade, submission), self.rows(Comment, submission))

    def paired(self, grades: dict[str, Grade], comments: dict[str, Comment]) -> list[Entry]:
        return [
            Entry(question, grades[cell], comments.get(question), self.points[cell])
            for cell, question in self.questions.items()
        ]

    def enrol(self, student: str) -> None:
        if student not in self.enrolled:
            self.enrolled.add(student)
            self.gradebook.db.add(Student(id=student))

    def entries_of(self, student: str, timestamp: datetime | None) -> list[Entry]:
        """Return a student's entries, which are added if need be. Nothing is committed.

        nbgrader's own way to add them takes three commits, and as long as the grading does.
        """
        if submission := self.submissions.get(student):
            submission.timestamp = timestamp
            return self.entries(submission)
        self.enrol(student)
        submission = self.submissions[student] = SubmittedAssignment(
            assignment_id=self.notebook.assignment_id, student_id=student, timestamp=timestamp
        )
        notebook = SubmittedNotebook(notebook_id=self.notebook.id, assignment=submission)
        cells = self.notebook
        grades, comments = (
            {c.name: kind(cell_id=c.id, notebook=notebook) for c in [*own, *cells.task_cells]}
            for kind, own in ((Grade, cells.grade_cells), (Comment, cells.solution_cells))
        )
        self.gradebook.db.add(submission)
        return self.paired(grades, comments)

    def withdraw(self, student: str) -> None:
        """Take back any automatic marks, so that a submission that was not graded has none."""
        self.enrol(student)
        self.gradebook.db.commit()
        if not (submission := self.submissions.get(student)):
            return
        entries, notebook = self.entries(submission), submission.notebooks[0]
        if not (submission.extension or notebook.flagged or any(e.is_marked for e in entries)):
            self.gradebook.remove_submission(self.assignment, student)
            del self.submissions[student]
            return
        for entry in entries:
            entry.grade.auto_score = None
            entry.grade.needs_manual_grade = entry.grade.manual_score is None
        notebook.late_submission_penalty = None
        self.gradebook.db.commit()


def enter_scores(entries: list[Entry], result: Result) -> None:
    scores: dict[str, float] = {r.name: r.points for r in result.reports if not r.held}
    scores |= {name: 0 for name, written in result.to_mark.items() if not written}
    written = {report.name for report in result.reports if report.written}
    for entry in entries:
        entry.grade.auto_score = scores.get(entry.question) if entry.maximum else 0
        if entry.grade.manual_score is None:
            entry.grade.needs_manual_grade = entry.grade.auto_score is None
        if entry.comment:
            is_blank = entry.question in scores and entry.question not in written
            entry.comment.auto_comment = "No response." if is_blank else None
