"""A mark belongs to the work that it was given to, and only final grades are handed on."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from classroom import (
    SIGMOID,
    append,
    autograde,
    exported,
    give_mark,
    gradebook,
    hand_marks,
    new_cell,
)
from commands import run

from autograder.lms.grade import Request, grade
from autograder.lms.sample import FILE_NAMES, named, sheet, write_zip
from autograder.reports.attention import Kind
from autograder.sample import PARTLY_RIGHT, blank, cell_named, solved, submit

pytestmark = pytest.mark.slow

ESSAY = "The penalty grows."
FIRST = {"written": ESSAY, "penalty": PARTLY_RIGHT["penalty"]}
GIVEN = {"written": 2, "test_penalty": 0.5}, {"written": "Good.", "penalty": "Mind the bias."}


@pytest.fixture(scope="module")
def marked_course(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("marked") / "course")
    for student in "abcd":
        submit(course, student, "cost", solved(course, "cost", **FIRST))
    autograde(course)
    for student in "abcd":
        give_mark(course, student, "written", 2, "Good.")
        give_mark(course, student, "penalty", 0.5, "Mind the bias.")
    return course


@pytest.fixture
def marked(marked_course, tmp_path):
    return shutil.copytree(marked_course, tmp_path / "marked")


def earlier(course, student):
    stored = json.loads((course / "history" / student / "cost.json").read_bytes())["earlier"]
    return [(mark["question"], mark["answer"], mark["score"], mark["comment"]) for mark in stored]


def test_a_mark_follows_its_answer(marked):
    submit(marked, "a", "cost", solved(marked, "cost", penalty=FIRST["penalty"]))
    submit(marked, "b", "cost", solved(marked, "cost", written=ESSAY))
    same = solved(marked, "cost", one_hot="", **FIRST)
    cell_named(same, "penalty")["source"] += "  # a remark"
    same["cells"].append(new_cell("print(1)"))
    submit(marked, "c", "cost", same)
    mended_below = solved(marked, "cost", **FIRST)
    mended_below["cells"].append(new_cell(cell_named(solved(marked, "cost"), "penalty")["source"]))
    submit(marked, "d", "cost", mended_below)
    said = autograde(marked).stderr

    assert hand_marks(marked, "a") == ({"test_penalty": 0.5}, {"penalty": "Mind the bias."})
    assert earlier(marked, "a") == [("written", ESSAY, 2, "Good.")]
    for student in "bd":
        assert hand_marks(marked, student) == ({"written": 2}, {"written": "Good."})
        assert earlier(marked, student) == [("penalty", FIRST["penalty"], 0.5, "Mind the bias.")]
    assert (hand_marks(marked, "c"), earlier(marked, "c")) == (GIVEN, [])
    assert "a: written changed" in said and " c: written" not in said
    rows = exported(marked)
    assert [rows[s]["score"] for s in "abcd"] == ["8.5", "12.0", "9.5", "12.0"]
    assert {row["status"] for row in rows.values()} == {"graded"}
    with gradebook(marked) as book:
        assert not book.find_submission("cost", "c").needs_manual_grade

    submit(marked, "a", "cost", solved(marked, "cost", **FIRST))
    autograde(marked)
    assert (hand_marks(marked, "a"), earlier(marked, "a")) == (GIVEN, [])


def test_a_mark_follows_what_a_short_answer_points_to_and_no_more(course):
    def hand_in(student, written, words):
        notebook = solved(course, "cost", written=written, sigmoid="from mine import sigmoid")
        script = f"%%writefile mine.py\nimport numpy as np\n{SIGMOID} # {words}"
        notebook["cells"] += [new_cell(script), new_cell(words, "markdown")]
        submit(course, student, "cost", notebook).with_name("export.pdf").write_text(words)

    answers = {"short": "See the last cell.", "whole": ESSAY * 15}
    for student, written in answers.items():
        hand_in(student, written, ESSAY)
    autograde(course)
    for student, written in answers.items():
        give_mark(course, student, "written", 2)
        give_mark(course, student, "sigmoid", 0.5)
        hand_in(student, written, "No idea.")
    autograde(course)
    assert [hand_marks(course, student)[0] for student in answers] == [{}, {"written": 2}]


def test_points_that_have_not_been_applied_stop_the_grading(marked):
    append(marked / "backprop.toml", "[points.cost]\npenalty = 6\n")
    for command in (["autograde", "cost"], ["export"]):
        assert (
            "`backprop update` first" in run("nbgrader", *command, cwd=marked, check=False).stderr
        )


def test_a_dropped_assignment_has_no_grades(marked):
    shutil.rmtree(marked / "source/cost")
    assert [exported(marked)["a"][key] for key in ("score", "status")] == ["", "dropped"]


def test_an_unreadable_attempt_in_between_does_not_hide_a_change(marked):
    for student in "ab":
        submit(marked, student, "cost", {}).write_text("{")
    autograde(marked, check=False)
    submit(marked, "a", "cost", solved(marked, "cost", **FIRST))
    submit(marked, "b", "cost", solved(marked, "cost", **FIRST | {"written": "Other words."}))
    autograde(marked)
    assert hand_marks(marked, "a") == GIVEN
    assert exported(marked)["b"]["status"] == "2 points await marking"


def test_new_points_rescale_the_marks_and_no_points_turn_the_question_off(marked):
    settings = (marked / "backprop.toml").read_text()
    submit(marked, "unmarked", "cost", solved(marked, "cost", written=ESSAY))
    for points, scores in [(4, ["12.5", "10.0"]), (0, ["8.5", "10.0"]), (1, ["9.5", "10.0"])]:
        (marked / "backprop.toml").write_text(f"{settings}[points.cost]\nwritten = {points}\n")
        run("backprop", "update", cwd=marked)
        assert "course has changed" in exported(marked)["a"]["status"]
        autograde(marked)
        rows = exported(marked)
        assert [rows[student]["score"] for student in ("a", "unmarked")] == scores
        assert (rows["unmarked"]["status"] == "graded") == (points == 0)
        assert float(rows["a"]["max_score"]) == 10 + points


def test_points_changed_in_the_source_notebook_rescale_too(marked):
    path = marked / "source/cost/cost.ipynb"
    notebook = json.loads(path.read_bytes())
    cell_named(notebook, "written")["metadata"]["nbgrader"]["points"] = 5
    path.write_text(json.dumps(notebook))
    run("nbgrader", "generate_assignment", "cost", "--force", cwd=marked)
    assert hand_marks(marked, "a")[0] == {"written": 5, "test_penalty": 0.5}


def test_nothing_stale_is_shown_as_current(marked):
    page = marked / "feedback/a/cost/cost.html"
    run("nbgrader", "generate_feedback", "cost", cwd=marked)
    page.with_name("notes.txt").write_text("The instructor's own.")
    give_mark(marked, "a", "written", 1, "On second thoughts.")
    submit(marked, "b", "cost", blank(marked, "cost"))  # as `nbgrader collect --update` does
    said = run("nbgrader", "generate_feedback", "cost", cwd=marked).stderr
    assert "On second thoughts." in page.read_text() and page.with_name("notes.txt").exists()
    assert "b gets no feedback" in said and not (marked / "feedback/b/cost").exists()
    row = exported(marked)["b"]
    assert row["score"] == "" and "has changed since" in row["status"]
    run("backprop", "report", "cost", cwd=marked)
    report = (marked / "results/cost/report.html").read_text(encoding="utf-8")
    assert "3 of 4 submissions graded" in report and "b: Because it has changed since" in report


RECEIPT = """Name: Sample 4 (sample4)
Submission Field:
There is no student submission text data for this assignment.
Comments:
There are no student comments for this assignment.
"""


def test_only_final_grades_go_in_the_sheet(course):
    scratch = solved(course, "cost")
    scratch["cells"].append(new_cell("# test"))
    right, held = solved(course, "cost"), solved(course, "cost", sigmoid="from a import sigmoid")
    files = named("blackboard", [solved(course, "cost", written="?"), scratch, held, right, right])
    for n, text in [(4, RECEIPT), (5, RECEIPT.replace("There are no student comments", ESSAY))]:
        files[FILE_NAMES["blackboard"].format(n=n).replace("_cost.ipynb", ".txt")] = text
    (course / "grades.csv").write_text(sheet("blackboard", ["", "", "7", "", ""]), newline="")
    request = Request("cost", write_zip(course / "d.zip", files), Path("out"), Path("grades.csv"))

    def filled():
        return (course / "out/grades.csv").read_bytes().decode()

    report = grade(course, request)
    assert filled() == sheet("blackboard", ["", "", "7", "16.67", ""])
    assert list(report.attention(Kind.AWAITING)) == ["sample1", "sample2", "sample5"]
    assert "The sheet still has 7." in report.attention(Kind.HELD)["sample3"]
    assert not report.complete
    with zipfile.ZipFile(course / "out/feedback.zip") as feedback:
        assert b"10 of 12 points so far" in feedback.read("sample1_feedback.html")

    give_mark(course, "sample1", "written", 0)
    grade(course, request)
    assert filled() == sheet("blackboard", ["16.67", "", "7", "16.67", ""])

    append(course / "backprop.toml", "[points.cost]\nwritten = 0\n")
    run("backprop", "update", cwd=course)
    assert not grade(course, request).attention(Kind.AWAITING)
    assert filled() == sheet("blackboard", ["20.00", "20.00", "7", "20.00", "20.00"])
