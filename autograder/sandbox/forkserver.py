"""A warm interpreter that forks one confined process at a time.

It is started afresh, not forked from the grader, so its memory holds nothing for a student to find.
"""

import contextlib
import gc
import importlib
import json
import os
import shutil
import signal
import socket
import sys
from pathlib import Path

from autograder.sandbox import host


def main(control_fd: int, private: list[str], memory_mb: int, output_mb: int) -> None:
    control = socket.socket(fileno=control_fd)
    try:
        from autograder.sandbox.landlock_rules import Confinement

        confinement = Confinement([Path(path) for path in private], memory_mb, output_mb)
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {error}")
    while True:
        message, pipes, _, _ = socket.recv_fds(control, 65536, 2)
        if not message:
            return
        scratch, preload = json.loads(message)
        for module in preload:
            importlib.import_module(module)
        gc.freeze()  # or the child's collector would touch, and so copy, every page
        if (child := os.fork()) == 0:
            try:
                control.close()
                os.chdir(scratch)
                confinement.apply(Path(scratch))
            except Exception as error:
                os.write(pipes[1], f"{type(error).__name__}: {error}\n".encode())
            else:
                host.serve(*pipes)
            finally:
                os._exit(1)
        for pipe in pipes:
            os.close(pipe)
        try:
            control.send(str(child).encode())
            control.recv(1)  # the order to stop, or the end of the grader
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            shutil.rmtree(scratch, ignore_errors=True)
        control.send(b"stopped")


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):  # the grader was killed
        main(*json.loads(sys.argv[1]))
