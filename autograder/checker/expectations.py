"""The things that a call can be expected to do."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from autograder.checker.calls import Outcome
from autograder.checker.codec import record
from autograder.checker.values import arrays_in, conform, describe, entries, plain

Call = Callable[[list[Any]], Outcome]


class Expectation(Protocol):
    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        """Say what is wrong with the outcome of call(args), or return "" if nothing is."""


def wrong_form(got: Any, want: Any) -> str:
    if describe(got) == describe(want):  # lists, too long or too deep to be described in full
        place = ""
        while isinstance(got, list) and isinstance(want, list) and len(got) == len(want):
            at = next(at for at in range(len(want)) if conform(got[at], want[at]) is None)
            place, got, want = f"{place}[{at}]", got[at], want[at]
        return f"Its result{place} is {describe(got)}, where {describe(want)} was expected."
    question = " Is a return statement missing?" if describe(got) == "None" else ""
    return f"It returned {describe(got)}, where {describe(want)} was expected.{question}"


@record
@dataclass
class Close:
    value: Any
    rtol: float = 1e-7
    atol: Any = 1e-10  # one number, or a vector with one for each entry
    dtype: str = ""

    @cached_property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The expected entries, and how far off each may be. An infinite one must be met."""
        ours = entries(self.value)
        with np.errstate(all="ignore"):
            return ours, np.where(np.isfinite(ours), self.atol + self.rtol * abs(ours), -1)

    def misses(self, got: Any) -> np.ndarray:
        """Mark the wrong entries of a result that has the right form."""
        (ours, allowed), theirs = self.bounds, entries(got)
        with np.errstate(all="ignore"):
            near = abs(theirs - ours) <= allowed
        if near.all():  # the usual case, so it is spared the comparisons below
            return ~near
        return ~(near | (theirs == ours) | (np.isnan(theirs) & np.isnan(ours)))

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        if outcome.error:
            return outcome.error
        got = conform(outcome.value, self.value)
        if got is None:
            return wrong_form(outcome.value, self.value)
        if self.misses(got).any():
            return "Its values differ from the expected ones."
        if self.dtype and got.dtype != self.dtype:
            return f"Its values are right, but their type is {got.dtype}, not {self.dtype}."
        return ""


@record
@dataclass
class Between:
    """Every entry lies from low to high."""

    low: float
    high: float

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        values = entries(outcome.value)
        inside = values.size and ((self.low <= values) & (values <= self.high)).all()
        return "" if inside else "out of range"


@record
@dataclass
class Blown:
    """Some entry is NaN, infinite, or the huge number that nan_to_num puts for infinity."""

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        if re.match("OverflowError|ValueError: (math domain|expected a positive)", outcome.error):
            return ""  # Python's math module raises where NumPy returns an infinity
        return "finite" if (abs(entries(outcome.value)) < 1e305).all() else ""


@record
@dataclass
class Level:
    """Within each array, the entries are all equal."""

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        arrays = arrays_in(outcome.value)
        level = arrays and all(array.size > 1 and len(set(array.flat)) == 1 for array in arrays)
        return "" if level else "they vary"


@record
@dataclass
class Shaped:
    form: str  # in the words of `describe`

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        return "" if not outcome.error and describe(outcome.value) == self.form else "another form"


@record
@dataclass
class Raises:
    pattern: str

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        return "" if re.search(self.pattern, outcome.error) else "no such error"


@record
@dataclass
class Fails:
    expectation: Expectation
    pattern: str = "."  # in what the expectation says is wrong

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        flaw = self.expectation.flaw(outcome, args, call)
        return "" if re.search(self.pattern, flaw) else "it does not fail in that way"


@record
@dataclass
class Fresh:
    """A second call gives the same result in new arrays. Other cases say whether it is right."""

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        if outcome.error:
            return ""
        again = call(args)
        if again.reused:
            return (
                "Two calls returned the same array or list, so a change to one result would "
                "change the other. Make a new result in each call."
            )
        first, second = entries(outcome.value), entries(again.value)
        if first.size != second.size or Close(first, rtol=1e-5, atol=1e-5).misses(second).any():
            return "A second call with the same arguments gave another result."
        return ""


def changed_argument(args: list[Any], outcome: Outcome) -> int | None:
    """Return the position of an argument that the call changed by more than rounding."""
    for position, (before, after) in enumerate(zip(args, outcome.arguments, strict=False)):
        if isinstance(before, list):
            before = plain(before)
        if arrays_in(before):
            drift = Close(before, rtol=1e-13, atol=1e-14)
            got = conform(after, before)
            if got is None or drift.misses(got).any():
                return position
    return None
