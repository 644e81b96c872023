"""A student's attempts and marks on one assignment, and which work each mark was given to.

It is kept as history/<student>/<assignment>.json. Unlike a result, it cannot be made again.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path

from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.grading.result import Result

FOLDER = "history"
FORMAT = 1


def rescaled(score: float, old_maximum: float, new_maximum: float) -> float:
    return round(score * new_maximum / old_maximum, 6) if old_maximum else score


def is_same(work: str, answer: str, question: str, result: Result) -> bool:
    """Say whether a result holds the answer that had this digest and this text."""
    if work:  # its parts are joined by +. One that has been added changes none of the others
        return set(work.split("+")) <= set(result.work.get(question, "").split("+"))
    # Format 1 kept no digest, but it kept the text of an answer that was in its own cell.
    return bool(answer) and answer.split() == result.answers.get(question, "").split()


@dataclass
class EarlierMark:
    question: str  # a function's name, or the grade_id of a cell that is marked by hand
    answer: str
    work: str  # a digest of the answer
    score: float | None
    extra_credit: float | None
    maximum: float
    comment: str | None


@dataclass
class Grading:
    """One time that the grader gave a new result."""

    time: str
    handed_in: str  # where that is known
    files: str  # a digest, which tells one attempt from another
    points: dict[str, float | None]  # by function; None if it was held
    not_graded: str


@dataclass
class Marking:
    """A mark that came in from a marking page, or that one replaced."""

    question: str
    marker: str
    time: str
    score: float | None
    maximum: float
    comment: str
    browser: str = ""  # which tells apart two markers of one name

    def on_scale_of(self, maximum: float) -> float | None:
        return None if self.score is None else rescaled(self.score, self.maximum, maximum)


LISTS = {"earlier": EarlierMark, "gradings": Grading, "markings": Marking}


@dataclass
class History:
    work: dict[str, str] = field(default_factory=dict)  # a digest of each answer as last graded
    answers: dict[str, str] = field(default_factory=dict)
    earlier: list[EarlierMark] = field(default_factory=list)  # the oldest first
    gradings: list[Grading] = field(default_factory=list)
    markings: list[Marking] = field(default_factory=list)

    def note_grading(self, result: Result, handed_in: datetime | None) -> None:
        points = {report.name: None if report.held else report.points for report in result.reports}
        files, now = result.submission[:12], f"{datetime.now():%Y-%m-%d %H:%M}"
        new = Grading(now, str(handed_in or ""), files, points, result.not_graded)
        if not self.gradings or replace(self.gradings[-1], time=now) != new:
            self.gradings.append(new)

    def has_changed(self, question: str, result: Result) -> bool:
        work, answer = self.work.get(question, ""), self.answers.get(question, "")
        return not is_same(work, answer, question, result)

    def write(self, path: Path) -> None:
        write_whole(path, json.dumps({"format": FORMAT, **asdict(self)}, indent=1))

    @classmethod
    def read(cls, path: Path, result: Result | None) -> "History | None":
        """Work that was last graded in format 1 has no history yet, and starts from its result."""
        if not path.exists():
            return cls(result.work, result.answers) if result else None
        try:
            fields = json.loads(path.read_bytes())
            if fields.pop("format") != FORMAT:
                raise CourseError(f"{path} was written by a newer release of this course.")
            for name, kind in LISTS.items():
                fields[name] = [kind(**entry) for entry in fields[name]]
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CourseError(
                f"{path} is damaged ({error}). Restore it, or move it away."
            ) from None


def history_file(course: Path, student: str, assignment: str) -> Path:
    return course / FOLDER / student / f"{assignment}.json"
