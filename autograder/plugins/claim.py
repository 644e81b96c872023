"""Shares the work between this course's plug-ins and nbgrader's own converters."""

import contextlib
import fnmatch
import glob
import re
from collections.abc import Iterator
from pathlib import Path

from nbgrader.converters import BaseConverter, NbGraderException

from autograder.course.lock import locked
from autograder.errors import CourseError, plain_faults
from autograder.grading.answer_key import is_ours

Folders = dict[str, dict[str, Path]]  # by assignment, then by student


def claim(converter: BaseConverter, step: str) -> tuple[Folders, bool]:
    """Take our assignments' folders off a converter's list, those without a notebook included.

    Return them, and whether there are any others.
    """
    course = converter.coursedir
    layout = course.format_path(step, "(?P<student>.*)", "(?P<assignment>.*)", escape=True)
    wanted = course.format_path(step, course.student_id, course.assignment_id)
    claimed: Folders = {}
    others = False
    for folder in sorted(glob.glob(wanted)):  # noqa: PTH207 (the converter's keys are these strings)
        if (names := re.fullmatch(layout, folder)) and Path(folder).is_dir():
            student, assignment = names["student"], names["assignment"]
            if assignment not in claimed and not is_ours(course, assignment):
                others = True
                continue
            converter.assignments.pop(folder, None)
            excluded = student in course.student_id_exclude.split(",")
            if not excluded and fnmatch.fnmatch(assignment, course.notebook_id):
                claimed.setdefault(assignment, {})[student] = Path(folder)
    return claimed, others


@contextlib.contextmanager
def as_a_plugin(converter: BaseConverter) -> Iterator[None]:
    """Lock the course, and end any fault in a way that nbgrader and formgrader both report."""
    try:
        with plain_faults(), locked(Path(converter.coursedir.root)):
            yield
    except CourseError as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from error
