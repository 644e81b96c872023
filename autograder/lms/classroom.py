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
from autograder.grading.answer_key import AnswerKey, is_ours, read_answer_key
from autograder.grading.batch import PROGRESS, Batch, BatchOutcome
from autograder.grading.gradebook import AssignmentGradebook
from autograder.grading.grades import class_grades
from autograder.lms.record import Record
from autograder.plugins.claim import claim
from autograder.reports.attention import Kind, Notice
from autograder.reports.report import ClassReport


def is_progress(entry: logging.LogRecord) -> bool:
    return entry.msg == PROGRESS


@contextlib.contextmanager
def open_classroom(course: Path, assignment: str) -> Iterator["Classroom"]:
    settings = Settings.read(course)
    with locked(course, finishing=True), nbgrader_app(course, logging.ERROR) as app:
        finish_update(app)
        app.log.setLevel(logging.INFO)
        ours = [name for name in catalogue(Path()) if is_ours(app.coursedir, name)]
        if assignment not in ours:
            raise CourseError(f"This course has no {assignment}. It has {', '.join(ours)}.")
        app.log.addFilter(is_progress)  # all else that the grader says is in the report
        try:
            yield Classroom(app, settings, assignment)
        finally:
            app.log.removeFilter(is_progress)


class Classroom:
    def __init__(self, app: NbGrader, settings: Settings, assignment: str) -> None:
        self.app, self.course = app, app.coursedir
        self.settings, self.assignment, self.root = (
            settings,
            assignment,
            Path(app.coursedir.root).resolve(),
        )

    def gradebook(self) -> Gradebook:
        return Gradebook(self.course.db_url, self.course.course_id)

    def submitted(self, student: str) -> Path:
        step = self.course.submitted_directory
        return Path(self.course.format_path(step, student, self.assignment))

    def answer_key(self) -> AnswerKey:
        source = self.course.format_path(self.course.source_directory, ".", self.assignment)
        with self.gradebook() as gradebook:
            points = AssignmentGradebook(gradebook, self.assignment).points
        return read_answer_key(Path(source), points, self.app.config)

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
        with self.gradebook() as gradebook:
            found = class_grades(gradebook, self.course, self.assignment)
            names = {
                entry.id: " ".join(filter(None, [entry.first_name, entry.last_name]))
                for entry in gradebook.students
            }
        notices = []
        for id_, student in record.students.items():
            if id_ in found:
                kind = Kind.NOT_GRADED if found[id_].result.not_graded else Kind.REPAIRED
                notices += [Notice(kind, id_, note) for note in student.notes]
                notices += [Notice(Kind.LATE, id_)] * student.late
        return ClassReport(self.assignment, self.settings, found, names, notices)


def write_report(course: Path, assignment: str, out: Path) -> Path:
    """Write report.html from the gradebook as it stands."""
    with open_classroom(course, assignment) as classroom:
        report = classroom.report(Record.read(classroom.root, assignment))
    if not report.grades:
        raise CourseError(f"Nothing has been graded. Run `nbgrader autograde {assignment}` first.")
    write_whole(out / "report.html", report.page())
    return out / "report.html"
