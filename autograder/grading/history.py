"""Which work a student's marks were given to, and the marks that were given to earlier work.

It is kept as history/<student>/<assignment>.json. Unlike a result, it cannot be made again.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.grading.result import Result

FOLDER = "history"
FORMAT = 1


def is_same(work: str, answer: str, question: str, result: Result) -> bool:
    """Say whether a result holds the answer that had this digest and this text."""
    if work:
        return work == result.work[question]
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
class History:
    work: dict[str, str] = field(default_factory=dict)  # a digest of each answer as last graded
    answers: dict[str, str] = field(default_factory=dict)
    earlier: list[EarlierMark] = field(default_factory=list)  # the oldest first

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
            return cls(**fields | {"earlier": [EarlierMark(**mark) for mark in fields["earlier"]]})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CourseError(
                f"{path} is damaged ({error}). Restore it, or move it away."
            ) from None


def history_file(course: Path, student: str, assignment: str) -> Path:
    return course / FOLDER / student / f"{assignment}.json"
