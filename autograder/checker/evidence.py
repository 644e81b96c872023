"""Writes out one failing call: its input, what came back, and what was expected."""

from typing import Any

import numpy as np

from autograder.checker.expectations import Close, changed_argument
from autograder.checker.patterns import Difference, difference_in
from autograder.checker.suite import Case, Suite
from autograder.checker.trial import Miss
from autograder.checker.values import as_code, bulk, entries, is_brief, is_general, show

MAX_CLEAR = 100  # numbers in a case that can still be read


def labelled(label: str, text: str) -> str:
    return label + text.replace("\n", "\n" + " " * len(label))


def position_in(suite: Suite, case: Case) -> int | None:
    return next((at for at, other in enumerate(suite.cases) if other is case), None)


def inputs(suite: Suite, args: list[Any], exact: bool = False) -> list[str]:
    """Write out the arguments as code that can be pasted, or as comments if they are too large."""
    pairs = list(zip(suite.parameters, args, strict=False))  # the rest have defaults
    if all(map(is_brief, args)):
        return [labelled(f"{name} = ", as_code(value, exact)) for name, value in pairs]
    lines = (labelled(f"{name} = ", show(value)) for name, value in pairs)
    return ["# " + line.replace("\n", "\n# ") for line in lines]


def ready_call(suite: Suite, case: Case) -> list[str]:
    at, name = position_in(suite, case), suite.name
    return [] if at is None else [f'To run this case: {name}(*check.arguments("{name}", {at}))']


def results(got: Any, want: Any, wrong: Any = None) -> list[str]:
    return [labelled("Returned: ", show(got, wrong)), labelled("Expected: ", show(want))]


def printout(printed: str) -> list[str]:
    return [labelled("Printed:  ", printed.strip())] if printed.strip() else []


def is_plain(difference: Difference) -> bool:
    """Say whether some wrong entry can be seen to be wrong at a glance."""
    rough = Close(difference.close.value, rtol=0.02, atol=1e-4)
    return bool((difference.wrong & rough.misses(difference.got)).any())


def clearest(suite: Suite, misses: list[Miss]) -> Miss:
    """Return the smallest of the calls that show the fault well, or else the smallest."""
    first, brief = misses[0], [miss for miss in misses if bulk(miss.case.args) <= MAX_CLEAR]
    general = [miss for miss in brief if is_general(miss.case.args)]
    if general and all(miss.outcome.raised for miss in general) and not first.outcome.error:
        return general[0]  # only a size of 1 lets it get as far as a result
    if first.outcome.error:
        alike = (miss for miss in brief if miss.outcome.line == first.outcome.line)
        return next((miss for miss in alike if is_general(miss.case.args)), first)
    differences = ((miss, difference_in(miss)) for miss in brief if difference_in(first))
    return next((miss for miss, found in differences if found and is_plain(found)), first)


def shaped_like(flat: np.ndarray, form: Any) -> Any:
    if not isinstance(form, list):
        return flat.reshape(form.shape)
    ends = np.cumsum([entries(item).size for item in form])
    return list(map(shaped_like, np.split(flat, ends[:-1]), form))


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


def one_entry(suite: Suite, difference: Difference) -> list[str]:
    index = plainest_entry(difference)
    args = [entry_at(arg, index) for arg in difference.args]
    args = [arg.reshape(1) if isinstance(arg, np.ndarray) else arg for arg in args]
    return [
        "Failing input, one entry of the arrays passed:",
        *inputs(suite, args, exact=True),
        *results(entry_at(difference.got, index), entry_at(difference.close.value, index)),
    ]


def all_entries(suite: Suite, difference: Difference) -> list[str]:
    want, wrong = difference.close.value, difference.wrong
    marks = None if wrong.all() else shaped_like(wrong, want)
    lines = ["Failing input:", *inputs(suite, difference.args, exact=not is_plain(difference))]
    lines += results(difference.got, want, marks)
    if wrong.size > 1:
        index = int(wrong.argmax())
        got, right = difference.theirs[index], difference.ours[index]
        lines.append("Every entry is wrong." if marks is None else "A * marks each wrong entry.")
        lines.append(
            f"First wrong entry: {subscripts(want, index)} is {got:.12g}, not {right:.12g}."
        )
    return lines


def evidence(suite: Suite, miss: Miss) -> list[str]:
    close, outcome = miss.case.expectation, miss.outcome
    if difference := difference_in(miss):
        lines = (one_entry if suite.elementwise else all_entries)(suite, difference)
    else:
        lines = ["Failing input:", *inputs(suite, miss.case.args)]
        if outcome.error:
            lines.append(labelled("Raised:   ", outcome.error))
            lines += [labelled("          at ", outcome.line)] if outcome.line else []
            lines += results(None, close.value)[1:] if isinstance(close, Close) else []
        elif isinstance(close, Close):
            lines += results(outcome.value, close.value)
    return [*lines, *printout(outcome.printed), *ready_call(suite, miss.case)]


def changes(suite: Suite, miss: Miss) -> list[str]:
    """Write out a call that changed its arguments."""
    args, outcome = miss.case.args, miss.outcome
    position = changed_argument(args, outcome) or 0
    after = labelled(f"{suite.parameters[position]} = ", show(outcome.arguments[position]))
    lines = ["Failing input:", *inputs(suite, args), "After the call:", after]
    return [*lines, *printout(outcome.printed), *ready_call(suite, miss.case)]
