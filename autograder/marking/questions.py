"""What a marker needs to see of each question: its text, its plot, and what earns its points."""

import base64
import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from nbformat import NotebookNode

from autograder.authoring.page import SETUP, cell_testing
from autograder.authoring.plots import plotted
from autograder.grading.answer_key import MARKER_LINE, AnswerKey, grade_id, rubrics_in
from autograder.reports.markdown import rendered


@dataclass
class Question:
    title: str
    maximum: float
    text: str  # all the text here is HTML
    model: str = ""
    ticks: list[tuple[float, str]] = field(default_factory=list)  # the points and words of each
    plot: str = ""  # as a data URL
    printed: str = ""  # by the cell that draws the plot


def split_rubric(rubric: str) -> tuple[str, list[str]]:
    """Return the model answer, and the items of the list that follows it."""
    lines, items = rubric.split("\n"), list[str]()
    for token in reversed(MarkdownIt().parse(rubric)):
        if token.type == "list_item_open" and token.level == 1 and token.map:
            first, last = token.map
            items.insert(0, " ".join(" ".join(lines[first:last]).split()[1:]))
            del lines[first:last]
    return "\n".join(lines).strip(), items


def text_above(cells: list[NotebookNode], at: int) -> str:
    """Return the text between a cell and the code above it, less the table of points."""
    texts: list[str] = []
    for cell in reversed(cells[:at]):
        if cell.cell_type != "markdown" or grade_id(cell):
            break
        texts[:0] = [] if cell.id.startswith("points_") else [cell.source]
    return rendered(re.split(r"(?m)^## .*", "\n\n".join(texts))[-1])


def plot_above(key: AnswerKey, at: int) -> tuple[str, str]:
    """Run the code cell just above a question, if it draws something."""
    above = next((c for c in reversed(key.notebook.cells[:at]) if c.cell_type == "code"), None)
    if not above or grade_id(above) or "plt.show()" not in above.source:
        return "", ""
    try:
        printed, image = plotted(key.name, key.support, [*key.solved, above.source])
    except Exception as error:  # the instructor may have edited it
        return "", f"The plot could not be drawn: {error!r}"
    return f"data:image/png;base64,{base64.b64encode(image).decode()}", printed


def question(name: str, key: AnswerKey, source: NotebookNode) -> Question:
    cells = key.notebook.cells
    at = [grade_id(cell) for cell in cells].index(name)
    text = text_above(cells, at)
    if name in key.suites:
        solved = MARKER_LINE.sub("", key.solved[[SETUP, *key.suites].index(name)])
        ticks = [(worth, str(rendered(words))) for words, worth in key.suites[name].points.items()]
        code = rendered(f"~~~~\n{solved}\n~~~~")
        return Question(name, key.points[cell_testing(name)], text, code, ticks)
    maximum = key.points[name]
    model, items = split_rubric(rubrics_in(source).get(name, ""))
    ticks = [(maximum / len(items), str(rendered(item))) for item in items]
    return Question(name, maximum, text, rendered(model), ticks, *plot_above(key, at))
