"""The class report, after a plain `nbgrader autograde` and in a browser."""

import shutil

import pytest
from classroom import configure, gradebook
from commands import run

from autograder.course.settings import Settings
from autograder.errors import CourseError
from autograder.grading.grades import StudentGrade
from autograder.grading.result import Result
from autograder.lms.classroom import write_report
from autograder.reports.report import ClassReport
from autograder.sample import PARTLY_RIGHT, solved, submit, submit_sample_class

NAME = "<img src=x onerror='window.ran = true'>" + "Sample" * 12


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("report") / "course")
    submit_sample_class(course)
    path = submit(course, "late", "cost", solved(course, "cost", penalty=PARTLY_RIGHT["penalty"]))
    path.rename(path.with_name("mine.ipynb"))
    path.with_name("timestamp.txt").write_text("2027-03-04 14:30:00")
    submit(course, "broken", "cost", {}).write_text("")
    with gradebook(course) as book:
        book.update_or_create_assignment("cost", duedate="2027-03-04 12:00:00")
        book.add_student("late", last_name=NAME)
    assert run("nbgrader", "autograde", "cost", cwd=course, check=False).returncode == 1
    submit(course, "newcomer", "cost", solved(course, "cost"))
    run("backprop", "report", "cost", cwd=course)
    return course


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    yield page
    page.close()


def test_what_the_report_says(graded, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((graded / "results" / "cost" / "report.html").as_uri())
    text = " ".join(page.inner_text("body").split())
    in_order = [
        "4 of 6 submissions graded",
        "Not graded: 2",
        "broken: Because cost.ipynb is empty",
        "newcomer: Because the grader has not been run on it",
        "Written answers to mark: 1",
        f"{NAME} (late): By 2 h 30 min",
        "Repaired: 1",
        "90–100% 1 80–89% 0 70–79% 2",
        "0–9% 1",
        "penalty 25% 1 of 2 1",
        "[bias-regularised]: 2 of 4 students",
        "Teach again: section 2.4, “Why the bias is spared”",
        "[onehot-from-seen-labels]: 1 of 4 students",
        "broken no score",
    ]
    places = [text.index(part) for part in in_order]
    assert places == sorted(places)
    assert page.locator("a, img, script").count() == 0 and len(requests) == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_mistakes_link_to_the_book_when_its_address_is_known(graded, page, tmp_path):
    course = shutil.copytree(graded, tmp_path / "course")
    configure(course, book_url='"https://example.org/book/"')
    page.goto(write_report(course, "cost", tmp_path).as_uri())
    address = "https://example.org/book/chapters/02-cost.html#why-the-bias-is-spared"
    assert page.locator("a").first.get_attribute("href") == address


def test_there_is_no_report_before_grading(course):
    with pytest.raises(CourseError, match="Nothing has been graded"):
        write_report(course, "cost", course / "out")


def test_a_class_in_which_nobody_was_graded():
    grades = {"a": StudentGrade(Result(not_graded="\x1b[2J.ipynb is empty"))}
    report = ClassReport("cost", Settings(), grades, {}, [])
    assert b"0 of 1 submissions graded" in report.page()
    assert "a: Because ?[2J.ipynb is empty." in report.summary() and not report.complete
