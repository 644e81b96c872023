"""What confined code can reach. Every target is a file, process or listener made by these tests."""

import contextlib
import os
import socket
import subprocess
import sys

import psutil
import pytest

import autograder
import solutions
from autograder.course.settings import Limits
from autograder.sandbox.confined import Confined
from autograder.sandbox.remote import Program, RemoteCode
from autograder.sandbox.unconfined import Unconfined

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")


def attempt(launcher, code, limits=Limits()):  # noqa: B008
    body = "".join(f"\n    {line}" for line in code.split("\n"))
    program = Program(["import os, socket, subprocess, sys", f"def f():{body}"], ["f"])
    with contextlib.closing(RemoteCode(launcher, limits, program)) as session:
        return session("f", [], {})


@pytest.fixture(scope="module")
def confined():
    launcher = Confined([], Limits())
    yield launcher
    launcher.control.close()
    launcher.server.communicate()


@pytest.fixture
def secret(tmp_path):
    path = tmp_path / "secret.txt"
    path.write_text("kept")
    return path


@pytest.mark.parametrize(
    "code",
    [
        "open(PATH).read()",
        "os.listdir(os.path.dirname(PATH))",
        "open(PATH, 'a').write('x')",
        "open(PATH + '.new', 'w')",
        "os.truncate(PATH, 0)",
        "os.open(PATH, os.O_RDONLY | os.O_TRUNC)",
        "os.remove(PATH)",
        "os.rename(PATH, PATH + '.moved')",
        "os.chmod(PATH, 0)",
        "os.utime(PATH, (0, 0))",
        "os.link(PATH, 'mine'); open('mine').read()",
        "os.symlink(PATH, 'mine'); open('mine').read()",
    ],
)
def test_files_outside_are_out_of_reach(confined, secret, code):
    code, before = code.replace("PATH", repr(str(secret))), secret.stat()
    assert attempt(confined, code).error.startswith("PermissionError")
    assert secret.stat() == before
    assert list(secret.parent.iterdir()) == [secret]
    # The same code works unconfined, so it was the guard that stopped it.
    assert not attempt(Unconfined(), code).error.startswith("PermissionError")


@pytest.mark.parametrize("package", [solutions, autograder])
def test_this_package_cannot_be_read_or_imported(confined, package):
    assert attempt(confined, f"open({package.__file__!r}).read()").error.startswith("Permission")
    for module in ("solutions.cost", "autograder.exercises.references"):
        assert attempt(confined, f"import importlib; importlib.import_module({module!r})").error


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_no_network(confined, tmp_path_factory, family, kind):
    with socket.socket(family, kind) as listener:
        path = str(tmp_path_factory.mktemp("s") / "s")
        listener.bind(("127.0.0.1", 0) if family == socket.AF_INET else path)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        code = f"socket.socket({family}, {kind}).connect({listener.getsockname()!r})"
        assert attempt(confined, code).error.startswith("PermissionError")
        assert not attempt(Unconfined(), code).error


def test_other_processes_are_out_of_reach(confined):
    waits = [sys.executable, "-c", "input()"]
    with subprocess.Popen(waits, stdin=subprocess.PIPE) as other:
        for code in [
            f"os.kill({other.pid}, 9)",
            f"open('/proc/{other.pid}/environ').read()",
            f"import resource; resource.prlimit({other.pid}, resource.RLIMIT_NOFILE, (1, 1))",
            "os.fork()",
            "subprocess.run([sys.executable, '-V'])",
            "os.execv(sys.executable, ['python', '-V'])",
        ]:
            assert attempt(confined, code).error.startswith("PermissionError"), code
        assert other.poll() is None
        other.communicate(b"\n")


def test_the_environment_is_not_passed_on(monkeypatch):
    monkeypatch.setenv("SAMPLE_TOKEN", "kept")
    for launcher in (Confined([], Limits()), Unconfined()):
        assert attempt(launcher, "return 'SAMPLE_TOKEN' in os.environ").value == 0


def test_the_libraries_work_and_scratch_is_emptied(confined):
    code = (
        "import matplotlib.pyplot as plt, scipy.stats, scipy.linalg, tempfile\n"
        "plt.plot([1, 2]); plt.title('x'); plt.savefig('plot.png')\n"
        "print(tempfile.mkdtemp())\n"
        "return scipy.stats.logistic.cdf(0), os.getpid()"
    )
    outcome = attempt(confined, code, Limits(seconds=60))
    assert outcome.error == ""
    assert outcome.value[0] == 0.5
    assert not psutil.pid_exists(int(outcome.value[1]))
    assert not os.path.exists(outcome.printed.split("\n")[-2])  # noqa: PTH110
    assert attempt(confined, "return len(os.listdir())").value == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("while True: pass", "more than 1 seconds"),
        ("while True: open(str(len(os.listdir())), 'wb').write(bytes(900_000))", "more than 1 MB"),
        ("import numpy; return numpy.ones(400_000)", "more than 1 MB"),
        (
            "import threading as t, time\n"
            "for _ in range(4): t.Thread(target=time.sleep, args=[60]).start()\n"
            "time.sleep(60)",
            "more than 3 threads or processes",
        ),
        ("kept = b'x' * (700 << 20)\nwhile True: pass", "more than 600 MB"),
    ],
)
def test_limits_hold_either_way(code, limit):
    limits = Limits(
        seconds=1 if "seconds" in limit else 20, memory_mb=600, processes=3, output_mb=1
    )
    for launcher in (Confined([], limits), Unconfined()):
        error = attempt(launcher, code, limits).error
        assert error.startswith("It was stopped")
        assert limit in error or "files" in error


def test_what_one_answer_leaves_behind_is_not_charged_to_the_next(confined):
    hoards = "HOARD = []\ndef first():\n    HOARD.append(bytearray(700 << 20))"
    needs_room = "def second():\n    return len(bytearray(700 << 20))"
    program = Program([hoards, needs_room], ["first", "second"])
    with contextlib.closing(RemoteCode(confined, Limits(), program)) as session:
        assert session("first", [], {}).error == ""
        assert session("second", [], {}).value == 700 << 20
