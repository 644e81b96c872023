"""Shows what an exercise's plot looks like with right answers.

The written questions ask about these plots, so a reader who is stuck needs to see them too.
"""

import base64
from html import escape

from docutils import nodes

from autograder.authoring import notebook
from autograder.authoring.assignment import Assignment
from autograder.authoring.page import support_name
from autograder.authoring.plots import plotted
from autograder.book.quiz import html
from autograder.course.settings import Settings

SUMMARY = "See what this shows when every answer is right"
NOTEBOOK_ONLY = "This cell needs matplotlib, so it runs in the notebook. "
ALT = "The plot that the cell above draws, as the text before it describes."


def preview(assignment: Assignment, settings: Settings, code: str, has_demo: bool) -> nodes.raw:
    support = notebook.files(assignment, settings)[f"{support_name(assignment.name)}.py"]
    cells = [assignment.setup, *map(assignment.solved, assignment.functions), code]
    printed, image = plotted(assignment.name, support, cells)
    text = f"<pre>{escape(printed)}</pre>" if printed else ""
    source = f"data:image/png;base64,{base64.b64encode(image).decode()}"
    body = f'<div class="cell_output">{text}<img alt="{ALT}" src="{source}"></div>'
    summary = SUMMARY if has_demo else NOTEBOOK_ONLY + SUMMARY
    return html(f'<details class="preview"><summary>{summary}</summary>{body}</details>')
