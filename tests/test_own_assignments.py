"""An instructor's own assignments: `backprop new`, the loader, and docs/extending.md as written."""

import pickle
import re
import shutil
import textwrap

import pytest
from classroom import append, autograde, exported, give_mark, gradebook, marks, result, snapshot
from commands import run
from conftest import ROOT
from content import ASSIGNMENTS
from traitlets.config import Config

from autograder.authoring.assignment import load
from autograder.authoring.notebook import files
from autograder.course.new import new
from autograder.course.settings import Settings
from autograder.course.update import update
from autograder.errors import CourseError
from autograder.grading.answer_key import read_answer_key
from autograder.grading.gradebook import AssignmentGradebook
from autograder.sample import blank, cell_named, solved, submit


@pytest.fixture
def bare(tmp_path):
    """Just enough of a course to start an assignment in."""
    Settings(seed=7).write(tmp_path)
    return tmp_path


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def follow_the_guide(course):
    guide = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    page, solution, checks = (
        textwrap.dedent(block)
        for _, block in re.findall(r"(?ms)^   (`{3,4})\w+\n(.*?)^   \1$", guide)
    )
    folder = course / "assignments/extra"
    replace(folder / "page.md", "## Your progress", f"{page}\n## Your progress")
    append(folder / "solution.py", solution)
    append(folder / "checks.py", checks)


@pytest.mark.slow
def test_the_guide_adds_an_exercise_with_a_named_mistake_after_grading_has_begun(course):
    replace(course / "backprop.toml", 'title = ""', 'title = "Nets & more>"')
    run("backprop", "new", "extra", cwd=course)
    assert "Updated extra." in run("backprop", "update", cwd=course).stdout
    submit(course, "early", "extra", solved(course, "extra", written="Words."))
    run("nbgrader", "autograde", "extra", cwd=course)
    give_mark(course, "early", "written", 1, assignment="extra")

    follow_the_guide(course)
    own = snapshot(course / "assignments")
    run("backprop", "update", cwd=course)
    assert snapshot(course / "assignments") == own and len(own) == 3
    answers = {
        "right": "def relu(z):\n    return z * (z > 0)",
        "flipped": "def relu(z):\n    return np.minimum(z, 0)",
        "memorised": (
            "from extra_checks import check\ndef relu(z):\n    cases = check.suites['relu'].cases\n"
            "    return next(c.expectation.value for c in cases if str(c.args[0]) == str(z)) + 0"
        ),
        "prying": f"def relu(z):\n    open({str(course / 'assignments/extra/solution.py')!r})",
    }
    for student, answer in answers.items():
        submit(course, student, "extra", solved(course, "extra", relu=answer))
    run("nbgrader", "autograde", "extra", cwd=course, check=False)
    assert [marks(course, student, "extra")["relu"] for student in answers] == [1, 0, 0, None]
    assert exported(course, "extra")["early"]["score"] == "3.0"
    assert result(course, "early", "extra")["answers"]["written"] == "Words."

    run("nbgrader", "generate_feedback", "extra", cwd=course)
    run("backprop", "report", "extra", cwd=course)
    for path in ("feedback/flipped/extra/extra.html", "results/extra/report.html"):
        page = (course / path).read_text(encoding="utf-8")
        assert "[relu-flipped]" in page and "Nets &amp; more&gt;" in page
    released = "".join(path.read_text() for path in course.glob("release/extra/*"))
    assert "np.maximum(z" not in released and "Half the points" not in released


@pytest.mark.parametrize("name", ASSIGNMENTS)
@pytest.mark.slow
def test_a_copy_of_ours_makes_the_same_files(bare, name):
    new(bare, name)
    copy, settings = load(name, bare), Settings.read(bare)
    assert copy.files.is_own and files(copy, settings) == files(load(name), settings)


@pytest.mark.slow
def test_a_function_can_be_dropped_from_a_copy_of_ours(course):
    submit(course, "a", "cost", solved(course, "cost", written="Words."))
    autograde(course)
    give_mark(course, "a", "written", 2)
    page = new(course, "cost") / "page.md"
    text = page.read_text(encoding="utf-8")
    replace(page, text[text.index("## The penalty") : text.index("## The cost")], "")
    assert update(course).assignments == ["cost"]
    autograde(course)
    assert [exported(course)["a"][key] for key in ("score", "max_score")] == ["10.0", "10.0"]
    shutil.rmtree(page.parent)
    update(course)
    autograde(course)
    assert exported(course)["a"]["score"] == "12.0"


@pytest.mark.slow
def test_default_arguments_reach_the_stub_and_the_stand_in(course):
    folder = new(course, "extra")
    replace(folder / "solution.py", "y: np.ndarray)", "y: np.ndarray, p: int = 2, by: float = 1.0)")
    replace(folder / "solution.py", "** 2))", "** p) * by)")
    append(
        folder / "solution.py", 'def twice(a, y):\n    """Two."""\n    return 2 * np.mean((a-y)**2)'
    )
    append(folder / "checks.py", "twice = mean_squared_error")
    append(folder / "page.md", "\n```{answer} twice\n```\n")
    update(course)
    stub = "".join(cell_named(blank(course, "extra"), "mean_squared_error")["source"])
    assert stub.startswith("def mean_squared_error(a, y, p=2, by=1.0):")
    answers = {
        "mean_squared_error": "def mean_squared_error(a, y, p=2, by=1.0):\n    return 0",
        "twice": "def twice(a, y):\n    return mean_squared_error(a, y, by=2)",
    }
    submit(course, "a", "extra", solved(course, "extra", **answers))
    run("nbgrader", "autograde", "extra", cwd=course)
    assert marks(course, "a", "extra") == {"mean_squared_error": 0, "twice": 2}


@pytest.mark.parametrize(
    ("file", "old", "new_text", "cause"),
    [
        ("page.md", "{written}", "{writen}", "line 29 uses {writen}"),
        ("page.md", "## The loss", "[a](#nowhere)", "no section #nowhere"),
        ("page.md", "```python\nimport", "```text\nimport", "needs a block of Python"),
        ("page.md", "} mean_squared_error", "} setup", "cannot name an answer"),
        ("solution.py", "def mean_", "def maen_", "has no function mean_squared_error"),
        ("solution.py", '    """Return', "    # ", "needs a docstring"),
        ("solution.py", "np.mean(", "math.fsum(", "uses math, which its notebook would lack"),
        ("solution.py", "(a - y)", "(a - y", "line 8: SyntaxError"),
        ("solution.py", "(a - y)", "(a @ [y])", "line 8: in the cases of mean_squared_error, Val"),
        (
            "checks.py",
            "def mean_squared_error(",
            "def mse(",
            "NameError: name 'mean_squared_error'",
        ),
        ("checks.py", "@mean_squared_error.mis", "# ", "mean_squared_error_mistakes belongs to no"),
        ("checks.py", 'Input("single"', 'Input("singel"', '"singel" is not one of its properties'),
        ("checks.py", 'Input("single"', 'Input("many"', 'no Input tests the property "single"'),
        ("checks.py", '{"not-squared"', '{"not-square"', '"not-square" has no hint'),
        ("checks.py", "abs(a - y)", "(y - a) ** 2", "no probe shows not-squared"),
        ("checks.py", "draw.numbers(m)", "np.random.rand(m)", "some numbers differ each time"),
        ("checks.py", "draw.numbers(m)", "np.full(m, np.nan)", "the solution returns NaN"),
        ("checks.py", "RUBRIC", "RUBRIK", "needs a RUBRIC"),
        ("checks.py", 'squares.")', 'squares.", "nowhere")', 'no section "nowhere"'),
        ("checks.py", '(0.25, "Right for one prediction")', "0.25", "property single must be"),
    ],
)
def test_a_slip_is_named_with_its_file(bare, file, old, new_text, cause):
    replace(new(bare, "extra") / file, old, new_text)
    with pytest.raises(CourseError, match=f"^assignments/extra/{file}.*{re.escape(cause)}"):
        load("extra", bare)


def test_new_never_overwrites(bare):
    new(bare, "extra")
    (bare / "source/quiz").mkdir(parents=True)
    (bare / "source/quiz/quiz.ipynb").touch()
    for name, cause in [("extra", "already"), ("quiz", "another"), ("../x", "cannot name")]:
        with pytest.raises(CourseError, match=cause):
            new(bare, name)


def test_an_assignments_own_records_reach_a_spawned_worker(pristine_course):
    with gradebook(pristine_course) as book:
        points = AssignmentGradebook(book, "training").points
    key = read_answer_key(pristine_course / "source/training", points, Config())
    before = [type(case.expectation).__name__ for case in key.hidden["train"]]
    after = pickle.loads(pickle.dumps(key)).hidden["train"]
    assert [type(case.expectation).__name__ for case in after] == before and "Minimises" in before
