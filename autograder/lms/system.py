"""What each system's file must say, with the answers that suit most."""

import re
from pathlib import Path
from typing import ClassVar

from autograder.errors import CourseError
from autograder.lms.archive import Files
from autograder.lms.download import Attempt, Download, Matches
from autograder.lms.record import Record
from autograder.lms.sheet import Sheet
from autograder.lms.table import Line, Table


class System:
    name: ClassVar[str]  # stored in lms/*.json

    # Its download.
    pattern: ClassVar[re.Pattern[str]]  # a student's file. The group `key` tells students apart
    index = ""  # a file of its own, which is no student's
    renamed = ""  # what it may call {assignment}.ipynb, through no slip of the student's
    keys_last = True  # from one assignment to the next
    named_by_hand = False

    def matches(self, files: Files) -> Matches:
        return [match for name in files if (match := self.pattern.fullmatch(name))]

    def attempts(self, download: Download, sheet: Sheet | None, record: Record) -> list[Attempt]:
        """Return the work that counts, for each student or group."""
        raise NotImplementedError

    def unclaimed(self, files: Files, attempts: list[Attempt]) -> list[str]:
        """Return the files that are no student's. One from an earlier attempt is theirs."""
        return sorted(set(files) - {match.string for match in self.matches(files)})

    def why_no_row(self, attempt: Attempt) -> str:
        """Say what to do when the sheet has no row for this work."""
        return "Give this assignment's sheet, for this class."

    # Its sheet.
    id_header = ""  # of the column that names students. With none, any system's sheet will do

    def is_header(self, line: Line, below: Line | None) -> bool:
        return False

    def sheet(self, table: Table, header: Line, assignment: str, column: str) -> Sheet:
        raise NotImplementedError

    def correct(self, record: Record, sheet: Sheet) -> None:
        """Put right what earlier runs took for granted, and this sheet shows to be wrong."""

    def read_groups(self, path: Path, sheet: Sheet) -> None:
        raise CourseError(f"a sheet from {self.name} takes no --groups")

    # What the instructor does with the outputs, in order.
    upload_sheet = ""
    upload_feedback = ""

    # Its sample, for student number n. One with no sheet of its own borrows another's.
    sample_file: ClassVar[str]
    sample_header: ClassVar[str]
    sample_row: ClassVar[str]

    def sample_index(self, students: int) -> dict[str, str]:
        return {}
