"""Where WebAssembly differs from native Python, an answer keeps its mark or is held."""

import shutil
from types import SimpleNamespace

import pytest
from answers import corpus
from classroom import FULL, SIGMOID, autograde, configure, marks, result, sigmoid_after

from autograder.checker.calls import Outcome
from autograder.sample import solved, submit
from autograder.sandbox.differences import Differences
from autograder.sandbox.statements import parse

HELD = None
FALLS_BACK = """def sigmoid(z):
    try:
        with np.errstate(invalid="raise"):
            return np.log(-np.ones(z.shape))
    except FloatingPointError:
        return 1 / (1 + np.exp(-z))"""
# By student: their sigmoid cell, its mark natively, and its mark in WebAssembly.
CLASS = {
    "right": (SIGMOID, 1, 1),
    "wrong": (SIGMOID.replace("-z", "z"), 0, 0),
    "raises": (sigmoid_after("np.ones(2) @ np.ones(3)"), 0, 0),
    "magics": (f"%matplotlib inline\n!ls\n{sigmoid_after('%time 1 + 1')}", 1, 1),
    "scipy": ("from scipy.special import expit as sigmoid", 1, 1),
    "own-file": ("from mine import sigmoid", 1, 1),
    "harmless-power": (sigmoid_after("2 ** np.arange(3)"), 1, 1),
    "recurses": (sigmoid_after("sigmoid(z)"), 0, 0),
    "needs-an-error": (FALLS_BACK, 1, HELD),
    "meets-an-error": (sigmoid_after("np.seterr(all='raise')", "np.ones(1) / 0"), 0, HELD),
    "meets-a-warning": (
        sigmoid_after("import warnings", "warnings.simplefilter('error')", "np.ones(1) / 0"),
        0,
        HELD,
    ),
    "wraps-silently": (sigmoid_after("z = z * ((10 ** np.arange(13))[-1] / 1e12)"), 1, HELD),
    "wide-seed": (sigmoid_after("np.random.randint(2**32)"), 1, HELD),
    "thread": (sigmoid_after("import threading", "threading.Thread().start()"), 1, HELD),
    "native-module": (sigmoid_after("import psutil", "psutil.Error()"), 1, HELD),
    "dies": (sigmoid_after("import os", "os.abort()"), 0, HELD),
}


def reviewed(source, outcome):
    imports = SimpleNamespace(files_run=set())
    return Differences({"f": parse(0, source, set())}, imports, []).reviewed("f", outcome)


@pytest.mark.parametrize(
    "code",
    [
        "10 ** np.arange(13)",
        "np.power(10, 12)",
        "np.cumprod(np.arange(1, 20))",
        "np.prod([1000, 1000, 1000, 1000])",
        "(z * 1e12).astype(int)",
        "np.ones(3, dtype=int) << 40",
        "np.iinfo(int).max",
    ],
)
def test_code_that_may_overflow_an_integer_is_doubted(code):
    outcome = reviewed(code, Outcome(value=1))
    assert outcome.value == 1 and "32 bits" in outcome.doubt


@pytest.mark.parametrize(
    ("error", "is_doubted"),
    [
        ("RuntimeError: can't start new thread", True),
        ("OverflowError: Python int too large to convert to C long", True),
        ("ValueError: high is out of bounds for int32", True),
        ("ValueError: array is too big; it is larger than the maximum possible size", True),
        ("OverflowError: math range error", False),
        ("UFuncTypeError: Cannot cast output from dtype('float64') to dtype('int32')", False),
        ("ValueError: operands could not be broadcast together with shapes (2,) (3,)", False),
    ],
)
def test_an_error_is_doubted_unless_it_is_a_plain_one(error, is_doubted):
    outcome = reviewed("", Outcome(error=error, raised=error.partition(":")[0]))
    assert bool(outcome.doubt) == is_doubted


def test_an_own_file_counts_from_when_it_is_imported(tmp_path):
    for name in ("mine.py", "cost_checks.py"):
        (tmp_path / name).write_text(FALLS_BACK)
    imports = SimpleNamespace(folder=tmp_path, files_run={"cost_checks.py"})
    differences = Differences({"f": []}, imports, ["cost_checks.py"])
    assert differences.reviewed("f", Outcome(value=1)) == Outcome(value=1)
    imports.files_run.add("mine.py")
    outcome = differences.reviewed("f", Outcome(value=1))
    assert outcome.error and "floating-point errors" in outcome.doubt


def test_ordinary_answers_are_not_doubted():
    assert [str(answer) for answer in corpus() if reviewed(answer.source, Outcome()).doubt] == []


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    """Return the class's course as it was graded natively, and as it was in WebAssembly."""
    courses = []
    for confine in ("false", '"wasm"'):
        course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("class") / "course")
        configure(course, confine=confine)
        for student, (code, *_) in CLASS.items():
            submit(course, student, "cost", solved(course, "cost", sigmoid=code))
        (course / "submitted/own-file/cost/mine.py").write_text(f"import numpy as np\n{SIGMOID}")
        autograde(course, check=False)
        courses.append(course)
    return courses


@pytest.mark.wasm
@pytest.mark.parametrize("student", CLASS)
def test_an_answer_keeps_its_mark_or_is_held(graded, student):
    for course, due in zip(graded, CLASS[student][1:], strict=True):
        assert marks(course, student) == FULL | {"sigmoid": due}
    if CLASS[student][2] is HELD and student != "native-module":
        assert "WebAssembly" in result(graded[1], student)["reports"][0]["held"]
