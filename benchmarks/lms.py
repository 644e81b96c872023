"""Time `backprop grade` from a Canvas zip to the filled sheet, feedback.zip and report.html.

Run `python -m benchmarks.lms [STUDENTS]` from the repository's root. The class is the sample's
four notebooks for `cost`, repeated. Each student's copy is run and checked separately.
"""

import argparse
import csv
import os
import subprocess
import sysconfig
import tempfile
import time
import zipfile
from pathlib import Path

from autograder.lms.sample import write_sample

BACKPROP = Path(sysconfig.get_path("scripts"), "backprop")
GRADES = {1: "14.58", 3: "0.00"}  # of the four notebooks. The other two await a marker


def seconds(command: str, course: Path) -> float:
    start = time.perf_counter()
    subprocess.run([BACKPROP, *command.split()], cwd=course, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="?", default=200)
    students = parser.parse_args().students
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder)
        seconds("init .", course)
        write_sample(course, "canvas", course / "in", students)
        print(f"{students} students, {os.cpu_count()} cores")
        command = "grade cost in/download.zip --sheet in/grades.csv --out out"
        print(f"First run: {seconds(command, course):.1f} s")
        print(f"Again, with nothing to regrade: {seconds(command, course):.1f} s")
        with (course / "out" / "grades.csv").open(encoding="utf-8", newline="") as file:
            filled = [row[-1] for row in csv.reader(file)][3:]
        assert filled == [GRADES[n % 4] for n in range(students) if n % 4 in GRADES]
        with zipfile.ZipFile(course / "out" / "feedback.zip") as feedback:
            assert len(feedback.namelist()) == students


if __name__ == "__main__":
    main()
