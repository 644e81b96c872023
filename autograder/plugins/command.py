"""Runs an `nbgrader` command, in a course of ours, so that a fault ends in one plain line."""

from pathlib import Path

from nbgrader.apps import AutogradeApp, NbGraderApp
from nbgrader.apps.baseapp import NbGrader
from traitlets.config import Application

from autograder.course.lock import READY
from autograder.course.paths import safe_in_globs
from autograder.errors import CourseError, exit_status, plain_faults


class Command(Application):
    """Takes the place of the subcommand that nbgrader is about to start, and starts it."""

    def __init__(self, wrapped: NbGrader) -> None:
        super().__init__(log=wrapped.log)
        self.wrapped = wrapped

    def start(self) -> None:
        try:
            with plain_faults(), safe_in_globs(self.wrapped.coursedir):
                if Path(self.wrapped.coursedir.root, READY).exists():
                    from autograder.course.staging import finish_update

                    finish_update(self.wrapped)
                if isinstance(self.wrapped, AutogradeApp):
                    from autograder.plugins.autograde import autograde

                    autograde(self.wrapped)
                else:
                    self.wrapped.start()
        except CourseError as error:
            self.wrapped.log.error("%s", error)
            raise SystemExit(exit_status(error)) from None


def wrap_command() -> None:
    """Do nothing unless this process is the `nbgrader` command."""
    app = Application.instance() if Application.initialized() else None
    while app is not None and not isinstance(app, NbGraderApp):
        app = app.parent
    if app is not None and isinstance(app.subapp, NbGrader):
        app.subapp = Command(app.subapp)
