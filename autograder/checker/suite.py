"""What the checker knows about one function. All of it is data, made from the reference answer."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.checker.codec import record
from autograder.checker.expectations import Expectation
from autograder.checker.values import arrays_in

UNCHANGED = "Leaves its arguments unchanged"
MUTATES = "mutates-input"


@record
@dataclass
class Case:
    # A failure is charged to the last of these, unless one of them has failed already.
    properties: list[str]
    args: list[Any]
    expectation: Expectation
    is_corner: bool = False  # its numbers are so unusual that it shows most faults badly

    @cached_property
    def size(self) -> int:
        return sum(array.size for array in arrays_in(self.args))


@record
@dataclass
class Signature:
    """How some mistakes show: an expectation for each probe that matters, by its position."""

    mistakes: list[str]
    signs: list[tuple[int, Expectation]]


@record
@dataclass
class Hint:
    text: str
    reading: str  # which section of the book to read, if any
    section: str = ""  # its label
    address: str = ""  # its URL or, if the book's is not known, its path within the book

    @property
    def reading_with_link(self) -> str:
        return f"{self.reading}: {self.address}" if "://" in self.address else self.reading


@record
@dataclass
class Worked:
    """One small case, and the values that the right answer passes through on it."""

    case: Case
    values: list[list[Any]]  # for each expression, one value for each time it is worked out
    others: list["Worked"] = field(default_factory=list)  # for answers that pass this case


@record
@dataclass
class Suite:
    name: str
    parameters: list[str]
    elementwise: bool
    points: dict[str, float]  # by property
    cases: list[Case]
    probes: list[list[Any]]  # arguments chosen to tell mistakes apart; they earn nothing
    signatures: list[Signature]  # the first that fits names the mistake
    hints: dict[str, Hint]
    wording: dict[str, str] = field(default_factory=dict)  # in place of any of patterns.PLACES
    # The letters for each argument's axes, as in {"X": "m n", "thetas[-1]": "K _"}.
    axes: dict[str, str] = field(default_factory=dict)
    worked: Worked | None = None  # on the first probe, if there is one
    # Mistakes whose results another slip can give too, so the code must decide.
    mimicked: list[str] = field(default_factory=list)
    needs: dict[str, str] = field(default_factory=dict)  # a pattern in any code with the mistake
