"""Who is who: one id for each student, groups, and what is remembered between runs."""

import json
import os
from pathlib import Path

import pytest
from test_lms_sheet import parse, scoring

from autograder.errors import CourseError
from autograder.lms import sample
from autograder.lms.archive import File
from autograder.lms.download import Download
from autograder.lms.fill import Filling
from autograder.lms.record import Entry, Record, Student
from autograder.lms.roster import Roster
from autograder.lms.systems import SYSTEMS, recognise
from autograder.reports.attention import Kind

WHEN = "attempt_2027-03-04-21-15-09"


def enrol(record, names, text="", others=(), groups=None):
    """Enter a download of files with these names. Return the ids that hold the work."""
    sheet = parse(text.encode()) if text else None
    if sheet:
        SYSTEMS[sheet.system].correct(record, sheet)
    if groups:
        SYSTEMS[sheet.system].read_groups(groups, sheet)
    files = {name: File(Path(os.devnull)) for name in names}
    attempts = recognise(files)[0].attempts(Download(files, "", "cost"), sheet, record)
    roster = Roster(record, list(others), sheet, set())
    enrolled = roster.enrol(attempts)
    for id_, attempt in enrolled.items():
        student = record.students[id_]
        student.system, student.feedback = attempt.system, attempt.who.feedback
        roster.share(id_, attempt)
    return list(enrolled)


def outcome(record, text):
    """Give all work full marks. Return the rows that are filled, and who is unmatched."""
    filling = Filling(parse(text.encode()), record, dict.fromkeys(record.students, scoring(10)))
    filling.fill(dict.fromkeys(record.students, ""))
    unmatched = [notice.who for notice in filling.notices if notice.kind is Kind.UNMATCHED]
    return [row.who.logins[0] for row in filling.rows], unmatched


def moodle(record, others, students, with_sheet):
    """Enrol Moodle students, each a number, a name and an address."""
    rows = "".join(f"Participant {n},{name},{to}@example.org,,10\n" for n, name, to in students)
    text = "Identifier,Full name,Email address,Grade,Maximum Grade\n" + rows
    names = [f"{name}_{n}_assignsubmission_file/cost.ipynb" for n, name, _ in students]
    return enrol(record, names, text * with_sheet, others)


def test_moodle_students_keep_one_id():
    first, second = Record(), Record()
    students = [(1, "Sample", "a"), (2, "Sample", "b"), (3, "Sämple C", "c")]
    ids = moodle(first, [], students, with_sheet=False)
    assert ids == ["sample", "sample-2", "sample-c"]
    assert moodle(first, [], students[::-1], with_sheet=True) == ids[::-1]
    renumbered = [(11, "Sample", "b"), (12, "Sample", "a"), (13, "Renamed", "c")]
    assert moodle(second, [first], renumbered, with_sheet=True) == [ids[1], ids[0], ids[2]]
    # With no sheet, a name is enough only if it is one student's.
    unsure = [(21, "Sample", "b"), (23, "Sämple C", "c"), (24, "Sample C", "e")]
    ids = ["sample-21", "sample-c", "sample-c-24"]
    assert moodle(Record(), [first], unsure, with_sheet=False) == ids
    assert moodle(Record(), [first], [(33, "Sämple C", "d")], with_sheet=True) == ["sample-c-33"]


def test_canvas_and_blackboard_students_keep_one_id():
    record, text = Record(), sample.sheet("canvas", [""])
    for name in ("sample1_4001_1_cost.ipynb", "renamed_4001_2_cost.ipynb"):
        assert enrol(record, [name]) == ["sample1-4001"]
    assert enrol(record, ["sample1.ipynb"], text) == ["sample1-4001"]  # sent by email
    assert enrol(Record(), ["S0001.ipynb"], others=[record]) == ["sample1-4001"]

    record, names = Record(), [f"Lab_sample_b_{WHEN}_cost.ipynb"]
    text = sample.sheet("blackboard", [""]).replace("sample1", "sample_b")
    assert [enrol(record, names, each) for each in ("", text, "", text)] == [["b"]] * 4
    assert (list(record.roster), outcome(record, text)) == (["b"], (["sample_b"], []))


@pytest.mark.parametrize("system", ["canvas", "moodle", "blackboard", "brightspace", "plain"])
def test_a_student_who_sent_nothing_has_the_id_that_their_later_work_gets(system):
    first, names = Record(), list(sample.named(system, [{}, {}]))
    enrol(first, names[:1], sample.sheet(system, ["", "EX", "N/A"]))
    assert [entry.excused for entry in first.roster.values()] == [False, True, True]
    with_sheet = sample.sheet(system, [""] * 3)
    for text in (with_sheet, ""):
        assert enrol(Record(), names, text, [first]) == list(first.roster)[:2]


def test_the_roster_covers_every_section_but_not_canvass_test_student():
    record, text = Record(), sample.sheet("canvas", ["", ""])
    enrol(record, ["sample1_4001_1_cost.ipynb"], text.replace("Sample, 2", "Student, Test"))
    enrol(record, ["sample1_5001_2_cost.ipynb"], text.replace(",400", ",500"))
    assert list(record.roster) == ["sample1-4001", "sample1-5001", "sample2-5002"]
    assert record.roster["sample2-5002"].aliases == ["5002", "S0002", "sample2", "Sample, 2"]


TEAMS = (
    "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 11,Sample 11,Team_A,,20\n"
    "Participant 12,Sample 12,Default group,,20\nParticipant 13,Sample 13,Team_A,,20\n"
)
TEAM_A = ["Team A_12_assignsubmission_file/cost.ipynb"]


@pytest.mark.parametrize("text", [TEAMS, TEAMS.replace(TEAMS[:38], "ID,Name,Gruppe,Note,Beste ")])
def test_a_moodle_group_that_was_first_taken_for_a_student_keeps_its_id(text):
    record = Record()
    assert enrol(record, TEAM_A) == ["team-a"]
    enrol(record, ["Sample 13.ipynb"], text)
    assert outcome(record, text) == (["13"], ["team-a"])
    assert enrol(record, TEAM_A, text) == enrol(record, TEAM_A) == ["team-a"]
    assert outcome(record, text) == (["11", "13"], [])
    shared = {id_: entry.work_of for id_, entry in record.roster.items()}
    assert shared == {"sample-11": "team-a", "sample-12": "", "sample-13": ""}


def test_moodles_default_group_and_a_member_who_moves():
    record, names = Record(), [*TEAM_A, "Default group_assignsubmission_file/cost.ipynb"]
    enrol(record, names, TEAMS)
    enrol(record, names, TEAMS.replace("13,Team_A", "13,Default group"))
    assert record.credited(set(record.students)) == {
        "sample-11": "team-a",
        "sample-12": "default-group",
        "sample-13": "default-group",
    }


def test_a_moodle_number_counts_only_with_its_name():
    without_groups = sample.sheet("moodle", [""]).replace("7001", "12")
    with pytest.raises(CourseError, match="Team A as number 12, but in the sheet that is Sample 1"):
        enrol(Record(), TEAM_A, without_groups)
    record, others = Record(), TEAMS.replace("Team_A", "Team B")
    enrol(record, TEAM_A, others)
    assert outcome(record, others) == ([], ["team-a"])


def test_canvas_groups(tmp_path):
    groups, record, text = tmp_path / "groups.csv", Record(), sample.sheet("canvas", [""] * 3)
    groups.write_text("name,canvas_user_id,group_name\nS,4001,Team A\nS,4002,\nS,4003,Team A\n")
    # Whichever member's id the file has, the work stays where its marks are.
    for name in ("teama_4003_1_cost.ipynb", "teama_4001_2_cost.ipynb"):
        assert enrol(record, [name], text, groups=groups) == ["sample3-4003"]
    assert record.roster["sample1-4001"].work_of == "sample3-4003"
    assert outcome(record, text) == (["4001", "4003"], [])
    groups.write_text(text)
    with pytest.raises(CourseError, match="canvas_user_id and group_name"):
        enrol(record, [], text, groups=groups)


def test_brightspaces_namesakes_are_unmatched_until_a_username_tells_them_apart():
    record, text = Record(), sample.sheet("brightspace", [""] * 3).replace(",2,", ",1,")
    folder = "{}-9 - {} - Mar 4, 2027 915 PM/cost.ipynb".format
    enrol(record, [folder(1, "Sample 1"), folder(3, "Sample 3 S0003")], text)
    assert outcome(record, text) == (["sample3"], ["sample-1"])
    enrol(record, [folder(1, "sample2 Sample 1")], text)
    assert outcome(record, text) == (["sample2", "sample3"], [])
    assert len(record.roster) == 3


def test_format_1_opens_whole(tmp_path):
    student = {
        "name": "Sample, 1",
        "email": "",
        "keys": [["Canvas", "4001"]],
        "system": "Canvas",
        "order": "00000000000000090001",
        "late": True,
        "feedback": "sample1_4001_90001_feedback.html",
        "notes": ["A note."],
        "digests": ["abc"],
    }
    rest = {"scores": {"old-id": "1 of 2"}, "written": {"old-id": [10.0]}, "sheets": ["def"]}
    (path := tmp_path / "lms/cost.json").parent.mkdir()
    path.write_text(json.dumps({"format": 1, "students": {"old-id": student}, **rest}))
    record = Record.read(tmp_path, "cost")
    entry = Entry("Sample, 1", keys=student["keys"], aliases=["4001", "Sample, 1"])
    students = {"old-id": Student(**student | {"feedback": ""})}
    assert record == Record(students, **rest, roster={"old-id": entry}, had_sheet=True)
    assert enrol(record, ["sample1_4001_2_cost.ipynb"], sample.sheet("canvas", [""])) == ["old-id"]
    record.write(tmp_path, "cost")
    assert Record.read(tmp_path, "cost") == record


@pytest.mark.parametrize(("text", "cause"), [("{", "is damaged"), ('{"format": 3}', "newer")])
def test_a_record_that_cannot_be_read_is_named(tmp_path, text, cause):
    (tmp_path / "lms").mkdir()
    (tmp_path / "lms/cost.json").write_text(text)
    with pytest.raises(CourseError, match=rf"cost\.json .*{cause}"):
        Record.read(tmp_path, "cost")
