"""`backprop grade`, from a download to its three outputs."""

import io
import json
import os
import zipfile
from pathlib import Path

import nbformat
import pytest
from classroom import gradebook, snapshot
from commands import run

from autograder.errors import CourseError
from autograder.lms.grade import Request, grade
from autograder.lms.record import Record
from autograder.lms.sample import named, sheet, write_sample, write_zip
from autograder.reports.attention import Kind
from autograder.sample import PARTLY_RIGHT, blank, solved

# For sample student 2: their feedback's name, their id, and whether the system gives a time.
SECOND = {
    "canvas": ("sample2_4002_90002_feedback.ipynb", "sample2-4002", False),
    "moodle": ("Sample 2_7002_assignsubmission_file/feedback.html", "sample-2", False),
    "blackboard": ("sample2_feedback.html", "sample2", True),
    "brightspace": ("20002-29393 - Sample 2 - Mar 4, 2027 915 PM/feedback.html", "sample2", True),
    "gradescope": ("sample2-4002_feedback.html", "sample2-4002", True),
}


def upload(system, cells):
    """Return what should go back to the system, if students 1, 2, ... get these grades."""
    filled = [(n, cell) for n, cell in enumerate(cells, 1) if cell]
    if system == "brightspace":
        header = (
            "OrgDefinedId,Username,Cost Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator"
        )
        return header + "\r\n" + "".join(f"#S{n:04},#sample{n},{c},#\r\n" for n, c in filled)
    if system in ("canvas", "gradescope"):
        lines = sheet(system, cells).splitlines()
        kept = lines[:3] + [lines[2 + n] for n, _ in filled]
        return "".join(line.rpartition(",")[0] + "\r\n" for line in kept)
    return sheet(system, cells)


def grade_files(course, files, text=None, out="out"):
    """Grade these files in this process, with a sheet of this text."""
    download, path = write_zip(course / "download.zip", files), course / "grades.csv"
    if text:
        path.write_bytes(text.encode())
    return grade(course, Request("cost", download, Path(out), path if text else None))


def written(course, name="out/grades.csv"):
    return (course / name).read_bytes().decode()


@pytest.mark.parametrize("system", SECOND)
def test_round_trip(course, system):
    write_sample(course, system, course / "in", students=2)
    command = "backprop grade cost in/download.zip --sheet in/grades.csv --out out"
    said = run(*command.split(), cwd=course).stdout
    assert written(course) == upload(system, ["", "14.58", ""])
    assert "until you have marked their work: 1" in said and "Other files" not in said
    assert "Written answers to mark: 1" in said and "Nothing submitted: 1" in said
    assert said.index("out/grades.csv") < said.index("out/feedback.zip") < said.index("Wrote")
    name, id_, is_timed = SECOND[system]
    with zipfile.ZipFile(course / "out" / "feedback.zip") as feedback:
        assert len(feedback.namelist()) == 2
        assert b"[onehot-from-seen-labels]" in feedback.read(name)
    assert "[bias-regularised]" in written(course, "out/report.html")
    assert (course / "submitted" / id_ / "cost/timestamp.txt").exists() == is_timed
    record = Record.read(course, "cost")
    assert len(record.roster) == 3 and "sample2" in record.roster[id_].aliases
    assert [notice[:2] for notice in record.notices] == [["NOTHING", id_.replace("2", "3")]]


def test_a_moodle_groups_work_is_graded_once_and_counts_for_each_member(course):
    rows = zip((11, 12, 13), ("Team A", "Team B", "Team A"), strict=True)
    text = "Identifier,Full name,Group,Grade,Maximum Grade\n" + "".join(
        f"Participant {n},Sample {n},{team},{{{team[-1]}}},20.00\n" for n, team in rows
    )
    files = {"Team A_12_assignsubmission_file/cost.ipynb": json.dumps(solved(course, "cost"))}
    report = grade_files(course, files, text.format(A="", B=""))
    assert written(course) == text.format(A="16.67", B="")
    assert (list(report.grades), list(report.attention(Kind.NOTHING))) == (
        ["team-a"],
        ["sample-12"],
    )
    with zipfile.ZipFile(course / "out/feedback.zip") as feedback:
        assert feedback.namelist() == [
            f"Sample {n}_{n}_assignsubmission_file/feedback.html" for n in (11, 13)
        ]


@pytest.mark.slow
def test_a_messy_unpacked_download_is_graded_and_fails_the_command(course, tmp_path):
    right = json.dumps(solved(course, "cost"))
    zipped = write_zip(tmp_path / "z.zip", {"work/mine.ipynb": right, "__MACOSX/._x": ""})
    files = {
        "sämple1_LATE_4001_1_work.zip": zipped.read_bytes(),
        "sample2_4002_2_cost.ipynb": right[:100].encode(),
        "sample3_4003_3_cost.ipynb": json.dumps(blank(course, "backprop")).encode(),
        "sample4_4004_text.html": b"<p>See my email.</p>",
        "dröpped_4999_5_cost.ipynb": right.encode(),
    }
    (course / "in").mkdir()
    for name, content in files.items():
        (course / "in" / name).write_bytes(content)
    (course / "grades.csv").write_bytes(sheet("canvas", [""] * 4).encode())
    command, narrow = "backprop grade cost in --sheet grades.csv", {"PYTHONIOENCODING": "ascii"}
    done = run(*command.split(), cwd=course, check=False, env=os.environ | narrow)
    assert done.returncode == 1
    assert written(course, "results/cost/grades.csv") == upload("canvas", ["16.67"])
    for expected in ("cut short", "for backprop", "only text.html", "Unmatched: 1", "Late: 1"):
        assert expected in done.stdout
    # Canvas gives each file the name of the one that was handed in, so it must open as that.
    with zipfile.ZipFile(course / "results/cost/feedback.zip") as feedback:
        inner = zipfile.ZipFile(io.BytesIO(feedback.read("sämple1_4001_1_feedback.zip")))
        assert inner.namelist() == ["feedback.html"]
        assert nbformat.reads(feedback.read("sample2_4002_2_feedback.ipynb").decode(), 4).cells
    assert "No upload will deliver the feedback of 1 of" in done.stdout


def test_running_again(course):
    essay = {"written": "A sample answer."}
    first = named("canvas", [solved(course, "cost", **essay, **PARTLY_RIGHT)] * 2)
    grade_files(course, first)
    assert "sample1-4001,sample1,,12,,2 points" in written(course, "out/cost-grades.csv")
    with gradebook(course) as book:
        for student in ("sample1-4001", "sample2-4002"):
            mark = book.find_grade("written", "cost", "cost", student)
            mark.manual_score, mark.needs_manual_grade = 1, False
        book.db.commit()

    report = grade_files(course, first, sheet("canvas", ["", "", ""]))
    assert written(course) == upload("canvas", ["16.25", "16.25"])
    assert report.attention(Kind.CHANGED)["sample1-4001"] == "From 8.75 of 12 so far to 9.75 of 12."

    right = json.dumps(solved(course, "cost", **essay))
    late = {f"sample{n}_LATE_400{n}_9900{n}_cost-1.ipynb": right for n in (2, 3)}
    report = grade_files(course, late, sheet("canvas", ["16.25", "16.25", ""]))
    final = upload("canvas", ["16.25", "18.33", ""])
    assert written(course) == final
    assert list(report.attention(Kind.CHANGED)) == ["sample2-4002", "sample3-4003"]
    assert not report.attention(Kind.REPAIRED)
    assert not report.attention(Kind.SET_ASIDE)
    [kept] = course.glob("backups/*/submitted/sample2-4002/cost/cost.ipynb")
    assert kept.read_text() in first.values()
    with zipfile.ZipFile(course / "out" / "feedback.zip") as feedback:
        assert len(feedback.namelist()) == 3

    report = grade_files(course, first, sheet("canvas", ["", "", ""]))
    assert written(course) == final
    assert list(report.attention(Kind.PASSED_OVER)) == ["sample2-4002"]
    assert not report.attention(Kind.CHANGED)
    with gradebook(course) as book:
        assert [s.last_name for s in book.students] == ["Sample, 1", "Sample, 2", "Sample, 3"]


def test_the_instructors_own_sheets_are_never_lost(course):
    files, empty = {"sample1.ipynb": json.dumps(solved(course, "cost"))}, sheet("moodle", [""])
    (course / "grades-filled.csv").write_text("edited by hand")
    assert not grade_files(course, files, empty, out=".").attention(Kind.REPAIRED)
    assert written(course, "grades.csv") == empty
    assert written(course, "grades-filled.csv") == sheet("moodle", ["16.67"])
    assert [p.read_text() for p in course.glob("backups/*/*.csv")] == ["edited by hand"]


def test_bad_input_changes_nothing(course, tmp_path):
    right, other = solved(course, "cost"), blank(course, "backprop")
    good, mine = named("canvas", [right]), sheet("canvas", [""])
    cases = [
        (named("canvas", [other, other, right]), mine, "not for cost.* notebook for backprop"),
        (good | {"../x": ""}, mine, "points outside"),
        ({"notes.pdf": ""}, mine, "holds no notebook"),
        (good, mine.replace("cost", "quiz"), "no column matches cost"),
        (good, sheet("moodle", [""]), "from Canvas, but the sheet is from Moodle"),
        (good, mine.replace("4001", "5001"), "No student in the download is in the sheet"),
    ]
    before, path = snapshot(course), tmp_path / "grades.csv"
    for files, text, cause in cases:
        path.write_bytes(text.encode())
        request = Request("cost", write_zip(tmp_path / "d.zip", files), Path("out"), path)
        with pytest.raises(CourseError, match=f"{cause}.*Nothing was changed"):
            grade(course, request)
    for request, cause in [
        (Request("cots", tmp_path / "d.zip", Path("out")), "has no cots"),
        (Request("cost", Path("missing.zip"), Path("out")), "no missing.zip"),
        (Request("cost", Path("submitted"), Path("out")), "apart from submitted/"),
        (Request("cost", Path("release"), Path("release/out")), "into the download"),
        (Request("cost", tmp_path / "d.zip", path), "must be a folder"),
    ]:
        with pytest.raises(CourseError, match=cause):
            grade(course, request)
    assert snapshot(course) == before and not (course / "out").exists()


def test_a_fault_in_the_grader_is_not_passed_off_as_a_result(course):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.Autograde.create_student = False\n")
    with pytest.raises(CourseError, match="not in the gradebook"):
        grade_files(course, named("canvas", [solved(course, "cost")]))
    assert not list((course / "out").iterdir())
