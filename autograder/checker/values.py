"""Reduces whatever a function returns to plain data, and writes values out for people."""

import numbers
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any

import numpy as np

from autograder.checker.codec import record

# Far above any expected result, so that a runaway one is refused without being copied.
MAX_ENTRIES = 500_000
MAX_NESTING = 4
MAX_SHOWN = 48  # entries of an array


@record
@dataclass
class Opaque:
    """Stands for a value that is not made of numbers."""

    description: str


def plain(value: Any, nesting: int = 0) -> Any:
    """Return a copy of value as a numeric array, a list of plain values, or an Opaque."""
    is_usual = type(value) is np.ndarray and value.dtype == float  # so it is spared the tests below
    if is_usual and value.size <= MAX_ENTRIES and value.ndim <= MAX_NESTING:
        return value.copy()
    if isinstance(value, Opaque):
        return Opaque(str(value.description)[:200])
    if isinstance(value, numbers.Real) and not isinstance(value, np.generic):
        return np.array(float(value))
    if hasattr(value, "__array__") and not isinstance(value, type):
        array = value if isinstance(value, np.matrix) else np.asarray(value)
        if array.size > MAX_ENTRIES or array.ndim > MAX_NESTING:
            return Opaque(f"an array of shape {array.shape}")
        if array.dtype.kind in "biuf":
            return array.astype(float) if array.dtype.itemsize > 8 else array.copy()
        if array.dtype.kind != "O":
            return Opaque(f"an array of {'text' if array.dtype.kind in 'SU' else array.dtype}")
        value = array.tolist()
        if array.ndim == 0 and nesting < MAX_NESTING:
            return plain(value, nesting + 1)
    is_list = isinstance(value, Sequence) and not isinstance(value, str | bytes)
    if is_list and nesting < MAX_NESTING and len(value) <= MAX_ENTRIES:
        return [plain(item, nesting + 1) for item in value]
    return Opaque("None" if value is None else f"a value of type {type(value).__name__}")


def as_array(value: Any) -> np.ndarray | None:
    """Return a plain value as one array, if it is one or a regular nest of lists."""
    if isinstance(value, np.ndarray):
        return value
    if not isinstance(value, list):
        return None
    items: list[Any] = [as_array(item) for item in value]
    if any(item is None or item.shape != items[0].shape for item in items):
        return None
    return np.array(items)


def conform(got: Any, want: Any) -> Any:
    """Return got in the form of want, forgiving what no caller would mind; else None."""
    if type(got) is type(want) is np.ndarray and got.shape == want.shape:
        return got
    if isinstance(want, list):
        is_stack = isinstance(got, np.ndarray) and got.ndim == 3
        if not (isinstance(got, list) or is_stack) or len(got) != len(want):
            return None
        items = [conform(*pair) for pair in zip(got, want, strict=True)]
        return None if any(item is None for item in items) else items
    array = as_array(got)
    if array is None:
        return None
    is_number = want.ndim == 0 and array.size == 1
    # np.matrix cannot be one-dimensional, so one row or column of it counts as a vector.
    is_vector = isinstance(array, np.matrix) and want.ndim == 1 and 1 in array.shape
    if array.shape == want.shape or ((is_number or is_vector) and array.size == want.size):
        return np.asarray(array).reshape(want.shape)
    return None


def arrays_in(value: Any) -> list[np.ndarray]:
    if isinstance(value, list):
        return [array for item in value for array in arrays_in(item)]
    return [np.asarray(value)] if isinstance(value, np.ndarray) else []


def entries(value: Any) -> np.ndarray:
    """Return every number in a plain value as one float64 vector."""
    if isinstance(value, np.ndarray):
        return np.array(value, dtype=float).ravel()
    return np.concatenate([np.empty(0), *(array.ravel() for array in arrays_in(value))])


def bulk(value: Any) -> int:
    """Estimate the work that some arguments ask for. A whole number may be a size."""
    if isinstance(value, list):
        return sum(map(bulk, value))
    return abs(value) if isinstance(value, int) else getattr(value, "size", 1)


def is_general(args: list[Any]) -> bool:
    """With one example or one unit, too many wrong things come to the same as the right one."""
    return all(1 not in array.shape for array in arrays_in(args))


def describe(value: Any) -> str:
    """Name a plain value's form, as in "an array of shape (2, 3)"."""
    if isinstance(value, Opaque):
        return value.description
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}" if value.ndim else "a number"
    if 0 < len(value) <= 8 and all(isinstance(item, np.ndarray) for item in value):
        if all(item.ndim for item in value):
            shapes = ", ".join(str(item.shape) for item in value)
            return f"a list of {len(value)} array{'s' * (len(value) > 1)} shaped {shapes}"
        return "a list of " + ", then ".join(describe(item) for item in value)
    return f"a list of {len(value)} items"


def show(value: Any, wrong: Any = None) -> str:
    """Write out a value. `wrong` has its form, and is true for the entries to mark with a star."""
    if isinstance(value, Opaque):
        return value.description
    if isinstance(value, list):
        marks = wrong or [None] * len(value)
        if len(value) > 8 and not all(isinstance(item, int) for item in value):
            first, second, last = (show(value[at], marks[at]) for at in (0, 1, -1))
            return f"{listed([first, second, '...', last])} ({len(value)} items)"
        return listed(list(map(show, value, marks)))
    if not isinstance(value, np.ndarray):
        return str(value)
    if value.ndim == 0:
        text = f"{value:.14g}" if value.dtype == float else str(value[()])
        return text + "*" * bool(wrong)

    def entry(at: Any) -> str:
        number = value.flat[at]
        text = f"{number:.6g}" if value.dtype.kind == "f" else str(number)
        return text + "*" * bool(wrong is not None and wrong.flat[at])

    text = laid_out(value, entry)
    if value.size > MAX_SHOWN:  # only its corners are shown, and its size may be what matters
        text += f" (shape {value.shape})"
    return text if value.dtype != np.float32 else f"{text} (float32)"


def listed(items: list[str]) -> str:
    if not any("[" in item for item in items):
        return textwrap.fill("[" + ", ".join(items) + "]", 62, subsequent_indent=" ")
    return "[" + ",\n".join(items).replace("\n", "\n ") + "]"


def laid_out(array: np.ndarray, entry: Callable[[Any], str]) -> str:
    """Lay out an array as nested lists, given the text for each flat index."""
    indices = np.arange(array.size).reshape(array.shape)
    return np.array2string(
        indices, 62, separator=", ", formatter={"int": entry}, threshold=MAX_SHOWN, edgeitems=2
    )


def is_brief(value: Any) -> bool:
    """Say whether a value is small enough to be written out whole."""
    if isinstance(value, list):
        is_sizes = all(isinstance(item, int) for item in value)
        return is_sizes or (len(value) <= 8 and all(map(is_brief, value)))
    arrays = vars(value).values() if is_dataclass(value) else [value]
    return all(getattr(array, "size", 1) <= MAX_SHOWN for array in arrays)


def as_code(value: Any, exact: bool) -> str:
    """Write a brief argument as Python. Unless it must be exact, six digits are kept."""
    if isinstance(value, list):
        return listed([as_code(item, exact) for item in value])
    if not isinstance(value, np.ndarray):
        return repr(value) if isinstance(value, str) else str(value)

    def entry(at: Any) -> str:
        number = value.flat[at]
        is_rounded = value.dtype.kind == "f" and not exact
        text = str(float(f"{number:.6g}") if is_rounded else number)
        return text.replace("inf", "np.inf").replace("nan", "np.nan")

    kind = ", dtype=np.float32" if value.dtype == np.float32 else ""
    kind += ', order="F"' * np.isfortran(value)
    return f"np.array({laid_out(value, entry)}{kind})".replace("\n", "\n" + " " * len("np.array("))
