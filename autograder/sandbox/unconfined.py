"""Runs a student's code in a process of its own, with all the instructor's rights."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import psutil

from autograder.errors import CourseError
from autograder.sandbox.host import READY
from autograder.sandbox.launch import Child, python, scratch_folder


class UnconfinedChild(Child):
    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in self.family():
                with contextlib.suppress(psutil.Error):
                    process.kill()


class Unconfined:
    """Starts a new interpreter for each process, as every system can."""

    @contextlib.contextmanager
    def start(self, preload: list[str]) -> Iterator[Child]:
        command, environment = python("host", str(os.getpid()))
        environment["PATH"] = os.environ.get("PATH", "")  # conda on Windows finds DLLs by it
        pipe = subprocess.PIPE
        with (
            scratch_folder() as scratch,
            contextlib.suppress(BrokenPipeError),
            subprocess.Popen(command, env=environment, cwd=scratch, stdin=pipe, stdout=pipe) as run,
        ):
            assert run.stdin and run.stdout
            child = UnconfinedChild(psutil.Process(run.pid), run.stdin, run.stdout, Path(scratch))
            try:
                if run.stdout.readline() != READY:
                    raise CourseError("Python would not start to run students' code.")
                yield child
            finally:
                child.kill()

    def close(self) -> None:
        """Do nothing, because nothing outlives a process."""
