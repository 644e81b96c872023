"""`nbgrader autograde` over a course's life: regrading, lateness, interruption, configuration."""

import json
import os
import shutil
import subprocess
import time
from datetime import datetime

import psutil
import pytest
from classroom import (
    FULL,
    append,
    autograde,
    configure,
    exported,
    gradebook,
    marks,
    new_cell,
    result,
    sigmoid_after,
)
from commands import run
from content import ASSIGNMENTS, functions

from autograder.sample import PARTLY_RIGHT, blank, cell_named, solved, submit


def test_the_solutions_earn_everything_and_a_blank_nothing(course):
    shutil.copytree(course / "source", course / "submitted" / "solved")
    shutil.copytree(course / "release", course / "submitted" / "blank")
    run("nbgrader", "autograde", "*", cwd=course)
    with gradebook(course) as book:
        for assignment in ASSIGNMENTS:
            best = book.find_submission(assignment, "solved")
            assert best.score == best.max_code_score == 10
            assert book.find_submission(assignment, "blank").score == 0
            assert set(marks(course, "blank", assignment)) == set(functions(assignment))


@pytest.mark.slow
def test_regrading_replaces_automatic_marks_and_keeps_manual_ones(course):
    paths = {s: submit(course, s, "cost", solved(course, "cost", written="x")) for s in "abcd"}
    autograde(course)
    run("nbgrader", "generate_feedback", "cost", cwd=course)
    with gradebook(course) as book:
        for student in "ab":
            book.find_grade("written", "cost", "cost", student).manual_score = 2
        book.db.commit()
    crashes = blank(course, "cost")
    crashes["cells"] = [cell for cell in crashes["cells"] if not cell["id"].startswith("test_")]
    cell_named(crashes, "sigmoid")["source"] = sigmoid_after("import os; os._exit(1)")
    submit(course, "a", "cost", crashes)
    paths["b"].write_text("{")
    paths["c"].write_text("{")

    autograde(course, "--student", "a")
    assert marks(course, "a") == dict.fromkeys(FULL, 0)
    assert marks(course, "b") == FULL
    assert not (course / "feedback/a/cost/cost.html").exists()

    assert "unchanged: 2" in autograde(course, check=False).stderr
    assert marks(course, "b") == dict.fromkeys(FULL, None)
    rows = exported(course)
    assert [rows[student]["score"] for student in "abcd"] == ["0.0", "", "", "10.0"]

    submit(course, "b", "cost", solved(course, "cost", written="x"))
    assert "4 of 4 done" in autograde(course, "--force", check=False).stderr
    assert exported(course)["b"]["score"] == "12.0"


def test_late_penalties_and_safe_export(course):
    append(course / "nbgrader_config.py", "c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    with gradebook(course) as book:
        book.update_or_create_assignment("cost", duedate=datetime(2027, 3, 1))
        book.add_student("=1+1", last_name="Sample, Jr.", first_name='@"Ñ"')
        book.add_student("absent")
    for student, day in [("=1+1", "02-27"), ("late", "03-02")]:
        folder = submit(course, student, "cost", solved(course, "cost")).parent
        (folder / "timestamp.txt").write_text(f"2027-{day} 12:00:00 UTC")
    autograde(course)
    submit(course, "waiting", "cost", solved(course, "cost"))
    run("nbgrader", "db", "student", "add", "waiting", cwd=course)
    rows = exported(course)
    assert [rows["late"][k] for k in ("raw_score", "late_submission_penalty", "score")] == [
        "10.0",
        "10.0",
        "0.0",
    ]
    odd = rows["'=1+1"]
    assert (odd["last_name"], odd["first_name"], odd["score"]) == ("Sample, Jr.", '\'@"Ñ"', "10.0")
    assert rows["absent"]["status"] == "no submission"
    assert (rows["waiting"]["score"], rows["waiting"]["status"][:10]) == ("", "not graded")


def test_student_code_cannot_reach_the_course(course):
    other = submit(course, "other", "cost", solved(course, "cost"))
    targets = [course / "source/cost/cost.ipynb", course / "backprop.toml", other]
    for number, line in enumerate(
        [*(f"open({str(p)!r})" for p in targets), f"open({str(course / 'gradebook.db')!r}, 'a')"]
    ):
        submit(course, f"s{number}", "cost", solved(course, "cost", sigmoid=sigmoid_after(line)))
    autograde(course, check=False)
    for number in range(4):
        assert marks(course, f"s{number}") == FULL | {"sigmoid": None}
        assert "PermissionError" in str(result(course, f"s{number}")["reports"][0]["evidence"])


@pytest.mark.slow
def test_unconfined_grading_gives_the_same_marks(course):
    configure(course, confine="false", seconds=3)
    submit(course, "partly", "cost", solved(course, "cost", **PARTLY_RIGHT))
    submit(course, "loops", "cost", solved(course, "cost", sigmoid=sigmoid_after("while 1: pass")))
    autograde(course)
    assert marks(course, "partly") == FULL | {"one_hot": 0.75, "penalty": 1}
    assert marks(course, "loops") == FULL | {"sigmoid": 0}


def test_a_system_that_cannot_confine_stops_and_names_the_setting(course, tmp_path, monkeypatch):
    (tmp_path / "pyseccomp.py").write_text("raise RuntimeError('Unable to find libseccomp')")
    (tmp_path / "wasi_python.py").write_text("import no_such_package")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    submit(course, "a", "cost", solved(course, "cost"))
    done = autograde(course, check=False)
    assert done.returncode == 1
    assert "Unable to find libseccomp" in done.stderr
    assert 'pip install ".[wasm]"' in done.stderr
    assert "confine = false" in done.stderr
    assert not (course / "autograded").exists()


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("nbgrader_config.py", "c.Oops = (", "nbgrader_config.py is broken"),
        ("nbgrader_config.json", "}", "nbgrader_config.json is broken"),
        ("backprop.toml", "secnods = 3", "no setting secnods"),
        ("source/cost/cost.ipynb", "]", "cannot be used for grading"),
    ],
)
def test_a_broken_course_stops_grading(course, file, damage, cause):
    submit(course, "a", "cost", solved(course, "cost"))
    append(course / file, damage)
    done = autograde(course, check=False)
    assert done.returncode == 1
    assert cause in done.stderr
    assert not (course / "autograded").exists()


def test_limits_that_fail_a_right_answer_stop_grading(course):
    configure(course, memory_mb=1)
    submit(course, "a", "training", solved(course, "training"))
    done = run("nbgrader", "autograde", "training", cwd=course, check=False)
    assert done.returncode == 1
    assert "do not pass here" in done.stderr
    assert not (course / "autograded").exists()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_a_killed_run_leaves_nothing_running_and_the_next_finishes(course):
    configure(course, seconds=600)
    for number in range(30):
        submit(course, f"s{number}", "cost", solved(course, "cost"))
    submit(course, "s1", "cost", solved(course, "cost", sigmoid=sigmoid_after("while 1: pass")))
    with subprocess.Popen(["nbgrader", "autograde", "cost"], cwd=course) as grading:
        wait_until(lambda: list(course.glob("autograded/*/cost/result.json")))
        family = psutil.Process(grading.pid).children(recursive=True)
        grading.kill()
    wait_until(lambda: not any(map(is_running, family)))
    submit(course, "s1", "cost", solved(course, "cost"))
    autograde(course)
    assert [marks(course, f"s{number}") for number in range(30)] == [FULL] * 30


@pytest.mark.slow
def test_an_instructors_own_assignment_is_graded_as_ever(course):
    roles = {"grade": True, "grade_id": "t", "locked": True, "solution": False, "points": 3}
    test = new_cell("assert 1 + 1 == 2") | {"metadata": {"nbgrader": roles | {"schema_version": 3}}}
    notebook = blank(course, "cost") | {"cells": [test | {"id": "t"}]}
    (course / "source/quiz").mkdir()
    (course / "source/quiz/quiz.ipynb").write_text(json.dumps(notebook))
    run("nbgrader", "generate_assignment", "quiz", cwd=course)
    submit(course, "a", "quiz", blank(course, "quiz"))
    submit(course, "a", "cost", {}).write_text("")
    done = run("nbgrader", "autograde", "*", cwd=course, check=False)
    assert done.returncode == 1 and "a, because cost.ipynb is empty" in done.stderr
    run("nbgrader", "generate_feedback", "quiz", cwd=course)
    assert exported(course, "quiz")["a"]["score"] == "3.0"
    assert "assert" in (course / "feedback/a/quiz/quiz.html").read_text()


@pytest.mark.slow
def test_validate_explains_and_fails_only_a_failing_notebook(course):
    for student, answers, status in [("right", {}, 0), ("partly", PARTLY_RIGHT, 1)]:
        path = submit(course, student, "cost", solved(course, "cost", written="x", **answers))
        shutil.copy(course / "release/cost/cost_checks.py", path.parent)
        done = run("nbgrader", "validate", path, cwd=course, check=False, cold=True)
        assert done.returncode == status
        assert ("[bias-regularised]" if status else "Success!") in done.stdout


@pytest.mark.slow
def test_a_blank_written_answer_stays_blank_when_the_notebook_is_reworded(course):
    submit(course, "a", "cost", solved(course, "cost"))
    append(course / "backprop.toml", "[points.cost]\npenalty = 6\nwritten = 4\n")
    configure(course, book_url="'https://book.example'")
    run("backprop", "update", cwd=course)
    autograde(course)
    row = exported(course)["a"]
    assert (row["score"], row["max_score"], row["status"]) == ("14.0", "18.0", "graded")


@pytest.mark.slow
def test_a_long_training_is_not_charged_for_a_wrong_objective(course):
    train = """def train(sizes, X, Y, lam, seed):
    start = unroll(initial_weights(sizes, seed))
    data, budget = (sizes, X, Y, lam), {"maxiter": 1000}
    return roll(minimize(objective, start, data, "L-BFGS-B", True, options=budget).x, sizes)"""
    objective = "def objective(w, sizes, X, Y, lam):\n    return 0.0, 0 * w"
    submit(course, "a", "training", solved(course, "training", train=train, objective=objective))
    run("nbgrader", "autograde", "training", cwd=course)
    found = marks(course, "a", "training")
    assert (found["objective"], found["train"]) == (0, 2)
