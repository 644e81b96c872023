"""The things that a call can be expected to do."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from autograder.checker.calls import Outcome
from autograder.checker.codec import record
from autograder.checker.given import cost_and_gradients, predict
from autograder.checker.values import arrays_in, conform, describe, entries

Call = Callable[[list[Any]], Outcome]


class Expectation(Protocol):
    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        """Say what is wrong with the outcome of call(args), or return "" if nothing is."""


def wrong_form(got: Any, want: Any) -> str:
    question = " Is a return statement missing?" if describe(got) == "None" else ""
    return f"It returned {describe(got)}, where {describe(want)} was expected.{question}"


@record
@dataclass
class Close:
    value: Any
    rtol: float = 1e-7
    atol: Any = 1e-10  # one number, or a vector with one for each entry
    dtype: str = ""

    def misses(self, got: Any) -> np.ndarray:
        """Mark the wrong entries of a result that has the right form."""
        ours, theirs = entries(self.value), entries(got)
        with np.errstate(all="ignore"):
            near = np.isfinite(ours) & (abs(theirs - ours) <= self.atol + self.rtol * abs(ours))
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

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        return "" if self.expectation.flaw(outcome, args, call) else "it holds"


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


class AboutWeights:
    """Expects a list of weight matrices for the layer sizes that are the first argument."""

    def flaw(self, outcome: Outcome, args: list[Any], call: Call) -> str:
        if outcome.error:
            return outcome.error
        form = [np.empty((fan_out, fan_in + 1)) for fan_in, fan_out in pairwise(args[0])]
        thetas = conform(outcome.value, form)
        if thetas is None:
            return wrong_form(outcome.value, form)
        if not np.isfinite(entries(thetas)).all():
            return "Some of its weights are NaN or infinite."
        with np.errstate(all="ignore"):
            return self.flaw_in([theta.astype(float) for theta in thetas], args, call)

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        raise NotImplementedError


# A right answer fails each statistical test by chance about once in e²¹, or a billion, times.
SURENESS = 21
ROUNDED_R = 3e-4  # enough for √6 written as 2.45 or 2.449


def uneven(values: np.ndarray) -> bool:
    """Test for an even spread over [−1, 1], by the Dvoretzky–Kiefer–Wolfowitz bound."""
    gap = abs(np.sort(values) - np.linspace(-1, 1, values.size)).max() / 2
    return bool(gap > np.sqrt(SURENESS / (2 * values.size)) + 1 / values.size)


@record
@dataclass
class Uniform(AboutWeights):
    """Independent draws from each matrix's own range. Needs 5,000 weights or more to judge."""

    limits: list[float]

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        scaled = [theta / limit for theta, limit in zip(thetas, self.limits, strict=True)]
        if np.mean(np.diff(np.sort(entries([theta[:, 1:] for theta in scaled]))) < 1e-13) > 0.01:
            return (
                "Many weights are the same fraction of their r, so they are not independent "
                "draws. Are they copied, rounded, or drawn from a generator that is seeded again?"
            )
        for l, (theta, limit) in enumerate(zip(scaled, self.limits, strict=True)):
            reach = abs(theta).max()
            # A uniform sample of n numbers all but surely comes within SURENESS/n of its limit.
            if not 1 - ROUNDED_R - SURENESS / theta.size <= reach <= 1 + ROUNDED_R:
                return (
                    f"The largest weight of thetas[{l}] has size {reach * limit:.4g}, "
                    f"but r for that matrix is {limit:.4g}."
                )
        if any(uneven(theta[:, 1:].ravel()) for theta in scaled):
            return "Its weights are not spread evenly from −r to r."
        if uneven(entries([theta[:, 0] for theta in scaled])):
            return "Its bias weights, in column 0, are not spread from −r to r as the others are."
        return ""


@record
@dataclass
class Seeded(AboutWeights):
    """The last argument is a seed, and it alone decides the result."""

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        same = Close(thetas, rtol=0, atol=0)
        if same.flaw(call(args), args, call):
            return "A second call with the same seed gave other weights."
        other = call([*args[:-1], args[-1] + 1])
        if other.error or not same.flaw(other, args, call):
            return "A call with another seed did not give other weights."
        return ""


@record
@dataclass
class Reseeded(AboutWeights):
    """The last argument is a seed, and this other one gives plainly different weights."""

    seed: int

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        other = call([*args[:-1], self.seed])
        if other.error:
            return f"With the seed {self.seed}, it failed: {other.error}"
        if not Close(thetas, rtol=0, atol=1e-3).flaw(other, args, call):
            return f"The seeds {args[-1]} and {self.seed} gave the same weights."
        return ""


@record
@dataclass
class Classifies(AboutWeights):
    X: np.ndarray
    labels: np.ndarray
    accuracy: float

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        reached = np.mean(predict(thetas, self.X) == self.labels)
        if reached >= self.accuracy:
            return ""
        return f"It reads {reached:.1%} of the held-out digits, where {self.accuracy:.0%} is asked."


@record
@dataclass
class Minimises(AboutWeights):
    """The arguments go on with X, Y and lam, and the weights bring J down to the ceiling."""

    ceiling: float

    def flaw_in(self, thetas: list[np.ndarray], args: list[Any], call: Call) -> str:
        reached = cost_and_gradients(thetas, *args[1:4])[0]
        if reached <= self.ceiling:
            return ""
        return f"Its weights give J = {reached:.4g}, where at most {self.ceiling:.4g} is asked."


def changed_argument(args: list[Any], outcome: Outcome) -> int | None:
    """Return the position of an argument that the call changed by more than rounding."""
    for position, (before, after) in enumerate(zip(args, outcome.arguments, strict=False)):
        if isinstance(before, list) and not arrays_in(before):
            before = np.array(before)
        if arrays_in(before):
            drift = Close(before, rtol=1e-13, atol=1e-14)
            got = conform(after, before)
            if got is None or drift.misses(got).any():
                return position
    return None
