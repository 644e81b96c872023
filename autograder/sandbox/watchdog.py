"""Meters a student's process, and stops it when it goes over a limit."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.course.settings import Limits
from autograder.sandbox.launch import Child

MAX_FILES = 200
INTERVAL = 0.05  # seconds
PATIENCE = 6  # seconds on the clock for each second of CPU time that is allowed


@dataclass
class Usage:
    """What one answer, or the loading of a notebook, has used so far, in the course's seconds."""

    cpu_seconds: float = 0
    wall_seconds: float = 0
    output: int = 0


class StoppedError(Exception):
    """The process is gone. The message completes "It was stopped, because"."""

    def __init__(self, reason: str, caveat: str = "") -> None:
        super().__init__(reason)
        self.doubt = caveat and f"{reason}. {caveat}"  # why the answer must be held, if it must


class CrashedError(StoppedError):
    """The process ended, and the grader did not end it."""


class TimedOutError(StoppedError):
    """The clock ran out before the CPU time did, which a busy machine can cause."""


class Watchdog:
    def __init__(self, child: Child, limits: Limits) -> None:
        self.child, self.limits = child, limits
        self.usage: Usage | None = None  # what time is charged to, if anything
        self.verdict: StoppedError | None = None  # why it stopped the process, if it did
        self.cpu_seconds, self.clock = 0.0, time.monotonic()

    @contextlib.contextmanager
    def watching(self) -> Iterator["Watchdog"]:
        done = threading.Event()

        def watch() -> None:
            try:
                while not done.wait(INTERVAL):
                    with contextlib.suppress(psutil.Error, OSError):
                        self.inspect()
            except StoppedError as verdict:
                self.verdict = verdict
                self.child.kill()

        thread = threading.Thread(target=watch, daemon=True)
        thread.start()
        try:
            yield self
        finally:
            done.set()
            thread.join()

    def charge_time(self) -> None:
        cpu_seconds, clock = self.child.cpu_seconds(), time.monotonic()
        used, waited = cpu_seconds - self.cpu_seconds, clock - self.clock
        self.cpu_seconds, self.clock = cpu_seconds, clock
        if usage := self.usage:
            usage.cpu_seconds += used / self.child.slowness
            usage.wall_seconds += waited / self.child.slowness
            seconds = self.limits.seconds * self.child.slowness
            if usage.cpu_seconds > self.limits.seconds:
                raise StoppedError(f"it ran for more than {seconds:g} seconds", self.child.caveat)
            if usage.wall_seconds > PATIENCE * self.limits.seconds:
                raise TimedOutError(
                    f"it had not finished after {PATIENCE * seconds:g} seconds",
                    "Grade again when this machine is less busy.",
                )

    def inspect(self) -> None:
        limits = self.limits
        self.charge_time()
        if self.child.threads() > limits.processes:
            raise StoppedError(f"it started more than {limits.processes} threads or processes")
        if self.child.memory() > limits.memory_mb << 20:
            raise StoppedError(f"it used more than {limits.memory_mb} MB of memory")
        count = size = 0
        unreadable: list[OSError] = []
        for folder, folders, files in os.walk(self.child.scratch, onerror=unreadable.append):
            count += len(folders) + len(files)
            hidden = any(isinstance(error, PermissionError) for error in unreadable)
            if count > MAX_FILES or hidden:
                raise StoppedError(f"it made more than {MAX_FILES} files, or hid some")
            size += sum(Path(folder, name).lstat().st_size for name in files)
        if size > limits.output_mb << 20:
            raise StoppedError(f"it wrote more than {limits.output_mb} MB")
