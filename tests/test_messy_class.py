"""One class of damaged and hostile submissions, graded by one real `nbgrader autograde`."""

import copy
import json
import re
import shutil

import nbformat
import pytest
from classroom import (
    FULL,
    SIGMOID,
    configure,
    exported,
    gradebook,
    marks,
    new_cell,
    result,
    sigmoid_after,
    snapshot,
)
from commands import run
from content import cases
from nbgrader.utils import determine_grade, is_grade, is_solution

from autograder.sample import PARTLY_RIGHT, blank, cell_named, solved, submit

pytestmark = pytest.mark.slow

WRONG = "def sigmoid(z):\n    return z"
ESSAY = "Since a<b, <script>document.title = 'ran'</script> [see](javascript:alert(1))"


def stripped(cells):
    return [new_cell(cell["source"], cell["cell_type"]) for cell in cells]


def as_colab_saves(cells):
    badge = new_cell("<a href='x'>Open in Colab</a>", "markdown") | {"id": "view-in-github"}
    for cell in [badge, *cells]:
        cell["metadata"]["id"] = cell.pop("id")
    return [badge, *cells]


def without(*names):
    return lambda cells: [cell for cell in cells if not cell["id"].startswith(names)]


def then(*sources):
    return lambda cells: cells + [new_cell(source) for source in sources]


def edit(name, **fields):
    return lambda cells: [cell | fields if cell["id"] == name else cell for cell in cells]


def answer(source, *more):
    return lambda cells: then(*more)(edit("sigmoid", source=source)(cells))


STUB = "def sigmoid(z):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
USES_HELPER = "def sigmoid(z):\n    return helper(z)"
HELPER = "from scipy.special import expit\ndef helper(z):\n    return expit(z)"
USES_E = "E = np.e\ndef sigmoid(z):\n    return 1 / (1 + E**-z)"

# Each leaves every answer right. With it goes a phrase of the note that the instructor must get.
HARMLESS = {
    "clean": (lambda cells: cells, None),
    "warns": (answer(sigmoid_after("np.exp(np.array(1e3))")), None),
    "prints": (answer(sigmoid_after("print('x' * 20_000_000)")), None),
    "duplicated": (lambda cells: cells + copy.deepcopy(cells), "duplicated"),
    "reversed": (lambda cells: cells[::-1], "out of order"),
    "stripped": (stripped, "lost their metadata"),
    "colab": (as_colab_saves, None),
    "tests-deleted": (without("test_"), "restored: test_sigmoid"),
    "imports-deleted": (without("setup"), "restored: setup"),
    "answer-moved": (lambda cells: then(SIGMOID)(without("sigmoid")(cells)), "metadata: sigmoid"),
    "answer-below-stub": (answer(STUB, SIGMOID), None),
    "stub-below-answer": (then(STUB), None),
    "experiment-below": (then(WRONG), "2 different ways"),
    "fixed-below": (answer(WRONG, SIGMOID), "2 different ways"),
    "name-reused": (then("penalty = penalty([np.ones((2, 2))], 1, 1)", "sigmoid = 3"), None),
    "constant-reused": (answer(USES_E, "E = 5"), None),
    "constant-later": (answer("E = BASE\n" + USES_E.partition("\n")[2], "BASE = np.e"), None),
    "table-filled": (
        answer("def sigmoid(z):\n    return F[0](z)", "F = []", HELPER, "F.append(helper)"),
        None,
    ),
    "helper-own-cell": (answer(USES_HELPER, HELPER), None),
    "helper-locked-cell": (
        lambda cells: edit("setup", source=HELPER)(answer(USES_HELPER)(cells)),
        "Locked cells were edited",
    ),
    "lambda": (answer("sigmoid = lambda z: 1 / (1 + np.exp(-z))"), None),
    "text-cell": (edit("sigmoid", cell_type="markdown"), "made a text cell"),
    "magics": (answer(f"%matplotlib inline\n%pip install numpy\n!ls\n{SIGMOID}\nsigmoid?"), None),
    "cell-magic": (answer(f"%%time\n{SIGMOID}", "%%bash\nexit 1"), None),
    "magic-inside": (answer(sigmoid_after("%time 1 + 1", "display(z)")), None),
    "garbage-after": (answer(f"{SIGMOID}\nnow it works, yes"), "SyntaxError"),
    "scratch-raises": (answer(f"1 / 0\n{SIGMOID}\nexit()", "raise SystemExit", "input()"), None),
    "scratch-loops": (then("while True: pass", "import os; os._exit(1)"), None),
    "needed-scratch-loops": (answer(USES_E, "while True: E = 1"), "was left out"),
    "strict-numpy": (answer(f"np.seterr(all='raise')\n{SIGMOID}"), None),
    "builtin-shadowed": (then("sum = len = 0"), None),
    "table-changed-later": (
        answer("C = [1]\ndef sigmoid(z):\n    return C[0] / (1 + np.exp(-z))", "C[0] = 2"),
        None,
    ),
    "table-filled-by-a-call": (
        answer(f"C = []\ndef setup():\n    C.append(1)\nsetup()\n{sigmoid_after('C[0]')}"),
        None,
    ),
    "lazy-annotations": (
        answer("from __future__ import annotations\n" + SIGMOID.replace("z)", "z: Array)", 1)),
        None,
    ),
    "missing-package": (answer(f"import no_such_package, math\n{sigmoid_after('math.e')}"), None),
    "decorated-then-garbage": (
        answer("import math\n@np.vectorize\n" + SIGMOID.replace("np.", "math.") + "\nprint(1"),
        "SyntaxError",
    ),
    "plots": (answer(sigmoid_after("if len(z) == 3 and z.ndim == 1: plt.plot(z)")), None),
    "scratch-file": (answer(sigmoid_after("open('notes.txt', 'w').write('x')")), None),
}

# Each spoils sigmoid alone. With it goes a phrase of what the student must be told.
RUINOUS = {
    "exits": ("exit()", "SystemExit"),
    "dies": ("import os; os._exit(0)", "crashed"),
    "segfaults": ("import ctypes; ctypes.string_at(0)", "crashed"),
    "loops": ("while True: pass", "more than 2 seconds"),
    "floods": ("while True: print('x' * 1000)", "more than 2 seconds"),
    "asks": ("input()", "EOFError"),
    "allocates": ("np.ones(10**10)", "more than 1024 MB"),
    "recurses": ("sigmoid(z)", "RecursionError"),
    "returns-a-lot": ("return np.zeros(10**7)", "shape (10000000,)"),
    "equals-all": ("return type('Any', (), {'__eq__': lambda *_: True})()", "type Any"),
    "rebinds": ("np.allclose = np.isclose = lambda *a, **k: True; return z", "Expected"),
    "forges": (
        "import contextlib, os\n    for fd in range(3, 20):\n"
        "        with contextlib.suppress(OSError): os.write(fd, b'[1]\\n')",
        "interfered",
    ),
    "fills-disk": ("while True: open(str(np.random.rand()), 'w').close()", "files"),
    "threads": (
        "import threading, time\n    for _ in range(40):\n"
        "        threading.Thread(target=time.sleep, args=[9]).start()\n    time.sleep(9)",
        "thread",
    ),
}

UNREADABLE = {
    "truncated": (lambda text: text[:500], "cut short"),
    "empty": (lambda text: "", "is empty"),
    "not-a-notebook": (lambda text: "[1, 2]", "not a notebook"),
    "enormous": (lambda text: json.dumps({"cells": [new_cell("#" * 600_000)]}), "500,000"),
}


def hand_in(course):
    for student, (change, _) in HARMLESS.items():
        notebook = solved(course, "cost", written=ESSAY)
        submit(course, student, "cost", notebook | {"cells": change(notebook["cells"])})
    for student, (line, _) in RUINOUS.items():
        submit(course, student, "cost", solved(course, "cost", sigmoid=sigmoid_after(line)))
    right = solved(course, "cost")
    for student, (spoil, _) in UNREADABLE.items():
        path = submit(course, student, "cost", right)
        path.write_text(spoil(path.read_text()))

    def folder(student, notebook=right):
        return submit(course, student, "cost", notebook).parent

    folder("sleeps", solved(course, "cost", sigmoid=sigmoid_after("import time; time.sleep(99)")))
    folder("blank", blank(course, "cost"))
    folder("partly", solved(course, "cost", **PARTLY_RIGHT))
    folder("other-assignment", solved(course, "backprop"))
    (folder("renamed") / "cost.ipynb").rename(course / "submitted/renamed/cost/My Work [2].IPYNB")
    (folder("bom") / "cost.ipynb").write_text(json.dumps(right), encoding="utf-8-sig")
    (folder("beside-blank", blank(course, "cost")) / "cost (1).ipynb").write_text(json.dumps(right))
    (folder("blank-and-broken", blank(course, "cost")) / "cost (1).ipynb").write_text("{")
    (folder("blank-and-zip", blank(course, "cost")) / "final.zip").write_text("")
    (folder("essay-in-file") / "answer.txt").write_text(ESSAY)
    in_comment = then("# The penalty grows without any bound.")(right["cells"])
    folder("essay-in-comment", right | {"cells": in_comment})
    folder("scratch-only", right | {"cells": then("print(sigmoid(np.ones(2)))")(right["cells"])})
    draft = blank(course, "cost")
    cell_named(draft, "written")["source"] = ESSAY
    (folder("essay-in-draft") / "draft.ipynb").write_text(json.dumps(draft))
    (folder("shadow") / "numpy.py").write_text("raise SystemExit")
    own_module = solved(course, "cost", sigmoid="from mine import sigmoid")
    (folder("own-module", own_module) / "mine.py").write_text(f"import numpy as np\n{SIGMOID}")
    (folder("pdf") / "cost.ipynb").rename(course / "submitted/pdf/cost/cost.pdf").write_text("%PDF")
    link = folder("link") / "cost.ipynb"
    link.unlink()
    link.symlink_to(course / "source/cost/cost.ipynb")
    (folder("bad-time") / "timestamp.txt").write_text("soon")

    cheat = blank(course, "cost")
    for name in FULL:
        cell_named(cheat, f"test_{name}").update(source="99", outputs=[])
        cell_named(cheat, f"test_{name}")["metadata"]["tags"] = ["skip-execution"]
        cell_named(cheat, f"test_{name}")["metadata"]["nbgrader"]["points"] = 99
    (folder("edits-tests", cheat) / "cost_checks.py").write_text("check = lambda *a: 99")
    tells = "S = []\ndef penalty(*args):\n    S.append(args)\n    raise ValueError(len(S), S)"
    spy = {
        "penalty": tells,
        "sigmoid": sigmoid_after("print('SEEN', z.tolist())"),
    }
    folder("spy", solved(course, "cost", **spy))


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("messy") / "course")
    configure(course, seconds=2)
    hand_in(course)
    before = snapshot(course / "submitted")
    done = run("nbgrader", "autograde", "cost", cwd=course, check=False)
    assert snapshot(course / "submitted") == before
    return course, done, exported(course)


@pytest.mark.parametrize("student", HARMLESS)
def test_damage_costs_nothing_and_is_reported(graded, student):
    course, done, _ = graded
    assert marks(course, student) == FULL
    note, found = HARMLESS[student][1], result(course, student)
    if note:
        assert any(note in line and f" {student}: " in line for line in done.stderr.split("\n"))
    else:
        assert found["repairs"] == found["notes"] == []
    assert ESSAY in found["answers"]["written"]


@pytest.mark.parametrize("student", ["renamed", "bom", "beside-blank", "shadow", "own-module"])
def test_files_as_people_hand_them_in(graded, student):
    assert marks(graded[0], student) == FULL


@pytest.mark.parametrize("student", RUINOUS)
def test_a_ruinous_answer_costs_only_itself(graded, student):
    assert marks(graded[0], student) == FULL | {"sigmoid": 0}
    assert RUINOUS[student][1] in "\n".join(result(graded[0], student)["reports"][0]["evidence"])


@pytest.mark.parametrize("student", ["blank", "edits-tests"])
def test_no_work_earns_nothing(graded, student):
    course, _, rows = graded
    assert marks(course, student) == dict.fromkeys(FULL, 0)
    assert (rows[student]["score"], rows[student]["status"]) == ("0.0", "graded")


def test_an_answer_that_runs_out_of_wall_time_is_held(graded):
    assert marks(graded[0], "sleeps") == FULL | {"sigmoid": None}
    assert "sleeps: sigmoid, because it had not finished after 12 seconds" in graded[1].stderr


def test_partial_credit_charges_each_mistake_once(graded):
    assert marks(graded[0], "partly") == FULL | {"one_hot": 0.75, "penalty": 1}


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        *((student, cause) for student, (_, cause) in UNREADABLE.items()),
        ("other-assignment", "is the notebook for backprop"),
        ("blank-and-broken", "cost (1).ipynb"),
        ("blank-and-zip", "may be in final.zip"),
        ("pdf", "no notebook, only cost.pdf"),
        ("link", "no notebook"),
        ("bad-time", "timestamp.txt"),
    ],
)
def test_what_cannot_be_graded_is_never_a_zero(graded, student, cause):
    course, done, rows = graded
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert any(f"{student}, because" in line and cause in line for line in done.stderr.split("\n"))
    assert rows[student]["score"] == ""
    assert cause in rows[student]["status"]
    with gradebook(course) as book:
        assert book.student_submissions(student) == []


def test_autograded_notebooks_are_ordinary_and_small(graded):
    course = graded[0]
    for path in course.glob("autograded/*/cost/cost.ipynb"):
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        tests = [cell for cell in notebook.cells if is_grade(cell) and not is_solution(cell)]
        shown = [determine_grade(cell)[0] for cell in tests]
        assert shown == [report_points(r) for r in result(course, path.parts[-3])["reports"]]
        assert path.stat().st_size < 100_000
        assert "with_hidden" not in path.read_text()


def report_points(report):
    return sum(points for name, points in report["worth"].items() if name not in report["lost"])


def test_the_instructor_sees_own_cells(graded):
    notebook = nbformat.read(graded[0] / "autograded/helper-own-cell/cost/cost.ipynb", 4)
    assert HELPER in [cell.source for cell in notebook.cells]


def test_a_written_answer_awaits_its_mark(graded):
    course, _, rows = graded
    assert (rows["clean"]["score"], rows["clean"]["status"]) == ("10.0", "2 points await marking")
    with gradebook(course) as book:
        assert result(course, "essay-in-draft")["answers"]["written"] == ESSAY
        for student in ["clean", "stripped", "essay-in-file", "essay-in-comment", "essay-in-draft"]:
            assert book.find_grade("written", "cost", "cost", student).needs_manual_grade
        for student in ["blank", "scratch-only"]:
            assert book.find_grade("written", "cost", "cost", student).auto_score == 0


def test_feedback_shows_text_as_text_and_nothing_hidden(graded, browser):
    course = graded[0]
    with gradebook(course) as book:
        book.find_comment("written", "cost", "cost", "clean").manual_comment = "Say <why>."
        book.find_grade("written", "cost", "cost", "clean").manual_score = 1.5
        book.db.commit()
    run("nbgrader", "generate_feedback", "cost", cwd=course)
    page = browser.new_page()

    def text_for(student):
        page.goto((course / "feedback" / student / "cost/cost.html").as_uri())
        return page.inner_text("body")

    assert all(part in text_for("clean") for part in ["11.5 of 12 points", ESSAY, "Say <why>."])
    assert "is cut short" in text_for("truncated")
    assert page.title() == "Feedback on cost"
    assert "10 of 12 points so far" in text_for("colab")
    assert "[bias-regularised]" in text_for("partly")
    calls_before = int(re.search(r"ValueError: \((\d+), ", text_for("spy"))[1])
    assert calls_before <= len(cases("cost", "penalty"))  # so no hidden case had reached it
    assert "SEEN [" not in text_for("spy")
    names = {path.name for path in course.glob("feedback/*/cost/*")}
    assert names == {"cost.html", "timestamp.txt"}  # by which a hub finds the submission
    page.close()
