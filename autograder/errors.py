"""The errors that users see, and the one place where the system's faults become such errors."""

import contextlib
import errno
from collections.abc import Iterator

AGAIN = "Nothing is lost: give the same command again"


class CourseError(Exception):
    """Something that the user can put right. The message says what, and is shown as it is."""


class InterruptedByUserError(CourseError):
    """Ctrl-C was pressed."""


class NotGradedError(Exception):
    """One submission cannot be graded. The message completes "It was not graded, because"."""


def exit_status(error: CourseError) -> int:
    return 130 if isinstance(error, InterruptedByUserError) else 1


def is_out_of_space(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextlib.contextmanager
def plain_faults() -> Iterator[None]:
    """Turn what can go wrong on any machine into one line that says what to do."""
    try:
        yield
    except KeyboardInterrupt:
        raise InterruptedByUserError(f"Interrupted. {AGAIN} to finish.") from None
    except OSError as error:
        if not is_out_of_space(error):
            raise CourseError(str(error)) from None
        where = f" at {error.filename}" if error.filename else ""
        raise CourseError(f"The disk is full{where}. {AGAIN} once there is room.") from None
    except Exception as error:
        from sqlalchemy.exc import DBAPIError  # here, because it is slow to import

        if not isinstance(error, DBAPIError):
            raise
        cause = " ".join(str(error.orig).split())
        when = "once no other program has it open" if "locked" in cause else "once that is mended"
        raise CourseError(f"The gradebook cannot be used ({cause}). {AGAIN} {when}.") from None
