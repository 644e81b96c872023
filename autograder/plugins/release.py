"""Keeps the marks in step when `nbgrader generate_assignment` changes a question's points."""

from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode

from autograder.grading.answer_key import is_ours
from autograder.grading.questions import match_gradebook
from autograder.plugins.claim import as_a_plugin


class ReleaseExporter(NotebookExporter):
    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **kwargs: Any) -> Any:
        converter: Any = self.parent
        assignment, name = (resources["nbgrader"][key] for key in ("assignment", "notebook"))
        if name == assignment and is_ours(converter.coursedir, name) and not converter.no_database:
            with as_a_plugin(converter):
                match_gradebook(converter.coursedir, assignment, nb)
        return super().from_notebook_node(nb, resources, **kwargs)
