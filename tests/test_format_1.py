"""A course that the first release made, graded and marked, opened with this one."""

import io
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from classroom import append, exported, give_mark, gradebook, hand_marks, marks
from commands import run
from conftest import ROOT

from autograder.lms.sample import named, sheet, write_zip
from autograder.sample import PARTLY_RIGHT, blank, solved, submit

pytestmark = pytest.mark.slow

FORMAT_1 = "152c790"
GRADE = ["grade", "cost", "download.zip", "--sheet", "sheet.csv"]
STUDENTS = [f"sample{n}" for n in (1, 2, 3, 4)]


def work(course):
    return [
        solved(course, "cost", written="An essay."),
        solved(course, "cost", written="Another essay.", **PARTLY_RIGHT),
        blank(course, "cost"),
        solved(course, "cost", written="Not marked yet."),
    ]


@pytest.fixture(scope="module")
def stored_course(tmp_path_factory):
    """The first release is taken from the repository's history, so a shallow clone will not do."""
    release, course = (tmp_path_factory.mktemp(name) for name in ("release", "course"))
    archive = subprocess.check_output(["git", "archive", "--format=zip", FORMAT_1], cwd=ROOT)
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        files.extractall(release)
    (metadata := release / "backprop_course-0.1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: backprop-course\nVersion: 0.1.0\n")

    def old(*arguments):
        main = [sys.executable, "-c", "from autograder.cli import main; main()"]
        run(*main, *arguments, cwd=course, env=os.environ | {"PYTHONPATH": str(release)})

    old("init", ".")
    files = named("blackboard", work(course))
    files["Cost function_sample1_attempt_2027-03-04-21-15-09.txt"] = "Name: Sample 1 (sample1)"
    write_zip(course / "download.zip", files)
    (course / "sheet.csv").write_text(sheet("blackboard", [""] * 4), newline="")
    old(*GRADE)
    give_mark(course, "sample1", "written", 2, "Good.")
    give_mark(course, "sample2", "written", 1)
    give_mark(course, "sample2", "penalty", 1.5, "Nearly.")
    old(*GRADE)
    assert '"format": 1' in (course / "autograded/sample1/cost/result.json").read_text()
    assert filled(course) == sheet("blackboard", ["20.00", "17.08", "0.00", "20.00"])
    return course


@pytest.fixture
def stored(stored_course, tmp_path):
    return shutil.copytree(stored_course, tmp_path / "course")


def filled(course):
    return (course / "results/cost/sheet.csv").read_bytes().decode()


def every_mark(course):
    return [(marks(course, student), hand_marks(course, student)) for student in STUDENTS]


def test_it_opens_unchanged_and_then_updates(stored):
    before = every_mark(stored)
    assert [exported(stored)[s]["score"] for s in STUDENTS] == ["12.0", "10.25", "0.0", "10.0"]
    run("backprop", "report", "cost", cwd=stored)
    assert "4 of 4 submissions graded" in (stored / "results/cost/report.html").read_text()
    for command in (GRADE, ["update"], GRADE):
        run("backprop", *command, cwd=stored)
        assert every_mark(stored) == before
        assert filled(stored) == sheet("blackboard", ["20.00", "17.08", "0.00", ""])
    assert list(stored.glob("source/cost/hidden/*"))


def test_it_gets_a_newer_assignment_only_on_request(stored):
    def totals():
        run("backprop", "report", cwd=stored)
        return (stored / "results/term/totals.csv").read_bytes()

    run("backprop", *GRADE, cwd=stored)
    before = totals()
    assert "backprop update --add autodiff\n" in run("backprop", "update", cwd=stored).stdout
    run("backprop", *GRADE, cwd=stored)
    assert not list(stored.glob("*/autodiff")) and totals() == before

    said = run("backprop", "update", "--add", "autodiff", cwd=stored).stdout
    assert "Updated autodiff." in said and "--add" not in said
    assert (stored / "release/autodiff/autodiff.ipynb").exists() and totals() == before
    submit(stored, "sample1", "autodiff", solved(stored, "autodiff"))
    run("nbgrader", "autograde", "autodiff", cwd=stored)
    with gradebook(stored) as book:
        assert book.find_submission("autodiff", "sample1").score == 10


def test_its_instructors_edits_outlive_the_update(stored):
    path = stored / "source/cost/cost.ipynb"
    text = path.read_text(encoding="utf-8").replace(
        "# The forward pass and", "# Mine: forward, and"
    )
    path.write_text(text.replace("(9, 3.6)", "(8, 4)"), encoding="utf-8")
    run("backprop", "update", cwd=stored)
    released = (stored / "release/cost/cost.ipynb").read_text(encoding="utf-8")
    assert all(part in released for part in ("# Mine: forward", "(8, 4)", "2,500 examples"))


def test_its_marks_follow_their_answers_and_their_points(stored):
    again = work(stored)
    again[1] = solved(stored, "cost", written="Another essay.")
    later = {
        name.replace("03-04", "03-05"): text for name, text in named("blackboard", again).items()
    }
    write_zip(stored / "download.zip", later)
    append(stored / "backprop.toml", "[points.cost]\nwritten = 4\n")
    run("backprop", "update", cwd=stored)
    run("backprop", *GRADE, cwd=stored)
    assert hand_marks(stored, "sample1") == ({"written": 4}, {"written": "Good."})
    assert hand_marks(stored, "sample2") == ({"written": 2}, {})
