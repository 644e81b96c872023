"""The nbgrader plug-ins. Assignments that are not this course's get nbgrader's own behaviour."""

import re
from pathlib import Path

from traitlets.config import Config

from autograder.course import settings
from autograder.course.paths import gradebook_url
from autograder.grading import result
from autograder.plugins.command import wrap_command
from autograder.plugins.validate import watch_validation


def configure(c: Config) -> None:
    """Register the plug-ins. Most are named, not imported, so a command loads only its own."""
    c.Autograde.exporter_class = "autograder.plugins.autograde.Grader"
    c.GenerateAssignment.exporter_class = "autograder.plugins.release.ReleaseExporter"
    c.GenerateFeedback.exporter_class = "autograder.plugins.feedback.FeedbackExporter"
    c.HTMLExporter.preprocessors.append("autograder.plugins.formgrader.ForTheMarker")
    c.ExportApp.plugin_class = "autograder.plugins.export.SafeCsvExport"
    c.Execute.on_notebook_start = watch_validation
    c.CourseDirectory.ignore.append(result.FILE)  # or it is copied in beside the feedback
    if re.search("[?%]", str(Path.cwd())) and Path(settings.FILE).exists():
        c.CourseDirectory.db_url = gradebook_url(Path.cwd())
    wrap_command()
