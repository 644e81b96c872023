"""`backprop update`: other points or a newer release, with the gradebook kept."""

from pathlib import Path

from classroom import gradebook, snapshot
from commands import run

from autograder.course import update
from autograder.lms.grade import Request, grade
from autograder.lms.sample import write_sample
from autograder.pages.attention import Kind


def test_new_points_regrade_and_keep_marks_made_by_hand(course):
    write_sample(course, "canvas", course / "in", students=3)
    request = Request("cost", Path("in/download.zip"), Path("out"))
    grade(course, request)
    with gradebook(course) as book:
        book.find_grade("written", "cost", "cost", "sample3-4003").manual_score = 1.5
        book.find_comment("written", "cost", "cost", "sample3-4003").manual_comment = "Nearly."
        book.db.commit()
    with (course / "backprop.toml").open("a") as settings:
        settings.write("[points.cost]\npenalty = 6\nwritten = 4\n")

    assert "Updated cost." in run("backprop", "update", cwd=course).stdout
    report = grade(course, request)
    assert report.attention(Kind.CHANGED)["sample3-4003"] == "From 9 of 12 so far to 14 of 18."
    assert report.standings["sample3-4003"].comments == {"written": "Nearly."}
    assert len(list(course.glob("backups/*/gradebook.db"))) == 1


def test_an_older_release_is_replaced_and_kept(course):
    paths = [course / step / "cost" / "cost_checks.py" for step in ("source", "release")]
    current = paths[0].read_bytes()
    for path in paths:
        path.write_bytes(b"# An older release\n" + current)
    assert update(course) == ["cost"]
    assert [path.read_bytes() for path in paths] == [current, current]
    [kept] = course.glob("backups/*/source/cost/cost_checks.py")
    assert kept.read_bytes().startswith(b"# An older release")

    before = snapshot(course)
    assert update(course) == []
    assert snapshot(course) == before
