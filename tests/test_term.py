"""Due dates, extensions, and the table at the end of a term."""

import csv
import shutil
import time
from datetime import datetime

import pytest
from classroom import append, autograde, exported, give_mark, gradebook
from commands import run

from autograder.course.settings import Settings
from autograder.errors import CourseError
from autograder.lms.classroom import write_report, write_term_report
from autograder.lms.sample import named, sheet, write_zip
from autograder.sample import PARTLY_RIGHT, blank, solved, submit

pytestmark = pytest.mark.slow

DATES = "[due]\ncost = 2027-03-04T21:00:00Z\n[late]\npercent_per_day = 10\n"
TIMES = {
    "on-time": "2027-03-04 21:00:00 UTC",
    "a-second": "2027-03-04 21:00:01 UTC",
    "other-zone": "2027-03-05 16:30:00 -05:00",
    "a-month": "2027-04-04 21:00:00 UTC",
    "no-time": "",
}


@pytest.fixture(scope="module")
def graded_course(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("term") / "course")
    for student, when in TIMES.items():
        path = submit(course, student, "cost", solved(course, "cost", written=student))
        if when:
            path.with_name("timestamp.txt").write_text(when)
    autograde(course)
    for student in TIMES:
        give_mark(course, student, "written", 2)
    return course


@pytest.fixture
def graded(graded_course, tmp_path):
    return shutil.copytree(graded_course, tmp_path / "course")


def scores(course):
    rows = exported(course)
    return [float(rows[student]["score"]) for student in TIMES]


def test_a_penalty_covers_written_marks_and_ends_with_an_extension(graded):
    append(graded / "backprop.toml", DATES)
    assert scores(graded) == [12, 10.8, 9.6, 0, 12]
    run("nbgrader", "generate_feedback", "cost", cwd=graded)
    page = (graded / "feedback/other-zone/cost/cost.html").read_text(encoding="utf-8")
    assert "late penalty of 2.4: your work came in 24 h 30 min after" in page

    extensions = "A-Second = 2027-03-05\nother-zone = 2027-03-05T12:00:00Z\ntypo = 2027-03-09\n"
    append(graded / "backprop.toml", f"[extensions.cost]\n{extensions}")
    assert scores(graded) == [12, 12, 10.8, 0, 12]
    with gradebook(graded) as book:
        assert book.find_submission("cost", "a-second").late_submission_penalty == 0
    report = write_report(graded, "cost", graded / "out").read_text(encoding="utf-8")
    assert "typo: It fits no student" in report and "was due at 2027-03-05 12:00 UTC" in report


def test_a_due_date_with_no_zone_is_by_this_machines_clock(graded, monkeypatch):
    append(graded / "backprop.toml", DATES.replace("Z", ""))
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5")
        found = run("nbgrader", "export", "--assignment", "cost", cwd=graded, before=time.tzset)
    rows = csv.DictReader((graded / "grades.csv").read_text().splitlines())
    assert {r["student_id"]: r["score"] for r in rows if r["student_id"] in TIMES} == {
        "on-time": "12.0",
        "a-second": "12.0",
        "other-zone": "10.8",
        "a-month": "0.0",
        "no-time": "12.0",
    }, found.stderr


def test_nbgraders_own_plug_in_and_extensions_still_work(course):
    (course / "halve.py").write_text(
        "from nbgrader.plugins import BasePlugin\nclass Halve(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds): return score / 2"
    )
    append(course / "nbgrader_config.py", "c.AssignLatePenalties.plugin_class = 'halve.Halve'\n")
    with gradebook(course) as book:
        book.update_or_create_assignment("cost", duedate=datetime(2027, 3, 1))
    write_zip(course / "d.zip", named("blackboard", [solved(course, "cost")]))
    run("backprop", "grade", "cost", "d.zip", cwd=course)
    assert exported(course)["sample1"]["score"] == "5.0"
    with gradebook(course) as book:
        book.grant_extension("cost", "sample1", weeks=1)
    assert exported(course)["sample1"]["score"] == "10.0"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[due]\ncost = "4 March"', "cost must be a time without quotes"),
        ("[due]\ncots = 2027-03-04", "no setting cots"),
        ("[late]\npercent_per_day = 110", "from 0 to 100"),
        ("[extensions.cost]\na.b = 2027-03-04", "put quotes round"),
        ("[extensions.cost]\na = 2", "a must be a time"),
    ],
)
def test_a_bad_date_is_named(tmp_path, text, cause):
    (tmp_path / "backprop.toml").write_text(f"format = 1\nseed = 1\n{text}")
    with pytest.raises(CourseError, match=cause):
        Settings.read(tmp_path)


@pytest.fixture(scope="module")
def term(pristine_course, tmp_path_factory):
    """Two weeks on Canvas. Sample 5 never hands in, and sample 4 is excused the first week."""
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("canvas") / "course")
    partly = solved(course, "cost", **PARTLY_RIGHT)
    weeks = {
        "cost": ([partly, solved(course, "cost", written="?"), blank(course, "cost")], "EX"),
        "softmax": ([solved(course, "softmax")] * 4, ""),
    }
    for name, (notebooks, fourth) in weeks.items():
        files = {k.replace("cost", name): v for k, v in named("canvas", notebooks).items()}
        text = sheet("canvas", ["", "", "", fourth, ""]).replace("cost", name)
        (course / "sheet.csv").write_text(text.replace("Sample, 5", "=Sample, 5"), newline="")
        download = write_zip(course / "d.zip", files)
        run("backprop", "grade", name, download, "--sheet", "sheet.csv", cwd=course)
    give_mark(course, "sample1-4001", "penalty", 1.5, "Nearly.")
    submit(course, "sample1-4001", "cost", solved(course, "cost"))
    autograde(course)
    append(course / "backprop.toml", "[extensions.softmax]\nsample5 = 2999-01-01\n")
    write_term_report(course, course / "results/term")
    return course


def test_the_term_has_one_row_for_each_student(term):
    with (term / "results/term/totals.csv").open(encoding="utf-8-sig") as file:
        rows = [list(row.values())[1:] for row in csv.DictReader(file)]
    assert sorted(rows) == [
        ["'=Sample, 5", "missing", "not due", "0", "12", "0.0", "1", "0", "0"],
        ["Sample, 1", "10", "10", "20", "24", "83.3", "0", "0", "0"],
        ["Sample, 2", "awaiting", "10", "", "24", "", "0", "0", "1"],
        ["Sample, 3", "0", "10", "10", "24", "41.7", "0", "0", "0"],
        ["Sample, 4", "excused", "10", "10", "12", "83.3", "0", "1", "0"],
    ]
    rows = exported(term)
    assert len(rows) == 5 and (rows["sample4-4004"]["score"], rows["sample4-4004"]["status"]) == (
        "",
        "excused",
    )


def test_a_later_report_keeps_what_grade_said(term, tmp_path):
    report = write_report(term, "cost", tmp_path).read_text(encoding="utf-8")
    assert "Excused: 1" in report and "Nothing submitted: 1" in report


def test_a_students_history_is_a_click_away(term, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((term / "results/term/report.html").as_uri())
    page.get_by_role("link", name="Sample, 1").click()
    shown = page.locator("details[open]").inner_text()
    for part in ["one_hot 0.75", "one_hot 1,", "Set aside from penalty: 1.5 of 2", "Nearly."]:
        assert part in shown
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.close()
