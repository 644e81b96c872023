"""Writes course folders and practice folders, and never over anyone's work."""

import json
import logging
import secrets
from pathlib import Path

from autograder.authoring.assignment import load
from autograder.authoring.catalogue import catalogue
from autograder.authoring.notebook import files
from autograder.authoring.page import support_name
from autograder.course import settings as settings_file
from autograder.course.lock import locked
from autograder.course.settings import Settings

CONFIG = '''\
"""nbgrader's configuration. The course's own settings are in backprop.toml."""

from autograder.plugins import configure

c = get_config()  # noqa: F821
configure(c)

# Your own nbgrader settings go below. For example:
# c.CourseDirectory.course_id = "neural-networks"
'''

# nbgrader only logs an error in nbgrader_config.py, then grades unconfined without it. It reads
# this file separately, so our grader still starts, and stops the run.
GUARD = {"Autograde": {"exporter_class": "autograder.plugins.autograde.Grader"}}


def write_new(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except FileExistsError:
        print(f"Kept {path}, which was there already.")


def practice(folder: Path, book_url: str) -> None:
    for assignment in catalogue():
        for name, text in files(load(assignment), Settings(book_url=book_url)).items():
            write_new(folder / assignment / name, text)


def init(course: Path, book_url: str) -> None:
    course.mkdir(parents=True, exist_ok=True)
    config = course / "nbgrader_config.py"
    if not (course / settings_file.FILE).exists():
        Settings(secrets.randbits(62), book_url).write(course)
    settings = Settings.read(course)
    write_new(config, CONFIG)
    if "autograder.plugins" in config.read_text(encoding="utf-8"):
        write_new(config.with_suffix(".json"), json.dumps(GUARD, indent=2) + "\n")
    else:
        print("With that configuration, nbgrader grades as it always has: slowly, and unconfined.")
    from autograder.course.nbgrader_app import generate_assignment, nbgrader_app  # slow to import

    (course / "submitted").mkdir(exist_ok=True)
    with locked(course), nbgrader_app(course, logging.ERROR) as app:
        for assignment in catalogue(Path()):
            source = Path("source", assignment)
            main_files = (source / f"{assignment}.ipynb", source / f"{support_name(assignment)}.py")
            if all(path.exists() for path in main_files):
                print(f"Kept {course / source}, which was there already.")
            elif any(source.glob("*.*")) and not main_files[1].exists():
                print(f"Kept {course / source}, which holds another assignment of that name.")
                continue
            else:
                # The notebook last, so that a run which is cut short leaves the folder unfinished.
                for name, text in reversed(files(load(assignment, Path()), settings).items()):
                    write_new(source / name, text)
            generate_assignment(app, assignment)
