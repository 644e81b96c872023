"""The verdict on one function, and its wording."""

import math
import textwrap
from dataclasses import dataclass, field

from autograder.checker.codec import record
from autograder.checker.suite import MUTATES, UNCHANGED, Hint


@record
@dataclass
class Report:
    name: str
    worth: dict[str, float]  # by property
    lost: list[str] = field(default_factory=list)
    written: bool = True
    mistakes: dict[str, Hint] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    # Why the grader cannot tell, and what to do. It may tell of a hidden case, so it is for the
    # instructor alone. A held answer has no points.
    held: str = ""
    raised: str = ""  # the class of the exception in the failing call that is shown, if it had one

    @property
    def points(self) -> float:
        return round(math.fsum(self.worth[name] for name in self.worth if name not in self.lost), 6)

    @property
    def maximum(self) -> float:
        return round(math.fsum(self.worth.values()), 6)

    @property
    def headline(self) -> str:
        if not self.maximum:
            return f"{self.name}: {'not right yet' if self.lost else 'right'}. It is for practice."
        unit = "point" if self.maximum == 1 else "points"
        return f"{self.name}: {self.points:g} of {self.maximum:g} {unit}."

    @property
    def properties(self) -> list[tuple[str, str]]:
        """For an answer that falls short, "yes", "no" or "-" and a line on each property."""
        rows, lost_all = [], len(self.lost) == len(self.worth)
        for name, points in self.worth.items() if self.lost and self.written else ():
            earned, mark = (0, "no") if name in self.lost else (points, "yes")
            score = f"{earned:g} of {points:g}"
            if name == UNCHANGED and lost_all and MUTATES not in self.mistakes:
                mark, score = "-", f"{score}: counts once any line above is right"
            rows.append((mark, f"{name} ({score})" if self.maximum else name))
        return rows

    def __str__(self) -> str:
        blocks = [[self.headline]]
        if self.held:
            blocks = [wrap(f"{self.name} is held, because {self.held}"), ["As it ran here:"]]
        blocks[-1] += [f"  {mark:3}  {text}" for mark, text in self.properties]
        for name, hint in self.mistakes.items():
            blocks.append([*wrap(f"{hint.text} [{name}]"), *wrap(hint.reading_with_link)])
        blocks += [[line for remark in self.remarks for line in wrap(remark)], self.evidence]
        return "\n\n".join("\n".join(block) for block in blocks if block)


def wrap(text: str) -> list[str]:
    # `nbgrader validate` cuts lines at 83 characters.
    return textwrap.wrap(text, 80, break_long_words=False, break_on_hyphens=False)
