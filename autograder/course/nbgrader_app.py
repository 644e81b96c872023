"""Runs nbgrader in this process, configured as it would be in a terminal."""

import contextlib
import copy
import os
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import JSONFileConfigLoader, PyFileConfigLoader

from autograder.course.paths import safe_in_globs
from autograder.errors import CourseError


def require_sound_configuration(course: Path) -> None:
    """nbgrader only logs an error in its configuration, and goes on without it."""
    for suffix, loader in ((".py", PyFileConfigLoader), (".json", JSONFileConfigLoader)):
        path = course / f"nbgrader_config{suffix}"
        try:
            if path.exists():
                loader(path.name, str(course)).load_config()
        except Exception as error:
            raise CourseError(f"{path} is broken, so nothing was done: {error!r}") from None


@contextlib.contextmanager
def nbgrader_app(course: Path, log_level: int) -> Iterator[NbGrader]:
    # nbgrader runs `alembic` to make a gradebook, and our environment may not be activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    with contextlib.chdir(course):
        require_sound_configuration(Path())
        app = NbGrader(log_level=log_level)
        app.init_syspath()  # a plug-in of the instructor's may be in the course's folder
        app.load_config_file()
        app.coursedir = CourseDirectory(parent=app)
        with safe_in_globs(app.coursedir):
            yield app


def directory_of(app: NbGrader, assignment: str, **layout: str) -> CourseDirectory:
    chosen = {"assignment_id": assignment, "student_id": "*", "notebook_id": "*"}
    # On Windows, nbgrader cannot match a folder whose name is written with a forward slash.
    layout = {setting: str(Path(folder)) for setting, folder in layout.items()}
    return CourseDirectory(parent=app, root=app.coursedir.root, **chosen, **layout)


def generate_assignment(
    app: NbGrader, assignment: str, force: bool = False, rehearsal: bool = False, **layout: str
) -> None:
    """Make the students' copy and, unless this is a rehearsal, enter it in the gradebook."""
    config = copy.deepcopy(app.config)
    config.SaveCells.enabled = not rehearsal
    course = directory_of(app, assignment, **layout)
    converter = GenerateAssignment(course, parent=app, config=config, force=force)
    converter.no_database = rehearsal
    try:
        converter.start()
    except NbGraderException:
        raise CourseError(f"nbgrader cannot use source/{assignment}, as it says above.") from None
