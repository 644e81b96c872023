"""Writes out one failing call: its input, what came back, and what was expected."""

from typing import Any

import numpy as np

from autograder.checker.expectations import Close, changed_argument
from autograder.checker.patterns import Difference, difference_in
from autograder.checker.suite import Suite
from autograder.checker.trial import Miss
from autograder.checker.values import entries, show


def labelled(label: str, text: str) -> str:
    return label + text.replace("\n", "\n" + " " * len(label))


def inputs(suite: Suite, args: list[Any]) -> list[str]:
    pairs = zip(suite.parameters, args, strict=False)  # the rest have defaults
    return [labelled(f"  {name} = ", show(value)) for name, value in pairs]


def results(got: Any, want: Any) -> list[str]:
    return [labelled("Returned: ", show(got)), labelled("Expected: ", show(want))]


def entry_at(value: Any, index: int) -> Any:
    return np.array(value.flat[index]) if isinstance(value, np.ndarray) else value


def plainest_entry(difference: Difference) -> int:
    """Return the wrong entry whose input is nearest 0, preferring one that is plainly wrong."""
    rough = Close(difference.close.value, rtol=0.1, atol=0)
    plainly = difference.wrong & rough.misses(difference.got)
    wrong = np.flatnonzero(plainly if plainly.any() else difference.wrong)
    return int(wrong[abs(entries(difference.args[0])[wrong]).argmin()])


def subscripts(value: Any, index: int) -> str:
    """Say where the entry with this flat index is, as in "[1][0, 2]"."""
    if isinstance(value, np.ndarray):
        return str([int(i) for i in np.unravel_index(index, value.shape)]) if value.ndim else ""
    position = 0
    while index >= entries(value[position]).size:
        index -= entries(value[position]).size
        position += 1
    return f"[{position}]{subscripts(value[position], index)}"


def evidence(suite: Suite, miss: Miss) -> list[str]:
    args, close, outcome = miss.case.args, miss.case.expectation, miss.outcome
    difference = difference_in(miss)
    if difference and suite.elementwise:
        index = plainest_entry(difference)
        kind = " in float32" if args[0].dtype == np.float32 else ""
        lines = [f"Failing input{kind}, one entry of the arrays passed:"]
        lines += inputs(suite, [entry_at(arg, index) for arg in args])
        lines += results(entry_at(difference.got, index), entry_at(difference.close.value, index))
    else:
        lines = ["Failing input:", *inputs(suite, args)]
        if outcome.error:
            lines.append(labelled("Raised:   ", outcome.error))
            lines += [labelled("          at ", outcome.line)] if outcome.line else []
            lines += results(None, close.value)[1:] if isinstance(close, Close) else []
        elif isinstance(close, Close):
            lines += results(outcome.value, close.value)
        if difference and difference.ours.size > 1:
            index = int(difference.wrong.argmax())
            got, want = difference.theirs[index], difference.ours[index]
            place = subscripts(difference.close.value, index)
            lines.append(f"First wrong entry: {place} is {got:.12g}, not {want:.12g}.")
    if outcome.printed.strip():
        lines.append(labelled("Printed:  ", outcome.printed.strip()))
    return lines


def changes(suite: Suite, miss: Miss) -> list[str]:
    """Write out a call that changed its arguments."""
    before, after = inputs(suite, miss.case.args), inputs(suite, miss.outcome.arguments)
    position = changed_argument(miss.case.args, miss.outcome) or 0
    return ["Failing input:", *before, "After the call:", after[position]]
