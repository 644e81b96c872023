"""Runs a student's code on Linux, in a process that landlock_rules.py confines."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

from autograder.course.settings import Limits
from autograder.sandbox.host import READY
from autograder.sandbox.launch import Child, UnavailableError, python, scratch_folder


class Confined:
    """Has a fork server fork each process. The server ends when this process does."""

    def __init__(self, private: list[Path], limits: Limits) -> None:
        if sys.platform != "linux":
            raise UnavailableError.of("Landlock", f"this is {sys.platform}")
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        setup = [theirs.fileno(), list(map(str, private)), limits.memory_mb, limits.output_mb]
        command, environment = python("forkserver", json.dumps(setup))
        with theirs:
            self.server = subprocess.Popen(
                command,
                env=environment,
                cwd="/",
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                # Out of reach of a signal to the grader's group, so that it can always clean up.
                start_new_session=True,
            )

    @contextlib.contextmanager
    def start(self, preload: list[str]) -> Iterator[Child]:
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        with (
            scratch_folder() as scratch,
            contextlib.suppress(BrokenPipeError),  # a request that was never read
            os.fdopen(our_out, "wb") as requests,
            os.fdopen(our_in, "rb") as replies,
        ):
            pid = b""
            with contextlib.suppress(ConnectionError):
                order = json.dumps([scratch, preload]).encode()
                socket.send_fds(self.control, [order], [their_in, their_out])
                pid = self.control.recv(64)
            os.close(their_in)
            os.close(their_out)
            if not pid:
                reason = self.server.communicate()[1].decode().strip()[-300:]
                raise UnavailableError.of("Landlock", reason)
            try:
                if (greeting := replies.readline()) != READY:
                    raise UnavailableError.of("Landlock", greeting.decode().strip())
                yield Child(psutil.Process(int(pid)), requests, replies, Path(scratch))
            finally:
                self.control.send(b"x")
                self.control.recv(64)

    def close(self) -> None:
        self.control.close()
        if self.server.returncode is None:
            self.server.communicate()
