"""The directives of an exercise page, and the files that it offers for download."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from autograder.authoring import answers, notebook, suites
from autograder.authoring.assignment import Assignment
from autograder.authoring.page import support_name
from autograder.book.course import assignment_on, settings_of
from autograder.book.preview import preview
from autograder.book.quiz import html


def uses_scipy(function: Callable[..., Any]) -> bool:
    used = inspect.getclosurevars(function).globals.values()
    modules = (getattr(inspect.getmodule(value), "__name__", "") for value in used)
    return any(module.startswith("scipy") for module in modules)


class ExerciseDirective(SphinxDirective):
    @property
    def assignment(self) -> Assignment:
        assignment = assignment_on(self.env.docname, self.config)
        assert assignment
        return assignment

    def markdown(self, text: str, kind: str) -> nodes.container:
        return nodes.container("", *self.parse_text_to_nodes(text), classes=[kind])


class Answer(ExerciseDirective):
    """A function's points and its stub, which live/answer.js turns into an editor."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        name = self.arguments[0]
        points = suites.points(self.assignment, name, settings_of(self.config))
        reference = self.assignment.references[name]
        text = f"{notebook.points_table(points)}\n\n```python\n{answers.stub(reference)}\n```"
        data = f'data-name="{name}" data-points="{sum(points.values()):g}"'
        data += " data-needs-scipy" if uses_scipy(reference) else ""
        start = html(f'<div class="answer" id="answer-{name}" {data}>')
        return [start, self.markdown(text, "stub"), html("</div>")]


class Written(ExerciseDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        question = notebook.question(
            "\n".join(self.content), self.assignment.name, settings_of(self.config)
        )
        return [self.markdown(question, "written")]


class Downloads(ExerciseDirective):
    def run(self) -> list[nodes.Node]:
        assignment = self.assignment.name
        download, support = (
            f'<a href="{name}" download>{name}</a>'
            for name in (f"{assignment}.ipynb", f"{support_name(assignment)}.py")
        )
        links = f"To work in JupyterLab, VS Code or Colab, download {download} and {support}"
        return [self.markdown(f"{links} into one folder.", "downloads")]


def annotate_code(app: Sphinx, tree: nodes.document) -> None:
    """Stand in for the notebook's cells that a page cannot run: its plots and its progress."""
    if not (assignment := assignment_on(app.env.docname, app.config)):
        return
    for block in list(tree.findall(nodes.literal_block)):
        if "check.progress(" in block.astext():
            block["classes"].append("notebook-progress")
        elif "plt.show()" in block.astext():
            block.parent.insert(block.parent.index(block) + 1, preview(assignment, block.astext()))


def write_downloads(app: Sphinx, page: str, *_: Any) -> None:
    """Write an exercise page's notebook and support file whenever the page itself is written."""
    if assignment := assignment_on(page, app.config):
        folder = Path(app.outdir, page).parent
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in notebook.files(assignment, settings_of(app.config)).items():
            (folder / name).write_text(text, encoding="utf-8")
