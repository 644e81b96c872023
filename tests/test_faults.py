"""What can go wrong on any machine ends in one plain line, and loses nothing."""

import contextlib
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest
from classroom import FULL, autograde, configure, exported, marks, sigmoid_after, snapshot
from commands import run

from autograder.course.lock import locked
from autograder.lms.sample import write_sample
from autograder.sample import solved, submit

pytestmark = pytest.mark.slow

GRADE = ["backprop", "grade", "cost", "in/download.zip"]
AUTOGRADE = ["nbgrader", "autograde", "cost"]


def last_words(done, status=1):
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done.stderr.strip().split("\n")[-1]


@pytest.fixture
def handed_in(course):
    write_sample(course, "canvas", course / "in", students=2)
    submit(course, "a", "cost", solved(course, "cost"))
    return course


@pytest.mark.parametrize("command", [GRADE, AUTOGRADE, ["backprop", "update"]], ids=" ".join)
def test_a_second_command_changes_nothing(handed_in, command):
    with locked(handed_in):
        before = snapshot(handed_in)
        done = run(*command, cwd=handed_in, check=False)
        assert "Another command is at work" in last_words(done)
        assert snapshot(handed_in) == before


@pytest.mark.parametrize("command", [GRADE, AUTOGRADE, ["nbgrader", "export"]], ids=" ".join)
def test_a_locked_gradebook(handed_in, command):
    with contextlib.closing(sqlite3.connect(handed_in / "gradebook.db")) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        assert "database is locked" in last_words(run(*command, cwd=handed_in, check=False))
    run(*command, cwd=handed_in)


@pytest.mark.parametrize(
    ("command", "draft"),
    [(GRADE, "lms/.cost.json.draft"), (AUTOGRADE, "autograded/a/cost/.result.json.draft")],
    ids=["grade", "autograde"],
)
def test_a_full_disk(handed_in, command, draft):
    (handed_in / draft).parent.mkdir(parents=True)
    (handed_in / draft).symlink_to("/dev/full")
    assert "The disk is full" in last_words(run(*command, cwd=handed_in, check=False))
    assert exported(handed_in).get("a", {"score": ""})["score"] == ""
    run(*command, cwd=handed_in)
    assert marks(handed_in, "a") == FULL


def test_an_answer_that_meets_a_full_disk_is_held(course):
    configure(course, confine="false")
    writes = sigmoid_after("open('/dev/full', 'wb', buffering=0).write(b'x')")
    submit(course, "a", "cost", solved(course, "cost", sigmoid=writes))
    assert "No space left" in last_words(autograde(course, check=False))
    assert marks(course, "a") == FULL | {"sigmoid": None}


@pytest.mark.parametrize("command", [GRADE, AUTOGRADE], ids=" ".join)
def test_ctrl_c(handed_in, command):
    loops = submit(
        handed_in, "b", "cost", solved(handed_in, "cost", sigmoid=sigmoid_after("while 1: 0"))
    )
    with subprocess.Popen(
        command,
        cwd=handed_in,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        while not (handed_in / "autograded/a/cost/result.json").exists():
            assert running.poll() is None
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
        said = running.communicate()[1]
    done = subprocess.CompletedProcess(command, running.returncode, "", said)
    assert "Interrupted" in last_words(done, 130)
    shutil.rmtree(loops.parent)
    run(*command, cwd=handed_in)


@pytest.mark.parametrize("name", ["CS229 [Fall 2027]", "what next? 100%41 #1*"])
def test_a_course_in_a_folder_of_any_name(pristine_course, tmp_path, name):
    course = tmp_path / name
    shutil.copytree(pristine_course / "source", course / "source")
    shutil.copy(pristine_course / "backprop.toml", course)
    run("backprop", "init", course, cwd=tmp_path)
    write_sample(course, "canvas", course / "in", students=1)
    run(*GRADE, cwd=course)
    submit(course, "a", "cost", solved(course, "cost"))
    autograde(course)
    run("nbgrader", "generate_feedback", "cost", cwd=course)
    assert exported(course)["a"]["score"] == "10.0"
    assert (course / "feedback/a/cost/cost.html").exists()
    assert (course / "gradebook.db").exists() and list(tmp_path.iterdir()) == [course]
