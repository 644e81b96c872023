"""Lets one command at a time change a course."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.errors import CourseError

FILE = ".backprop.lock"
READY = ".update-ready"  # an update that is decided, and not yet all in place


@contextlib.contextmanager
def locked(course: Path, finishing: bool = False) -> Iterator[None]:
    """The system frees the lock when its holder ends, even if that was killed."""
    lock = FileLock(course.resolve() / FILE, blocking=False, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise CourseError(
            "Another command is at work in this course. Give this one again when it has finished."
        ) from None
    try:
        if lock.lock_counter == 1 and not finishing and (course / READY).exists():
            raise CourseError("An update was cut short. Run `backprop update` to finish it.")
        yield
    finally:
        lock.release()
