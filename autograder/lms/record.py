"""What `backprop grade` remembers between runs, kept as lms/<assignment>.json."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.lms.who import Key

FOLDER = "lms"
FORMAT = 2


@dataclass
class Person:
    name: str
    email: str = ""
    keys: list[Key] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.keys = [(kind, value) for kind, value in self.keys]  # JSON has only lists


@dataclass
class Student(Person):
    """Whoever has a folder in submitted/, which may be a group, and the attempt that is in it."""

    system: str = ""
    order: str = ""
    late: bool = False
    feedback: str = ""
    notes: list[str] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)  # of each attempt taken, that one last


@dataclass
class Entry(Person):
    """A student in the class, whether or not they handed anything in."""

    excused: bool = False
    aliases: list[str] = field(default_factory=list)  # every id, login, address and name
    work_of: str = ""  # the id that holds their group's work, unless that is their own
    feedback: str = ""  # what their copy of the group's feedback must be called


@dataclass
class Record:
    students: dict[str, Student] = field(default_factory=dict)  # by their id in the gradebook
    scores: dict[str, str] = field(default_factory=dict)  # as the last run reported them
    written: dict[str, list[float]] = field(default_factory=dict)  # every grade put in a sheet
    sheets: list[str] = field(default_factory=list)  # a digest of every sheet written
    roster: dict[str, Entry] = field(default_factory=dict)  # by their id in the gradebook
    notices: list[list[str]] = field(default_factory=list)  # the last run's: kind, who, detail
    had_sheet: bool = False  # whether any run has been given one

    def credited(self, graded: set[str]) -> dict[str, str]:
        """Return, for each student who has work, the id that holds it."""
        shared = {id_: e.work_of for id_, e in self.roster.items() if e.work_of in graded}
        # A group is not a student, but stands in for its members for as long as they are unknown.
        groups = {id_ for id_ in shared.values() if id_ not in self.roster}
        return dict(sorted(({id_: id_ for id_ in graded - groups} | shared).items()))

    def write(self, course: Path, assignment: str) -> None:
        text = json.dumps({"format": FORMAT, **asdict(self)}, indent=1, ensure_ascii=False)
        write_whole(course / FOLDER / f"{assignment}.json", text)

    @classmethod
    def read(cls, course: Path, assignment: str) -> "Record":
        path = course / FOLDER / f"{assignment}.json"
        if not path.exists():
            return cls()
        try:
            fields = json.loads(path.read_bytes())
            if (stored := fields.pop("format")) > FORMAT:
                raise CourseError(f"{path} was written by a newer release of this course.")
            if stored == 1:
                from_format_1(fields)
            students = {id_: Student(**student) for id_, student in fields["students"].items()}
            roster = {id_: Entry(**entry) for id_, entry in fields["roster"].items()}
            return cls(**fields | {"students": students, "roster": roster})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CourseError(
                f"{path} is damaged ({error}). Restore it, or move it away and give the newest "
                "download."
            ) from None


def from_format_1(fields: dict[str, Any]) -> None:
    """Format 1 knew only the students who had handed in work."""
    fields["roster"], fields["had_sheet"] = {}, bool(fields["written"])
    for id_, student in fields["students"].items():
        person = {part: student[part] for part in ("name", "email", "keys")}
        known_by = dict(student["keys"])  # of a system's keys, the last is the student's own
        aliases = filter(None, [*known_by.values(), student["email"], student["name"]])
        fields["roster"][id_] = person | {"aliases": list(dict.fromkeys(aliases))}
        # The name did not keep the type of the submitted file. Their next download gives it.
        if "Canvas" in known_by:
            student["feedback"] = ""
