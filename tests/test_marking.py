"""`backprop mark`: the page in a real browser, and taking its marks back."""

import json
import shutil

import pytest
from classroom import FULL, append, autograde, exported, give_mark, hand_marks, new_cell
from commands import run

from autograder.errors import CourseError
from autograder.lms.classroom import open_classroom
from autograder.marking.pages import items_to_mark
from autograder.marking.take import take
from autograder.sample import cell_named, solved, submit

ESSAY = r"As $\lambda$ grows, <script>window.ran = 1</script> $\text{<img src=x>}$ **it moves**."
PIXEL = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
STUDENTS = ["sample-essay", "sample-elsewhere", "sample-held", "sample-pictured"]


@pytest.fixture(scope="module")
def graded_course(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("marking") / "course")
    submit(course, "sample-essay", "cost", solved(course, "cost", written=ESSAY))
    elsewhere = solved(course, "cost")
    elsewhere["cells"].insert(0, new_cell("My answer is up here.", "markdown"))
    path = submit(course, "sample-elsewhere", "cost", elsewhere)
    path.with_name("sample-elsewhere.pdf").write_text("%PDF")
    needs = "from lost import expit\ndef sigmoid(z):\n    return expit(z)"
    submit(course, "sample-held", "cost", solved(course, "cost", sigmoid=needs))
    pictured = solved(course, "cost", written="See the picture.")
    cell_named(pictured, "written")["attachments"] = {"a.gif": {"image/gif": PIXEL}}
    submit(course, "sample-pictured", "cost", pictured)
    submit(course, "sample-blank", "cost", solved(course, "cost"))
    autograde(course, check=False)
    return course


@pytest.fixture
def graded(graded_course, tmp_path):
    return shutil.copytree(graded_course, tmp_path / "course")


def test_two_assistants_mark_by_keyboard(graded, browser, tmp_path):
    run("backprop", "mark", "cost", "--share", "2", cwd=graded)
    trouble, saved, seen = [], [], ""
    for number in (1, 2):
        path = graded / f"results/cost/marking-{number}.html"
        assert "sample-" not in path.read_text(encoding="utf-8")
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda r: r.url.startswith("http") and trouble.append(r.url))
        page.goto(path.as_uri())
        assert page.locator("#plot").evaluate("plot => plot.naturalWidth") > 500
        assert page.locator("#question math").count() and page.locator("#ticks button").count() == 2
        assert page.locator("#comment").bounding_box()["y"] < 768
        seen += page.inner_html("main")
        for key in ["1", "Shift+Digit2", "c", *"Why?", "Escape", "Enter"]:
            page.keyboard.press(key)
        page.reload()
        assert "Answer 2 of 2" in page.inner_text("#place")
        seen += page.inner_html("main")
        for key in ["f", "q", "ArrowLeft"]:
            page.keyboard.press(key)
        assert (page.input_value("#score"), page.input_value("#comment")) == ("1.5", "Why?")
        page.click("#save")
        assert "Enter your name" in page.inner_text("#warning")
        page.fill("#marker", f"Marker {number}")
        with page.expect_download() as download:
            page.click("#save")
        saved.append(shutil.copy(download.value.path(), tmp_path / f"{number}.json"))
        assert page.evaluate("window.ran") is None
        page.close()
    assert trouble == [] and '<img src="x"' not in seen
    for shown in ["<strong>it moves", "up here", "file-1.pdf", PIXEL, "needs lost", "expit(z)"]:
        assert shown in seen

    said = run("backprop", "mark", "cost", "--take", *saved, cwd=graded).stdout
    assert "'Marker 1': 2" in said and "Still to mark: 0" in said
    given = [hand_marks(graded, student) for student in STUDENTS]
    assert sorted(score for marks, _ in given for score in marks.values()) == [1, 1.5, 1.5, 2]
    assert [comments for _, comments in given].count({"written": "Why?"}) == 3
    run("backprop", "report", cwd=graded)
    assert "Marker 2 marked written" in (graded / "results/term/report.html").read_text()


def saved(course, score, marker="A", time="10:00", again=False, browser="1"):
    """Return a file as Save marks writes it, from a page made now, for one answer."""
    with open_classroom(course, "cost") as classroom:
        work = classroom.grades()["sample-essay"].result.work["written"]
        [item] = [item for item in items_to_mark(classroom, again) if item.work == work]
    mark = {"id": item.id, "work": work, "before": item.before, "score": score, "maximum": 2}
    mark |= {
        "comment": "",
        "marker": marker,
        "browser": browser,
        "time": f"2027-03-05T{time}:00.000Z",
    }
    path = course / f"{marker}-{time[:2]}.json"
    path.write_text(json.dumps({"format": 1, "assignment": "cost", "marks": [mark]}))
    return path


def taken(course, *paths, overwrite=False):
    with open_classroom(course, "cost") as classroom:
        refused = take(classroom, paths, overwrite).refused
    return hand_marks(course, "sample-essay")[0].get("written"), "".join(refused)


def test_no_mark_is_silently_overwritten(graded):
    first, corrected, rival = (
        saved(graded, 1),
        saved(graded, 2, time="11:00"),
        saved(graded, 0, "B"),
    )
    namesake = saved(graded, 0, time="12:00", browser="2")
    assert taken(graded, first) == taken(graded, first) == (1, "")
    assert taken(graded, corrected) == taken(graded, first) == (2, "")
    assert "A gave 2, and A 0" in taken(graded, namesake)[1]
    score, refused = taken(graded, rival)
    assert score == 2 and "A gave 2, and B 0" in refused
    give_mark(graded, "sample-essay", "written", 0.5)
    assert "formgrader gave 0.5" in taken(graded, corrected)[1]
    assert taken(graded, saved(graded, 1.5, "C", again=True)) == (1.5, "")
    assert taken(graded, rival, overwrite=True) == (0, "")
    history = json.loads((graded / "history/sample-essay/cost.json").read_bytes())["markings"]
    assert [mark["marker"] for mark in history] == ["A", "A", "formgrader", "C", "B"]


@pytest.mark.slow
def test_a_mark_is_for_the_answer_and_the_points_that_the_marker_saw(graded):
    marks = saved(graded, 1)
    append(graded / "backprop.toml", "[points.cost]\nwritten = 4\n")
    run("backprop", "update", cwd=graded)
    assert "has not been graded" in run("backprop", "mark", "cost", cwd=graded, check=False).stderr
    autograde(graded, check=False)
    assert taken(graded, marks) == (2, "")
    submit(graded, "sample-essay", "cost", solved(graded, "cost", written="Other words."))
    autograde(graded, check=False)
    assert taken(graded, marks)[0] is None and "answer has changed" in taken(graded, marks)[1]
    assert exported(graded)["sample-essay"]["raw_score"] == f"{sum(FULL.values()):.1f}"


@pytest.mark.parametrize(("old", "new"), [('"cost"', '"stable"'), ('e": 1', 'e": 3'), ("}]}", "")])
def test_a_bad_file_enters_no_mark(graded, old, new):
    good, bad = saved(graded, 2), saved(graded, 1, "B")
    bad.write_text(bad.read_text().replace(old, new))
    with pytest.raises(CourseError, match=r"B-10\.json.*No mark was entered"):
        taken(graded, good, bad)
    assert hand_marks(graded, "sample-essay") == ({}, {})
