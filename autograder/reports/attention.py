"""What may need an instructor's attention, in the terminal and in the class report."""

from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    """The most pressing come first. Each has a heading, and says what it means or what to do."""

    NOT_GRADED = "Not graded", "They have no grade. Mend the cause, and grade again."
    HELD = (
        "Held",
        "The grader cannot tell whether these answers are right, so they have no score. "
        "Mend the cause and grade again, or mark them by hand with `backprop mark`.",
    )
    UNMATCHED = (
        "Unmatched",
        "No grade was written for these. Check that the sheet is this class's, and enter them by "
        "hand if it is.",
    )
    NOT_FILLED = "Cannot go in the sheet", "The LMS would not take these grades as things stand."
    DRAFT = "Drafts", "These were never handed in. Ask whether they are meant to count."
    EXTENSION = (
        "Extensions not applied",
        "In backprop.toml, use the student's id or login as the sheet or gradebook has it.",
    )
    KEPT = "Other grade kept", "The sheet had a grade from elsewhere. --overwrite replaces it."
    OVERWRITTEN = "Other grade replaced", "Check that you meant it before you upload the sheet."
    PASSED_OVER = (
        "Download passed over",
        "The work that was here still counts. To take the download's, move the student's folder "
        "out of submitted/ and grade again.",
    )
    AWAITING = (
        "Written answers to mark",
        "They get no grade in the sheet until they are marked. Run `backprop mark`.",
    )
    SET_ASIDE = (
        "Marks set aside",
        "The answer has changed, so what you gave is now in history/. Mark it again if need be.",
    )
    ALIKE = (
        "Alike word for word",
        "This is evidence, and changes no grade. Read the work, and talk to the students.",
    )
    LATE = (
        "Late",
        "Only a penalty that is shown has been taken off. To waive one, add an extension to "
        "backprop.toml.",
    )
    NOTED = "Noticed and not repaired", "Look at these if the student asks about their grade."
    REPAIRED = "Repaired", "The damage cost them nothing, and you need do nothing."
    CHANGED = "Score changed", "Since the last run. Upload the sheet and the feedback again."
    REPLACED = "New work", "It replaced what was here, and has been graded. You need do nothing."
    NOTHING = "Nothing submitted", "They get no grade from here. Enter a 0 in the LMS if it is due."
    EXCUSED = "Excused", "They get no grade from here, and you need do nothing."
    IGNORED = "Other files", "They were not used. Open them if a student's work is missing."

    def __init__(self, heading: str, meaning: str) -> None:
        self.heading, self.meaning = heading, meaning


@dataclass
class Notice:
    kind: Kind
    who: str  # a student's id or, where there is none, a name
    detail: str = ""
