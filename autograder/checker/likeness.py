"""Says how like a right answer's intermediate values a student's is, and which could replace it."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate
from typing import Any

import numpy as np

from autograder.checker.expectations import Close
from autograder.checker.suite import Worked
from autograder.checker.values import arrays_in, entries, plain

Run = list[np.ndarray]  # the values of one expression, one for each time it is worked out


class Likeness(IntEnum):
    STRANGE = 0
    PARTLY = 1  # some of its entries are right ones
    RELATED = 2  # a part, a sum or a square of a right value, perhaps with another sign or factor
    RIGHT = 3
    PLAIN = 4  # it holds no fraction, and too much gives whole numbers for those to tell anything


def marks(array: np.ndarray) -> np.ndarray:
    """The sum of these tells arrays apart, whatever their layout, signs and padding."""
    return np.sqrt(abs(np.where(array % 1 > 0, array, 0)))


def signed_mark(array: np.ndarray) -> float:
    return float((marks(array) * np.where(array < 0, np.e, 1)).sum())


def are_among(known: np.ndarray, wanted: Any) -> Any:
    return known.searchsorted(wanted * (1 + 1e-11)) > known.searchsorted(wanted * (1 - 1e-11))


def related_marks(array: np.ndarray) -> list[Any]:
    each = marks(array)
    found = [each, each.sum(), marks(array.sum())] if array.ndim else [each]
    for axis in range(2) if array.ndim == 2 else ():
        sums = marks(array.sum(axis))
        found += [each.sum(axis), sums, sums.sum()]
    return [*found, each**2, (each**2).sum(), marks((array**2).sum())]


def forms_of(run: Run) -> Iterator[Run]:
    """Sums are taken earlier on one route than on another."""
    yield run
    if all(array.ndim == 2 for array in run):
        yield [array.T for array in run]
        yield from ([array.sum(axis) for array in run] for axis in (0, 1))
    if all(array.ndim for array in run):
        yield [array.sum() for array in run]


def cut_to_fit(run: Run, own: Run) -> Iterator[Run]:
    """Yield the ways to cut up a run of right values, or its start or end, to look like another."""
    ends = list(accumulate(array.size for array in own))
    for part in [run, run[:-1], run[1:], run[-1:], run[:1]] if len(run) > 1 else [run]:
        if sum(array.size for array in part) != ends[-1]:
            continue
        orders = [part, part[::-1]]
        if len(own) > len(part) and all(a.ndim == 2 and len(a) == len(part[0]) for a in part):
            orders += [[np.hstack(order)] for order in orders]  # the loop over rows is outermost
        for flat in (np.concatenate(order, axis=None) for order in orders):
            yield [
                flat[end - a.size : end].reshape(a.shape) for a, end in zip(own, ends, strict=True)
            ]


class RightValues:
    def __init__(self, worked: Worked | None) -> None:
        args, values = (worked.case.args, worked.values) if worked else ([], [])
        given = [plain(arg) for arg in args]
        self.runs = [run for run in map(arrays_in, [*values, *given]) if run]
        self.has_arrays = bool(worked and isinstance(worked.case.expectation, Close))
        numbers = entries(self.runs)
        self.never = [test for test in (np.isnan, np.isinf) if not test(numbers).any()]
        self.counts = sorted({len(a) for a in arrays_in(given[1:] or given) if a.ndim == 2})
        factors = {abs(arg) for arg in args if isinstance(arg, int | float) and arg}
        scales = np.array([1, 2, 0.5])
        for number in sorted({*self.counts, *factors})[:4]:
            scales = np.outer(scales, [1, number, 1 / number]).ravel()
        self.scales = np.sqrt(scales)  # of the marks
        arrays = {
            a.tobytes() + bytes(a.ndim): a for run in self.runs for a in run if a.dtype.kind == "f"
        }
        self.right = np.sort([signed_mark(array) for array in arrays.values()])
        related = [*arrays.values(), *map(np.exp, arrays_in(given))]
        self.related = np.sort(
            np.concatenate([m for a in related for m in related_marks(a)] or [[]], axis=None)
        )

    def likeness(self, value: Any) -> Likeness:
        if isinstance(value, list | tuple):
            return min(map(self.likeness, value[:20]), default=Likeness.PLAIN)
        if not isinstance(value, np.ndarray | np.floating | float):
            return Likeness.PLAIN
        if (array := np.asarray(value)).dtype.kind != "f":
            return Likeness.PLAIN
        if any(test(array).any() for test in self.never):
            return Likeness.STRANGE
        if not (each := marks(array)).any() or (array.ndim and not self.has_arrays):
            return Likeness.PLAIN
        if are_among(self.right, signed_mark(array)):
            return Likeness.RIGHT
        if are_among(self.related, each.sum() * self.scales).any():
            return Likeness.RELATED
        is_partly = are_among(self.related, each[each > 0]).any()
        return Likeness.PARTLY if is_partly else Likeness.STRANGE

    def substitutes(self, values: list[Any], keep_shape: bool) -> Iterator[Run]:
        """Yield the runs of right values that could take the place of a statement's own."""
        are_numbers = all(isinstance(v, np.ndarray | np.number | float | int) for v in values)
        own = [np.asarray(value) for value in values] if are_numbers else []
        is_count = bool(own) and all(map(is_integer, own))
        fitted, whole = {}, {}
        for run in (run for run in self.runs if not own or is_count == is_integer(run[0])):
            for form in forms_of(run):
                for each in cut_to_fit(form, own) if own else ():
                    fitted[np.concatenate(each, axis=None).tobytes()] = each
                if not keep_shape and len(form) >= len(own):
                    whole[form[0].shape, np.concatenate(form, axis=None).tobytes()] = form
        if is_count:  # a right answer with no loop has no count of its turns
            fitted[b"turns"] = list(map(np.array, range(len(own))))
        # Signs are changed, and sums become means, earlier on one route than on another.
        scales = [1, -1, *(sign / n for n in self.counts for sign in (1, -1)), *self.counts]
        for scale in [1] if is_count else scales:
            for run in [*fitted.values(), *(whole.values() if scale == 1 else ())]:
                yield [scale * value for value in run]


def is_integer(array: np.ndarray) -> bool:
    return array.dtype.kind == "i" and not array.ndim
