"""Sample downloads and sheets in each system's format, for the guide, the tests and benchmarks.

`python -m autograder.lms.sample canvas DIR`, run in a course, writes download.zip and grades.csv.
"""

import argparse
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.lms.systems import SYSTEMS
from autograder.sample import PARTLY_RIGHT, blank, solved

SAMPLES = {name.lower(): system for name, system in sorted(SYSTEMS.items())}
FILE_NAMES = {name: system.sample_file for name, system in SAMPLES.items()}


def sheet(system: str, cells: list[str]) -> str:
    """Return a sheet with a student for each of these grades, numbered from 1."""
    rows = (SAMPLES[system].sample_row.format(n=n, grade=grade) for n, grade in enumerate(cells, 1))
    return SAMPLES[system].sample_header + "".join(rows)


def named(system: str, notebooks: list[dict[str, Any]]) -> dict[str, str]:
    files = {FILE_NAMES[system].format(n=n): json.dumps(nb) for n, nb in enumerate(notebooks, 1)}
    return files | SAMPLES[system].sample_index(len(notebooks))


def write_zip(path: Path, files: Mapping[str, str | bytes]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def write_sample(course: Path, system: str, folder: Path, students: int) -> None:
    """Write work for `cost` from this many students, and a sheet with one more, who sent none."""
    kinds = [
        solved(course, "cost", written="A sample answer, to be marked by hand."),
        solved(course, "cost", **PARTLY_RIGHT),
        solved(course, "cost", penalty=PARTLY_RIGHT["penalty"], written="Another sample answer."),
        blank(course, "cost"),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    notebooks = [kinds[n % len(kinds)] for n in range(students)]
    write_zip(folder / "download.zip", named(system, notebooks))
    (folder / "grades.csv").write_bytes(sheet(system, [""] * (students + 1)).encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a sample download and sheet for cost.")
    parser.add_argument("system", choices=FILE_NAMES)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder")
    args = parser.parse_args()
    if args.folder.exists():
        parser.error(f"{args.folder} is there already. Name a new folder.")
    if not Path("release/cost").is_dir():
        parser.error("Run this in a folder made by `backprop init`.")
    write_sample(Path(), args.system, args.folder, students=4)
