"""What a student gets back: in each of its forms, and through a hub's exchange."""

import json

import nbformat
import pytest
from classroom import append, autograde, give_mark
from commands import run
from content import ASSIGNMENTS

from autograder.authoring.assignment import load
from autograder.lms.classroom import open_classroom
from autograder.reports.feedback import Feedback
from autograder.reports.markdown import rendered
from autograder.sample import PARTLY_RIGHT, solved, submit
from autograder.sources import sections

ODD = "def sigmoid(z):\n    return np.cos(z)  # <b>"


def test_feedback_has_the_code_the_grade_the_comment_and_something_to_read(course):
    submit(
        course, "a", "cost", solved(course, "cost", sigmoid=ODD, written="$x^2$", **PARTLY_RIGHT)
    )
    autograde(course)
    give_mark(course, "a", "written", 1, r"What of $\lambda = 0$?")
    with open_classroom(course, "cost") as classroom:
        feedback = Feedback("cost", classroom.grades()["a"], classroom.settings, "14.58 of 20")
    notebook = nbformat.reads(feedback.notebook().decode(), 4)
    nbformat.validate(notebook)
    page, text = feedback.page().decode(), feedback.text().decode("utf-8-sig")
    for form in (page, text, notebook.cells[0].source):
        assert "recorded as 14.58 of 20" in form and "  2      return np.cos(z)" in form
        assert (
            "Read section 1." in form and "See section 2.4" in form and "Read section 2.3" in form
        )
    assert "<msup>" in page and "<mi>λ</mi>" in page and "# &lt;b&gt;" in page
    assert r"$\lambda = 0$" in text and "# <b>" in text and "<p>" not in text
    assert 'bad">no</td><td>Leaves its' not in page


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_every_question_has_a_section_to_read(name):
    assignment = load(name)
    assert set(assignment.reading) == {*assignment.functions, "written"}
    assert set(assignment.reading.values()) <= set(sections())


@pytest.mark.parametrize(
    "text",
    [
        "<script>x</script> ![a](https://example.org/a.png) [b](javascript:x)",
        r"$\text{</mtext><script>x</script><img src=x>}$ $\href{javascript:x}{y}$",
        r"$\frac{$ and $$" + "{" * 3000 + "$$",
    ],
)
def test_markdown_makes_nothing_that_runs_or_loads(text):
    assert not any(part in rendered(text) for part in ("<script", "<img", '="javascript'))
    assert "x" in rendered(text) or "frac" in rendered(text)


def test_a_hub_returns_feedback_on_a_renamed_or_damaged_notebook(course, tmp_path):
    (tmp_path / "exchange").mkdir()
    hub = f"c.CourseDirectory.course_id = 'nets'\nc.Exchange.root = '{tmp_path}/exchange'\n"
    append(course / "nbgrader_config.py", hub)
    run("nbgrader", "release_assignment", "cost", cwd=course)
    work = json.dumps(solved(course, "cost"))
    for number, (name, text, said) in enumerate(
        [("mine", work, "10 of 12 points"), ("cost", work[:99], "is cut short")]
    ):
        home = tmp_path / f"home{number}"
        home.mkdir()
        (home / "nbgrader_config.py").write_text(f"{hub}c.Exchange.cache = '{home}/cache'")
        run("nbgrader", "fetch_assignment", "cost", cwd=home)
        (home / "cost/cost.ipynb").unlink()
        (home / f"cost/{name}.ipynb").write_text(text)
        run("nbgrader", "submit", "cost", cwd=home)
        run("nbgrader", "collect", "cost", "--update", cwd=course)
        autograde(course, check=False)
        for command in ("generate_feedback", "release_feedback"):
            run("nbgrader", command, "cost", cwd=course)
        run("nbgrader", "fetch_feedback", "cost", cwd=home)
        [page] = home.glob(f"cost/feedback/*/{name}.html")
        assert said in page.read_text(encoding="utf-8")
