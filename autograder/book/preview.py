"""Shows what an exercise's plot looks like with right answers.

The written questions ask about these plots, so a reader who is stuck needs to see them too.
"""

import base64
import contextlib
import io
import sys
from html import escape
from types import ModuleType
from typing import Any

import numpy as np
from docutils import nodes

from autograder.authoring.assignment import Assignment
from autograder.authoring.page import support_name
from autograder.book.quiz import html

SUMMARY = "See what this shows when every answer is right"
NOTEBOOK_ONLY = "This cell needs matplotlib, so it runs in the notebook. "
ALT = "The plot that the cell above draws, as the text before it describes."


def preview(assignment: Assignment, code: str, has_demo: bool) -> nodes.raw:
    import matplotlib.pyplot as plt  # here, because most rebuilds draw nothing

    support = ModuleType(support_name(assignment.name))
    vars(support).update({data.__name__: data for data in assignment.datasets}, check=None)
    namespace: dict[str, Any] = {}
    sys.modules[support.__name__] = support
    try:
        exec(assignment.given, vars(support))
        exec(assignment.setup, namespace)
    finally:
        del sys.modules[support.__name__]
    namespace |= assignment.references
    printed, image = io.StringIO(), io.BytesIO()
    plt.switch_backend("agg")
    with contextlib.redirect_stdout(printed), np.errstate(all="ignore"):
        exec(code.replace("plt.show()", ""), namespace)
    plt.savefig(image, format="png", dpi=110)
    plt.close()
    text = f"<pre>{escape(printed.getvalue())}</pre>" if printed.getvalue() else ""
    source = f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
    body = f'<div class="cell_output">{text}<img alt="{ALT}" src="{source}"></div>'
    summary = SUMMARY if has_demo else NOTEBOOK_ONLY + SUMMARY
    return html(f'<details class="preview"><summary>{summary}</summary>{body}</details>')
