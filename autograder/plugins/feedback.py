"""Writes the feedback when `nbgrader generate_feedback` or formgrader's button is used."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateFeedback

from autograder.course.settings import Settings
from autograder.files import write_whole
from autograder.grading.batch import discard_feedback, quiet_permissions
from autograder.grading.grades import class_grades
from autograder.grading.submission import RECEIPTS
from autograder.plugins.claim import as_a_plugin, claim
from autograder.reports.feedback import Feedback


class FeedbackExporter(HTMLExporter):
    """Writes our assignments' pages afresh, where nbgrader would keep any that it found."""

    def __init__(self, parent: GenerateFeedback, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        with as_a_plugin(parent), quiet_permissions(parent.log):
            ours, _ = claim(parent, parent.coursedir.autograded_directory)
            for assignment, folders in ours.items():
                write_pages(parent, assignment, folders)


def write_pages(converter: GenerateFeedback, assignment: str, folders: dict[str, Path]) -> None:
    course, written = converter.coursedir, 0
    settings = Settings.read(Path(course.root))
    with Gradebook(course.db_url, course.course_id) as gradebook:
        found = class_grades(gradebook, course, assignment)
    for student, graded in folders.items():
        folder = Path(course.format_path(course.feedback_directory, student, assignment))
        discard_feedback(folder, assignment)
        cause = found[student].result.not_graded if student in found else "it has no result"
        if cause:
            converter.log.warning(
                "%s gets no feedback on %s, because %s.", student, assignment, cause
            )
            continue
        converter.notebooks = [str(graded / f"{assignment}.ipynb")]
        converter.run_pre_convert_hook()
        write_whole(
            folder / f"{assignment}.html", Feedback(assignment, found[student], settings).page()
        )
        for receipt in (graded / name for name in RECEIPTS if (graded / name).exists()):
            write_whole(folder / receipt.name, receipt.read_bytes())
        converter.set_permissions(assignment, student)
        converter.run_post_convert_hook()
        written += 1
    converter.log.info("Feedback pages written for %s: %d", assignment, written)
