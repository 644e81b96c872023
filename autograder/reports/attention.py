"""What may need an instructor's attention, in the terminal and in the class report."""

from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    """The most pressing come first. Each has a heading, and says what it means or what to do."""

    NOT_GRADED = "Not graded", "They have no grade. Mend the cause, and grade again."
    HELD = (
        "Held",
        "The grader cannot tell whether these answers are right, so they have no score. "
        "Mend the cause and grade again, or mark them by hand in formgrader.",
    )
    UNMATCHED = "Unmatched", "No grade was written to the sheet for these."
    NOT_FILLED = "Cannot go in the sheet", "The LMS would not take these grades."
    DRAFT = "Drafts", "These were never handed in. Ask whether they are meant to count."
    KEPT = "Other grade kept", "The sheet had a grade from elsewhere. --overwrite replaces it."
    OVERWRITTEN = "Other grade replaced", "The sheet had a grade from elsewhere."
    PASSED_OVER = "Download passed over", "The work that was here already still counts."
    SET_ASIDE = "Marks set aside", "What you gave to the earlier answer is now in history/."
    REPAIRED = "Repaired", "These were graded all the same."
    LATE = "Late", "No points are taken off unless a penalty is shown."
    AWAITING = "Written answers to mark", "They get no grade in the sheet until you mark them."
    CHANGED = "Score changed", "Since the last run."
    REPLACED = "New work", "It replaced what was here."
    NOTHING = "Nothing submitted", "Left as they were in the sheet."
    EXCUSED = "Excused", "Left as they were in the sheet."
    IGNORED = "Other files", "They were not used."

    def __init__(self, heading: str, meaning: str) -> None:
        self.heading, self.meaning = heading, meaning


@dataclass
class Notice:
    kind: Kind
    who: str  # a student's id or, where there is none, a name
    detail: str = ""
