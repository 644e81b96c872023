"""The source folder in a course that knows nothing of this project's plug-ins."""

import json
import shutil

import nbformat
import pytest
from classroom import FULL, gradebook, marks, sigmoid_after
from commands import run
from content import ASSIGNMENTS

from autograder.sample import PARTLY_RIGHT, blank, solved, submit

pytestmark = pytest.mark.slow

# Right on the cases that the student is shown, and wrong on any other.
MEMORISED = """\
def sigmoid(z):
    known = [case.args[0].tobytes() for case in check.suites["sigmoid"].cases]
    return 1 / (1 + np.exp(-z)) if z.tobytes() in known else z
"""


@pytest.fixture(scope="module")
def stock(pristine_course, tmp_path_factory):
    course = tmp_path_factory.mktemp("stock")
    shutil.copytree(pristine_course / "source", course / "source")
    run("nbgrader", "generate_assignment", "*", cwd=course)
    for assignment in ASSIGNMENTS:
        submit(course, "right", assignment, solved(course, assignment))
    submit(course, "blank", "cost", blank(course, "cost"))
    submit(course, "partly", "cost", solved(course, "cost", **PARTLY_RIGHT))
    noisy = sigmoid_after("np.exp(np.array(1e3))", "import sys; print(1, file=sys.stderr)")
    submit(course, "noisy", "cost", solved(course, "cost", sigmoid=noisy))
    submit(course, "memorised", "cost", solved(course, "cost", sigmoid=MEMORISED))
    run("nbgrader", "autograde", "*", cwd=course)
    return course


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_solutions_earn_everything_and_the_finale_draws(stock, assignment):
    with gradebook(stock) as book:
        assert book.find_submission(assignment, "right").score == 10
    notebook = nbformat.read(stock / f"autograded/right/{assignment}/{assignment}.ipynb", 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert "Code: 10 of 10 points" in outputs[-1].text


@pytest.mark.parametrize(
    ("student", "expected"),
    [
        ("blank", dict.fromkeys(FULL, 0)),
        ("partly", FULL | {"one_hot": 0.75, "penalty": 1}),
        ("noisy", FULL),
        ("memorised", FULL | {"sigmoid": 0}),
    ],
)
def test_marks(stock, student, expected):
    assert marks(stock, student) == expected


def test_no_hidden_case_reaches_students_with_no_setting_changed(stock):
    run("nbgrader", "generate_feedback", "cost", "--student", "partly", cwd=stock)
    page = (stock / "feedback/partly/cost/cost.html").read_text(encoding="utf-8")
    assert all(part in page for part in ["[bias-regularised]", "Returned:", "Expected:"])
    [hidden] = stock.glob("source/cost/hidden/*")
    packed = json.loads(hidden.read_bytes())["metadata"]["backprop"]["cases"].values()
    for path in [*stock.glob("release/cost/**/*"), *stock.glob("feedback/**/*")]:
        assert "hidden" not in path.relative_to(stock).parts
        assert path.is_dir() or not any(cases[:60] in path.read_text() for cases in packed)
