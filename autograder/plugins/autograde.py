"""Grades this course's assignments when `nbgrader autograde` or formgrader's button is used."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde

from autograder.course.nbgrader_app import require_sound_configuration
from autograder.course.settings import Settings
from autograder.errors import CourseError
from autograder.grading.batch import Batch
from autograder.plugins.claim import Folders, as_a_plugin, claim
from autograder.reports.attention import Kind


def grade(converter: Autograde, ours: Folders) -> list[str]:
    """Return the lines that say what was left without a grade, and what to do about it."""
    root, problems = Path(converter.coursedir.root), []
    require_sound_configuration(root)
    for assignment, folders in ours.items():
        batch = Batch(converter, Settings.read(root), assignment)
        try:
            batch.run(folders)
        except CourseError as error:
            problems.append(str(error))
        for student, questions in sorted(batch.outcome.set_aside.items()):
            marks = ", ".join(questions)
            converter.log.warning("%s: %s changed. %s", student, marks, Kind.SET_ASIDE.meaning)
        not_graded = [f"{who}, because {why}." for who, why in batch.outcome.not_graded.items()]
        held = [
            f"{who}: {name}, because {why}"
            for who, answers in batch.outcome.held.items()
            for name, why in answers.items()
        ]
        for kind, lines in ((Kind.NOT_GRADED, not_graded), (Kind.HELD, held)):
            if lines:
                problems.append(f"{kind.heading} in {assignment}: {len(lines)}. {kind.meaning}")
                problems += [f"  {line}" for line in sorted(lines)]
    return problems


class OthersOnly(NotebookExporter):
    """nbgrader makes its exporter after listing the submissions, and before converting any.

    At that point this one takes the submissions to this course's assignments off the list.
    """

    def __init__(self, parent: Autograde, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        self.ours, _ = claim(parent, parent.coursedir.submitted_directory)


class Grader(OthersOnly):
    """Grades them too. This is the way in for formgrader, and for other users of nbgrader's API."""

    def __init__(self, parent: Autograde, **kwargs: Any) -> None:
        super().__init__(parent=parent, **kwargs)
        with as_a_plugin(parent):
            if problems := grade(parent, self.ours):
                raise CourseError("\n".join(problems))
