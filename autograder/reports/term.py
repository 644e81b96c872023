"""The whole term: one row for each student, and what lies behind each of their grades."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from nbgrader.api import Assignment, Gradebook
from nbgrader.coursedir import CourseDirectory

from autograder.course.settings import Settings
from autograder.grading import result
from autograder.grading.answer_key import is_ours
from autograder.grading.gradebook import name_of
from autograder.grading.grades import StudentGrade, class_grades
from autograder.grading.history import History, history_file
from autograder.grading.lateness import Deadlines
from autograder.reports import templates
from autograder.spreadsheet import as_csv


class State(StrEnum):
    GRADED = "graded"
    AWAITING = "awaiting"  # a mark, or the grader
    MISSING = "missing"
    EXCUSED = "excused"
    NOT_DUE = "not due"


@dataclass
class TermCell:
    state: State
    maximum: float
    score: float = 0
    detail: StudentGrade | None = None  # for work of ours that was handed in

    def __str__(self) -> str:
        return f"{round(self.score, 2):g}" if self.state is State.GRADED else self.state


@dataclass
class TermRow:
    id: str
    name: str
    cells: dict[str, TermCell] = field(default_factory=dict)  # by assignment

    def count(self, state: State) -> int:
        return sum(cell.state is state for cell in self.cells.values())

    @property
    def out_of(self) -> float:
        """Missing work counts towards this. Work that is excused or not yet due does not."""
        left_out = (State.EXCUSED, State.NOT_DUE)
        return sum(cell.maximum for cell in self.cells.values() if cell.state not in left_out)

    @property
    def totals(self) -> list[str]:
        """The total, what it is out of and the percentage. A total waits for every grade."""
        if self.count(State.AWAITING):
            return ["", f"{round(self.out_of, 2):g}", ""]
        total = sum(cell.score for cell in self.cells.values() if cell.state is State.GRADED)
        percent = f"{100 * total / self.out_of:.1f}" if self.out_of else ""
        return [f"{round(total, 2):g}", f"{round(self.out_of, 2):g}", percent]


class AssignmentColumn:
    """How each student stands on one assignment, ours or an ordinary nbgrader one."""

    def __init__(
        self, gradebook: Gradebook, course: CourseDirectory, assignment: Assignment
    ) -> None:
        self.course, self.name, self.maximum = course, assignment.name, assignment.max_score
        ours = is_ours(course, self.name)
        self.grades = class_grades(gradebook, course, self.name) if ours else {}
        self.submissions = {s.student_id: s for s in gradebook.assignment_submissions(self.name)}
        graded = (
            course.format_path(course.autograded_directory, s, self.name) for s in self.submissions
        )
        self.is_dropped = not ours and any(Path(folder, result.FILE).exists() for folder in graded)
        students = {*self.grades, *(student.id for student in gradebook.students)}
        self.deadlines = Deadlines(Settings.read(Path(course.root)), course, self.name, students)

    def cell(self, student: str) -> TermCell:
        owner = self.deadlines.work_of(student)
        grade, submission = self.grades.get(owner), self.submissions.get(owner)
        if student in self.deadlines.excused:
            return TermCell(State.EXCUSED, self.maximum, detail=grade)
        if grade:
            state = State.GRADED if grade.is_final else State.AWAITING
            return TermCell(state, self.maximum, grade.score, grade)
        if submission and not submission.needs_manual_grade:
            score = max(0, submission.score - submission.late_submission_penalty)
            return TermCell(State.GRADED, self.maximum, score)
        folder = self.course.format_path(self.course.submitted_directory, student, self.name)
        if submission or Path(folder).exists():
            return TermCell(State.AWAITING, self.maximum)
        due = self.deadlines.due(student)
        is_ahead = due and due.astimezone() > datetime.now().astimezone()
        return TermCell(State.NOT_DUE if is_ahead else State.MISSING, self.maximum)


def roster_of(gradebook: Gradebook, columns: list[AssignmentColumn]) -> dict[str, str]:
    """Return the name of everyone in the gradebook, in a sheet or in submitted/."""
    names = {id_: "" for column in columns for id_ in column.grades}
    names |= {id_: e.name for column in columns for id_, e in column.deadlines.roster.items()}
    for student in gradebook.students:
        names[student.id] = name_of(student) or names.get(student.id, "")
    holders = {e.work_of for column in columns for e in column.deadlines.roster.values()}
    groups = holders - {id_ for column in columns for id_ in column.deadlines.roster}
    return {id_: names[id_] for id_ in sorted(names.keys() - groups)}


class Term:
    def __init__(self, gradebook: Gradebook, course: CourseDirectory) -> None:
        self.root = Path(course.root)
        every = [AssignmentColumn(gradebook, course, each) for each in gradebook.assignments]
        # An assignment that nobody has handed in has not been set yet.
        self.columns = [c for c in every if (c.grades or c.submissions) and not c.is_dropped]
        self.rows = [
            TermRow(id_, name, {column.name: column.cell(id_) for column in self.columns})
            for id_, name in roster_of(gradebook, self.columns).items()
        ]

    def history(self, student: str, column: AssignmentColumn) -> History:
        file = history_file(self.root, column.deadlines.work_of(student), column.name)
        return History.read(file, None) or History()

    def csv(self) -> bytes:
        counted = State.MISSING, State.EXCUSED, State.AWAITING
        names = [column.name for column in self.columns]
        header = ["student_id", "name", *names, "total", "out_of", "percent", *counted]
        rows = (
            [row.id, row.name, *row.cells.values(), *row.totals, *map(row.count, counted)]
            for row in self.rows
        )
        return as_csv([header, *rows])

    def page(self, settings: Settings) -> str:
        return templates.get_template("term.html").render(term=self, course=settings.title)
