"""Opening a download, telling whose each file is, and putting it in submitted/."""

import os
import stat
import unicodedata
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from autograder.errors import CourseError
from autograder.lms import archive, contents, intake, sample
from autograder.lms.archive import File, Unpacker
from autograder.lms.brightspace import time_in
from autograder.lms.download import Attempt, Download
from autograder.lms.record import Record, Student
from autograder.lms.roster import slug
from autograder.lms.sample import write_zip
from autograder.lms.systems import find_sheet, recognise
from autograder.lms.table import Table
from autograder.lms.who import Who

SOMEONE = Who("sample", [], [])
WHEN = "attempt_2027-03-04-21-15-09"


@pytest.fixture
def unpacker(tmp_path):
    (tmp_path / "scratch").mkdir()
    return Unpacker(tmp_path / "scratch")


def read(files, usernames=()):
    header = '"Last Name","First Name","Username","cost [Total Pts: 20 Score] |1"\n'
    text = header + "".join(f"Sample,A,{username},\n" for username in usernames)
    sheet = find_sheet([Table(text.encode(), ",")], "cost", "") if usernames else None
    system = recognise(files)[0]
    attempts = system.attempts(Download(files, "download", "cost"), sheet, Record())
    strays = system.unclaimed(files, attempts)
    return SimpleNamespace(system=system.name, attempts=attempts, strays=strays)


def sorted_out(*names, usernames=()):
    return read({name: File(Path(os.devnull)) for name in names}, usernames)


def whose(download):
    return {attempt.who.aliases[0]: sorted(attempt.files) for attempt in download.attempts}


def test_canvas_names():
    download = sorted_out(
        "submissions/sample_one_4101_90017_my_cost 2027_03_04.ipynb",
        "submissions/sample_one_4101_90018_helpers.py",
        "submissions/sämple_4102_90020_cost.ipynb",
        "submissions/sämple_LATE_4102_90033_cost-1.ipynb",
        "submissions/sample3_4103_text.html",
        "submissions/LATE_anon_k3Xq9_90040_cost.ipynb",
        "submissions/cost.ipynb",
    )
    assert whose(download) == {
        "4101": ["helpers.py", "my_cost 2027_03_04.ipynb"],
        "4102": ["cost-1.ipynb"],
        "4103": ["text.html"],
        "k3Xq9": ["cost.ipynb"],
    }
    assert [(a.late, a.who.feedback) for a in download.attempts] == [
        (False, "sample_one_4101_90017_feedback.ipynb"),
        (True, "sämple_4102_90033_feedback.ipynb"),
        (False, ""),
        (True, "anon_k3Xq9_90040_feedback.ipynb"),
    ]
    assert list(download.strays) == ["submissions/cost.ipynb"]


@pytest.mark.parametrize("layout", ["file/", "file_/", "file_"])
def test_moodle_names(layout):
    prefix = f"Sämple_Two_7702_assignsubmission_{layout}"
    text = "Sämple_Two_7702_assignsubmission_onlinetext/onlinetext.html"
    download = sorted_out(text, f"{prefix}my_work/cost.ipynb")
    assert whose(download) == {"7702": ["my_work/cost.ipynb", "onlinetext.html"]}
    assert download.attempts[0].who.feedback == f"{prefix}feedback.html"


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
    assert list(whose(read(files, ["sample_a", "a"]))) == ["sample_a"]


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


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp932", ["佐藤", "加藤", "能美", "表美"]),  # the last two each hold a backslash's byte
        ("cp437", ["müller", "möller", "muller"]),
        ("cp1252", ["müller", "möller"]),
    ],
)
def test_legacy_names_stay_apart(tmp_path, unpacker, encoding, names):
    raw = [name.encode(encoding) for name in names]
    stand_ins = [str(n).ljust(len(name), "X") for n, name in enumerate(raw)]
    path = write_zip(tmp_path / "d.zip", {f"{name}/cost.ipynb": "" for name in stand_ins})
    for stand_in, name in zip(stand_ins, raw, strict=True):
        path.write_bytes(path.read_bytes().replace(f"{stand_in}/".encode(), name + b"/"))
    found = whose(read(unpacker.download(path)))
    assert list(found.values()) == [["cost.ipynb"]] * len(names)
    assert encoding != "cp437" or set(found) == set(names)


def test_a_huge_attachment_is_only_its_students_trouble(tmp_path, unpacker):
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as download:
        for name in ("a_1_1_cost.ipynb", "b_2_2_cost.ipynb", "b_2_3_data.zip"):
            download.writestr(name, "{}")
        download.filelist[-1].file_size = 201 << 20
    found = read(unpacker.download(tmp_path / "d.zip"))
    contents.prepare(found.attempts[1], unpacker, "cost")
    assert whose(found) == {"1": ["cost.ipynb"], "2": ["cost.ipynb", "data.zip (left out).txt"]}
    assert "data.zip was left out, because it is larger than 200 MB" in found.attempts[1].notes[0]


def test_blackboards_receipts_are_left_out_in_any_language_unless_something_was_typed(tmp_path):
    receipt = "Name: S ({})\r\n\r\nFeld:\r\nKein Text.\r\n\r\nKommentare:\r\n{}\r\n\r\nDateien:"
    files = {}
    for name, comment in zip("abcd", ["Keine."] * 3 + ["Meine Antwort."], strict=True):
        (tmp_path / name).write_bytes(receipt.format(name, comment).encode())
        files[f"Lab_{name}_{WHEN}.txt"] = File(tmp_path / name)
    kept = []
    for attempt in read(files).attempts:
        intake.install(attempt, folder := tmp_path / "in" / attempt.who.name, tmp_path / "backup")
        kept.append((folder / "receipt.txt").exists())
    assert kept == [False, False, False, True]


@pytest.mark.parametrize("between", ["/", " - "])
def test_brightspaces_uploads_are_one_students(between):
    uploads = {
        "Feb 28, 2027 1100 PM": ["first.ipynb", "helpers.py"],
        "Mar 4, 2027 120 AM": ["Week 1 - 2027 v2 - cost.ipynb"],
        "Mar 5, 2027 900 AM": ["notes.pdf"],
    }
    prefix = "20202-29393 - Sample A - B - "
    names = [f"{prefix}{when}{between}{name}" for when in uploads for name in uploads[when]]
    download = sorted_out(*names, "index.html")
    assert whose(download) == {
        "20202": ["Week 1 - 2027 v2 - cost.ipynb", "helpers.py", "notes.pdf"]
    }
    [attempt] = download.attempts
    assert (attempt.who.name, attempt.time) == ("Sample A - B", "2027-03-04 01:20:00")
    assert attempt.who.feedback == f"{prefix}Mar 4, 2027 120 AM{between}feedback.html"


def test_brightspaces_times():
    texts = [
        "Mar 4, 2027 1205 AM",
        "March 4, 2027 12_05 PM",
        "4 March, 2027 2115",
        "Mär 4, 2027 915",
    ]
    times = ["2027-03-04 00:05:00", "2027-03-04 12:05:00", "2027-03-04 21:15:00", ""]
    assert list(map(time_in, texts)) == times
    unread = sorted_out(*(f"1-2 - Sample - {day} mei 2027 915/cost.ipynb" for day in (9, 10)))
    [attempt] = unread.attempts
    assert (len(attempt.files), attempt.time) == (2, "") and "was not read" in attempt.notes[0]


def test_gradescopes_metadata(tmp_path):
    (tmp_path / "metadata").write_text(
        "---\nsubmission_1:\n  :submitters:\n  - :name: Sample 1\n    :sid: 0017\n"
        "  - :name: Sample 2\n    :sid:\n    :email: sample2@example.org\n"
        "  :created_at: 2027-03-04 13:15:09.861687000 -08:00\n...\n"
        "submission_2:\n  :submitters: []\n"
    )
    files = {f"export/submission_{n}/cost.ipynb": File(Path(os.devnull)) for n in (1, 2)}
    with pytest.raises(CourseError, match=r"has no submission_metadata\.yml"):
        read(files)
    files["export/submission_metadata.yml"] = File(tmp_path / "metadata")
    [attempt] = read(files).attempts
    assert [who.aliases[0] for who in (attempt.who, *attempt.partners)] == [
        *("0017", "sample2@example.org")
    ]
    handed_in = datetime(2027, 3, 4, 21, 15, 9, tzinfo=UTC)
    assert datetime.fromisoformat(attempt.time.replace(" UTC", "Z")) == handed_in
    assert "export/submission_2/cost.ipynb" in read(files).strays
    (tmp_path / "metadata").write_text("submission_1: [")
    with pytest.raises(CourseError, match="is damaged"):
        read(files)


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
    attempt = Attempt("Canvas", SOMEONE, files)
    contents.open_zips(attempt, unpacker)
    assert set(contents.laid_out(attempt.files, "cost")) == {
        *("cost.ipynb", "helpers.py", "more.zip", "outside.zip", "many.zip")
    }
    causes = ["a zip inside work.zip", "points outside", "more than 1,000 files"]
    assert all(cause in note for cause, note in zip(causes, attempt.notes, strict=True))


def test_a_folder_that_holds_the_download_is_not_one_student(tmp_path, unpacker):
    path = write_zip(tmp_path / "d.zip", sample.named("canvas", [{}, {}]))
    with pytest.raises(CourseError, match="whole Canvas download"):
        contents.open_zips(Attempt("plain", SOMEONE, {"d.zip": File(path)}), unpacker)


def test_awkward_file_names_are_all_kept():
    names = ["timestamp.txt", "a?.py", "a*.py", "Data", "data/x", "é" * 300 + ".ipynb"]
    assert set(contents.laid_out(dict.fromkeys(names, File(Path(os.devnull))), "cost")) == {
        *("2-timestamp.txt", "a_.py", "2-a_.py", "2-Data", "data/x", "é" * 54 + ".ipynb")
    }


def test_ids_are_safe():
    names = ["Sämple [*?] One", "../..", "a.b@example.org", "CON", "例 一", "a,b+c"]
    ids = ["sample-one", "student", "a.b@example.org", "con-student", "例-一", "a-b-c"]
    assert list(map(slug, names)) == ids


@pytest.mark.parametrize("orders", [("1", "2"), ("", "")])
def test_only_later_work_replaces_what_is_there(tmp_path, orders):
    student, folder, backup = Student("sample"), tmp_path / "s" / "cost", tmp_path / "backup"

    def take(text, order, name="cost.ipynb"):
        (tmp_path / "file").write_text(text)
        attempt = Attempt("Moodle", SOMEONE, {name: File(tmp_path / "file")}, order)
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
