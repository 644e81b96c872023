"""Adds the rubric to formgrader's marking page, and lets that page work without the internet."""

from pathlib import Path
from typing import Any

from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader.coursedir import CourseDirectory

from autograder.grading.answer_key import grade_id, is_ours, read_notebook, rubrics_in
from autograder.reports.markdown import as_one_block, rendered

# The page sets up its shortcuts only when MathJax, which it takes from a CDN, says it has started.
WITHOUT_MATHJAX = """<script>
window.MathJax ??= {Hub: {Startup: {signal: {Interest: (told) => setTimeout(told, 0, "End")}}}};
</script>"""


class ForTheMarker(Preprocessor):
    """It works as the page is shown, so the rubric is in no file that could reach a student."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        course, name = CourseDirectory(config=self.config), resources.get("assignment_id")
        if "submission_id" not in resources or not is_ours(course, name):
            return nb, resources
        source = Path(course.format_path(course.source_directory, ".", name), f"{name}.ipynb")
        rubrics = rubrics_in(read_notebook(source))
        cells = [new_markdown_cell(WITHOUT_MATHJAX)]
        for cell in nb.cells:
            cells.append(cell)
            if rubric := rubrics.get(grade_id(cell)):
                cells.append(new_markdown_cell(f"**Model answer and rubric**\n\n{rubric}"))
        for cell in cells:
            if cell.cell_type == "markdown" and "$" in cell.source:
                cell.source = as_one_block(rendered(cell.source))
        nb.cells = cells
        return nb, resources
