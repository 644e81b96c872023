"""What `backprop grade` remembers between runs, kept as lms/<assignment>.json."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from autograder.errors import CourseError
from autograder.files import write_whole

FOLDER = "lms"
FORMAT = 1


@dataclass
class Student:
    name: str
    email: str = ""
    keys: list[list[str]] = field(default_factory=list)  # pairs: a system, and its name for them
    # The attempt that is in submitted/.
    system: str = ""
    order: str = ""
    late: bool = False
    feedback: str = ""
    notes: list[str] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)  # of each attempt taken, that one last


@dataclass
class RosterEntry:
    name: str
    excused: bool = False
    aliases: list[str] = field(default_factory=list)
    work_of: str = ""


@dataclass
class Record:
    students: dict[str, Student] = field(default_factory=dict)  # by their id in the gradebook
    scores: dict[str, str] = field(default_factory=dict)  # as the last run reported them
    written: dict[str, list[float]] = field(default_factory=dict)  # every grade put in a sheet
    sheets: list[str] = field(default_factory=list)  # a digest of every sheet written
    notices: list[list[str]] = field(default_factory=list)
    roster: dict[str, RosterEntry] = field(default_factory=dict)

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
            if fields.pop("format") != FORMAT:
                raise CourseError(f"{path} was written by a newer release of this course.")
            students = {id_: Student(**student) for id_, student in fields["students"].items()}
            return cls(**fields | {"students": students})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CourseError(
                f"{path} is damaged ({error}). Restore it, or move it away and give the newest "
                "download."
            ) from None
