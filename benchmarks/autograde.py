"""Times the whole `nbgrader autograde` command, beside a stock course on the same source.

python -m benchmarks.autograde backprop 1 30 200 2000
"""

import argparse
import os
import random
import shutil
import sysconfig
import tempfile
import time
from pathlib import Path

import psutil
from nbgrader.api import Gradebook

from autograder.authoring.assignment import load
from autograder.sample import solved, submit
from tests import answers

SHARE_WRONG = 0.25


def submit_class(course: Path, assignment: str, size: int) -> None:
    """Hand in distinct notebooks, drawn from the test corpus. The nth is the same in any class."""
    for number in range(size):
        rng, chosen = random.Random(number), {}
        for name in load(assignment).functions:
            mistaken = [answer.source for answer in answers.wrong(name)]
            pool = mistaken if rng.random() < SHARE_WRONG else answers.right(name)
            chosen[name] = f"# sample {number}\n{rng.choice(pool)}"
        notebook = solved(course, assignment, written=f"Sample answer {number}.", **chosen)
        submit(course, f"sample-{number:04}", assignment, notebook)


def measure(course: Path, *command: str) -> tuple[float, float]:
    """Return a command's seconds, and the peak megabytes of all its processes together."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, cwd=course, stdout=log, stderr=log)
        while True:
            try:
                if process.wait(0.5):
                    log.seek(0)
                    raise SystemExit(log.read().decode())
                return time.perf_counter() - start, peak / 2**20
            except psutil.TimeoutExpired:
                peak = max(peak, resident(process))


def resident(process: psutil.Process) -> int:
    try:
        return sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


def scores(course: Path, assignment: str) -> dict[tuple[str, str], float]:
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        notebooks = gradebook.notebook_submissions(assignment, assignment)
        return {(n.student.id, g.name): g.auto_score for n in notebooks for g in n.grades}


def grade(template: Path, assignment: str, size: int) -> tuple[Path, float, float]:
    course = Path(shutil.copytree(template, f"{template}-{size}"))
    submit_class(course, assignment, size)
    return course, *measure(course, "nbgrader", "autograde", assignment)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment")
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--stock-sample", type=int, default=20, help="students to time stock on")
    args = parser.parse_args()
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    with tempfile.TemporaryDirectory() as scratch:
        ours, stock = Path(scratch, "ours"), Path(scratch, "stock")
        measure(Path(scratch), "backprop", "init", "ours")
        shutil.copytree(ours, stock, ignore=shutil.ignore_patterns("nbgrader_config.*"))
        floor, _ = measure(stock, "nbgrader", "--version")
        sampled, seconds, _ = grade(stock, args.assignment, args.stock_sample)
        each, expected = (seconds - floor) / args.stock_sample, scores(sampled, args.assignment)
        print(f"nbgrader's start-up: {floor:.1f} s. Stock: {each:.2f} s a student.")
        for size in args.sizes:
            course, seconds, megabytes = grade(ours, args.assignment, size)
            found, scaled = scores(course, args.assignment), floor + each * size
            shared = found.keys() & expected.keys()
            different = sorted(key for key in shared if found[key] != expected[key])
            feedback, _ = measure(course, "nbgrader", "generate_feedback", args.assignment)
            print(
                f"{size} students: {seconds:.1f} s, {megabytes:.0f} MB. Feedback: {feedback:.1f} s."
            )
            print(f"  Stock, scaled: {scaled:.0f} s, or {scaled / seconds:.1f} times as long.")
            print(f"  Of {len(shared)} marks compared with stock's, these differ: {different}")


if __name__ == "__main__":
    main()
