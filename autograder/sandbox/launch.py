"""What every way of starting a process for a student's code has in common."""

import contextlib
import os
import site
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

import psutil

# What Python and NumPy need in order to start. The rest of the environment may hold secrets.
INHERITED = "LD_LIBRARY_PATH OPENBLAS_CORETYPE OPENBLAS_L2_SIZE PYTHONHOME PYTHONPATH SYSTEMROOT"
ONE_THREAD = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS"


@dataclass
class Child:
    process: psutil.Process
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: Path

    def kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            self.process.kill()

    def family(self) -> list[psutil.Process]:
        return [self.process]


class Launcher(Protocol):
    def start(self, preload: list[str]) -> contextlib.AbstractContextManager[Child]: ...


def python(module: str, argument: str) -> tuple[list[str], dict[str, str]]:
    """Return the command and the environment that run a module of this package."""
    environment = {name: os.environ[name] for name in INHERITED.split() if name in os.environ}
    environment |= dict.fromkeys(ONE_THREAD.split(), "1")
    environment |= {"PYTHONUSERBASE": site.getuserbase(), "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    return [sys.executable, "-P", "-m", f"autograder.sandbox.{module}", argument], environment


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="backprop-", ignore_cleanup_errors=True)
