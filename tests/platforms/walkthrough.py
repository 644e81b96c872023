"""An instructor's week with the installed commands, on any system. It needs no test tools.

python tests/platforms/walkthrough.py
"""

import csv
import json
import re
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

from autograder.sample import PARTLY_RIGHT, solved, submit

SIGMOID = "def sigmoid(z):\n    {}\n    return 1 / (1 + np.exp(-z))"
ESSAY = "As λ grows, Θ shrinks. 重み"  # which no single code page of Windows can hold


def run(folder, program, *arguments, status=0):
    """Run a command of this environment, which need not be activated."""
    print(">", program, *arguments, flush=True)
    path = sys.executable if program == "python" else Path(sysconfig.get_path("scripts"), program)
    done = subprocess.run([path, *arguments], cwd=folder, stdin=subprocess.DEVNULL)
    assert done.returncode == status, f"It ended with status {done.returncode}."


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def expect_scores(course, assignment, expected):
    run(course, "nbgrader", "export", "--assignment", assignment, "--log-level=WARN")
    found = {row["student_id"]: row["score"] for row in rows_of(course / "grades.csv")}
    assert {student: found[student] for student in expected} == expected, found


def edit_settings(course, old, new):
    path = course / "backprop.toml"
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def autograde(course):
    key = course / "source/cost/cost.ipynb"
    for student, answers in {
        "right": {"sigmoid": SIGMOID.format("%time print('σ')")},
        "partly": PARTLY_RIGHT,
        "pries": {"sigmoid": SIGMOID.format(f"open({str(key)!r})")},
    }.items():
        submit(course, student, "cost", solved(course, "cost", **answers))
    run(course, "nbgrader", "autograde", "cost", status=1)
    # Prying is refused, so that answer is held and has no score.
    expect_scores(course, "cost", {"right": "10.0", "partly": "8.75", "pries": ""})
    edit_settings(course, "confine = true", "confine = false")
    run(course, "nbgrader", "autograde", "cost")
    expect_scores(course, "cost", {"pries": "10.0"})
    edit_settings(course, "confine = false", "confine = true")

    submit(course, "right", "training", solved(course, "training"))
    run(course, "nbgrader", "autograde", "training")
    expect_scores(course, "training", {"right": "10.0"})


def stop_a_loop(course):
    edit_settings(course, "seconds = 10", "seconds = 1")
    loops = solved(course, "cost", sigmoid=SIGMOID.format("while True: pass"))
    submit(course, "loops", "cost", loops)
    is_held = sys.platform != "linux"  # as running out of time is, in WebAssembly
    run(course, "nbgrader", "autograde", "cost", "--student", "loops", status=int(is_held))
    result = (course / "autograded/loops/cost/result.json").read_text(encoding="utf-8")
    assert "sigmoid was stopped" in result


def grade(course):
    """Grade the sample download, and return the grades in its sheet."""
    run(course, "backprop", "grade", "cost", "in/download.zip", "--sheet", "in/grades.csv")
    with zipfile.ZipFile(course / "results/cost/feedback.zip") as feedback:
        pages = [feedback.read(name).decode() for name in feedback.namelist()]
    assert any("[bias-regularised]" in page for page in pages)
    rows = rows_of(course / "results/cost/grades.csv")
    return [row["cost (5501)"] for row in rows if row["ID"]]


def mark(course):
    """Give 2 points for each written answer, in the file that the marking page would save."""
    run(course, "backprop", "mark", "cost")
    page = (course / "results/cost/marking.html").read_text(encoding="utf-8")
    items = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])["items"]
    given = {"score": 2, "maximum": 2, "comment": ESSAY, "marker": "Zoë", "time": "2027-03-05"}
    given["browser"] = "sample"
    marks = [{name: item[name] for name in ("id", "work", "before")} | given for item in items]
    saved = json.dumps({"format": 1, "assignment": "cost", "marks": marks}, ensure_ascii=False)
    (course / "marks.json").write_text(saved, encoding="utf-8")
    run(course, "backprop", "mark", "cost", "--take", "marks.json")


def main(home):
    run(home, "backprop", "practice", "my work")
    assert len(list(home.glob("my work/*/*.ipynb"))) >= 5
    run(home, "backprop", "init", "café course")
    course = home / "café course"

    run(course, "python", "-m", "autograder.lms.sample", "canvas", "in")
    before = grade(course)
    mark(course)
    after = grade(course)
    assert after != before and float(after[0]) == 20, (before, after)
    autograde(course)

    edit_settings(course, "# [points.cost]\n# forward = 5", "[points.cost]\nforward = 5")
    run(course, "backprop", "update")
    run(course, "nbgrader", "autograde", "cost", "--student", "right")
    expect_scores(course, "cost", {"right": "12.0"})
    stop_a_loop(course)
    print(f"All passed, on {sys.platform} with Python {sys.version.split()[0]}.")


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="replace")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
