"""Opening a download, telling whose each file is, and putting it in submitted/."""

import os
import stat
import unicodedata
import zipfile
from pathlib import Path

import pytest

from autograder.errors import CourseError
from autograder.lms import archive, contents, intake, sample
from autograder.lms.archive import File, Unpacker
from autograder.lms.download import Attempt, read_download
from autograder.lms.record import Record, Student
from autograder.lms.roster import Roster, slug
from autograder.lms.sample import write_zip
from autograder.lms.sheet import parse

WHEN = "attempt_2027-03-04-21-15-09"


@pytest.fixture
def unpacker(tmp_path):
    (tmp_path / "scratch").mkdir()
    return Unpacker(tmp_path / "scratch")


def sorted_out(*names, usernames=()):
    return read_download(
        dict.fromkeys(names, File(Path(os.devnull))), "download", "cost", set(usernames)
    )


def whose(download):
    return {attempt.key: sorted(attempt.files) for attempt in download.attempts}


def test_canvas_names():
    download = sorted_out(
        "submissions/sample_one_4101_90017_my_cost 2027_03_04.ipynb",
        "submissions/sample_one_4101_90018_helpers.py",
        "submissions/sämple_4102_90020_cost.ipynb",
        "submissions/sämple_LATE_4102_90033_cost-1.ipynb",
        "submissions/sample3_4103_text.html",
        "submissions/anon_k3Xq9_90040_cost.ipynb",
        "submissions/cost.ipynb",
    )
    assert whose(download) == {
        "4101": ["helpers.py", "my_cost 2027_03_04.ipynb"],
        "4102": ["cost-1.ipynb"],
        "4103": ["text.html"],
        "k3Xq9": ["cost.ipynb"],
    }
    assert [(a.late, a.feedback) for a in download.attempts[1:3]] == [
        (True, "sämple_4102_90033_feedback.html"),
        (False, ""),
    ]
    assert list(download.strays) == ["submissions/cost.ipynb"]


@pytest.mark.parametrize("layout", ["file/", "file_/", "file_"])
def test_moodle_names(layout):
    prefix = f"Sämple_Two_7702_assignsubmission_{layout}"
    text = "Sämple_Two_7702_assignsubmission_onlinetext/onlinetext.html"
    download = sorted_out(text, f"{prefix}my_work/cost.ipynb")
    assert whose(download) == {"7702": ["my_work/cost.ipynb", "onlinetext.html"]}
    assert download.attempts[0].feedback == f"{prefix}feedback.html"


def test_blackboard_takes_the_latest_attempt_that_holds_work():
    download = sorted_out(
        "Lab_1_sample_a_attempt_2027-03-01-09-00-00_first.ipynb",
        f"Lab_1_sample_a_{WHEN}_second.ipynb",
        "Lab_1_sample_a_attempt_2027-03-09-09-00-00_comment.pdf",
        f"Lab_1_other_{WHEN}_cost.ipynb",
    )
    assert whose(download) == {"sample_a": ["second.ipynb"], "other": ["cost.ipynb"]}
    assert download.attempts[0].time == "2027-03-04 21:15:09"
    assert "last attempt holds no notebook" in download.attempts[0].notes[0]


def test_a_lone_blackboard_username_is_read_from_the_sheet_or_the_receipt(tmp_path):
    name = f"Lab_1_sample_a_{WHEN}_cost.ipynb"
    assert list(whose(sorted_out(name, usernames=["sample_a"]))) == ["sample_a"]
    with pytest.raises(CourseError, match="could be from sample_a or a"):
        sorted_out(name, usernames=["sample_a", "a"])
    (tmp_path / "receipt").write_text("Name: Sample A (sample_a)\nAssignment: Lab_1\n")
    files = {name: File(None), f"Lab_1_sample_a_{WHEN}.txt": File(tmp_path / "receipt")}
    assert list(whose(read_download(files, "", "cost", {"sample_a", "a"}))) == ["sample_a"]


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["a.ipynb", "b_cost.ipynb", "cost-c.zip", "d/cost.ipynb", "notes.txt"], "a b c d"),
        (["week 1/a/cost/cost.ipynb", "week 1/b/cost/cost.ipynb"], "a b"),
        (["week 1/a.ipynb", "week 1/b.ipynb"], "a b"),
        (["a/cost.ipynb", "a/cost (1).ipynb"], "a"),
        (["a/my work/final.ipynb"], "a"),
        (["download/a.ipynb"], "a"),
        (["a_2027_03_x.ipynb", "b_2027_03_x.ipynb"], "a_2027_03_x b_2027_03_x"),
    ],
)
def test_plain_folders(names, students):
    download = sorted_out(*names)
    assert (download.system, list(whose(download))) == ("plain", students.split())


def test_accents_and_litter(tmp_path, unpacker):
    apart = unicodedata.normalize("NFD", "sämple")
    litter = ["__MACOSX/._a.ipynb", ".DS_Store", "a/.ipynb_checkpoints/a.ipynb", "a/Thumbs.db"]
    names = [f"./{apart}.ipynb", "sXXmple2.ipynb", "a\\b.ipynb", *litter]
    path = write_zip(tmp_path / "d.zip", dict.fromkeys(names, "x"))
    path.write_bytes(path.read_bytes().replace(b"sXXmple", "sämple".encode()))  # with no flag
    assert list(unpacker.download(path)) == ["a/b.ipynb", "sämple.ipynb", "sämple2.ipynb"]
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / f"{apart}.ipynb").touch()
    (tmp_path / "folder" / ".DS_Store").touch()
    assert list(unpacker.download(tmp_path / "folder")) == ["sämple.ipynb"]


def test_a_student_with_one_name_is_not_litter():
    assert not archive.is_litter(". Sample_7702_assignsubmission_file/cost.ipynb")


@pytest.mark.parametrize("name", ["../a.ipynb", "/a.ipynb", "a/../../b", "..\\a", "C:\\a.ipynb"])
def test_an_entry_that_points_outside_is_refused(tmp_path, unpacker, name):
    with pytest.raises(CourseError, match="points outside the folder"):
        unpacker.download(write_zip(tmp_path / "d.zip", {"a.ipynb": "x", name: "x"}))
    assert not list(unpacker.scratch.iterdir())


def test_links_are_refused(tmp_path, unpacker):
    link = zipfile.ZipInfo("a.ipynb")
    link.external_attr = stat.S_IFLNK << 16
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "a").symlink_to(unpacker.scratch)
    for source in (write_zip(tmp_path / "d.zip", {link: "elsewhere"}), tmp_path / "folder"):
        with pytest.raises(CourseError, match="is a link"):
            unpacker.download(source)


@pytest.mark.parametrize(
    "damage",
    [lambda d: d[:-30], lambda d: d[20:], lambda d: d[:40] + b"xx" + d[42:], lambda d: b""],
)
def test_a_damaged_zip_is_refused(tmp_path, unpacker, damage):
    path = write_zip(tmp_path / "d.zip", {"a.ipynb": str(list(range(100)))})
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(CourseError, match="damaged or is not a zip"):
        unpacker.download(path)


def test_limits_are_checked_before_anything_is_unpacked(tmp_path, unpacker):
    path = tmp_path / "d.zip"
    for count, megabytes, cause in [
        (archive.MAX_DOWNLOAD_FILES + 1, 0, "more than 20,000 files"),
        (1, 201, "larger than 200 MB"),
        (11, 200, "more than 2,000 MB"),
    ]:
        with zipfile.ZipFile(path, "w") as bomb:
            for n in range(count):
                bomb.writestr(f"{n}.ipynb", "")
                bomb.filelist[-1].file_size = megabytes << 20
        with pytest.raises(CourseError, match=cause):
            unpacker.download(path)
    assert not list(unpacker.scratch.iterdir())


def test_a_students_own_zips(tmp_path, unpacker):
    inner = write_zip(tmp_path / "inner.zip", {"x": "x"}).read_bytes()
    zips = {
        "work.zip": {"w/cost.ipynb": "x", "w/helpers.py": "x", "w/more.zip": inner},
        "outside.zip": {"../cost.ipynb": "x"},
        "many.zip": {str(n): "" for n in range(1001)},
    }
    files = {name: File(write_zip(tmp_path / name, inside)) for name, inside in zips.items()}
    attempt = Attempt("Canvas", "1", "sample", files)
    contents.open_zips(attempt, unpacker)
    assert set(contents.laid_out(attempt.files, "cost")) == {
        *("cost.ipynb", "helpers.py", "more.zip", "outside.zip", "many.zip")
    }
    causes = ["a zip inside work.zip", "points outside", "more than 1,000 files"]
    assert all(cause in note for cause, note in zip(causes, attempt.notes, strict=True))


def test_a_folder_that_holds_the_download_is_not_one_student(tmp_path, unpacker):
    path = write_zip(tmp_path / "d.zip", sample.named("canvas", [{}, {}]))
    with pytest.raises(CourseError, match="whole Canvas download"):
        contents.open_zips(Attempt("plain", "d", "d", {"d.zip": File(path)}), unpacker)


def test_awkward_file_names_are_all_kept():
    names = ["timestamp.txt", "a?.py", "a*.py", "Data", "data/x", "é" * 300 + ".ipynb"]
    assert set(contents.laid_out(dict.fromkeys(names, File(Path(os.devnull))), "cost")) == {
        *("2-timestamp.txt", "a_.py", "2-a_.py", "2-Data", "data/x", "é" * 54 + ".ipynb")
    }


def test_ids_are_safe():
    names = ["Sämple [*?] One", "../..", "a.b@example.org", "CON", "例 一", "a,b+c"]
    ids = ["sample-one", "student", "a.b@example.org", "con-student", "例-一", "a-b-c"]
    assert list(map(slug, names)) == ids


def enrol(record, others, students, with_sheet):
    """Enrol Moodle students, each a number, a name and an address. Return their ids."""
    rows = "".join(f"Participant {n},{name},{to}@example.org,,10\n" for n, name, to in students)
    text = "Identifier,Full name,Email address,Grade,Maximum Grade\n" + rows
    sheet = parse(text.encode(), "cost", "") if with_sheet else None
    attempts = [Attempt("Moodle", str(n), name, {}) for n, name, _ in students]
    return list(Roster(record, others, sheet).enrol(attempts))


def test_moodle_students_keep_one_id():
    first, second = Record(), Record()
    students = [(1, "Sample", "a"), (2, "Sample", "b"), (3, "Sämple C", "c")]
    ids = enrol(first, [], students, with_sheet=False)
    assert ids == ["sample", "sample-2", "sample-c"]
    assert enrol(first, [], students[::-1], with_sheet=True) == ids[::-1]
    renumbered = [(11, "Sample", "b"), (12, "Sample", "a"), (13, "Renamed", "c")]
    assert enrol(second, [first], renumbered, with_sheet=True) == ["sample-2", "sample", "sample-c"]
    # With no sheet, a name is enough only if it is one student's.
    unsure = [(21, "Sample", "b"), (23, "Sämple C", "c")]
    assert enrol(Record(), [first], unsure, with_sheet=False) == ["sample-21", "sample-c"]
    assert enrol(Record(), [first], [(33, "Sämple C", "d")], with_sheet=True) == ["sample-c-33"]


def test_canvas_and_blackboard_students_keep_one_id():
    record, sheet = Record(), parse(sample.sheet("canvas", [""]).encode(), "cost", "")

    def ids(*names, sheet=None, usernames=()):
        attempts = sorted_out(*names, usernames=usernames).attempts
        return list(Roster(record, [], sheet).enrol(attempts))

    assert ids("sample1_4001_1_cost.ipynb") == ids("renamed_4001_2_cost.ipynb") == ["sample1-4001"]
    assert ids("sample1.ipynb", sheet=sheet) == ["sample1-4001"]  # sent by email
    name = f"Lab_sample_b_{WHEN}_cost.ipynb"
    assert ids(name) == ids(name, usernames=["sample_b"]) == ["b"]
    assert record.students["b"].keys == [["Blackboard", "Lab_sample_b"], ["Blackboard", "sample_b"]]


@pytest.mark.parametrize("orders", [("1", "2"), ("", "")])
def test_only_later_work_replaces_what_is_there(tmp_path, orders):
    student, folder, backup = Student("sample"), tmp_path / "s" / "cost", tmp_path / "backup"

    def take(text, order, name="cost.ipynb"):
        (tmp_path / "file").write_text(text)
        attempt = Attempt("Moodle", "1", "sample", {name: File(tmp_path / "file")}, order)
        return intake.take(attempt, intake.digest_of(attempt), student, folder, backup)

    left_by_a_killed_run = folder.with_name(".cost.draft")
    left_by_a_killed_run.mkdir(parents=True)
    (left_by_a_killed_run / "half.ipynb").touch()
    assert take("first", orders[0], "first.ipynb") == take("second", orders[1]) == ""
    assert (backup / "first.ipynb").read_text() == "first"
    (folder / "cost.ipynb").write_text("mended by hand")
    assert take("second", orders[1]) == ""
    assert "earlier attempt" in take("first", orders[0], "first.ipynb")
    assert "no notebook" in take("a comment", "3", "text.html")
    assert {p.name: p.read_text() for p in folder.iterdir()} == {"cost.ipynb": "mended by hand"}


def test_a_damaged_record_is_named(tmp_path):
    Record({"a": Student("Sämple")}).write(tmp_path, "cost")
    assert Record.read(tmp_path, "cost") == Record({"a": Student("Sämple")})
    (tmp_path / "lms" / "cost.json").write_text("{")
    with pytest.raises(CourseError, match=r"cost\.json is damaged"):
        Record.read(tmp_path, "cost")
