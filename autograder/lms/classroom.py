"""One assignment in a course folder: its gradebook, its grader and its report."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import Autograde

from autograder.authoring.catalogue import catalogue
from autograder.course.lock import locked
from autograder.course.nbgrader_app import directory_of, nbgrader_app
from autograder.course.settings import Settings
from autograder.course.staging import finish_update
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.grading.answer_key import (
    AnswerKey,
    is_ours,
    read_answer_key,
    read_notebook,
    require_points_in_force,
    rubrics_in,
)
from autograder.grading.batch import PROGRESS, Batch, BatchOutcome
from autograder.grading.gradebook import AssignmentGradebook, name_of
from autograder.grading.grades import StudentGrade, class_grades
from autograder.grading.lateness import Deadlines, time_handed_in
from autograder.lms.record import Record
from autograder.plugins.claim import claim
from autograder.reports.alike import alike
from autograder.reports.attention import Kind, Notice
from autograder.reports.report import ClassReport
from autograder.reports.term import Term

FROM_THE_GRADEBOOK = Kind.NOT_GRADED, Kind.HELD, Kind.AWAITING
NO_TIME = "The LMS says so and gives no time, so nothing is taken off here."


def is_progress(entry: logging.LogRecord) -> bool:
    return entry.msg == PROGRESS


@contextlib.contextmanager
def open_course(course: Path) -> Iterator[NbGrader]:
    """Lock a course, finish any update that was cut short, and load nbgrader's configuration."""
    Settings.read(course)
    with locked(course, finishing=True), nbgrader_app(course, logging.ERROR) as app:
        finish_update(app)
        yield app


@contextlib.contextmanager
def open_classroom(course: Path, assignment: str) -> Iterator["Classroom"]:
    with open_course(course) as app:
        ours = [name for name in catalogue(Path()) if is_ours(app.coursedir, name)]
        if assignment not in ours:
            raise CourseError(f"This course has no {assignment}. It has {', '.join(ours)}.")
        app.log.setLevel(logging.INFO)
        app.log.addFilter(is_progress)  # all else that the grader says is in the report
        try:
            yield Classroom(app, Settings.read(Path()), assignment)
        finally:
            app.log.removeFilter(is_progress)


class Classroom:
    def __init__(self, app: NbGrader, settings: Settings, assignment: str) -> None:
        self.app, self.course = app, app.coursedir
        self.settings, self.assignment = settings, assignment
        self.root = Path(app.coursedir.root).resolve()
        self.source = Path(self.course.format_path(self.course.source_directory, ".", assignment))

    def gradebook(self) -> Gradebook:
        return Gradebook(self.course.db_url, self.course.course_id)

    def submitted(self, student: str) -> Path:
        step = self.course.submitted_directory
        return Path(self.course.format_path(step, student, self.assignment))

    def answer_key(self) -> AnswerKey:
        with self.gradebook() as gradebook:
            points = AssignmentGradebook(gradebook, self.assignment).points
        key = read_answer_key(self.source, points, self.app.config)
        require_points_in_force(self.source, self.settings)
        return key

    def grades(self) -> dict[str, StudentGrade]:
        with self.gradebook() as gradebook:
            return class_grades(gradebook, self.course, self.assignment)

    def require_our_grader(self) -> None:
        if not str(self.app.config.Autograde.exporter_class).startswith("autograder."):
            raise CourseError(
                "nbgrader_config.py does not use this course's grader. Add to it "
                "`from autograder.plugins import configure` and then `configure(c)`."
            )

    def autograde(self) -> BatchOutcome:
        course = directory_of(self.app, self.assignment)
        converter = Autograde(coursedir=course, parent=self.app)
        folders = claim(converter, course.submitted_directory)[0].get(self.assignment, {})
        return Batch(converter, self.settings, self.assignment).run(folders)

    def name_students(self, record: Record) -> None:
        """Let formgrader show names. One that the instructor entered, in two parts, is kept."""
        with self.gradebook() as gradebook:
            for entry in gradebook.students:
                if student := record.students.get(entry.id):
                    entry.email = entry.email or student.email or None
                    if not entry.first_name:
                        entry.last_name = student.name[:128]
            gradebook.db.commit()

    def report(self, record: Record) -> ClassReport:
        grades = self.grades()
        with self.gradebook() as gradebook:
            names = {student.id: name_of(student) for student in gradebook.students}
        names |= {id_: entry.name for id_, entry in record.roster.items() if not names.get(id_)}
        deadlines = Deadlines(self.settings, self.course, self.assignment, {*grades, *names})
        notices = [
            Notice(Kind.EXTENSION, name, f"It fits {' and '.join(fits) or 'no student so far'}.")
            for name, fits in deadlines.unmatched.items()
        ]
        for id_, student in record.students.items():
            if id_ in grades:
                kind = Kind.NOT_GRADED if grades[id_].result.not_graded else Kind.NOTED
                notices += [Notice(kind, id_, note) for note in student.notes]
                if student.late and not time_handed_in(self.submitted(id_)):
                    extended = " They have an extension." * (id_ in deadlines.extensions)
                    notices.append(Notice(Kind.LATE, id_, f"{NO_TIME}{extended}"))
        rubrics = rubrics_in(read_notebook(self.source / f"{self.assignment}.ipynb"))
        results = {id_: grade.result for id_, grade in grades.items()}
        notices += alike(results, self.answer_key(), rubrics)
        return ClassReport(self.assignment, self.settings, grades, names, notices)


def write_report(course: Path, assignment: str, out: Path) -> Path:
    """Write report.html from the gradebook as it stands, with what `grade` last had to say."""
    with open_classroom(course, assignment) as classroom:
        record = Record.read(classroom.root, assignment)
        report = classroom.report(record)
    if not report.grades:
        raise CourseError(f"Nothing has been graded. Run `nbgrader autograde {assignment}` first.")
    still = {kind: report.attention(kind) for kind in FROM_THE_GRADEBOOK}
    for notice in (Notice(Kind[kind], who, detail) for kind, who, detail in record.notices):
        # What it said of work that has been marked or handed in since no longer holds.
        is_over = notice.kind in still and notice.who not in still[notice.kind]
        if not is_over and not (notice.kind is Kind.NOTHING and notice.who in report.grades):
            report.notices.append(notice)
    write_whole(out / "report.html", report.page())
    return out / "report.html"


def write_term_report(course: Path, out: Path) -> list[Path]:
    with open_course(course) as app:
        with Gradebook(app.coursedir.db_url, app.coursedir.course_id) as gradebook:
            term = Term(gradebook, app.coursedir)
        if not term.columns:
            raise CourseError("Nothing has been handed in yet.")
        texts: dict[str, str | bytes] = {
            "report.html": term.page(Settings.read(Path())),
            "totals.csv": term.csv(),
        }
    for name, text in texts.items():
        write_whole(out / name, text)
    return [out / name for name in texts]
