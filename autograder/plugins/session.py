"""Runs nbgrader's commands in this process, configured as they would be in a terminal."""

import contextlib
import os
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from nbgrader import converters
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory

from autograder.errors import CourseError
from autograder.plugins.paths import safe_in_globs


@contextlib.contextmanager
def nbgrader_app(course: Path, log_level: int) -> Iterator[NbGrader]:
    # nbgrader runs `alembic` to make a gradebook, and our environment may not be activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    with contextlib.chdir(course):
        app = NbGrader(log_level=log_level)
        app.load_config_file()
        app.coursedir = CourseDirectory(parent=app)
        with safe_in_globs(app.coursedir):
            yield app


def run_converter(app: NbGrader, name: str, assignment: str, force: bool = False) -> None:
    """Run the converter of this name, such as "Autograde", on one assignment."""
    coursedir = CourseDirectory(parent=app, root=app.coursedir.root, assignment_id=assignment)
    try:
        getattr(converters, name)(coursedir=coursedir, parent=app, force=force).start()
    except converters.NbGraderException as error:
        raise CourseError(str(error)) from None
