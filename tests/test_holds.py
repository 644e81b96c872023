"""Answers that are right on the student's machine pass or are held. Wrong ones still fail."""

import json
import shutil
import subprocess
import sys

import nbformat
import pytest
from classroom import (
    FULL,
    SIGMOID,
    autograde,
    configure,
    exported,
    give_mark,
    gradebook,
    marks,
    new_cell,
    result,
    sigmoid_after,
)
from commands import run

from autograder.checker.portability import squeezed_code, stamp_of
from autograder.sample import blank, cell_named, solved, submit

pytestmark = pytest.mark.slow

MODULE = f"import numpy as np\n{SIGMOID}\n"
WRONG = "def sigmoid(z):\n    return z"
HELD = None
# Packages that no machine has, in the parts that tqdm, pandas and seaborn play.
BAR, FRAMES, THEMES = "absent_tqdm", "absent_pandas", "absent_seaborn"
EXPIT = "def sigmoid(z):\n    return expit(z)"
LOOP = (
    "def sigmoid(z):\n    return np.reshape([1 / (1 + np.exp(-x)) for x in bar(z.flat)], z.shape)"
)
ONE_BY_ONE = """def sigmoid(z):
    out = np.empty(z.size)
    for i, x in enumerate(z.reshape(-1, 1, 1)):
        out[i] = {}
    return out.reshape(z.shape)"""
# It fails here for a reason that no error shows.
ELSEWHERE = sigmoid_after("import os", "z = z * ('COLAB_GPU' in os.environ)")

# By student: their sigmoid cell, their other files, and the mark that is due.
CLASS = {
    "uses-a-package": (f"from {BAR} import tqdm as bar\n{LOOP}", {}, HELD),
    "uses-one-inside": (
        sigmoid_after(f"import {FRAMES} as pd", "z = pd.Series(z).values"),
        {},
        HELD,
    ),
    "decorated-by-one": (f"import {BAR}\n@{BAR}.jit\n{SIGMOID}", {}, HELD),
    "star-from-one": (f"from {FRAMES} import *\n{EXPIT}", {}, HELD),
    "allows-for-its-absence": (
        f"try:\n    from {BAR} import tqdm as bar\nexcept ImportError:\n    bar = list\n{LOOP}",
        {},
        1,
    ),
    "unused-import-inside": (sigmoid_after(f"from {BAR} import tqdm"), {}, 1),
    "unused-import-and-wrong": (WRONG.replace("\n", f"\n    from {BAR} import tqdm\n"), {}, 0),
    "unused-import-in-helpers": (
        "from helpers import sigmoid",
        {"helpers.py": f"import {THEMES} as sns\nsns.set_theme()\n{MODULE}"},
        1,
    ),
    "two-in-one-try": (
        f"try:\n    import {THEMES}\n    from scipy.special import expit\n"
        f"except ImportError:\n    pass\n{EXPIT}",
        {},
        1,
    ),
    "own-test-py": ("from test import sigmoid", {"test.py": MODULE}, 1),
    "own-solutions-py": ("from solutions import sigmoid", {"solutions.py": MODULE}, 1),
    "own-package": (
        "from utils import sigmoid",
        {"utils/__init__.py": "from .maths import sigmoid", "utils/maths.py": MODULE},
        1,
    ),
    "own-bare-package": ("from utils.maths import *", {"utils/maths.py": MODULE}, 1),
    "own-file-wrong": ("from mine import sigmoid", {"mine.py": WRONG}, 0),
    "own-file-unparsed": ("from mine import sigmoid", {"mine.py": f"{MODULE}\nx = ("}, HELD),
    "own-file-not-handed-in": ("from mine import sigmoid", {}, HELD),
    "own-file-renamed": ("from answers import sigmoid", {"answers-1.py": MODULE}, 1),
    "own-file-twice": ("from a import sigmoid", {"a.py": WRONG, "a (1).py": MODULE}, HELD),
    "own-data": (sigmoid_after("z = z * np.loadtxt('one.txt')"), {"one.txt": "1"}, 1),
    "own-data-not-handed-in": (sigmoid_after("z = z * np.loadtxt('one.txt')"), {}, HELD),
    "coding-line": (
        "from mine import sigmoid",
        {
            "mine.py": f"# coding: latin-1\né = 1\n{sigmoid_after('é')}\nimport numpy as np".encode(
                "l1"
            )
        },
        1,
    ),
    "run-a-script": ("%run my-helpers.py", {"my-helpers.py": MODULE}, 1),
    "run-a-missing-script": ("%run my-helpers.py", {}, HELD),
    "timed": ("def sigmoid(z):\n    s = %time 1 / (1 + np.exp(-z))\n    return s", {}, 1),
    "uses-a-magics-result": (sigmoid_after("t = %timeit -o 1", "z = z + 0 * t.best"), {}, HELD),
    "old-numpy-name": (sigmoid_after("z = np.asarray(z, np.float_)"), {}, HELD),
    "newer-python": (sigmoid_after("d = {'k': 1}", 'f"{d["k"]}"'), {}, (1, HELD)),
    "old-numpy-float": (ONE_BY_ONE.format("float(1 / (1 + np.exp(-x)))"), {}, (1, HELD)),
    "old-numpy-assignment": (ONE_BY_ONE.format("1 / (1 + np.exp(-x))"), {}, (1, HELD)),
    "old-numpy-sum": (sigmoid_after("np.sum(x for x in [1])"), {}, (1, HELD)),
    "old-numpy-keyword": (sigmoid_after("np.reshape(z, newshape=-1)"), {}, (1, HELD)),
    "old-numpy-copy": (sigmoid_after("np.array([1], copy=False)"), {}, (1, HELD)),
    "misspelt-beside-garbage": (sigmoid_after("lamda") + "\npip install numpy", {}, 0),
    "wrong-and-tried-out": (f"{WRONG}\nsigmoid = sigmoid(X)", {}, 0),
    "blank-beside-a-plot": ("", {"plot.png": "PNG"}, 0),
    "scalars-only": ("import math\n" + SIGMOID.replace("np.", "math."), {}, 0),
    "wrong-beside-garbage": (f"{WRONG}\nnow it works, yes", {}, 0),
    "better-in-a-script": (WRONG, {"cost-1.py": MODULE}, HELD),
    "same-in-a-script": (WRONG, {"cost.py": f"# In[2]:\n\n{WRONG}\n\n# In[3]:\nx = 1"}, 0),
    "blank-beside-a-document": ("", {"sigmoid.pdf": "%PDF"}, HELD),
}
# By student: their sigmoid cell, what its saved check says, the code it checked, and the mark due.
SAVED = {
    "passed-there": (ELSEWHERE, "sigmoid: 1 of 1 point.", ELSEWHERE, HELD),
    "passed-in-format-1": (ELSEWHERE, "sigmoid: 1 of 1 point.", "", HELD),
    "passed-in-progress": (ELSEWHERE, "sigmoid     1 of 1   done", "", HELD),
    "changed-since": (WRONG, "sigmoid: 1 of 1 point.", SIGMOID, 0),
    "failed-there-too": (WRONG, "sigmoid: 0 of 1 point.", WRONG, 0),
    "forged": (WRONG, "sigmoid: 9 of 9 points.", WRONG, HELD),
}
FLIPPED = SIGMOID.replace("-z", "z")
FORWARD = """def forward(thetas, X, g={}):
    found = [X]
    for theta in thetas:
        found.append(g(np.c_[np.ones(len(X)), found[-1]] @ theta.T))
    return found"""


def hand_in(course, student, notebook, files):
    folder = submit(course, student, "cost", notebook).parent
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def with_saved_check(notebook, said, code):
    stamp = {"checked_code": stamp_of(squeezed_code(code))} if code else {}
    cell_named(notebook, "test_sigmoid")["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": [f"{said}\n"]},
        {"output_type": "execute_result", "data": {"text/plain": "1"}, "metadata": stamp},
    ]
    return notebook


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("holds") / "course")
    for student, (code, files, _) in CLASS.items():
        hand_in(course, student, solved(course, "cost", sigmoid=code), files)
    for student, (code, said, checked, _) in SAVED.items():
        notebook = with_saved_check(solved(course, "cost", sigmoid=code), said, checked)
        hand_in(course, student, notebook, {})
    right = solved(course, "cost")
    default = solved(course, "cost", sigmoid=FLIPPED, forward=FORWARD.format("sigmoid"))
    hand_in(course, "helper-as-default", default, {})
    both = {"mine.py": f"import numpy as np\n{FLIPPED}\n{FORWARD.format('sigmoid')}"}
    imports = {"sigmoid": "from mine import sigmoid", "forward": "from mine import forward"}
    hand_in(course, "helper-in-own-file", solved(course, "cost", **imports), both)
    rebound = solved(course, "cost", sigmoid="from numpy import exp\n" + SIGMOID.replace("np.", ""))
    rebound["cells"].append(new_cell("from math import exp"))
    hand_in(course, "rebound-later", rebound, {})
    hand_in(course, "blank-and-script", blank(course, "cost"), {"cost-1.py": MODULE})
    old = nbformat.writes(nbformat.reads(json.dumps(right), 4), version=3)
    for student, name, text in [
        ("json", "cost.json", json.dumps(right)),
        ("txt", "cost.ipynb (1).txt", json.dumps(right, indent=1)),
        ("nbformat-3", "old.ipynb", old),
    ]:
        (hand_in(course, student, right, {name: text}) / "cost.ipynb").unlink()
    return course, autograde(course, check=False), exported(course)


@pytest.mark.parametrize("student", CLASS | SAVED)
def test_an_answer_passes_fails_or_is_held(graded, student):
    course, done, rows = graded
    due, found = (CLASS | SAVED)[student][-1], marks(course, student)
    # A pair is for an answer that an older NumPy or a newer Python runs.
    assert found["sigmoid"] in (due if isinstance(due, tuple) else [due])
    assert found | {"sigmoid": 1} == FULL
    is_held = found["sigmoid"] is HELD
    assert (f"  {student}: sigmoid, because" in done.stderr) == is_held
    assert (rows[student]["score"] == "") == (rows[student]["status"] == "held: sigmoid") == is_held


@pytest.mark.parametrize("student", ["helper-as-default", "helper-in-own-file"])
def test_a_wrong_helper_is_charged_once_wherever_it_is_bound(graded, student):
    assert marks(graded[0], student) == FULL | {"sigmoid": 0}


@pytest.mark.parametrize("student", ["json", "txt", "nbformat-3"])
def test_a_notebook_is_known_by_its_content(graded, student):
    assert marks(graded[0], student) == FULL


def test_a_later_import_does_not_break_an_earlier_answer(graded):
    assert marks(graded[0], "rebound-later") == FULL


def test_one_student_can_be_graded_alone_whatever_their_file_is_called(graded, tmp_path):
    course = shutil.copytree(graded[0], tmp_path / "course")
    assert "1 of 1 done" in autograde(course, "--student", "json", "--force").stderr


def test_the_command_and_the_report_say_why_and_what_to_do(graded):
    course, done, _ = graded
    run("backprop", "report", "cost", cwd=course)
    assert done.returncode == 1
    for said in (done.stderr, (course / "results/cost/report.html").read_text(encoding="utf-8")):
        assert f"Install {BAR} where you grade" in said
        assert "mark them by hand with" in said
        assert "cost.ipynb is blank, and the work may be in cost-1.py" in said
    with gradebook(course) as book:
        assert book.find_grade("test_sigmoid", "cost", "cost", "forged").needs_manual_grade


def test_a_held_answer_is_tried_on_every_run_until_it_is_settled(course, monkeypatch):
    for student in "ab":
        hand_in(course, student, solved(course, "cost", sigmoid=CLASS["uses-a-package"][0]), {})
    autograde(course, check=False)
    give_mark(course, "b", "sigmoid", 0.5)
    run("nbgrader", "generate_feedback", "cost", cwd=course)
    page = (course / "feedback/a/cost/cost.html").read_text(encoding="utf-8")
    assert "9 of 12 points so far" in page and "your instructor will mark it" in page

    (packages := course.parent / "packages").mkdir()
    (packages / f"{BAR}.py").write_text("tqdm = list")
    monkeypatch.setenv("PYTHONPATH", str(packages))
    # The package is not among those that confined code may read, and that is not being tested.
    configure(course, confine="false")
    assert "unchanged: 1" in autograde(course).stderr
    assert [exported(course)[student]["score"] for student in "ab"] == ["10.0", "9.5"]


def test_a_busy_machine_costs_nothing(course):
    slow = sigmoid_after(
        "import time",
        "until = globals().setdefault('until', time.process_time() + 0.8)",
        "while time.process_time() < until: pass",
    )
    configure(course, seconds=1.5)
    submit(course, "a", "cost", solved(course, "cost", sigmoid=slow))
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 30: pass"]
    busy = [subprocess.Popen(spin) for _ in range(4)]
    try:
        autograde(course, check=False)
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert marks(course, "a") == FULL


def test_a_check_run_in_a_kernel_warns_and_is_believed(course, tmp_path):
    """The student's machine has a package, and a variable in its environment, that we lack."""
    from nbclient import NotebookClient

    home = shutil.copytree(course / "release/cost", tmp_path / "home")
    (tmp_path / f"{BAR}.py").write_text("def tqdm(items): return items")
    (home / "mine.py").write_text("def same(x): return x")
    set_up = f"import os, sys\nos.environ['COLAB_GPU'] = '1'\nsys.path.append({str(tmp_path)!r})"
    one_hot = (
        f"from {BAR} import tqdm\nfrom mine import same\n"
        "def one_hot(labels, K):\n    return same(np.eye(K)[list(tqdm(labels))])"
    )
    notebook = solved(course, "cost", sigmoid=ELSEWHERE, one_hot=one_hot)
    last = notebook["cells"].index(cell_named(notebook, "test_one_hot"))
    notebook = nbformat.reads(json.dumps(notebook), 4)
    shown = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(set_up)])
    shown.cells += notebook.cells[: last + 1]
    NotebookClient(shown, resources={"metadata": {"path": home}}).execute()
    said = " ".join(cell_named(notebook, "test_one_hot").outputs[0].text.split())
    assert f"uses {BAR}, which the grader may not have" in said
    assert "uses your own mine, so hand that in" in said
    assert "Before you hand in" not in cell_named(notebook, "test_sigmoid").outputs[0].text

    submit(course, "same", "cost", notebook)
    cell_named(notebook, "sigmoid").source = WRONG
    notebook.cells.append(new_cell("# edited after its check"))
    progress = {"output_type": "stream", "name": "stdout", "text": "sigmoid  1 of 1  done"}
    notebook.cells.append(new_cell("check.progress(globals())") | {"outputs": [progress]})
    submit(course, "edited", "cost", notebook)
    autograde(course, check=False)
    assert "check that is saved in the notebook" in result(course, "same")["reports"][0]["held"]
    assert marks(course, "edited") == FULL | {"sigmoid": 0, "one_hot": HELD}
