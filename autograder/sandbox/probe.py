"""Proves a sandbox on this machine, by running code in it that reaches for files of our own."""

import contextlib
from pathlib import Path

import autograder
import solutions
from autograder.course.settings import FILE, Limits
from autograder.errors import CourseError, NotGradedError
from autograder.sandbox.launch import Launcher, UnavailableError, scratch_folder
from autograder.sandbox.remote import Program, RemoteCode

PROBE = """
def succeeds(code):
    try:
        exec(code)
    except OSError:
        return False
    return True
"""
ALLOWED = "open('own', 'w').close(); open('own').close()"


def forbidden(bait: Path, private: list[Path]) -> dict[str, str]:
    """Return code that must fail in a sandbox, and what it does."""
    checks = Path(autograder.__file__).with_name("exercises") / "__init__.py"
    files = [bait, Path(solutions.__file__), checks, *(folder / FILE for folder in private)]
    attempts = {f"open({str(file)!r}).close()": f"read {file}" for file in files if file.exists()}
    # A scratch folder is beside the bait's, and a guest has no drives or root to name it by.
    climbing = f"../{bait.parent.name}/{bait.name}"
    return attempts | {
        f"open({climbing!r}).close()": "climb out of its folder",
        f"open({str(bait)!r}, 'a').close()": f"change {bait}",
        f"open({str(bait.with_name('new'))!r}, 'w').close()": f"make a file in {bait.parent}",
        "import socket; socket.socket().close()": "open a socket",
    }


def prove(launcher: Launcher, private: list[Path]) -> None:
    """Raise an error unless the sandbox allows what it should, and nothing else."""
    code = RemoteCode(launcher, Limits(), Program([PROBE], ["succeeds"]))
    with scratch_folder() as folder, contextlib.closing(code):
        (bait := Path(folder, "bait")).touch()
        succeeds = code.function("succeeds")
        try:
            if not succeeds(ALLOWED):
                raise ValueError("it could not write in its own folder")
            leaks = [
                what for attempt, what in forbidden(bait, private).items() if succeeds(attempt)
            ]
        except (ValueError, NotGradedError) as cause:
            raise UnavailableError(f"A trial of the sandbox would not run ({cause}).") from None
    if leaks:
        raise CourseError(
            f"Grading stopped, because the sandbox leaks on this machine. In a trial, code inside "
            f"it could {', and '.join(leaks)}."
        )
