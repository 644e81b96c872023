"""Works out how late work is and what that costs. It is done afresh whenever grades are read."""

import math
import warnings
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from dateutil import parser
from nbgrader.api import SubmittedAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties

from autograder.course.settings import EXCUSED, Settings
from autograder.errors import CourseError
from autograder.lms.record import Record

DAY = 24 * 60 * 60


@dataclass
class Lateness:
    handed_in: datetime
    due: datetime

    @property
    def seconds(self) -> float:
        return (self.handed_in - self.due).total_seconds()

    @property
    def amount(self) -> str:
        hours, minutes = divmod(math.ceil(self.seconds / 60), 60)
        return " ".join(f"{n} {unit}" for n, unit in ((hours, "h"), (minutes, "min")) if n)


def time_handed_in(folder: Path) -> datetime | None:
    """A hub's time has a zone. An LMS's has none, and is by the clock that its users see."""
    path = folder / "timestamp.txt"
    text = path.read_text(encoding="utf-8").strip() if path.exists() else ""
    with warnings.catch_warnings(action="ignore"):  # of a zone's name that it does not know
        return parser.parse(text) if text else None


def on_one_clock(handed_in: datetime, due: datetime) -> Lateness:
    if handed_in.tzinfo is None:
        return Lateness(handed_in, due.replace(tzinfo=None))
    due = due if due.tzinfo else due.astimezone()
    return Lateness(handed_in.astimezone(due.tzinfo), due)


class Deadlines:
    """One assignment's due date and extensions, from backprop.toml or else from the gradebook."""

    def __init__(
        self, settings: Settings, course: CourseDirectory, assignment: str, students: set[str]
    ) -> None:
        self.settings, self.course, self.assignment = settings, course, assignment
        self.roster = Record.read(Path(course.root), assignment).roster
        known_as: dict[str, set[str]] = {}
        for id_, entry in self.roster.items():
            for alias in entry.aliases:
                known_as.setdefault(alias.casefold(), set()).add(id_)
        known_as |= {id_.casefold(): {id_} for id_ in {*students, *self.roster}}
        self.extensions: dict[str, datetime] = {}
        self.excused = {id_ for id_, entry in self.roster.items() if entry.excused}
        self.unmatched: dict[str, list[str]] = {}  # by the name used: the students whom it fits
        for name, until in settings.extensions.get(assignment, {}).items():
            fits = sorted(known_as.get(name.casefold(), ()))
            if len(fits) != 1:
                self.unmatched[name] = fits
            elif until == EXCUSED:
                self.excused.add(fits[0])
            else:
                for id_ in {fits[0], self.work_of(fits[0])}:  # a group has its members' latest
                    dates = [until, self.extensions.get(id_, until)]
                    self.extensions[id_] = max(dates, key=datetime.timestamp)

    def work_of(self, student: str) -> str:
        """Return whose folder holds a student's work. In a group, that may be another's."""
        entry = self.roster.get(student)
        return (entry and entry.work_of) or student

    def due(self, student: str) -> datetime | None:
        return self.extensions.get(student) or self.settings.due.get(self.assignment)

    def lateness(self, submission: SubmittedAssignment, folder: Path) -> Lateness | None:
        student = submission.student_id
        if due := self.due(student):
            if student not in self.extensions:
                due += submission.extension or timedelta()
        elif submission.duedate:
            due = submission.duedate.replace(tzinfo=UTC)
        handed_in = time_handed_in(folder) if due else None
        found = on_one_clock(handed_in, due) if handed_in and due else None
        return found if found and found.seconds > 0 else None

    def penalty(self, student: str, earned: float, lateness: Lateness) -> float:
        if (rate := self.settings.late.get("percent_per_day")) is not None:
            points = earned * rate / 100 * math.ceil(lateness.seconds / DAY)
        else:
            points = self.plugin_penalty(student, earned, lateness.seconds)
        return round(min(max(points, 0), earned), 6)

    @cached_property
    def plugin(self) -> Any:
        assigner = AssignLatePenalties(parent=self.course.parent)
        assigner.init_plugin()
        return assigner.plugin_inst

    def plugin_penalty(self, student: str, earned: float, seconds: float) -> float:
        """Ask nbgrader's plug-in, which takes nothing off unless the course has configured it."""
        try:
            return self.plugin.late_submission_penalty(student, earned, seconds) or 0
        except Exception as error:
            raise CourseError(f"The course's late penalty plug-in failed: {error!r}") from None
