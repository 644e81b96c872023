"""Where each student stands: the gradebook's marks, joined with what the grader found."""

from dataclasses import dataclass, field
from pathlib import Path

from nbgrader.api import Comment, Grade, Gradebook
from nbgrader.coursedir import CourseDirectory

from autograder.course.settings import Settings
from autograder.grading.answer_key import require_points_in_force, source_digest
from autograder.grading.gradebook import AssignmentGradebook
from autograder.grading.lateness import Deadlines, Lateness
from autograder.grading.result import Result, course_digest
from autograder.grading.submission import fingerprint


@dataclass
class Mark:
    score: float | None  # None while it awaits a mark
    maximum: float
    by_hand_score: float | None = None  # what a marker gave, less any extra credit

    @property
    def by_hand(self) -> bool:
        return self.by_hand_score is not None

    @property
    def lost_points(self) -> bool:
        return self.score is not None and round(self.maximum - self.score, 4) > 0


@dataclass
class StudentGrade:
    result: Result
    marks: dict[str, Mark] = field(default_factory=dict)  # by question; empty if not graded
    comments: dict[str, str] = field(default_factory=dict)  # the marker's, by question
    late_penalty: float = 0
    lateness: Lateness | None = None

    @property
    def earned(self) -> float:
        return sum(mark.score or 0 for mark in self.marks.values())

    @property
    def score(self) -> float:
        """The points so far, less any late penalty."""
        return max(0, self.earned - self.late_penalty)

    @property
    def maximum(self) -> float:
        return sum(mark.maximum for mark in self.marks.values())

    @property
    def awaiting(self) -> float:
        """The points that await a mark."""
        return sum(mark.maximum for mark in self.marks.values() if mark.score is None)

    @property
    def held(self) -> dict[str, str]:
        """Why each answer is held. One that has been marked by hand no longer is."""
        return {
            name: why for name, why in self.result.held.items() if self.marks[name].score is None
        }

    @property
    def to_mark(self) -> list[str]:
        """The questions that only a marker can score, and that await one."""
        return [n for n, mark in self.marks.items() if mark.score is None and n not in self.held]

    @property
    def is_final(self) -> bool:
        return not (self.result.not_graded or self.awaiting)

    @property
    def status(self) -> str:
        if self.result.not_graded:
            return f"not graded: {self.result.not_graded}"
        if self.held:
            return f"held: {', '.join(self.held)}"
        return f"{self.awaiting:g} points await marking" if self.awaiting else "graded"


def current_results(
    gradebook: Gradebook, course: CourseDirectory, book: AssignmentGradebook
) -> dict[str, Result]:
    """Return each student's result or, if it is missing or out of date, one that says so."""
    assignment, settings = book.assignment, Settings.read(Path(course.root))

    def folder(step: str, student: str) -> Path:
        return Path(course.format_path(step, student, assignment))

    require_points_in_force(folder(course.source_directory, "."), settings)
    source = source_digest(folder(course.source_directory, "."), book.points)
    handed_in = {path.name for path in Path(course.root, course.submitted_directory).glob("*")}
    found = {}
    for student in handed_in | {student.id for student in gradebook.students}:
        result = Result.read(folder(course.autograded_directory, student))
        submitted = folder(course.submitted_directory, student)
        if not result:
            if submitted.is_dir():
                found[student] = Result(not_graded="the grader has not been run on it")
        elif submitted.is_dir() and not result.is_of(fingerprint(submitted)):
            found[student] = Result(not_graded="it has changed since the grader was last run")
        elif result.course != course_digest(source, settings.limits, result.release):
            found[student] = Result(not_graded="the course has changed since it was last graded")
        else:
            found[student] = result
    return found


def class_grades(
    gradebook: Gradebook, course: CourseDirectory, assignment: str
) -> dict[str, StudentGrade]:
    """Return a StudentGrade for each student who has handed in, graded or not."""
    book, by_notebook = AssignmentGradebook(gradebook, assignment), {}
    found = {id_: StudentGrade(r) for id_, r in current_results(gradebook, course, book).items()}
    submissions = {s.id: s for s in gradebook.assignment_submissions(assignment)}
    notebooks = gradebook.notebook_submissions(assignment, assignment)
    for notebook in notebooks:
        student_grade = found.get(submissions[notebook.assignment_id].student_id)
        if student_grade and not student_grade.result.not_graded:
            by_notebook[notebook.id] = student_grade
    for grade in gradebook.db.query(Grade).filter(Grade.cell_id.in_(book.names)):
        if student_grade := by_notebook.get(grade.notebook_id):
            cell, by_hand = book.names[grade.cell_id], grade.manual_score is not None
            score = grade.score if by_hand or grade.auto_score is not None else None
            student_grade.marks[book.questions[cell]] = Mark(
                score, book.points[cell], grade.manual_score
            )
    for comment in gradebook.db.query(Comment).filter(Comment.cell_id.in_(book.names)):
        if comment.manual_comment and (student_grade := by_notebook.get(comment.notebook_id)):
            student_grade.comments[book.names[comment.cell_id]] = comment.manual_comment
    for own in by_notebook.values():  # in the notebook's order, which the gradebook does not keep
        order = [*(report.name for report in own.result.reports), *own.result.to_mark, *own.marks]
        own.marks = {name: own.marks[name] for name in order if name in own.marks}
    deadlines = Deadlines(Settings.read(Path(course.root)), course, assignment, set(found))
    for notebook in (notebook for notebook in notebooks if notebook.id in by_notebook):
        submission, own = submissions[notebook.assignment_id], by_notebook[notebook.id]
        student = submission.student_id
        folder = Path(course.format_path(course.submitted_directory, student, assignment))
        if lateness := deadlines.lateness(submission, folder):
            own.lateness, own.late_penalty = (
                lateness,
                deadlines.penalty(student, own.earned, lateness),
            )
        notebook.late_submission_penalty = own.late_penalty or None  # for formgrader to show
    gradebook.db.commit()
    for student_grade in found.values():
        if not student_grade.marks and not student_grade.result.not_graded:
            student_grade.result = Result(not_graded="its marks were removed from the gradebook")
    return found
