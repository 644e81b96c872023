"""Writes the feedback when `nbgrader generate_feedback` or formgrader's button is used."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateFeedback

from autograder.course.settings import Settings
from autograder.files import write_whole
from autograder.grading.batch import discard_feedback, quiet_permissions
from autograder.grading.grades import StudentGrade, class_grades
from autograder.grading.result import Result
from autograder.grading.submission import MAX_NOTEBOOKS, RECEIPTS, is_plain_file
from autograder.plugins.claim import Folders, as_a_plugin, claim
from autograder.reports.feedback import Feedback


class OthersOnly(HTMLExporter):
    """Takes this course's assignments off the converter's list."""

    def __init__(self, parent: GenerateFeedback, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        self.ours, _ = claim(parent, parent.coursedir.autograded_directory)


class FeedbackExporter(OthersOnly):
    """Writes their pages too. This is the way in for formgrader."""

    def __init__(self, parent: GenerateFeedback, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        with as_a_plugin(parent):
            write_feedback(parent, self.ours)


def write_feedback(converter: GenerateFeedback, ours: Folders) -> list[str]:
    """Write the pages afresh, where nbgrader would keep any that it found."""
    course = converter.coursedir
    settings = Settings.read(Path(course.root)) if ours else Settings()
    for assignment, folders in ours.items():
        with Gradebook(course.db_url, course.course_id) as gradebook:
            grades = class_grades(gradebook, course, assignment)
        with quiet_permissions(converter.log):
            for student in folders:
                student_grade = grades.get(
                    student, StudentGrade(Result(not_graded="it has no result"))
                )
                write_page(converter, student, Feedback(assignment, student_grade, settings))
    return []


def write_page(converter: GenerateFeedback, student: str, feedback: Feedback) -> None:
    course, assignment, result = (
        converter.coursedir,
        feedback.assignment,
        feedback.student_grade.result,
    )
    submitted, graded, folder = (
        Path(course.format_path(getattr(course, f"{step}_directory"), student, assignment))
        for step in ("submitted", "autograded", "feedback")
    )
    discard_feedback(folder, assignment)
    if result.is_stale:
        why = result.not_graded
        converter.log.warning("%s gets no feedback on %s, because %s.", student, assignment, why)
        return
    converter.notebooks = [str(graded / f"{assignment}.ipynb")]
    converter.run_pre_convert_hook()
    page, names = feedback.page(), {assignment}
    for name in RECEIPTS:
        if receipt := next(
            (f / name for f in (submitted, graded) if is_plain_file(f / name)), None
        ):
            write_whole(folder / name, receipt.read_bytes())
    if (folder / RECEIPTS[1]).exists():
        # A hub's exchange looks for a page named after each notebook that the student sent.
        names.update(path.stem for path in sorted(submitted.glob("*.ipynb"))[:MAX_NOTEBOOKS])
    for name in names:
        write_whole(folder / f"{name}.html", page)
    converter.set_permissions(assignment, student)
    converter.run_post_convert_hook()
