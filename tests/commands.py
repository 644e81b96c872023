"""Runs `backprop` and `nbgrader` through their entry points, without their 3 s of imports.

Each command is forked from a process that has done the importing, so none sees another's state.
"""

import multiprocessing
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

SCRIPTS = sysconfig.get_path("scripts")
os.environ["PATH"] = os.pathsep.join([SCRIPTS, *os.get_exec_path()])

WARM = multiprocessing.get_context("forkserver")
WARM.set_forkserver_preload(
    [
        "nbgrader.apps",
        "autograder.plugins.autograde",
        "autograder.plugins.feedback",
        "autograder.lms.grade",
    ]
)


def enter(command, cwd, environment, folder, before):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, name in ((1, "out"), (2, "err")):
        os.dup2(os.open(Path(folder, name), os.O_WRONLY | os.O_CREAT), number)
    sys.argv = command
    if before:
        before()
    if command[0] == "backprop":
        from autograder.cli import main
    else:
        from nbgrader.apps.nbgraderapp import main
    main()


def run_warm(command, cwd, before):
    with tempfile.TemporaryDirectory() as folder:
        process = WARM.Process(target=enter, args=(command, cwd, dict(os.environ), folder, before))
        process.start()
        process.join()
        said = [Path(folder, name).read_text(encoding="utf-8") for name in ("out", "err")]
    return subprocess.CompletedProcess(command, process.exitcode, *said)


def run(*command, cwd, check=True, cold=False, before=None, **options):
    """Run a command as a user would. `cold` starts the installed script itself."""
    command = list(map(str, command))
    if cold or options or command[0] not in ("backprop", "nbgrader"):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    else:
        done = run_warm(command, cwd, before)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done
